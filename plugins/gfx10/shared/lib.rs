//! The gfx10 generation as a shared library.

wavetank_export::export!(wavetank_gfx10::Gfx10);
