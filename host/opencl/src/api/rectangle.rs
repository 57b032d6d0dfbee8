//! Reading, writing and copying boxes of bytes in two or three dimensions.

use std::sync::Arc;

use opencl_sys::*;

use super::buffer::Buffer;
use super::queue::Queue;
use super::transfer::using;
use crate::ffi::{HostPointer, In, Ref, Span};
use crate::schedule::Command;
use crate::{Result, require};

/// Where a box lies among some bytes.
#[derive(Clone, Copy)]
struct Layout {
    /// Bytes in a row, rows in a slice, and slices.
    region: [usize; 3],
    /// From one row to the next, and from one slice to the next.
    pitches: [usize; 2],
    start: usize,
    end: usize,
}

impl Layout {
    fn new(origin: In<usize>, region: In<usize>, row_pitch: usize, slice_pitch: usize) -> Result<Self> {
        let triple = |sizes: In<usize>| <[usize; 3]>::try_from(sizes.read(3)?).ok();
        let checked = || {
            let (origin, region) = (triple(origin)?, triple(region).filter(|region| !region.contains(&0))?);
            let at_least = |least, pitch| if pitch == 0 { Some(least) } else { (pitch >= least).then_some(pitch) };
            let row = at_least(region[0], row_pitch)?;
            let slice = at_least(row.checked_mul(region[1])?, slice_pitch).filter(|slice| slice.is_multiple_of(row))?;
            let offset = |[x, y, z]: [usize; 3]| z.checked_mul(slice)?.checked_add(y.checked_mul(row)?)?.checked_add(x);
            let start = offset(origin)?;
            let end = start.checked_add(offset([region[0], region[1] - 1, region[2] - 1])?)?;
            Some(Self { region, pitches: [row, slice], start, end })
        };
        checked().ok_or(CL_INVALID_VALUE)
    }

    /// Its rows in `bytes`, by rising address.
    fn rows(self, bytes: Span) -> Result<impl Iterator<Item = Span> + Clone + Send> {
        let bytes = bytes.part(0, self.end)?;
        let Self { region: [width, height, depth], pitches: [row, slice], start, .. } = self;
        let offsets = (0..depth).flat_map(move |z| (0..height).map(move |y| start + z * slice + y * row));
        Ok(offsets.flat_map(move |offset| bytes.part(offset, width)))
    }

    fn host_rows(self, host: HostPointer) -> Result<impl Iterator<Item = Span> + Send> {
        self.rows(host.span(self.end).ok_or(CL_INVALID_VALUE)?)
    }
}

fn copy_rows(from: impl Iterator<Item = Span>, to: impl Iterator<Item = Span>) -> Result {
    from.zip(to).for_each(|(from, to)| to.copy_from(from));
    Ok(())
}

pub fn read(
    queue: &Queue,
    buffer: Ref<Buffer>,
    wait: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: HostPointer,
) -> Result<Command> {
    let from = Layout::new(origin, region, row_pitch, slice_pitch)?.rows(buffer.open(queue, CL_MAP_READ)?)?;
    let to = Layout::new(host_origin, region, host_row_pitch, host_slice_pitch)?.host_rows(host)?;
    Ok(using(CL_COMMAND_READ_BUFFER_RECT, [buffer], || copy_rows(from, to)).blocking(wait))
}

pub fn write(
    queue: &Queue,
    buffer: Ref<Buffer>,
    wait: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: HostPointer,
) -> Result<Command> {
    let from = Layout::new(host_origin, region, host_row_pitch, host_slice_pitch)?.host_rows(host)?;
    let to = Layout::new(origin, region, row_pitch, slice_pitch)?.rows(buffer.open(queue, CL_MAP_WRITE)?)?;
    Ok(using(CL_COMMAND_WRITE_BUFFER_RECT, [buffer], || copy_rows(from, to)).blocking(wait))
}

pub fn copy(
    queue: &Queue,
    source: Ref<Buffer>,
    target: Ref<Buffer>,
    source_origin: In<usize>,
    target_origin: In<usize>,
    region: In<usize>,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
) -> Result<Command> {
    let from = Layout::new(source_origin, region, source_row_pitch, source_slice_pitch)?;
    let to = Layout::new(target_origin, region, target_row_pitch, target_slice_pitch)?;
    let shares_a_pitch = from.pitches.into_iter().zip(to.pitches).any(|(from, to)| from == to);
    require(shares_a_pitch || !Arc::ptr_eq(&source, &target), CL_INVALID_VALUE)?;
    let (from, to) = (from.rows(source.open(queue, 0)?)?, to.rows(target.open(queue, 0)?)?);
    require(!source.bytes.overlaps(target.bytes) || are_apart(from.clone(), to.clone()), CL_MEM_COPY_OVERLAP)?;
    Ok(using(CL_COMMAND_COPY_BUFFER_RECT, [source, target], || copy_rows(from, to)))
}

/// Whether two rising lists of rows have no byte in common.
fn are_apart(ones: impl Iterator<Item = Span>, others: impl Iterator<Item = Span>) -> bool {
    let (mut ones, mut others) = (ones.peekable(), others.peekable());
    while let (Some(&one), Some(&other)) = (ones.peek(), others.peek()) {
        if one.overlaps(other) {
            return false;
        }
        _ = if one.start().to_c() < other.start().to_c() { ones.next() } else { others.next() };
    }
    true
}
