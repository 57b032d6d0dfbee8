//! The gfx11 generation as a shared library.

wavetank_export::export!(wavetank_gfx11::Gfx11);
