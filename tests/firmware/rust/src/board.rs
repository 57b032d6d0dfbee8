//! The board: a log and an exit through semihosting, and a measure of the stack.

#![allow(unsafe_code, reason = "the stack is measured by looking at what lies below it")]

use cortex_m_semihosting::{debug, hprintln};

/// What cortex-m-rt fills the stack with at reset.
const PAINT: u32 = 0xcccc_cccc;

struct Console;

impl log::Log for Console {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        hprintln!("log {}", record.args());
    }

    fn flush(&self) {}
}

/// Runs `main` with a log, prints the most stack that it used, and stops the emulator.
pub fn run(main: impl FnOnce()) -> ! {
    log::set_logger(&Console).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    main();
    hprintln!("stack {}", stack_used());
    exit(debug::EXIT_SUCCESS)
}

fn stack_used() -> usize {
    unsafe extern "C" {
        static _stack_end: u32;
        static _stack_start: u32;
    }
    let mut word = &raw const _stack_end;
    // SAFETY: all of the stack is RAM, and this function's own frame ends the search.
    while unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    (&raw const _stack_start).addr() - word.addr()
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    hprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}
