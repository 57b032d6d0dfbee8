//! One launch of one kernel: its grid, its constants, and the storage that it needs.

use bytemuck::{Pod, Zeroable};

use crate::kernel::{Breadth, CHUNK_LANES, Chunk, ConstantValue, Kernel};
use crate::shape::Shape;
use crate::wave::{Registers, Seat};

/// The work-items of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Grid {
    /// Work-items along each axis. Where that is no multiple of `workgroup`, the last workgroup is partial.
    pub items: [u32; 3],
    /// Work-items per workgroup along each axis.
    pub workgroup: [u32; 3],
}

impl Grid {
    /// The most work-items in a workgroup on any device.
    pub const MAX_WORKGROUP_SIZE: u32 = 1024;

    /// Workgroups along each axis.
    pub fn workgroups(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.items[axis].div_ceil(self.workgroup[axis].max(1)))
    }

    /// Workgroups in all.
    pub fn workgroup_count(&self) -> u64 {
        product(self.workgroups())
    }

    /// Work-items in a whole workgroup.
    pub fn workgroup_size(&self) -> u64 {
        product(self.workgroup)
    }
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes.iter().fold(1, |product, &size| product.saturating_mul(size.into()))
}

/// Why a launch cannot start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum LaunchError {
    #[error("the grid and the workgroup need at least one work-item along each axis")]
    EmptyGrid,
    #[error("the grid has more workgroups than can be counted in 64 bits")]
    GridTooLarge,
    #[error("a workgroup of {size} work-items is more than the {limit} that the device allows")]
    WorkgroupTooLarge { size: u64, limit: u32 },
    #[error("a workgroup asks for {bytes} bytes of LDS, and the device allows {limit}")]
    LdsOverflow { bytes: u64, limit: u32 },
    #[error("the kernel reads past the end of its arguments")]
    ShortArguments,
    #[error("the launch needs {needed} chunks of constant storage")]
    ShortStorage { needed: usize },
}

/// A kernel with its grid and constants, checked against a device.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    pub(crate) kernel: Kernel<'a>,
    pub(crate) grid: Grid,
    pub(crate) workgroups: [u32; 3],
    pub(crate) has_partial_workgroups: bool,
    pub(crate) constants: &'a [Chunk],
    pub(crate) slot: SlotLayout,
}

/// The storage that one resident workgroup needs: its LDS, then each wave's registers and private stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotLayout {
    /// Waves in a whole workgroup.
    pub waves: usize,
    /// The LDS that the launch asked for, before any rounding.
    pub lds_bytes: u32,
    pub(crate) register_chunks: usize,
    pub(crate) stack_chunks: usize,
}

impl SlotLayout {
    /// Chunks in all.
    pub const fn chunks(&self) -> usize {
        self.waves.saturating_mul(self.register_chunks + self.stack_chunks).saturating_add(self.lds_chunks())
    }

    /// Where the registers and stack of wave `index` are.
    #[inline(always)]
    pub(crate) const fn wave_chunks(&self, index: usize) -> core::ops::Range<usize> {
        let chunks = self.register_chunks + self.stack_chunks;
        self.lds_chunks() + index * chunks..self.lds_chunks() + (index + 1) * chunks
    }

    /// The LDS in a slot's `storage`, and the waves' part.
    #[inline(always)]
    pub(crate) fn divide_lds<'s>(&self, storage: &'s mut [Chunk]) -> (&'s mut [u8], &'s mut [Chunk]) {
        let (lds, waves) = storage.split_at_mut(self.lds_chunks());
        (&mut bytemuck::cast_slice_mut(lds)[..self.lds_bytes as usize], waves)
    }

    /// The registers and the stack of the wave whose part starts `storage`, and what follows.
    #[inline(always)]
    pub(crate) fn divide_wave<'s>(
        &self,
        storage: &'s mut [Chunk],
    ) -> (&'s mut [Chunk], &'s mut [Chunk], &'s mut [Chunk]) {
        let (registers, rest) = storage.split_at_mut(self.register_chunks);
        let (stack, rest) = rest.split_at_mut(self.stack_chunks);
        (registers, stack, rest)
    }

    pub(crate) const fn lds_chunks(&self) -> usize {
        (self.lds_bytes as usize).div_ceil(size_of::<Chunk>())
    }
}

impl<'a> Launch<'a> {
    /// The chunks that [`Launch::new`] needs for the constants of `kernel`.
    pub fn constant_chunks(kernel: &Kernel<'_>) -> usize {
        Registers::bank_len(kernel)
    }

    /// Checks that the device can hold a workgroup, and computes the kernel's constants into `bank`.
    /// `arguments` is the block that the kernel sees at [`layout::ARGUMENTS`](crate::memory::layout::ARGUMENTS).
    pub fn new(
        kernel: Kernel<'a>,
        shape: &Shape,
        grid: Grid,
        lds_bytes: u64,
        arguments: &[u8],
        bank: &'a mut [Chunk],
    ) -> Result<Self, LaunchError> {
        Self::outline(kernel, shape, grid, lds_bytes)?.with_constants(arguments, bank)
    }

