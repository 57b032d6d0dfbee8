//! Opening an image, and finding its buffers.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use wavetank_core::image;

use crate::error::{Error, answer};

/// One device of an image, with the kernel and the launch as they are on it.
#[repr(C)]
pub struct Device {
    /// The name that it was packed by.
    name: *const c_char,
    /// The name of the plugin that it needs.
    generation: *const c_char,
    /// The kernel's name.
    kernel: *const c_char,
    /// For the library alone.
    opaque: [MaybeUninit<usize>; 56],
}

impl Device {
    fn new(checked: image::Device<'static>) -> Self {
        const { assert!(size_of::<image::Device<'_>>() <= size_of::<[usize; 56]>()) };
        let [name, generation, kernel] = [checked.name(), checked.generation(), checked.kernel()].map(text);
        let mut opaque = [MaybeUninit::uninit(); _];
        // SAFETY: it fits, as asserted above.
        unsafe { opaque.as_mut_ptr().cast::<image::Device<'static>>().write_unaligned(checked) };
        Self { name, generation, kernel, opaque }
    }

    pub(crate) fn checked(&self) -> image::Device<'static> {
        // SAFETY: every `Device` comes from `new`.
        unsafe { self.opaque.as_ptr().cast::<image::Device<'static>>().read_unaligned() }
    }
}

/// A buffer, a variable, or the block of arguments.
#[repr(C)]
pub struct Buffer {
    /// Where kernels see it.
    address: u64,
    /// Its length.
    bytes: usize,
    /// What reports call it.
    name: *const c_char,
}

impl From<image::Buffer<'static>> for Buffer {
    fn from(buffer: image::Buffer<'static>) -> Self {
        Self { address: buffer.address, bytes: buffer.bytes, name: text(buffer.name) }
    }
}

/// In an image, a zero byte follows every name.
fn text(name: &'static str) -> *const c_char {
    name.as_ptr().cast()
}

/// Checks the image at the start of `bytes` bytes, and finds its device number `index`, counting from 0. The image
/// must stay as it is while the device or a session on it is in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wt_open(
    image: *const c_void,
    bytes: usize,
    index: usize,
    device: &mut MaybeUninit<Device>,
) -> Error {
    // SAFETY: promised by the caller.
    let image = image::Image::open(unsafe { crate::slice(image, bytes) }).map_err(Error::from);
    answer(image.and_then(|image| image.devices().nth(index).map(Device::new).ok_or(Error::NotFound)), device)
}

/// Finds the buffer that argument `position` points into, counting from 0.
#[unsafe(no_mangle)]
pub extern "C" fn wt_argument(device: &Device, position: usize, buffer: &mut MaybeUninit<Buffer>) -> Error {
    answer(device.checked().argument(position).map(Buffer::from).ok_or(Error::NotFound), buffer)
}

/// Finds buffer number `index` of all that there are, by rising address.
#[unsafe(no_mangle)]
pub extern "C" fn wt_buffer(device: &Device, index: usize, buffer: &mut MaybeUninit<Buffer>) -> Error {
    answer(device.checked().buffers().nth(index).map(Buffer::from).ok_or(Error::NotFound), buffer)
}
