//! The built-in generations. The linker keeps only those that the firmware names.

use wavetank_core::plugin::Table;

/// The generation `gfx6`.
#[unsafe(no_mangle)]
pub static wt_gfx6: Table = wavetank_gfx6::TABLE;

/// The generation `gfx7`.
#[unsafe(no_mangle)]
pub static wt_gfx7: Table = wavetank_gfx7::TABLE;

/// The generation `gfx90a`.
#[unsafe(no_mangle)]
pub static wt_gfx90a: Table = wavetank_gfx90a::TABLE;

/// The generation `gfx942`.
#[unsafe(no_mangle)]
pub static wt_gfx942: Table = wavetank_gfx942::TABLE;

/// The generation `gfx10`.
#[unsafe(no_mangle)]
pub static wt_gfx10: Table = wavetank_gfx10::TABLE;

/// The generation `gfx11`.
#[unsafe(no_mangle)]
pub static wt_gfx11: Table = wavetank_gfx11::TABLE;

/// The generation `gfx12`.
#[unsafe(no_mangle)]
pub static wt_gfx12: Table = wavetank_gfx12::TABLE;

/// The generation `gfx1250`.
#[unsafe(no_mangle)]
pub static wt_gfx1250: Table = wavetank_gfx1250::TABLE;
