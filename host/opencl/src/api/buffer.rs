//! Buffers and sub-buffers.

use std::ffi::c_void;
use std::sync::Mutex;

use opencl_sys::*;
use wavetank::runtime::{BUFFER, Runtime, lock};
use wavetank::sim::BufferId;

use super::context::{self, Context};
use super::device::{BASE_ALIGN, max_allocation};
use super::queue::Queue;
use crate::ffi::{Class, Destructors, Handle, HostPointer, In, Info, Notify, Object, Ref, Span};
use crate::{Result, require, runtime};

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const STORAGE: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Fields drop in order: the program's callbacks may free the storage, and come before those of its owners.
pub struct Buffer {
    _allocation: Option<Allocation>,
    destructors: Destructors,
    /// The buffer that it is a part of, and where it starts there.
    parent: Option<(Ref<Buffer>, usize)>,
    pub context: Ref<Context>,
    /// Where kernels see it.
    pub address: u64,
    pub bytes: Span,
    /// The pointers that the program has mapped and not yet unmapped.
    pub mapped: Mutex<Vec<Handle>>,
    flags: cl_mem_flags,
    properties: Vec<cl_mem_properties>,
}

impl Class for Buffer {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;
}

struct Allocation(&'static Runtime, BufferId);

impl Drop for Allocation {
    fn drop(&mut self) {
        self.0.memory().free(self.1);
    }
}

impl Buffer {
    /// Its bytes, for a command of `queue` by which the host makes the accesses of `CL_MAP_READ` and its kin.
    pub fn open(&self, queue: &Queue, access: cl_map_flags) -> Result<Span> {
        context::same(&self.context, &queue.context)?;
        let allowed = match self.flags & HOST_ACCESS {
            CL_MEM_HOST_NO_ACCESS => 0,
            CL_MEM_HOST_READ_ONLY => CL_MAP_READ,
            CL_MEM_HOST_WRITE_ONLY => !CL_MAP_READ,
            _ => !0,
        };
        require(access & !allowed == 0, CL_INVALID_OPERATION).map(|()| self.bytes)
    }
}

fn check_flags(flags: cl_mem_flags, known: cl_mem_flags) -> Result {
    let exclusive = [KERNEL_ACCESS, HOST_ACCESS, STORAGE & !CL_MEM_ALLOC_HOST_PTR, STORAGE & !CL_MEM_COPY_HOST_PTR];
    require(flags & !known == 0 && exclusive.iter().all(|group| (flags & group).count_ones() <= 1), CL_INVALID_VALUE)
}

pub fn create(context: Ref<Context>, flags: cl_mem_flags, size: usize, host: HostPointer) -> Result<Ref<Buffer>> {
    new(context, Vec::new(), flags, size, host)
}

pub fn create_with_properties(
    context: Ref<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: HostPointer,
) -> Result<Ref<Buffer>> {
    let properties = properties.properties();
    require(properties.len() <= 1, CL_INVALID_PROPERTY)?;
    new(context, properties, flags, size, host)
}

fn new(context: Ref<Context>, properties: Vec<u64>, flags: u64, size: usize, host: HostPointer) -> Result<Ref<Buffer>> {
    check_flags(flags, KERNEL_ACCESS | HOST_ACCESS | STORAGE)?;
    require((1..=max_allocation()?).contains(&(size as u64)), CL_INVALID_BUFFER_SIZE)?;
    let host = host.span(size);
    require(host.is_some() == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0), CL_INVALID_HOST_PTR)?;

    let runtime = runtime()?;
    let mut memory = runtime.memory();
    let id = match host {
        Some(host) if flags & CL_MEM_USE_HOST_PTR != 0 => host.lend(&mut memory, BUFFER),
        _ => memory.allocate(BUFFER, size as u64).ok(),
    };
    let id = id.ok_or(CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
    let (address, bytes) = (memory.address(id), Span::of_buffer(&mut memory, id));
    drop(memory);
    if let Some(host) = host.filter(|_| flags & CL_MEM_COPY_HOST_PTR != 0) {
        bytes.copy_from(host);
    }
    Ok(Object::new(Buffer {
        _allocation: Some(Allocation(runtime, id)),
        destructors: Destructors::default(),
        parent: None,
        context,
        address,
        bytes,
        mapped: Mutex::default(),
        flags: if flags == 0 { CL_MEM_READ_WRITE } else { flags },
        properties,
    }))
}

pub fn create_part(parent: Ref<Buffer>, flags: cl_mem_flags, kind: cl_uint, region: In<c_void>) -> Result<Ref<Buffer>> {
    require(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    check_flags(flags, KERNEL_ACCESS | HOST_ACCESS)?;
    // A part may narrow what its parent allows, and inherits what it does not say.
    let narrowed = |group, unrestricted, narrowest| match (flags & group, parent.flags & group) {
        (0, inherited) => Ok(inherited),
        (own, inherited) if [0, unrestricted, own].contains(&inherited) || own == narrowest => Ok(own),
        _ => Err(CL_INVALID_VALUE),
    };
    let access = narrowed(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0)? | narrowed(HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)?;
    let region = region.cast::<usize>().read(2).filter(|_| kind == CL_BUFFER_CREATE_TYPE_REGION);
    let Some(&[origin, size]) = region.as_deref() else { return Err(CL_INVALID_VALUE) };
    require(size > 0, CL_INVALID_BUFFER_SIZE)?;
    let bytes = parent.bytes.part(origin, size)?;
    require(origin.is_multiple_of(BASE_ALIGN), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    Ok(Object::new(Buffer {
        _allocation: None,
        destructors: Destructors::default(),
        context: parent.context.clone(),
        address: parent.address + origin as u64,
        bytes,
        mapped: Mutex::default(),
        flags: access | parent.flags & STORAGE,
        properties: Vec::new(),
        parent: Some((parent, origin)),
    }))
}

pub fn on_destruction(buffer: Ref<Buffer>, notify: Notify, data: Handle) -> Result {
    buffer.destructors.add(notify, buffer.handle(), data)
}

pub fn info(buffer: Ref<Buffer>, name: cl_mem_info) -> Result<Info> {
    let parent = buffer.parent.as_ref();
    Ok(match name {
        CL_MEM_TYPE => Info::of(CL_MEM_OBJECT_BUFFER),
        CL_MEM_FLAGS => Info::of(buffer.flags),
        CL_MEM_SIZE => Info::of(buffer.bytes.len()),
        CL_MEM_HOST_PTR if buffer.flags & CL_MEM_USE_HOST_PTR != 0 => Info::of(buffer.bytes.start()),
        CL_MEM_HOST_PTR => Info::of(Handle::NULL),
        CL_MEM_MAP_COUNT => Info::of(lock(&buffer.mapped).len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => Info::of(buffer.reference_count()),
        CL_MEM_CONTEXT => Info::of(buffer.context.handle()),
        CL_MEM_ASSOCIATED_MEMOBJECT => Info::of(parent.map_or(Handle::NULL, |(parent, _)| parent.handle())),
        CL_MEM_OFFSET => Info::of(parent.map_or(0, |&(_, origin)| origin)),
        CL_MEM_USES_SVM_POINTER => Info::flag(false),
        CL_MEM_PROPERTIES => Info::list(&buffer.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}
