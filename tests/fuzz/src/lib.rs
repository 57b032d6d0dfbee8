//! Gives any bytes to one of wavetank's readers, and runs what it accepts under a step budget. An error is a good
//! answer; a panic, a hang or runaway memory is a fault.

use std::error::Error;
use std::io;
use std::mem::{MaybeUninit, offset_of};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use wavetank::Source;
use wavetank::check::{CheckOptions, check};
use wavetank::device::{Catalog, Device};
use wavetank::explore::{Platform, Search, Subject, Trial};
use wavetank::launch::{Launch, Outputs, Save};
use wavetank::pack::Packer;
use wavetank::profile::{self, Profile};
use wavetank::report::Render;
use wavetank::sim::{Argument, DeviceMemory, Dispatch, Program, RunOptions, Variables};
use wavetank_core::embed::{Fast, Weak};
use wavetank_core::image::{Image, format};
use wavetank_frontend::ParameterKind;
use wavetank_litmus::Test;

/// How an input ended.
pub type Outcome = Result<(), Box<dyn Error>>;
/// One of [`READERS`].
pub type Reader = fn(&[u8]) -> Outcome;

/// Each reader, by name.
pub const READERS: [(&str, Reader); 6] =
    [("ir", ir), ("litmus", litmus), ("config", config), ("launch", launch), ("npy", npy), ("image", image)];

const STEPS: u64 = 2000;
const BUFFER_BYTES: u64 = 1024;
const STORAGE_BYTES: usize = 8 << 20;

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::new(&[], &[]).unwrap());
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| CATALOG.devices("mi300x,rx7900xtx,rx9070xt,hd7970").unwrap());
/// Kernels with LDS, atomics, structs and variables, for configs and launch files to run.
static SOURCES: LazyLock<[Arc<Source>; 3]> = LazyLock::new(|| {
    let texts = [
        include_str!("../../../examples/reduce/reduce.ll"),
        include_str!("../../../examples/list/list.ll"),
        include_str!("../../../examples/saxpy/saxpy.ll"),
    ];
    texts.map(|text| Arc::new(Source::from_ir(Path::new("kernel.ll"), text.as_bytes()).unwrap()))
});

/// The reader called `name`.
pub fn reader(name: &str) -> Reader {
    READERS
        .into_iter()
        .find(|&(known, _)| known == name)
        .expect("the readers are ir, litmus, config, launch, npy and image")
        .1
}

/// One of `choices`, as the length of `input` decides.
fn pick<'a, T>(choices: &'a [T], input: &[u8]) -> &'a T {
    &choices[input.len() % choices.len()]
}

/// Runs a launch in the mode that `input` picks.
fn run(program: &Program, dispatch: &Dispatch, memory: &mut DeviceMemory, input: &[u8]) -> Outcome {
    let options = RunOptions { threads: NonZeroUsize::MIN, max_steps: Some(STEPS), ..RunOptions::default() };
    let findings = match input.len() % 7 {
        0 => check(
            program,
            dispatch,
            memory,
            &CheckOptions { run: options, seeds: Some(vec![1]), ..CheckOptions::default() },
        )?
        .findings(),
        1 => program.run_weak(dispatch, memory, &options, Default::default(), &mut ())?.findings,
        2 | 3 => {
            let (outcome, profile) = Profile::take(program, dispatch, memory, &options, true)?;
            let profiles = Vec::from_iter(profile);
            if !profiles.is_empty() {
                profile::page("kernel", &profiles, &profile::sources(&profiles));
                profile::write_trace(&profiles, &mut io::sink())?;
            }
            outcome.findings
        }
        4 => {
            let mut packer = Packer::default();
            let findings = packer.add(program, dispatch, memory)?;
            if findings.is_empty() {
                packer.finish()?.open().expect("an image that was just packed opens");
            }
            findings
        }
        _ => program.run(dispatch, memory, &options)?.findings,
    };
    findings.iter().for_each(|finding| _ = finding.render(false));
    Ok(())
}

/// Runs the first kernel of `source`, with whatever arguments it takes.
fn run_any(source: &Arc<Source>, device: &Device, input: &[u8]) -> Outcome {
    let (kernel, mut memory) = (source.kernels().next().ok_or("no kernel")?, DeviceMemory::default());
    let program = Program::new(source, kernel, device)?;
    Variables::load(source, &mut memory)?;
    let mut arguments = Vec::new();
    for parameter in
        program.signature().parameters.iter().take_while(|parameter| u64::from(parameter.size) <= BUFFER_BYTES)
    {
        arguments.push(match parameter.kind {
            ParameterKind::Local { .. } => Argument::Local(64),
            ParameterKind::Value => {
                Argument::Value((0..parameter.size).map(|byte| if byte == 0 { 5 } else { 0 }).collect())
            }
            ParameterKind::Buffer => {
                let buffer = memory.allocate("a buffer", BUFFER_BYTES)?;
                Argument::Value(memory.address(buffer).to_le_bytes().into())
            }
        });
    }
    run(&program, &Dispatch::linear(100, 70, arguments), &mut memory, input)
}

