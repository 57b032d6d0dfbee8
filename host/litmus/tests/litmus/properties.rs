//! Properties of seeded random tests.

use std::collections::BTreeSet;

use fastrand::Rng;
use wavetank_core::legalizer::{OpKind, Ordering, Spaces};
use wavetank_litmus::rules::{Event, races_in};
use wavetank_litmus::{State, Test};

use crate::traces::event;
use crate::{TOUR, ir, parse, test};

/// An operation on `x` or `y`, which a thread skips if it is guarded and the thread last read zero.
#[derive(Clone, Copy)]
struct Operation {
    event: Event,
    guarded: bool,
}

fn random_thread(rng: &mut Rng, thread: usize, seq_cst: bool) -> Vec<Operation> {
    use Ordering::{Acquire, Monotonic, NotAtomic, Release, SequentiallyConsistent};
    let operation = |_| {
        let (kind, orders) = match rng.u8(..7) {
            0..3 => (OpKind::Load, [NotAtomic, Monotonic, Acquire, Acquire]),
            3..5 => (OpKind::Store, [NotAtomic, Monotonic, Release, Release]),
            5 => (OpKind::Rmw, [Monotonic, Acquire, Release, SequentiallyConsistent]),
            _ => (OpKind::Fence, [Acquire, Release, SequentiallyConsistent, SequentiallyConsistent]),
        };
        let ordering = if seq_cst { SequentiallyConsistent } else { orders[rng.usize(..4)] };
        let cell = (kind != OpKind::Fence).then(|| (Spaces::GLOBAL, rng.u64(..2)));
        Operation { event: event(thread, kind, ordering, cell), guarded: rng.u8(..4) == 0 }
    };
    (0..3 - thread / 2).map(operation).collect()
}

/// Thread n writes or adds n + 1, and keeps what it reads as the digits of `r`.
fn source(thread: &[Operation]) -> String {
    let statement = |&Operation { event, guarded }: &Operation| {
        let (name, value) = (event.cell.map_or("", |cell| ["x", "y"][cell.address as usize]), event.thread + 1);
        let order = match event.op.ordering {
            Ordering::NotAtomic => "",
            Ordering::Monotonic => "#rlx",
            Ordering::Acquire => "#acq",
            Ordering::Release => "#rel",
            _ => "#sc",
        };
        let code = match (event.op.kind, order) {
            (OpKind::Load, "") => format!("r = r * 100 + (last = *{name})"),
            (OpKind::Store, "") => format!("*{name} = {value}"),
            (OpKind::Load, _) => format!("r = r * 100 + (last = ld({name}, {order}))"),
            (OpKind::Store, _) => format!("st({name}, {value}, {order})"),
            (OpKind::Rmw, _) => format!("r = r * 100 + (last = add({name}, {value}, {order}))"),
            _ => format!("fence(GLOBAL, {order}, @dev)"),
        };
        format!("{}{code};", if guarded { "if (last) " } else { "" })
    };
    thread.iter().map(statement).fold("int r, last;".to_owned(), |code, statement| code + &statement)
}

/// Every interleaving, by brute force.
#[derive(Clone, Default)]
struct Machine {
    next: [usize; 3],
    last: [i32; 3],
    digits: [i32; 3],
    memory: [i32; 2],
    trace: Vec<Event>,
}

impl Machine {
    fn explore(&self, threads: &[Vec<Operation>], states: &mut BTreeSet<State>, race: &mut bool) {
        let runnable: Vec<_> = (0..threads.len()).filter(|&thread| self.next[thread] < threads[thread].len()).collect();
        if runnable.is_empty() {
            states.insert([&self.digits[..threads.len()], &self.memory].concat());
            *race = *race || !races_in(&self.trace).is_empty();
        }
        for thread in runnable {
            let mut machine = self.clone();
            machine.step(thread, threads[thread][self.next[thread]]);
            machine.explore(threads, states, race);
        }
    }

    fn step(&mut self, thread: usize, Operation { event, guarded }: Operation) {
        self.next[thread] += 1;
        if guarded && self.last[thread] == 0 {
            return;
        }
        self.trace.push(event);
        let Some(cell) = event.cell.map(|cell| &mut self.memory[cell.address as usize]) else { return };
        if event.op.kind != OpKind::Store {
            (self.last[thread], self.digits[thread]) = (*cell, self.digits[thread] * 100 + *cell);
        }
        match event.op.kind {
            OpKind::Store => *cell = thread as i32 + 1,
            OpKind::Rmw => *cell += thread as i32 + 1,
            _ => {}
        }
    }
}

#[test]
fn interleavings_are_allowed_and_with_seq_cst_nothing_else_is() {
    let (mut weak, mut racy) = (0, 0);
    for seed in 0..400 {
        let (mut rng, seq_cst) = (Rng::with_seed(seed), seed % 3 == 0);
        let threads: Vec<_> =
            (0..2 + usize::from(seed % 8 == 0)).map(|thread| random_thread(&mut rng, thread, seq_cst)).collect();
        let sources: Vec<_> = threads.iter().map(|thread| source(thread)).collect();
        let placed: Vec<_> = ["wg 0", "wg 1", "wg 2"].into_iter().zip(sources.iter().map(String::as_str)).collect();
        let registers: String = (0..threads.len()).map(|thread| format!("{thread}:r; ")).collect();
        let test = test(&placed, &format!("locations [{registers} x; y]"));

        let (mut states, mut race, allowed) = (BTreeSet::new(), false, test.allowed());
        Machine::default().explore(&threads, &mut states, &mut race);
        assert!(allowed.cut_short.is_none() && states.is_subset(&allowed.states), "{test}");
        assert!(!seq_cst || states == allowed.states, "{test}");
        assert!(!race || allowed.race.is_some(), "{test}");
        weak += usize::from(states != allowed.states);
        racy += usize::from(race);
    }
    assert!(weak > 5 && racy > 50, "{weak} weak and {racy} racy tests");
}

/// The tour with a few of its pieces dropped, repeated or replaced.
fn mutate(rng: &mut Rng) -> String {
    let mut pieces: Vec<_> = TOUR.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    for _ in 0..rng.usize(1..3) {
        let (at, other) = (rng.usize(..pieces.len()), pieces[rng.usize(..pieces.len())]);
        match rng.u8(..5) {
            0 => drop(pieces.remove(at)),
            1 => pieces.insert(at, other),
            2 => {
                pieces.insert(at, ["é", "\"", "(*", "-", "!", "2147483648", "break;", "0 *", "1 ? 2 :"][rng.usize(..9)])
            }
            3 if rng.u8(..8) == 0 => pieces.truncate(at + 1),
            _ => pieces[at] = other,
        }
    }
    pieces.concat()
}

#[test]
fn mutated_text_is_refused_or_survives_printing_and_lowering() {
    let mut accepted = BTreeSet::new();
    for seed in 0..3000 {
        let text = mutate(&mut Rng::with_seed(seed));
        match text.parse::<Test>() {
            Err(error) => assert!((1..=text.lines().count() + 1).contains(&(error.line as usize)), "{error}"),
            Ok(test) => {
                assert_eq!(parse(&test.to_string()), test, "{text}");
                if accepted.insert(test.to_string()) && accepted.len() % 4 == 0 {
                    ir::run("llvm-as-22", &["-o", "-"], &test.to_ir().text);
                    test.outcome(&test.allowed().states, false).to_string();
                }
            }
        }
    }
    assert!(accepted.len() > 50, "{}", accepted.len());
}
