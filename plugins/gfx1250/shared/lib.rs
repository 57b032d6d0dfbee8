//! The gfx1250 generation as a shared library.

wavetank_export::export!(wavetank_gfx1250::Gfx1250);
