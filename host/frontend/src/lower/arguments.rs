//! What a kernel sees at [`layout::ARGUMENTS`]: its explicit arguments, the implicit ones that follow them
//! (*AMDGPUUsage*, "Code Object Metadata"), and the HSA dispatch packet.

use wavetank_core::launch::Grid;
use wavetank_core::memory::layout;

use crate::Signature;
use crate::ir::Module;

const IMPLICIT_BYTES: u32 = 256;
const PACKET_BYTES: u32 = 64;

/// The layout of one kernel's argument block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentBlock {
    pub(super) implicit: u32,
    pub(super) packet: u32,
    /// Whether the implicit arguments are those of code object version 4 or older.
    legacy: bool,
}

/// What a launch tells its kernel besides the explicit arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment {
    /// The work-items.
    pub grid: Grid,
    /// How many dimensions the launch has: 1 to 3.
    pub dimensions: u8,
    /// OpenCL's global offset.
    pub offset: [u64; 3],
    /// Bytes of LDS in all.
    pub lds_bytes: u32,
    /// How many of those are dynamic.
    pub dynamic_lds_bytes: u32,
    /// The address of what a cooperative launch synchronises its grid through, or 0.
    pub grid_sync: u64,
}

impl ArgumentBlock {
    pub(super) fn of(module: &Module, signature: &Signature) -> Self {
        let implicit = signature.implicit_offset;
        let packet = (implicit + IMPLICIT_BYTES).next_multiple_of(PACKET_BYTES);
        Self { implicit, packet, legacy: module.code_object_version.is_some_and(|version| version < 5) }
    }

    pub(super) fn bytes(&self) -> u32 {
        self.packet + PACKET_BYTES
    }

    /// The whole block, with zeros where the caller is to put the explicit arguments.
    pub fn build(&self, environment: &Environment) -> Vec<u8> {
        let Environment { grid, dimensions, offset, lds_bytes, dynamic_lds_bytes, grid_sync } = *environment;
        let (implicit, packet) = (self.implicit as usize, self.packet as usize);
        let mut block = vec![0; self.bytes() as usize];
        let mut put =
            |at: usize, size: usize, value: u64| block[at..][..size].copy_from_slice(&value.to_le_bytes()[..size]);

        put(packet + 2, 2, dimensions.into());
        put(packet + 28, 4, lds_bytes.into());
        put(packet + 40, 8, layout::ARGUMENTS);
        for (axis, offset) in offset.into_iter().enumerate() {
            let (items, size) = (u64::from(grid.items[axis]), u64::from(grid.workgroup[axis].max(1)));
            put(packet + 4 + 2 * axis, 2, size);
            put(packet + 12 + 4 * axis, 4, items);
            if self.legacy {
                put(implicit + 8 * axis, 8, offset);
            } else {
                put(implicit + 4 * axis, 4, items / size);
                put(implicit + 12 + 2 * axis, 2, size);
                put(implicit + 18 + 2 * axis, 2, items % size);
                put(implicit + 40 + 8 * axis, 8, offset);
            }
        }
        if self.legacy {
            put(implicit + 48, 8, grid_sync);
        } else {
            put(implicit + 64, 2, dimensions.into());
            put(implicit + 88, 8, grid_sync);
            put(implicit + 120, 4, dynamic_lds_bytes.into());
            put(implicit + 192, 4, layout::PRIVATE_APERTURE.into());
            put(implicit + 196, 4, layout::GROUP_APERTURE.into());
        }
        block
    }
}
