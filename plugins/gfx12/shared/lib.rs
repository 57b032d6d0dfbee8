//! The gfx12 generation as a shared library.

wavetank_export::export!(wavetank_gfx12::Gfx12);
