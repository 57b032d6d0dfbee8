//! From a reproducer to the fewest transitions that do the same.

use rustc_hash::FxHashSet;
use wavetank_core::hierarchy::{Event, Listener, Request, Transition};
use wavetank_litmus::State;

use super::reduce::{Move, Mover};
use super::world::{Snapshot, World, word};
use super::{Ending, Reproducer};

/// The most moves that are added to a run that hangs, to show it going round.
const MAX_SPINS: usize = 64;

/// Hears the transitions of a run, and the values that it moves.
#[derive(Default)]
struct Recorder {
    transitions: Vec<Transition>,
    values: Vec<i32>,
}

impl Listener for Recorder {
    fn hear(&mut self, event: &Event<'_>) {
        match event {
            Event::Picked(transition) => self.transitions.push(**transition),
            Event::Performed(performed) => self.values.push(word(performed.bytes)),
            _ => {}
        }
    }

    fn follows(&mut self, _: &Request) -> bool {
        true
    }
}

/// Every transition of the run, chosen or not.
pub fn replay(world: &World, ending: &Ending, reproducer: &Reproducer) -> Vec<Transition> {
    let (mut mover, mut recorder) = (Mover::new(world, reproducer.reduced), Recorder::default());
    let (mut snapshot, mut moves) = (world.start(), Vec::new());
    let mut make = |snapshot: &mut Snapshot, chosen, moves: &mut Vec<Move>, listener: &mut dyn Listener| {
        world
            .enter(snapshot, |scene| mover.make(scene, chosen, moves, listener))
            .ok()
            .map(|settled| settled.fingerprint)
    };
    let mut fingerprint = make(&mut snapshot, None, &mut moves, &mut recorder);
    for &pick in &reproducer.picks {
        fingerprint = make(&mut snapshot, Some(moves[pick as usize]), &mut moves, &mut recorder);
    }
    match ending {
        Ending::Final(_) => recorder.transitions.push(Transition::Flush),
        Ending::OutOfBounds => {}
        // The threads go on for as long as that leads somewhere new, and then once more.
        Ending::StaleSpin | Ending::Deadlock => {
            let (mut seen, mut trial) = (FxHashSet::from_iter([fingerprint]), Snapshot::default());
            for _ in 0..MAX_SPINS {
                moves.retain(|each| !each.is_accident());
                let new = moves.iter().copied().find(|&each| {
                    trial.copy(&snapshot);
                    seen.insert(make(&mut trial, Some(each), &mut Vec::new(), &mut ()))
                });
                make(&mut snapshot, new.or(moves.first().copied()), &mut moves, &mut recorder);
                if new.is_none() {
                    break;
                }
            }
        }
    }
    recorder.transitions
}

/// `run` less the accidents that change no value that is read or left behind.
pub fn shortened(world: &World, mut run: Vec<Transition>) -> Vec<Transition> {
    let wanted = effects(world, &run, &[]);
    let mut size = run.len().next_power_of_two();
    loop {
        let before = run.len();
        for start in (0..run.len()).step_by(size).rev() {
            let stays =
                |&(at, &each): &(usize, &Transition)| !(start..start + size).contains(&at) || !Move(each).is_accident();
            let shorter: Vec<_> = run.iter().enumerate().filter(stays).map(|(_, &each)| each).collect();
            if shorter.len() < run.len() && effects(world, &shorter, &wanted.0) == wanted {
                run = shorter;
            }
        }
        match size {
            1 if run.len() == before => return run,
            _ => size = size.div_ceil(2),
        }
    }
}

/// The values that `run` moves, and the state that it leaves. It stops once a value differs from what is `expected`,
/// because the transitions after that may not be enabled.
fn effects(world: &World, run: &[Transition], expected: &[i32]) -> (Vec<i32>, Option<State>) {
    let mut recorder = Recorder::default();
    let state = world.enter(&mut world.start(), |scene| {
        for &transition in run {
            scene.model.apply(transition, &mut recorder).ok()?;
            let known = recorder.values.len().min(expected.len());
            let recent = known.saturating_sub(1)..known;
            (recorder.values[recent.clone()] == expected[recent]).then_some(())?;
        }
        scene.is_over().then(|| scene.state())
    });
    (recorder.values, state)
}