    /// A launch that has its sizes but no constants, and so cannot run yet.
    pub(crate) fn outline(kernel: Kernel<'a>, shape: &Shape, grid: Grid, lds_bytes: u64) -> Result<Self, LaunchError> {
        let lanes = kernel.wave_size.lanes();
        let size = grid.workgroup_size();
        let limit =
            shape.max_workgroup_size.min(shape.waves_per_unit.saturating_mul(lanes)).min(Grid::MAX_WORKGROUP_SIZE);
        if size == 0 || grid.items.contains(&0) {
            return Err(LaunchError::EmptyGrid);
        } else if size > limit.into() {
            return Err(LaunchError::WorkgroupTooLarge { size, limit });
        } else if grid.workgroup_count() == u64::MAX {
            return Err(LaunchError::GridTooLarge);
        }
        let lds_bytes = u32::try_from(lds_bytes)
            .ok()
            .filter(|&bytes| shape.occupancy(1, bytes).workgroups > 0)
            .ok_or(LaunchError::LdsOverflow { bytes: lds_bytes, limit: shape.lds_per_workgroup })?;
        let slot = SlotLayout {
            waves: (size as u32).div_ceil(lanes) as usize,
            lds_bytes,
            register_chunks: kernel.needs.deepest_frame as usize + Registers::frame_len(&kernel),
            stack_chunks: kernel.needs.private_bytes as usize / 4 * (lanes as usize / CHUNK_LANES),
        };
        let has_partial_workgroups = (0..3).any(|axis| !grid.items[axis].is_multiple_of(grid.workgroup[axis]));
        Ok(Self { kernel, grid, has_partial_workgroups, workgroups: grid.workgroups(), constants: &[], slot })
    }

    pub(crate) fn with_constants(self, arguments: &[u8], bank: &'a mut [Chunk]) -> Result<Self, LaunchError> {
        fill_bank(&self.kernel, self.seat_lanes(), arguments, bank)?;
        Ok(Self { constants: bank, ..self })
    }

    /// The lanes of a gang that each wave takes. A workgroup that is at most half a wave takes half as many.
    #[inline(always)]
    pub(crate) fn seat_lanes(&self) -> u32 {
        let is_small = self.kernel.breadth == Breadth::Workgroups && self.grid.workgroup_size() <= 32;
        // A matrix instruction uses every lane, active or not.
        if is_small && self.kernel.matrices.is_empty() { 32 } else { self.kernel.wave_size.lanes() }
    }

    /// The waves that make a gang.
    #[inline(always)]
    pub(crate) fn gang_seats(&self) -> usize {
        (Breadth::GANG_LANES / self.seat_lanes()) as usize
    }

    /// The workgroups that take a turn together.
    pub(crate) fn gang_workgroups(&self) -> usize {
        if self.kernel.breadth == Breadth::Workgroups { (self.gang_seats() / self.slot.waves).max(1) } else { 1 }
    }

    /// The storage that each resident workgroup needs.
    pub fn slot_layout(&self) -> SlotLayout {
        self.slot
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel<'a> {
        &self.kernel
    }

    /// The constant bank.
    pub fn constants(&self) -> &'a [Chunk] {
        self.constants
    }

    /// The grid.
    pub fn grid(&self) -> Grid {
        self.grid
    }
}

fn fill_bank(kernel: &Kernel<'_>, seat_lanes: u32, arguments: &[u8], bank: &mut [Chunk]) -> Result<(), LaunchError> {
    let needed = Launch::constant_chunks(kernel);
    bank.get_mut(..needed).ok_or(LaunchError::ShortStorage { needed })?.fill(Chunk::default());
    let bank = Registers::of_bank(kernel, bank);
    for constant in kernel.constants {
        let set = |lane, value| bank.write(constant.dst, constant.width, lane, value);
        match constant.value {
            ConstantValue::Literal(value) => set(0, value),
            ConstantValue::Argument { offset, size } => {
                let bytes = arguments.get(offset as usize..).and_then(|rest| rest.get(..size.into()));
                let bytes = bytes.ok_or(LaunchError::ShortArguments)?;
                set(0, bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)));
            }
            ConstantValue::Lanes { table } => {
                for first in (0..kernel.breadth.lanes(kernel.wave_size)).step_by(seat_lanes as usize) {
                    let seat = bank.in_seat(kernel, Seat { first: first as u16, lanes: seat_lanes as u16 });
                    let values = kernel.lane_tables[table as usize].into_iter().take(seat_lanes as usize).enumerate();
                    values.for_each(|(lane, value)| seat.write(constant.dst, constant.width, lane, value.into()));
                }
            }
            ConstantValue::Computed { op, width, src } => {
                let mut operands = [0; 3];
                for (index, &width) in op.signature(width).operands.iter().enumerate() {
                    operands[index] = bank.read(src[index], width, 0);
                }
                set(0, op.evaluate(width, operands));
            }
        }
    }
    Ok(())
}
