//! What `check` promises: with no race, and atomics that are all seq_cst, the caches cannot be seen.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use wavetank::Source;
use wavetank::check::{CheckOptions, check};
use wavetank::device::Catalog;
use wavetank::launch::Launch;
use wavetank::report::Kind;
use wavetank::sim::{Program, RunOptions};
use wavetank_core::weak::Options;

const STEPS: usize = 4;
/// Two flags and two words of data, each in its own line. Each step's result follows.
const SHARED: usize = 4;
const SPACING: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Step {
    /// The first two are atomic.
    location: usize,
    /// What is stored, or else it is a load.
    value: Option<u32>,
    /// Whether it runs only if the thread's last load gave something other than 0.
    is_guarded: bool,
}

fn random_threads(rng: &mut Rng) -> Vec<Vec<Step>> {
    let step = |rng: &mut Rng, locations, stores: bool, is_guarded| Step {
        location: rng.usize(locations),
        value: stores.then(|| rng.u32(1..4)),
        is_guarded,
    };
    let thread = |index: usize, rng: &mut Rng| {
        let [a, b, c] = [(); 3].map(|()| rng.bool());
        match rng.u32(..3) {
            _ if index == 0 => {
                vec![step(rng, 2..4, true, false), step(rng, 0..2, true, false), step(rng, 0..2, a, false)]
            }
            0 => vec![step(rng, 0..2, true, false), step(rng, 0..2, false, false), step(rng, 0..4, a, b)],
            _ => vec![
                step(rng, 0..2, false, false),
                step(rng, 2..4, a && b, true),
                step(rng, 0..2, c, false),
                step(rng, 0..2, false, false),
            ],
        }
    };
    (0..rng.usize(2..4)).map(|index| thread(index, rng)).collect()
}

/// Every final state of every interleaving: the shared words, then each step's result.
fn interleavings(threads: &[Vec<Step>]) -> HashSet<Vec<u32>> {
    let start = (vec![0; SHARED + STEPS * threads.len()], vec![(0, 0); threads.len()]);
    let (mut pending, mut seen, mut finals) = (vec![start], HashSet::new(), HashSet::new());
    while let Some((words, positions)) = pending.pop() {
        for (index, &(position, last)) in positions.iter().enumerate() {
            let Some(step) = threads[index].get(position) else { continue };
            let (mut words, mut positions) = (words.clone(), positions.clone());
            positions[index].0 += 1;
            match step.value {
                _ if step.is_guarded && last == 0 => {}
                Some(value) => words[step.location] = value,
                None => {
                    (words[SHARED + STEPS * index + position], positions[index].1) =
                        (words[step.location], words[step.location])
                }
            }
            if seen.insert((words.clone(), positions.clone())) {
                pending.push((words, positions));
            }
        }
        if positions.iter().zip(threads).all(|((position, _), thread)| *position == thread.len()) {
            finals.insert(words);
        }
    }
    finals
}

