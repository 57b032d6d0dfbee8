//! What a kernel needs, and how many of its blocks fit. Wave slots and LDS count; registers do not, as IR has none.

use wavetank::runtime::Kernel;
use wavetank_core::shape::Shape;

use super::module;
use crate::ffi::{Out, api};
use crate::handle::Handle;
use crate::{Result, Status, require};

/// `hipFuncAttributes`.
#[derive(Default)]
#[repr(C)]
struct Attributes {
    binary_version: i32,
    cache_mode: i32,
    constant_bytes: usize,
    private_bytes: usize,
    most_dynamic_lds: u32,
    most_threads: u32,
    registers: u32,
    lds_carveout: i32,
    ptx_version: i32,
    static_lds: usize,
}

impl Attributes {
    fn of(function: Handle) -> Result<Self> {
        let kernel = module::kernel(function)?;
        let program = kernel.program().map_err(|_| Status::NoBinaryForGpu)?;
        Ok(Self {
            private_bytes: program.kernel().needs.private_bytes as usize,
            most_dynamic_lds: program.shape().lds_per_workgroup.saturating_sub(kernel.static_lds()),
            most_threads: kernel.max_workgroup_size(),
            registers: program.lowered().registers,
            static_lds: kernel.static_lds() as usize,
            ..Self::default()
        })
    }
}

/// What the device offers to `kernel`, and the lanes of its waves.
fn setting(kernel: &Kernel) -> Result<(Shape, u32)> {
    let program = kernel.program().map_err(|_| Status::NoBinaryForGpu)?;
    Ok((*program.shape(), program.mode().wave_size.lanes()))
}

fn groups_per_unit(kernel: &Kernel, threads: u32, dynamic_lds: usize) -> Result<u32> {
    let (shape, lanes) = setting(kernel)?;
    let lds = kernel.static_lds().saturating_add(dynamic_lds.try_into().unwrap_or(u32::MAX));
    Ok(if threads > kernel.max_workgroup_size() { 0 } else { shape.occupancy(threads.div_ceil(lanes), lds).workgroups })
}

/// How many blocks the whole device holds at once.
pub fn resident_groups(kernel: &Kernel, threads: u32, dynamic_lds: usize) -> Result<u32> {
    Ok(groups_per_unit(kernel, threads, dynamic_lds)? * setting(kernel)?.0.units)
}

api! {
    fn hipOccupancyMaxActiveBlocksPerMultiprocessor | hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
        | hipModuleOccupancyMaxActiveBlocksPerMultiprocessor
        | hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        groups: Out<u32>, function: Handle, threads: i32, dynamic_lds: usize
    ) {
        require(threads > 0, Status::InvalidValue)?;
        groups.set(groups_per_unit(&module::kernel(function)?, threads as u32, dynamic_lds)?)
    }

    fn hipOccupancyMaxPotentialBlockSize | hipModuleOccupancyMaxPotentialBlockSize
        | hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
        groups: Out<u32>, threads: Out<u32>, function: Handle, dynamic_lds: usize, limit: i32
    ) {
        let kernel = module::kernel(function)?;
        let most = kernel.max_workgroup_size().min(if limit > 0 { limit as u32 } else { u32::MAX });
        let lanes = setting(&kernel)?.1;
        let sizes = (1..=most.div_ceil(lanes)).map(|waves| most.min(waves * lanes));
        let fits = |size| Some((resident_groups(&kernel, size, dynamic_lds).ok()?, size));
        let fullest = sizes.filter_map(fits).max_by_key(|(count, size)| count * size);
        let (count, size) = fullest.ok_or(Status::InvalidValue)?;
        groups.set(count).and(threads.set(size))
    }

    fn hipFuncGetAttributes(attributes: Out<Attributes>, function: Handle) {
        attributes.set(Attributes::of(function)?)
    }

    fn hipFuncGetAttribute(value: Out<u32>, which: u32, function: Handle) {
        let it = Attributes::of(function)?;
        value.set(match which {
            0 => it.most_threads,
            1 => it.static_lds as u32,
            3 => it.private_bytes as u32,
            4 => it.registers,
            8 => it.most_dynamic_lds,
            2 | 5..=7 | 9 => 0,
            _ => return Err(Status::InvalidValue),
        })
    }

    fn hipFuncSetAttribute(function: Handle, which: u32, value: i32) {
        const MOST_DYNAMIC_LDS: u32 = 8;
        let most = Attributes::of(function)?.most_dynamic_lds;
        require(which != MOST_DYNAMIC_LDS || value as u32 <= most, Status::InvalidValue)
    }
}
