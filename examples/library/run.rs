//! A launch file, compiled, checked and run from a Rust test.

use wavetank::check::{CheckOptions, check};
use wavetank::device::Catalog;
use wavetank::launch::{Builds, Launch};
use wavetank::report::Render;

#[test]
fn saxpy_is_right() -> wavetank::Result<()> {
    let mut launch = Launch::open("examples/saxpy/saxpy.toml".as_ref())?;
    launch.source.set_extension("ll"); // Without this line, clang compiles saxpy.cl.
    let program = Builds::new(&launch).program(&Catalog::default().device("mi300x")?)?;
    let mut bound = launch.bind(program.source(), program.function())?;

    let findings = check(&program, &bound.dispatch, &bound.memory, &CheckOptions::default())?.findings();
    assert!(findings.is_empty(), "{}", findings[0].render(false));

    assert!(program.run(&bound.dispatch, &mut bound.memory, &Default::default())?.succeeded());
    assert_eq!(bound.memory.bytes(bound.buffer("0")?)[4..8], 3_f32.to_le_bytes());
    Ok(())
}
