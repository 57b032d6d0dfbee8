//! What a call can fail with.

use core::ffi::c_char;

use wavetank_core::embed::{AccessError, StartError};
use wavetank_core::image::ImageError;

/// How a call went. The log has the details of an error.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Error {
    /// It succeeded.
    None,
    /// The bytes are not an image.
    Foreign,
    /// The image is of a version or for a kind of processor that this library does not read.
    Unsupported,
    /// The image does not start at a multiple of 8 bytes.
    Misaligned,
    /// The image is cut short or damaged.
    Damaged,
    /// There is no such device, buffer or finding.
    NotFound,
    /// The storage is too small.
    Storage,
    /// The plugin is not that of the device, or is faulty.
    Plugin,
    /// The bytes do not lie in one buffer.
    OutOfBounds,
    /// The buffer is read-only, or the session has already been stepped.
    Unwritable,
}

/// One line that says what `error` means.
#[unsafe(no_mangle)]
pub extern "C" fn wt_error_text(error: Error) -> *const c_char {
    let text = match error {
        Error::None => c"no error",
        Error::Foreign => c"these bytes are not a wavetank image",
        Error::Unsupported => c"this library does not read this image",
        Error::Misaligned => c"the image must start at a multiple of 8 bytes",
        Error::Damaged => c"the image is cut short or damaged",
        Error::NotFound => c"there is no such device, buffer or finding",
        Error::Storage => c"the storage is too small",
        Error::Plugin => c"the plugin is not that of the device, or is faulty",
        Error::OutOfBounds => c"the bytes do not lie in one buffer",
        Error::Unwritable => c"the buffer is read-only, or the session has already been stepped",
    };
    text.as_ptr()
}

/// Hands a result to C: its value through `out`, and its error as the answer.
pub fn answer<T>(result: Result<T, impl Into<Error>>, out: &mut core::mem::MaybeUninit<T>) -> Error {
    result.map(|value| out.write(value)).map_or_else(Into::into, |_| Error::None)
}

impl From<ImageError> for Error {
    fn from(cause: ImageError) -> Self {
        log::error!("{cause}");
        match cause {
            ImageError::Foreign => Self::Foreign,
            ImageError::Version(_) | ImageError::Processor => Self::Unsupported,
            ImageError::Misaligned => Self::Misaligned,
            ImageError::Truncated { .. } | ImageError::Checksum | ImageError::Malformed(_) | ImageError::Kernel(_) => {
                Self::Damaged
            }
        }
    }
}

impl From<StartError> for Error {
    fn from(cause: StartError) -> Self {
        use StartError::*;
        log::error!("{cause}");
        match cause {
            Storage { .. } | TooLarge => Self::Storage,
            WrongPlugin { .. } | ChangedPlugin | Table(_) | Policy(_) => Self::Plugin,
            Launch(_) => Self::Damaged,
        }
    }
}

impl From<AccessError> for Error {
    fn from(cause: AccessError) -> Self {
        log::error!("{cause}");
        if cause == AccessError::OutOfBounds { Self::OutOfBounds } else { Self::Unwritable }
    }
}
