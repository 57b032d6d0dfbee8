//! Launching kernels.

use opencl_sys::*;
use wavetank::runtime::{Failure, lock};
use wavetank::sim::Dispatch;

use super::context;
use super::kernel::Kernel;
use super::queue::Queue;
use crate::ffi::{In, Ref};
use crate::schedule::Command;
use crate::{Result, require, runtime};

pub fn task(queue: &Queue, kernel: Ref<Kernel>) -> Result<Command> {
    command(CL_COMMAND_TASK, queue, &kernel, Range { dimensions: 1, offset: [0; 3], grid: [1; 3], block: Some([1; 3]) })
}

pub fn range(
    queue: &Queue,
    kernel: Ref<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    grid: In<usize>,
    block: In<usize>,
) -> Result<Command> {
    require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let padded = |sizes: In<usize>, padding| {
        sizes.read(dimensions as usize).map(|sizes| [0, 1, 2].map(|axis| *sizes.get(axis).unwrap_or(&padding)))
    };
    let (offset, grid) = (padded(offset, 0).unwrap_or_default(), padded(grid, 1).unwrap_or_default());
    require((0..3).all(|axis| offset[axis].checked_add(grid[axis]).is_some()), CL_INVALID_GLOBAL_OFFSET)?;
    require(grid.iter().all(|&size| u32::try_from(size).is_ok()), CL_INVALID_GLOBAL_WORK_SIZE)?;
    let range = Range {
        dimensions: dimensions as u8,
        offset: offset.map(|offset| offset as u64),
        grid: grid.map(|size| size as u32),
        block: padded(block, 1).map(|block| block.map(|size| size.try_into().unwrap_or(u32::MAX))),
    };
    command(CL_COMMAND_NDRANGE_KERNEL, queue, &kernel, range)
}

/// The work-items of a launch.
struct Range {
    dimensions: u8,
    offset: [u64; 3],
    grid: [u32; 3],
    block: Option<[u32; 3]>,
}

impl Range {
    /// The size of a workgroup: the program's, the kernel's, or else the largest that divides the grid.
    fn block(&self, kernel: &Kernel) -> Result<[u32; 3]> {
        let (function, most) = (kernel.code.function(), kernel.code.max_workgroup_size());
        let Some(block) = self.block.or(function.required_workgroup_size) else {
            let mut room = most;
            return Ok(self.grid.map(|size| {
                let side = (1..=room.min(size)).rev().find(|&side| size.is_multiple_of(side)).unwrap_or(1);
                room /= side;
                side
            }));
        };
        let may_be_partial = function.attribute("uniform-work-group-size").is_none_or(|uniform| uniform == "false");
        let fits = (1..=most).contains(&block.into_iter().fold(1, u32::saturating_mul))
            && function.required_workgroup_size.is_none_or(|required| required == block)
            && (may_be_partial || (0..3).all(|axis| self.grid[axis].is_multiple_of(block[axis])));
        require(fits, CL_INVALID_WORK_GROUP_SIZE).map(|()| block)
    }
}

fn command(kind: cl_command_type, queue: &Queue, kernel: &Kernel, range: Range) -> Result<Command> {
    context::same(&kernel.program.context, &queue.context)?;
    let given: Option<Vec<_>> = lock(&kernel.arguments).iter().cloned().collect();
    let given = given.ok_or(CL_INVALID_KERNEL_ARGS)?.into_iter();
    let (arguments, buffers): (_, Vec<_>) = given.map(|given| (given.value, given.buffer.upgrade())).unzip();
    if range.grid.contains(&0) {
        return Ok(Command::empty(kind));
    }
    let (block, Range { dimensions, offset, grid, .. }) = (range.block(kernel)?, range);
    let dispatch = Dispatch { grid, block, offset, dimensions, dynamic_lds: 0, arguments, grid_sync: 0 };
    let (runtime, code, context) = (runtime()?, kernel.code.clone(), queue.context.clone());
    Ok(Command::new(kind, move || {
        let launched = runtime.launch(&code, &dispatch);
        drop(buffers);
        launched.map_err(|failure| {
            context.notify(&match failure {
                Failure::Refused => format!("wavetank cannot run `{}`", code.name()),
                Failure::Stopped(kind) => format!("wavetank stopped `{}`: {}", code.name(), kind.name()),
            });
            CL_OUT_OF_RESOURCES
        })
    }))
}
