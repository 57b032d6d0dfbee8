//! Fast mode, and weak mode under two generations.

#![no_std]
#![no_main]

use core::mem::MaybeUninit;

use wavetank_core::embed::Weak;
use wavetank_core::image::Image;
use wavetank_firmware::{board, number, packed, report, run_fast};

const STORAGE_BYTES: usize = number(env!("BOTH_STORAGE"));
const SEEDS: u64 = number(env!("SEEDS")) as u64;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut STORAGE: [MaybeUninit<u8>; STORAGE_BYTES] = [MaybeUninit::uninit(); STORAGE_BYTES];
    board::run(|| {
        run_fast(packed!("reduce"), STORAGE);
        run_fast(packed!("histogram"), STORAGE);
        let plugins = [&wavetank_gfx942::TABLE, &wavetank_gfx11::TABLE];
        for (device, plugin) in packed!("message").devices().zip(plugins) {
            for seed in 1..=SEEDS {
                report(Weak::seeded(seed).start(&device, plugin, STORAGE).unwrap(), seed);
            }
        }
    })
}
