//! Reading, writing, copying, filling and mapping runs of bytes.

use std::ffi::c_void;

use opencl_sys::*;
use wavetank::runtime::lock;

use super::buffer::Buffer;
use super::queue::{Queue, submit};
use crate::ffi::{Handle, HostPointer, In, Out, Ref, Span};
use crate::schedule::Command;
use crate::{Result, require};

/// The size of `long16`.
const MAX_PATTERN: usize = 128;

/// A command that holds `buffers` until it has done `work` on their bytes.
pub fn using<const N: usize>(
    kind: cl_command_type,
    buffers: [Ref<Buffer>; N],
    work: impl FnOnce() -> Result + Send + 'static,
) -> Command {
    Command::new(kind, move || work().inspect(|()| drop(buffers)))
}

fn copying<const N: usize>(kind: cl_command_type, buffers: [Ref<Buffer>; N], from: Span, to: Span) -> Command {
    using(kind, buffers, move || {
        to.copy_from(from);
        Ok(())
    })
}

pub fn read(queue: &Queue, from: Ref<Buffer>, wait: bool, at: usize, size: usize, to: HostPointer) -> Result<Command> {
    let bytes = from.open(queue, CL_MAP_READ)?.part(at, size)?;
    Ok(copying(CL_COMMAND_READ_BUFFER, [from], bytes, to.span(size).ok_or(CL_INVALID_VALUE)?).blocking(wait))
}

pub fn write(queue: &Queue, to: Ref<Buffer>, wait: bool, at: usize, size: usize, from: HostPointer) -> Result<Command> {
    let bytes = to.open(queue, CL_MAP_WRITE)?.part(at, size)?;
    Ok(copying(CL_COMMAND_WRITE_BUFFER, [to], from.span(size).ok_or(CL_INVALID_VALUE)?, bytes).blocking(wait))
}

pub fn copy(
    queue: &Queue,
    from: Ref<Buffer>,
    to: Ref<Buffer>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
) -> Result<Command> {
    let (source, target) = (from.open(queue, 0)?.part(from_offset, size)?, to.open(queue, 0)?.part(to_offset, size)?);
    require(!source.overlaps(target), CL_MEM_COPY_OVERLAP)?;
    Ok(copying(CL_COMMAND_COPY_BUFFER, [from, to], source, target))
}

pub fn fill(
    queue: &Queue,
    buffer: Ref<Buffer>,
    pattern: In<c_void>,
    period: usize,
    offset: usize,
    size: usize,
) -> Result<Command> {
    let bytes = buffer.open(queue, 0)?.part(offset, size)?;
    let fits = period.is_power_of_two() && period <= MAX_PATTERN && (offset | size).is_multiple_of(period);
    require(fits, CL_INVALID_VALUE)?;
    let pattern = pattern.cast::<u8>().read(period).ok_or(CL_INVALID_VALUE)?;
    Ok(using(CL_COMMAND_FILL_BUFFER, [buffer], move || {
        bytes.fill(&pattern);
        Ok(())
    }))
}

/// Device memory is the host's, so nothing is copied.
pub fn map(
    queue: Ref<Queue>,
    buffer: Ref<Buffer>,
    wait: bool,
    access: cl_map_flags,
    offset: usize,
    size: usize,
    count: cl_uint,
    waits: In<cl_event>,
    event: Out<cl_event>,
) -> Result<Handle> {
    let is_known = access & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || access == CL_MAP_WRITE_INVALIDATE_REGION;
    require(is_known && size > 0, CL_INVALID_VALUE)?;
    let pointer = buffer.open(&queue, access)?.part(offset, size)?.start();
    submit(&queue, Command::empty(CL_COMMAND_MAP_BUFFER).blocking(wait), count, waits, event)?;
    lock(&buffer.mapped).push(pointer);
    Ok(pointer)
}

pub fn unmap(queue: &Queue, buffer: Ref<Buffer>, pointer: Handle) -> Result<Command> {
    buffer.open(queue, 0)?;
    let position = move |mapped: &[Handle]| mapped.iter().rposition(|&known| known == pointer);
    position(&lock(&buffer.mapped)).ok_or(CL_INVALID_VALUE)?;
    Ok(Command::new(CL_COMMAND_UNMAP_MEM_OBJECT, move || {
        let mut mapped = lock(&buffer.mapped);
        position(&mapped).map(|position| mapped.swap_remove(position));
        Ok(())
    }))
}

pub fn migrate(queue: &Queue, count: cl_uint, buffers: In<cl_mem>, flags: cl_mem_migration_flags) -> Result<Command> {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(count > 0 && flags & !known == 0, CL_INVALID_VALUE)?;
    buffers.objects::<Buffer>(count)?.iter().try_for_each(|buffer| buffer.open(queue, 0).map(drop))?;
    Ok(Command::empty(CL_COMMAND_MIGRATE_MEM_OBJECTS))
}
