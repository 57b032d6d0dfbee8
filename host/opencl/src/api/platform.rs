//! The one platform.

use std::sync::LazyLock;

use opencl_sys::*;

use crate::ffi::{Class, Handle, Info, Object, Out, Ref};
use crate::{Result, require, runtime};

pub const VERSION: &str = concat!("OpenCL 3.0 wavetank ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 0, 0);
pub const PROFILE: &str = "FULL_PROFILE";
const EXTENSION: &str = "cl_khr_icd";

pub static PLATFORM: LazyLock<Ref<Platform>> = LazyLock::new(|| Object::new(Platform));

pub struct Platform;

impl Class for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

/// Null stands for the only platform.
pub fn check(platform: Handle) -> Result {
    require(platform == Handle::NULL || platform == PLATFORM.handle(), CL_INVALID_PLATFORM)
}

pub fn ids(room: cl_uint, platforms: Out<cl_platform_id>, count: Out<cl_uint>) -> Result {
    list(runtime().map(|_| PLATFORM.handle()), room, platforms, count)
}

/// Answers a call that lists platforms or devices, of which there is one or none.
pub fn list(found: Result<Handle>, room: cl_uint, handles: Out<cl_platform_id>, count: Out<cl_uint>) -> Result {
    require(if handles.is_null() { !count.is_null() } else { room > 0 }, CL_INVALID_VALUE)?;
    count.set(found.is_ok().into());
    found.map(|handle| handles.set(handle.to_c()))
}

pub fn info(platform: Handle, name: cl_platform_info) -> Result<Info> {
    check(platform)?;
    Ok(match name {
        CL_PLATFORM_PROFILE => Info::text(PROFILE),
        CL_PLATFORM_VERSION => Info::text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => Info::of(NUMERIC_VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => Info::text("wavetank"),
        CL_PLATFORM_ICD_SUFFIX_KHR => Info::text("WAVETANK"),
        CL_PLATFORM_EXTENSIONS => Info::text(EXTENSION),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => Info::versions([(EXTENSION, make_version(1, 0, 0))]),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => Info::of(1_u64),
        _ => return Err(CL_INVALID_VALUE),
    })
}
