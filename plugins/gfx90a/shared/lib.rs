//! The gfx90a generation as a shared library.

wavetank_export::export!(wavetank_gfx90a::Gfx90a);