fn ir(input: &[u8]) -> Outcome {
    run_any(&Arc::new(Source::from_ir(Path::new("kernel.ll"), input)?), pick(&DEVICES, input), input)
}

fn litmus(input: &[u8]) -> Outcome {
    let (test, device): (Test, _) = (str::from_utf8(input)?.parse()?, pick(&DEVICES, input));
    _ = test.allowed();
    let platform = &Platform::new(device, device.default_mode())?;
    let subject = &Subject::new(test, platform.mode.wave_size)?;
    platform.admit(subject)?;
    let trial = Trial { subject, platform, sequences: &platform.legalize(subject.operations())? };
    let exploration = trial.explore(Search { max_states: 300, ..Search::default() })?;
    exploration.endings.iter().take(1).try_for_each(|(ending, witness)| trial.trace(ending, witness).map(drop))?;
    Ok(())
}

fn config(input: &[u8]) -> Outcome {
    let file = tempfile::Builder::new().suffix(".toml").tempfile()?;
    std::fs::write(&file, input)?;
    run_any(&SOURCES[0], &CATALOG.device(&file.path().to_string_lossy())?, input)
}

fn launch(input: &[u8]) -> Outcome {
    let launch = Launch::from_toml(Path::new("launch.toml"), str::from_utf8(input)?)?;
    let is_named =
        |source: &&Arc<Source>| source.kernel(launch.source.file_stem().and_then(|stem| stem.to_str())).is_ok();
    let source = SOURCES.iter().find(is_named).unwrap_or(&SOURCES[0]);
    let kernel = source.kernel(None)?;
    let mut bound = launch.bind(source, kernel)?;
    run(&Program::new(source, kernel, &DEVICES[0])?, &bound.dispatch, &mut bound.memory, input)
}

fn npy(input: &[u8]) -> Outcome {
    let file = tempfile::Builder::new().suffix(".npy").tempfile()?;
    std::fs::write(&file, input)?;
    let text = format!("source = 'saxpy.ll'\nargs = ['{}', 'f32[64]', 'f32:2']", file.path().display());
    let (source, launch) = (&SOURCES[2], Launch::from_toml(Path::new("launch.toml"), &text)?);
    let bound = launch.bind(source, source.kernel(None)?)?;
    Outputs::plan(&[Save { buffer: "0".into(), path: file.path().into() }], &bound)?.write(&bound)?;
    launch.bind(source, source.kernel(None)?).expect("an array that was just saved can be read");
    Ok(())
}

fn image(input: &[u8]) -> Outcome {
    let mut words = vec![0_u64; input.len().div_ceil(8)];
    let bytes = &mut bytemuck::cast_slice_mut(&mut words)[..input.len()];
    bytes.copy_from_slice(input);
    // No change would get past the checksum.
    let checksum = format::checksum(bytes).to_le_bytes();
    bytes.iter_mut().skip(offset_of!(format::Header, checksum)).zip(checksum).for_each(|(byte, right)| *byte = right);
    let mut storage = Vec::<u8>::with_capacity(STORAGE_BYTES);
    let storage: &mut [MaybeUninit<u8>] = storage.spare_capacity_mut();
    for device in Image::open(bytes)?.devices().take(2) {
        _ = Fast::default().start(&device, storage)?.step(STEPS as u32);
        let plugin = [&wavetank_gfx942::TABLE, &wavetank_gfx11::TABLE]
            .into_iter()
            .find(|&plugin| Weak::seeded(1).storage(&device, plugin).is_ok());
        _ = Weak::seeded(1).start(&device, plugin.ok_or("no plugin fits")?, storage)?.step(STEPS as u32);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn inputs(folder: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
        let files =
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|entry| entry.unwrap());
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
    }

    /// Fuzzing would say little if good input stopped early.
    #[test]
    fn good_input_is_run_to_its_end() {
        config(include_bytes!("../../../configs/mi300x.toml")).unwrap();
        launch(include_bytes!("../../../examples/saxpy/saxpy.toml")).unwrap();
        inputs("../../examples/litmus")
            .filter(|(name, _)| name.ends_with(".litmus"))
            .take(1)
            .for_each(|(name, input)| litmus(&input).expect(&name));
        ir(include_bytes!("../../../examples/list/list.ll")).unwrap();
        image(include_bytes!("../../images/version-1-reduce.wti")).unwrap();
    }
}
