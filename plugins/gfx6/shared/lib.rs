//! The gfx6 generation as a shared library.

wavetank_export::export!(wavetank_gfx6::Gfx6);
