//! The records of an image, for whoever writes one. A reader needs only [`Image`](super::Image).
//!
//! The kernel's own tables are stored as they lie in memory, so every type that is [`Stored`] is part of the format.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

pub use super::stored::Stored;
use crate::kernel::Needs;
use crate::launch::Grid;
use crate::legalizer::Mode;
use crate::plugin::{Assumptions, Features, MAX_LEVELS, Name};
use crate::shape::{Shape, WaveSize};
use crate::topology::Topology;

/// What every image starts with.
pub const MAGIC: [u8; 8] = *b"wavetank";
/// The version of the format. It changes when stored bytes would come to mean something else.
pub const VERSION: u32 = 1;
/// An image and each of its tables start at a multiple of this.
pub const ALIGN: usize = 8;
/// The most devices in one image.
pub const MAX_DEVICES: usize = 64;
/// The entry of [`DeviceRecord::arguments`] for an argument that points into no buffer.
pub const NO_BUFFER: u32 = u32::MAX;

/// Where a table is. Several spans may refer to the same bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// Its first byte, from the start of the image.
    pub offset: u32,
    /// How many entries it has.
    pub count: u32,
}

/// The start of an image.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// [`MAGIC`].
    pub magic: [u8; 8],
    /// [`VERSION`].
    pub version: u32,
    /// The [`checksum`] of all that follows this field.
    pub checksum: u32,
    /// The length of the whole image.
    pub bytes: u32,
    /// The [`DeviceRecord`]s.
    pub devices: Span,
}

/// What [`Header::checksum`] must be for `image`.
pub fn checksum(image: &[u8]) -> u32 {
    static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(image.get(core::mem::offset_of!(Header, bytes)..).unwrap_or_default())
}

/// One device, and the kernel and launch as they are on it. Text is UTF-8, and ends with a zero byte.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DeviceRecord {
    /// The device's name, as text.
    pub name: Span,
    /// The name of the plugin that it needs.
    pub generation: Name,
    /// [`Target::processor`](crate::plugin::Target::processor).
    pub processor: u32,
    /// The kernel's mode and the model's assumptions.
    pub switches: Switches,
    /// The features of the generation that the device's config leaves it.
    pub features: Features,
    /// What it offers to workgroups.
    pub shape: Shape,
    /// How its compute units are grouped.
    pub topology: Topology,
    /// The capacity of one cache at each level.
    pub cache_bytes: [u32; MAX_LEVELS],
    /// The longest line of any level.
    pub line_bytes: u32,

    /// The kernel's name, as text.
    pub kernel: Span,
    /// What its code needs.
    pub needs: Needs,
    /// [`KernelParts::code`](crate::kernel::KernelParts::code).
    pub code: Span,
    /// [`KernelParts::functions`](crate::kernel::KernelParts::functions).
    pub functions: Span,
    /// [`KernelParts::accesses`](crate::kernel::KernelParts::accesses).
    pub accesses: Span,
    /// [`KernelParts::matrices`](crate::kernel::KernelParts::matrices).
    pub matrices: Span,
    /// [`KernelParts::orders`](crate::kernel::KernelParts::orders).
    pub orders: Span,
    /// [`KernelParts::constants`](crate::kernel::KernelParts::constants).
    pub constants: Span,
    /// [`KernelParts::lane_tables`](crate::kernel::KernelParts::lane_tables).
    pub lane_tables: Span,
    /// [`Program::explicit`](crate::hierarchy::Program::explicit).
    pub explicit: Span,
    /// The source line of each instruction, as a `u32`.
    pub lines: Span,

    /// The work-items.
    pub grid: Grid,
    /// Bytes of LDS for each workgroup.
    pub lds_bytes: u32,
    /// Bytes of GDS; zero unless the kernel uses it.
    pub gds_bytes: u32,
    /// The [`BufferRecord`]s, by rising address. One of them is the argument block.
    pub buffers: Span,
    /// For each argument, as a `u32`, the index of the buffer that it points into or [`NO_BUFFER`].
    pub arguments: Span,
}

/// A run of global memory.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BufferRecord {
    /// Where kernels see it.
    pub address: u64,
    /// Its length.
    pub bytes: u32,
    /// 1 if kernels may write to it, else 0.
    pub writable: u32,
    /// What reports call it, as text.
    pub name: Span,
    /// The bytes that it starts with. The rest are zero; a read-only buffer has no rest.
    pub contents: Span,
}

bitflags! {
    /// A [`Mode`] and [`Assumptions`], one bit for each field.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Switches: u16 {
        /// [`Mode::wave_size`] is 64.
        const WAVE64 = 1;
        /// [`Mode::cu_mode`].
        const CU_MODE = 1 << 1;
        /// [`Mode::tgsplit`].
        const TGSPLIT = 1 << 2;
        /// [`Mode::precise_memory`].
        const PRECISE_MEMORY = 1 << 3;
        /// [`Mode::graphics_runtime`].
        const GRAPHICS_RUNTIME = 1 << 4;
        /// [`Assumptions::domain_order`].
        const DOMAIN_ORDER = 1 << 8;
        /// [`Assumptions::skipping_drops_copy`].
        const SKIPPING_DROPS_COPY = 1 << 9;
        /// [`Assumptions::writeback_waits_for_lds`].
        const WRITEBACK_WAITS_FOR_LDS = 1 << 10;
        /// [`Assumptions::stale_l2`].
        const STALE_L2 = 1 << 11;
    }
}

impl Switches {
    /// The bits that stand for `mode` and `assumptions`.
    pub fn new(mode: Mode, assumptions: Assumptions) -> Self {
        let Mode { wave_size, cu_mode, tgsplit, precise_memory, graphics_runtime } = mode;
        let Assumptions { domain_order, skipping_drops_copy, writeback_waits_for_lds, stale_l2 } = assumptions;
        let all = [
            (Self::WAVE64, wave_size == WaveSize::Wave64),
            (Self::CU_MODE, cu_mode),
            (Self::TGSPLIT, tgsplit),
            (Self::PRECISE_MEMORY, precise_memory),
            (Self::GRAPHICS_RUNTIME, graphics_runtime),
            (Self::DOMAIN_ORDER, domain_order),
            (Self::SKIPPING_DROPS_COPY, skipping_drops_copy),
            (Self::WRITEBACK_WAITS_FOR_LDS, writeback_waits_for_lds),
            (Self::STALE_L2, stale_l2),
        ];
        all.into_iter().filter_map(|(switch, on)| on.then_some(switch)).collect()
    }

    pub(crate) fn mode(self) -> Mode {
        Mode {
            wave_size: if self.contains(Self::WAVE64) { WaveSize::Wave64 } else { WaveSize::Wave32 },
            cu_mode: self.contains(Self::CU_MODE),
            tgsplit: self.contains(Self::TGSPLIT),
            precise_memory: self.contains(Self::PRECISE_MEMORY),
            graphics_runtime: self.contains(Self::GRAPHICS_RUNTIME),
        }
    }

    pub(crate) fn assumptions(self) -> Assumptions {
        Assumptions {
            domain_order: self.contains(Self::DOMAIN_ORDER),
            skipping_drops_copy: self.contains(Self::SKIPPING_DROPS_COPY),
            writeback_waits_for_lds: self.contains(Self::WRITEBACK_WAITS_FOR_LDS),
            stale_l2: self.contains(Self::STALE_L2),
        }
    }
}
