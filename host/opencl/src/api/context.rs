//! Contexts. All share the one device and its memory.

use std::sync::Arc;

use opencl_sys::*;

use super::device::{self, DEVICE};
use super::platform::Platform;
use crate::ffi::{Class, ContextNotify, Destructors, Handle, In, Info, Notify, Object, Ref};
use crate::{Result, require};

pub struct Context {
    properties: Vec<cl_context_properties>,
    listener: (ContextNotify, Handle),
    destructors: Destructors,
}

impl Class for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;
}

impl Context {
    /// Tells the program of an error that no call can return.
    pub fn notify(&self, message: &str) {
        self.listener.0.call(message, self.listener.1);
    }
}

pub fn same(one: &Ref<Context>, other: &Ref<Context>) -> Result {
    require(Arc::ptr_eq(one, other), CL_INVALID_CONTEXT)
}

pub fn create(
    properties: In<cl_context_properties>,
    count: cl_uint,
    devices: In<cl_device_id>,
    notify: ContextNotify,
    data: Handle,
) -> Result<Ref<Context>> {
    require(count > 0, CL_INVALID_VALUE)?;
    device::check_list(count, devices)?;
    create_from_type(properties, CL_DEVICE_TYPE_GPU, notify, data)
}

pub fn create_from_type(
    properties: In<cl_context_properties>,
    kind: cl_device_type,
    notify: ContextNotify,
    data: Handle,
) -> Result<Ref<Context>> {
    let properties = properties.properties();
    let pairs = properties.as_chunks().0;
    for (position, &[name, value]) in pairs.iter().enumerate() {
        require(pairs[..position].iter().all(|earlier| earlier[0] != name), CL_INVALID_PROPERTY)?;
        match name {
            CL_CONTEXT_PLATFORM => drop(Handle::from_address(value as usize).object::<Platform>()?),
            CL_CONTEXT_INTEROP_USER_SYNC if matches!(value, 0 | 1) => {}
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    notify.accepts(data)?;
    device::of_type(kind)?;
    Ok(Object::new(Context { properties, listener: (notify, data), destructors: Destructors::default() }))
}

pub fn on_destruction(context: Ref<Context>, notify: Notify, data: Handle) -> Result {
    context.destructors.add(notify, context.handle(), data)
}

pub fn info(context: Ref<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => Info::of(context.reference_count()),
        CL_CONTEXT_NUM_DEVICES => Info::of(1_u32),
        CL_CONTEXT_DEVICES => Info::of(DEVICE.handle()),
        CL_CONTEXT_PROPERTIES => Info::list(&context.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}
