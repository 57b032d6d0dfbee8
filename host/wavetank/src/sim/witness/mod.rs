//! The words for what happened in a launch.

mod address;
mod fault;
mod stale;
mod standstill;

pub use standstill::Standstill;

use super::{DeviceMemory, Dispatch, LdsMap, Program};
use crate::report::WorkItem;

/// What it takes to describe the addresses, instructions and work-items of one launch.
pub struct Witness<'a> {
    program: &'a Program,
    dispatch: &'a Dispatch,
    memory: &'a DeviceMemory,
    lds: LdsMap,
}

impl<'a> Witness<'a> {
    /// The witness of a launch that has left `memory` as it is now.
    pub fn new(program: &'a Program, dispatch: &'a Dispatch, memory: &'a DeviceMemory) -> Self {
        Self { program, dispatch, memory, lds: program.lds_map(dispatch) }
    }

    /// The work-item at `local_id` in the workgroup at `workgroup`.
    pub fn work_item(&self, workgroup: [u32; 3], local_id: [u32; 3]) -> WorkItem {
        let global_id = [0, 1, 2].map(|axis| {
            (workgroup[axis] * self.dispatch.block[axis] + local_id[axis])
                .wrapping_add(self.dispatch.offset[axis] as u32)
        });
        WorkItem { global_id, workgroup, local_id }
    }
}
