//! The gfx942 generation as a shared library.

wavetank_export::export!(wavetank_gfx942::Gfx942);
