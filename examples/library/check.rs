//! A kernel checked from a Rust test. With `wavetank` among a crate's dev-dependencies, this can be one of its tests.

use std::path::Path;
use std::sync::Arc;

use wavetank::check::{CheckOptions, check};
use wavetank::device::Catalog;
use wavetank::launch::Launch;
use wavetank::report::{Finding, Kind, Render};
use wavetank::sim::Program;
use wavetank::{Result, Source};

/// What is wrong with a launch of the only kernel in `ir`. `Source::load` compiles OpenCL C or HIP instead.
fn findings(ir: &str, launch: &str, device: &str) -> Result<Vec<Finding>> {
    let source = Arc::new(Source::from_ir(Path::new("handoff.ll"), ir.as_bytes())?);
    let kernel = source.kernel(None)?;
    let program = Program::new(&source, kernel, &Catalog::default().device(device)?)?;
    let bound = Launch::from_toml(Path::new("handoff.toml"), launch)?.bind(&source, kernel)?;
    Ok(check(&program, &bound.dispatch, &bound.memory, &CheckOptions::default())?.findings())
}

#[test]
fn the_hand_off_needs_a_release() -> Result<()> {
    let (ir, launch) = (include_str!("../handoff/handoff.ll"), include_str!("../handoff/handoff.toml"));
    let found = findings(ir, launch, "mi300x")?;
    assert_eq!(found.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [Kind::Race]);

    let mended = findings(&ir.replace(" acquire,", " acq_rel,"), launch, "mi300x")?;
    assert!(mended.is_empty(), "{}", mended[0].render(false));
    Ok(())
}
