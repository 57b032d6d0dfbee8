//! The map of 64-bit addresses. Areas lie far apart, so a wrong index finds nothing instead of a neighbour.

/// The distance between areas.
pub const SPACING: u64 = 1 << 40;

/// The launch's argument block.
pub const ARGUMENTS: u64 = SPACING;
/// Functions, which can be called but not read.
const FUNCTIONS: u64 = 2 * SPACING;
const FUNCTION_ALIGN: u64 = 256;
/// What kernels print.
pub const PRINTF: u64 = 3 * SPACING;
/// The module's global variables.
pub const VARIABLES: u64 = 4 * SPACING;
/// The buffers.
pub const BUFFERS: u64 = 16 * SPACING;

/// The high half of a flat address that points into LDS.
pub const GROUP_APERTURE: u32 = 0x7000_0000;
/// The high half of a flat address that points into private memory.
pub const PRIVATE_APERTURE: u32 = 0x7100_0000;

/// The address of a kernel's function.
pub const fn function_address(index: usize) -> u64 {
    FUNCTIONS + index as u64 * FUNCTION_ALIGN
}

/// The inverse of [`function_address`].
pub(crate) fn function_at(address: u64) -> Option<usize> {
    let offset = address.checked_sub(FUNCTIONS).filter(|offset| offset.is_multiple_of(FUNCTION_ALIGN))?;
    usize::try_from(offset / FUNCTION_ALIGN).ok()
}
