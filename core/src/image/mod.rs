//! Images: a kernel, its launch and some devices in one run of bytes, as `wavetank pack` writes them.
//!
//! An image is checked once and then used where it lies, so it may be in flash. [`embed`](crate::embed) runs it, and
//! `docs/image-format.md` gives its layout.

mod device;
pub mod format;
mod stored;

use bytemuck::CheckedBitPattern;

pub use device::{Buffer, Device};
use format::{ALIGN, DeviceRecord, Header, MAGIC, MAX_DEVICES, Span, VERSION};

use crate::kernel::InvalidKernel;

/// Why some bytes are not an image that can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ImageError {
    #[error("these bytes are not a wavetank image")]
    Foreign,
    #[error("the image has version {0} of the format, and this wavetank reads version {VERSION}")]
    Version(u32),
    #[error("the image must start at a multiple of {ALIGN} bytes")]
    Misaligned,
    #[error("images run only on little-endian processors that align 64-bit numbers to 8 bytes")]
    Processor,
    #[error("the image has {expected} bytes, and only {given} are here")]
    Truncated { expected: u32, given: usize },
    #[error("the image is damaged: its checksum is wrong")]
    Checksum,
    #[error("the image is damaged: it has bad {0}")]
    Malformed(&'static str),
    #[error("the image is damaged: {0}")]
    Kernel(#[from] InvalidKernel),
}

/// An image that has passed every check.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    bytes: &'a [u8],
    records: &'a [DeviceRecord],
}

impl<'a> Image<'a> {
    /// Checks the image at the start of `bytes`, which may go on beyond it.
    ///
    /// ```
    /// use wavetank_core::image::{Image, ImageError};
    ///
    /// assert_eq!(Image::open(&[0xff; 4096]).err(), Some(ImageError::Foreign));
    /// ```
    pub fn open(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let header = bytes.get(..size_of::<Header>()).filter(|header| header.starts_with(&MAGIC));
        let header: Header = bytemuck::pod_read_unaligned(header.ok_or(ImageError::Foreign)?);
        if cfg!(target_endian = "big") || align_of::<u64>() != ALIGN {
            return Err(ImageError::Processor);
        } else if header.version != VERSION {
            return Err(ImageError::Version(header.version));
        } else if !bytes.as_ptr().addr().is_multiple_of(ALIGN) {
            return Err(ImageError::Misaligned);
        }
        let truncated = ImageError::Truncated { expected: header.bytes, given: bytes.len() };
        let bytes = bytes.get(..header.bytes as usize).ok_or(truncated)?;
        if format::checksum(bytes) != header.checksum {
            return Err(ImageError::Checksum);
        }
        let records = table(bytes, header.devices, "devices")?;
        require((1..=MAX_DEVICES).contains(&records.len()), "devices")?;
        records.iter().try_for_each(|record| Device::read(bytes, record).map(drop))?;
        Ok(Self { bytes, records })
    }

    /// Its devices, in the order in which they were packed. There is at least one.
    pub fn devices(self) -> impl Iterator<Item = Device<'a>> {
        self.records.iter().filter_map(move |record| Device::read(self.bytes, record).ok())
    }

    /// The device that has this [name](Device::name), in any letter case.
    pub fn device(self, name: &str) -> Option<Device<'a>> {
        self.devices().find(|device| device.name().eq_ignore_ascii_case(name))
    }
}

impl core::fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.devices()).finish()
    }
}

/// Like [`include_bytes`], but gives a `&'static [u8]` that is aligned as [`Image::open`] needs.
#[macro_export]
macro_rules! include_image {
    ($path:expr) => {{
        #[repr(C, align(8))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &IMAGE.0
    }};
}

/// The entries that `span` refers to, if they lie in `image` and each is a value of its type.
fn table<'a, T: CheckedBitPattern>(image: &'a [u8], span: Span, name: &'static str) -> Result<&'a [T], ImageError> {
    let bytes = || image.get(span.offset as usize..)?.get(..(span.count as usize).checked_mul(size_of::<T>())?);
    bytes().and_then(|bytes| bytemuck::checked::try_cast_slice(bytes).ok()).ok_or(ImageError::Malformed(name))
}

fn require(condition: bool, part: &'static str) -> Result<(), ImageError> {
    if condition { Ok(()) } else { Err(ImageError::Malformed(part)) }
}
