//! The functions of absent features whose answer is not `CL_INVALID_OPERATION`.

use opencl_sys::*;

use super::context::Context;
use super::device::Device;
use crate::Result;
use crate::ffi::{Handle, Info, Out, Ref, Unused};

pub fn image_formats(_: Ref<Context>, _: Unused, _: Unused, _: Unused, _: Unused, count: Out<cl_uint>) -> Result {
    count.set(0);
    Ok(())
}

/// No memory object is an image or a pipe.
pub fn memory_info(_: Unused, _: Unused) -> Result<Info> {
    Err(CL_INVALID_MEM_OBJECT)
}

pub fn sampler(_: Unused) -> Result {
    Err(CL_INVALID_SAMPLER)
}

pub fn sampler_info(_: Unused, _: Unused) -> Result<Info> {
    Err(CL_INVALID_SAMPLER)
}

pub fn sub_devices(_: Ref<Device>, _: Unused, _: Unused, _: Unused, _: Unused) -> Result {
    Err(CL_INVALID_VALUE)
}

pub fn built_in_kernels(_: Ref<Context>, _: Unused, _: Unused, _: Unused) -> Result<Handle> {
    Err(CL_INVALID_VALUE)
}