/// A kernel in which each thread is a workgroup.
fn ir(threads: &[Vec<Step>]) -> String {
    let mut ir = "declare i32 @llvm.amdgcn.workgroup.id.x()\ndefine amdgpu_kernel void @k(ptr addrspace(1) %words) {\n"
        .to_owned();
    let word =
        |index: usize| format!("%w{index} = getelementptr i32, ptr addrspace(1) %words, i64 {}\n", index * SPACING);
    ir.extend((0..SHARED + STEPS * threads.len()).map(word));
    let cases: String = (0..threads.len()).map(|t| format!("i32 {t}, label %t{t}s0 ")).collect();
    writeln!(ir, "%group = call i32 @llvm.amdgcn.workgroup.id.x()\nswitch i32 %group, label %end [{cases}]").unwrap();
    for (t, thread) in threads.iter().enumerate() {
        let mut last = "0".to_owned();
        for (s, &Step { location, value, is_guarded }) in thread.iter().enumerate() {
            let (name, next) = (format!("t{t}s{s}"), format!("t{t}s{}", s + 1));
            let (atomic, order) = if location < 2 { ("atomic", "syncscope(\"agent\") seq_cst") } else { ("", "") };
            let place = format!("ptr addrspace(1) %w{location} {order}, align 4");
            let access = match value {
                Some(value) => format!("store {atomic} i32 {value}, {place}"),
                None => format!(
                    "%{name}v = load {atomic} i32, {place}\nstore i32 %{name}v, ptr addrspace(1) %w{}",
                    SHARED + STEPS * t + s
                ),
            };
            let guard = if is_guarded { &last } else { "1" };
            writeln!(ir, "{name}:\n%{name}c = icmp ne i32 {guard}, 0\nbr i1 %{name}c, label %{name}a, label %{name}z")
                .unwrap();
            writeln!(ir, "{name}a:\n{access}\nbr label %{name}z\n{name}z:").unwrap();
            if value.is_none() {
                writeln!(ir, "%{name}l = phi i32 [{last}, %{name}], [%{name}v, %{name}a]").unwrap();
                last = format!("%{name}l");
            }
            writeln!(ir, "br label %{next}").unwrap();
        }
        writeln!(ir, "t{t}s{}:\nbr label %end", thread.len()).unwrap();
    }
    ir + "end:\nret void\n}\n"
}

#[test]
fn a_race_free_kernel_with_seq_cst_atomics_gives_only_sequentially_consistent_results() {
    let devices = Catalog::new(&[], &[]).unwrap().devices("mi300x,rx9070xt,vega64,rx5700xt,gfx1250").unwrap();
    let (mut race_free, mut varied) = (0, 0);
    for seed in 0..150 {
        let (threads, device) = (random_threads(&mut Rng::with_seed(seed)), &devices[seed as usize % devices.len()]);
        let source = Arc::new(Source::from_ir(Path::new("k.ll"), ir(&threads).as_bytes()).unwrap());
        let (kernel, words) = (source.kernel(None).unwrap(), SHARED + STEPS * threads.len());
        let text =
            format!("source = 'k.ll'\ngroups = {}\nblock = 1\nargs = ['u32[{}]']", threads.len(), words * SPACING);
        let launch = Launch::from_toml(Path::new("k.toml"), &text).unwrap();
        let (program, bound) = (Program::new(&source, kernel, device).unwrap(), launch.bind(&source, kernel).unwrap());

        let options = CheckOptions {
            seeds: Some((1..=24).collect()),
            allow: &["race".parse().unwrap()],
            same_value: true,
            ..Default::default()
        };
        let verdict = check(&program, &bound.dispatch, &bound.memory, &options).unwrap();
        if verdict.tried.allowed > 0 {
            continue;
        }
        assert_eq!(verdict.findings().iter().map(|finding| finding.kind).collect::<Vec<Kind>>(), [], "seed {seed}");
        let (legal, mut results) = (interleavings(&threads), HashSet::new());
        for schedule in 100..132 {
            let mut memory = bound.memory.copy_of(bound.memory.buffers()).unwrap();
            let schedule = Options { seed: schedule, ..Options::default() };
            assert!(
                program
                    .run_weak(&bound.dispatch, &mut memory, &RunOptions::default(), schedule, &mut ())
                    .unwrap()
                    .succeeded()
            );
            let bytes = memory.bytes(memory.buffers().last().unwrap());
            let result: Vec<_> =
                bytes.chunks(4 * SPACING).map(|line| u32::from_le_bytes(*line.first_chunk().unwrap())).collect();
            assert!(legal.contains(&result), "seed {seed} on {}: {result:?} from {threads:?}", device.name());
            results.insert(result);
        }
        race_free += 1;
        varied += usize::from(results.len() > 1);
    }
    assert!((40..140).contains(&race_free) && varied > 30, "{race_free} race-free, {varied} with several results");
}
