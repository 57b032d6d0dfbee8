//! What the two builds of the firmware share.

#![cfg_attr(target_os = "none", no_std)]
#![cfg(target_os = "none")]

pub mod board;

use core::mem::MaybeUninit;

use cortex_m_semihosting::{hprint, hprintln};
use wavetank_core::embed::{Fast, Session, Status};
use wavetank_core::image::Image;

/// An image that `tests/firmware/run` has packed.
#[macro_export]
macro_rules! packed {
    ($name:literal) => {
        Image::open(wavetank_core::include_image!(concat!(env!("FIRMWARE_IMAGES"), "/", $name, ".wti"))).unwrap()
    };
}

/// Runs each device of `image` in fast mode.
pub fn run_fast(image: Image<'_>, storage: &mut [MaybeUninit<u8>]) {
    for device in image.devices() {
        report(Fast::default().start(&device, storage).unwrap(), 0);
    }
}

/// Steps `session` to its end, and prints its first argument and the line of any stale read.
pub fn report(session: &mut Session<'_>, seed: u64) {
    while session.step(100) == Status::Running {}
    assert_eq!(*session.status(), Status::Finished);
    let device = session.device();
    let result = device.argument(0).unwrap();
    hprint!("result {} {} {}", device.kernel(), device.name(), seed);
    for offset in (0..result.bytes as u64).step_by(4) {
        let mut word = [0; 4];
        session.read(result.address + offset, &mut word).unwrap();
        hprint!(" {:08x}", u32::from_le_bytes(word));
    }
    hprintln!();
    if let Some(stale) = session.stale_read() {
        hprintln!("stale {} {} {}", device.name(), seed, device.line(stale.pc).unwrap_or(0));
    }
}

/// A number that `tests/firmware/run` has put in the environment.
pub const fn number(text: &str) -> usize {
    match usize::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("not a number"),
    }
}
