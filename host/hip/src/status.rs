//! The values of `hipError_t` that this library returns.

use std::ffi::CStr;

macro_rules! statuses {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        /// Why a call failed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Status {
            $($name = $code,)*
        }

        /// The name and the description of `code`.
        pub fn describe(code: i32) -> (&'static CStr, &'static CStr) {
            let (name, text) = match code {
                0 => ("hipSuccess\0", c"no error"),
                600 => ("hipErrorNotReady\0", c"device not ready"),
                $($code => (concat!("hipError", stringify!($name), "\0"), $text),)*
                _ => return describe(Status::Unknown as i32),
            };
            (CStr::from_bytes_with_nul(name.as_bytes()).unwrap_or_default(), text)
        }
    };
}

statuses! {
    InvalidValue = 1, c"invalid argument";
    OutOfMemory = 2, c"out of memory";
    InvalidConfiguration = 9, c"invalid configuration argument";
    InvalidPitchValue = 12, c"invalid pitch argument";
    InvalidSymbol = 13, c"invalid device symbol";
    InvalidMemcpyDirection = 21, c"invalid copy direction for memcpy";
    MissingConfiguration = 52, c"launch has no configuration";
    InvalidDeviceFunction = 98, c"invalid device function";
    NoDevice = 100, c"no ROCm-capable device is detected";
    InvalidDevice = 101, c"invalid device ordinal";
    InvalidImage = 200, c"device kernel image is invalid";
    NoBinaryForGpu = 209, c"no kernel image is available for execution on the device";
    UnsupportedLimit = 215, c"limit is not supported on this architecture";
    FileNotFound = 301, c"file not found";
    InvalidHandle = 400, c"invalid resource handle";
    IllegalState = 401, c"the operation cannot be performed in the present state";
    NotFound = 500, c"named symbol not found";
    IllegalAddress = 700, c"an illegal memory access was encountered";
    LaunchTimeOut = 702, c"the launch timed out and was terminated";
    Assert = 710, c"device-side assert triggered";
    HostMemoryAlreadyRegistered = 712, c"part or all of the requested memory range is already mapped";
    HostMemoryNotRegistered = 713, c"pointer does not correspond to a registered memory region";
    LaunchFailure = 719, c"unspecified launch failure";
    CooperativeLaunchTooLarge = 720, c"too many blocks in cooperative launch";
    NotSupported = 801, c"operation not supported";
    StreamCaptureUnsupported = 900, c"operation not permitted when stream is capturing";
    Unknown = 999, c"unknown error";
}
