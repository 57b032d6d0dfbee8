//! What a listener hears, and what a seed stands for.

use std::collections::HashSet;

use wavetank::sim::{Ending, RunOptions, Simd, Tables};
use wavetank_core::hierarchy::{Cause, Event, Listener, Model, Request, Stale, Transition};
use wavetank_core::kernel::{AccessOp, Instruction};
use wavetank_core::weak::{Options, Plan};

use super::{Trial, device, source};

#[derive(Default)]
struct Record {
    picks: Vec<Transition>,
    stale: Vec<Stale>,
}

impl Listener for Record {
    fn hear(&mut self, event: &Event<'_>) {
        match *event {
            Event::Picked(&transition) => self.picks.push(transition),
            Event::Stale(&stale) => self.stale.push(stale),
            _ => {}
        }
    }

    fn follows(&mut self, _: &Request) -> bool {
        true
    }
}

fn seed(seed: u64) -> Options<'static> {
    Options { seed, ..Options::default() }
}

#[test]
fn a_seed_gives_one_run_at_every_simd_level_and_whoever_listens() {
    let trial = Trial::new(&source("correct.cl", "mi210"), "lock", &device("mi300x"), 4, 128);
    let picks = |simd, schedule| {
        let (mut record, options) = (Record::default(), RunOptions { simd, ..RunOptions::default() });
        trial.with(|dispatch, memory| {
            trial.program.run_weak(dispatch, memory, &options, schedule, &mut record).unwrap()
        });
        record.picks
    };
    let runs = Vec::from_iter((0..8).map(|number| picks(Simd::default(), seed(number))));
    assert_eq!(HashSet::<_>::from_iter(&runs).len(), runs.len());
    assert!((0..).zip(&runs).all(|(number, run)| picks("baseline".parse().unwrap(), seed(number)) == *run));

    let racy = Trial::wrong("no_acquire", "mi300x");
    assert!((0..32).all(|number| racy.seed(number).out == racy.weak(seed(number), &mut Record::default()).out));
}

#[test]
fn a_list_of_picks_repeats_a_run() {
    let trial = Trial::wrong("no_acquire", "rx6900xt");
    let mut results = HashSet::new();
    for number in 0..16 {
        let mut record = Record::default();
        let original = trial.weak(seed(number), &mut record);
        let replayed = trial.with(|dispatch, memory| {
            let replay = trial.program.drive(dispatch, memory, |stage| {
                let program = stage.legalized();
                let plan = Plan::new(stage.program.hardware(), &program, &stage.space, Options::default());
                let mut tables = Tables::new(plan.setup().sizes()).unwrap();
                let mut model = Model::new(plan.setup(), tables.lend(), stage.space, Simd::default().level());
                record.picks.iter().for_each(|&pick| _ = model.apply(pick, &mut ()).unwrap());
                model.transitions(|left| panic!("{left:?} is still enabled"));
                Ok(Ending::Finished)
            });
            replay.unwrap()
        });
        assert_eq!(replayed.out, original.out);
        results.insert(original.out[0]);
    }
    assert_eq!(results, HashSet::from([0, 1]));
}

/// The kernel's plain accesses that do `op`.
fn plain(trial: &Trial, op: AccessOp) -> Vec<u32> {
    let kernel = trial.program.kernel();
    let matches = |instruction: &Instruction| match *instruction {
        Instruction::Access { index } => {
            let access = kernel.accesses[index as usize];
            access.op == op && !kernel.orders[access.order as usize].is_atomic()
        }
        _ => false,
    };
    (0..).zip(kernel.code).filter(|(_, instruction)| matches(instruction)).map(|(pc, _)| pc).collect()
}

#[test]
fn a_wrong_read_is_heard_with_its_cause_and_a_right_one_is_not() {
    type Expected = fn(Cause) -> bool;
    let cases: [(&str, &str, Expected); 3] = [
        ("no_acquire", "mi210", |cause| matches!(cause, Cause::OldCopy(cache) if cache.level == 0)),
        ("wait_only", "mi300x", |cause| matches!(cause, Cause::Unwritten(cache) if cache.level == 1)),
        ("no_release", "mi210", |cause| matches!(cause, Cause::Queued { .. } | Cause::OldCopy(_))),
    ];
    for (kernel, name, expected) in cases {
        let trial = Trial::wrong(kernel, name);
        let loads = plain(&trial, AccessOp::Load);
        for number in 0..64 {
            let mut record = Record::default();
            let failed = trial.weak(seed(number), &mut record).out[0] == 1;
            let heard = Vec::from_iter(record.stale.iter().filter(|stale| loads.contains(&stale.pc)));
            assert_eq!(heard.len(), usize::from(failed), "{kernel} on {name}, seed {number}");
            assert!(heard.iter().all(|stale| expected(stale.cause) && stale.workgroup == [1, 0, 0]), "{heard:?}");
        }
    }
}

#[test]
fn aiming_at_a_store_finds_its_missing_release_more_often() {
    let trial = Trial::wrong("nearly_full_counter", "mi210");
    let failures = |instructions| {
        let aim = instructions;
        (0..128).map(|seed| trial.weak(Options { seed, aim, ..Options::default() }, &mut ()).out[0]).sum::<u32>()
    };
    let stores = plain(&trial, AccessOp::Store);
    let best = stores.chunks(1).map(failures).max().unwrap();
    assert!(best > failures(&[]), "{best} against {}", failures(&[]));
}
