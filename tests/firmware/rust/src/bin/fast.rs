//! Fast mode alone, on one compute unit.

#![no_std]
#![no_main]

use core::mem::MaybeUninit;

use wavetank_core::image::Image;
use wavetank_firmware::{board, packed, run_fast};

const STORAGE_BYTES: usize = wavetank_firmware::number(env!("FAST_STORAGE"));

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut STORAGE: [MaybeUninit<u8>; STORAGE_BYTES] = [MaybeUninit::uninit(); STORAGE_BYTES];
    board::run(|| {
        run_fast(packed!("reduce"), STORAGE);
        run_fast(packed!("histogram"), STORAGE);
    })
}
