//! The gfx7 generation as a shared library.

wavetank_export::export!(wavetank_gfx7::Gfx7);
