//! The executions of one path per thread: every order of writes, and every write that each read may see.

use std::ops::{Range, RangeInclusive};

use wavetank_core::legalizer::OpKind;

use super::paths::{End, Path, Round, Step};
use super::terms::TermId;
use super::{Allowed, Budget, CutShort, Race, Site};
use crate::condition::{Location, address_of};
use crate::rules::{Cell, Event, HappensBefore, Relation};
use crate::{State, Test};

/// Adds what these paths can do together to `allowed`.
pub fn executions(test: &Test, paths: &[&Path], allowed: &mut Allowed, budget: &mut Budget) -> Result<(), CutShort> {
    let (mut events, mut steps, mut cells) = (Vec::new(), Vec::new(), Vec::new());
    let (mut first_events, mut first_terms, mut terms) = (Vec::new(), Vec::new(), 0);
    for (thread, path) in paths.iter().enumerate() {
        first_events.push(events.len());
        first_terms.push(terms);
        terms += path.terms.len();
        for step in &path.steps {
            let cell = step.element.map(|element| {
                let address = cells.iter().position(|&known| known == element).unwrap_or(cells.len());
                cells.extend((address == cells.len()).then_some(element));
                Cell { space: test.variables[element.0].space, address: address as u64 }
            });
            events.push(Event { thread, place: test.threads[thread].place, op: step.op, cell });
            steps.push(step);
        }
    }
    if events.len() > MAX_EVENTS {
        return Err(CutShort::TooLarge);
    }
    let (writes, sources) = (vec![Vec::new(); cells.len()], vec![None; events.len()]);
    let layout = Layout { test, paths, events, steps, cells, first_events, first_terms };
    Search { layout: &layout, writes, sources, allowed, budget }.order_writes(0, &vec![None; terms])
}

/// The search recurses once for each.
const MAX_EVENTS: usize = 256;

/// The paths laid end to end.
struct Layout<'a> {
    test: &'a Test,
    paths: &'a [&'a Path],
    events: Vec<Event>,
    /// The step that each event is.
    steps: Vec<&'a Step>,
    /// The variable and index of each cell, by its address.
    cells: Vec<(usize, usize)>,
    first_events: Vec<usize>,
    first_terms: Vec<usize>,
}

/// The value of every path's terms, where known.
type Values = [Option<i32>];

impl Layout<'_> {
    fn cell(&self, event: usize) -> usize {
        self.events[event].cell.expect("only accesses are searched").address as usize
    }

    fn value(&self, values: &Values, thread: usize, term: TermId) -> Option<i32> {
        values[self.first_terms[thread] + term]
    }

    fn events_of(&self, thread: usize) -> Range<usize> {
        self.first_events[thread]..self.first_events[thread] + self.paths[thread].steps.len()
    }

    /// The accesses of an access's thread to its cell.
    fn kin(&self, event: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.events_of(self.events[event].thread)
            .filter(move |&other| self.events[other].cell == self.events[event].cell)
    }

    fn site(&self, event: usize) -> Site {
        Site { thread: self.events[event].thread, line: self.steps[event].line }
    }
}

/// A cell's history is numbered: version 0 is its initial value, and version n what its nth write left.
struct Search<'a> {
    layout: &'a Layout<'a>,
    /// Each cell's writes in modification order.
    writes: Vec<Vec<usize>>,
    /// The version that each read sees, once chosen.
    sources: Vec<Option<usize>>,
    allowed: &'a mut Allowed,
    budget: &'a mut Budget,
}

impl Search<'_> {
    /// Puts each write from event `from` on at every place after its thread's earlier writes.
    fn order_writes(&mut self, from: usize, values: &Values) -> Result<(), CutShort> {
        let events = &self.layout.events;
        let Some(write) = (from..events.len()).find(|&event| events[event].writes()) else {
            return self.choose_sources(0, values.to_vec());
        };
        let cell = self.layout.cell(write);
        let own = self.writes[cell].iter().rposition(|&other| events[other].thread == events[write].thread);
        for position in own.map_or(0, |own| own + 1)..=self.writes[cell].len() {
            self.writes[cell].insert(position, write);
            self.order_writes(write + 1, values)?;
            self.writes[cell].remove(position);
        }
        Ok(())
    }

    /// Lets each read from event `from` on see every version that it may.
    fn choose_sources(&mut self, from: usize, mut values: Vec<Option<i32>>) -> Result<(), CutShort> {
        let events = &self.layout.events;
        self.budget.spend(16 + events.len() + values.len())?;
        if !self.propagate(&mut values) {
            return Ok(());
        }
        let Some(read) = (from..events.len()).find(|&event| events[event].reads()) else {
            self.budget.spend(events.len() * events.len())?;
            self.judge(&values);
            return Ok(());
        };
        for version in self.visible_versions(read) {
            self.sources[read] = Some(version);
            self.choose_sources(read + 1, values.clone())?;
        }
        self.sources[read] = None;
        Ok(())
    }

    fn version_written(&self, event: usize) -> Option<usize> {
        Some(self.writes[self.layout.cell(event)].iter().position(|&write| write == event)? + 1)
    }

    /// What atomicity and coherence within the thread leave a read to choose from.
    fn visible_versions(&self, read: usize) -> RangeInclusive<usize> {
        if let Some(own) = self.version_written(read) {
            return own - 1..=own - 1;
        }
        let previous = self.layout.kin(read).rfind(|&other| other < read);
        let oldest = previous.and_then(|previous| self.version_written(previous).or(self.sources[previous]));
        let next_write =
            self.layout.kin(read).filter(|&other| other > read).find_map(|other| self.version_written(other));
        oldest.unwrap_or(0)..=next_write.map_or(self.writes[self.layout.cell(read)].len(), |next| next - 1)
    }

    fn writer(&self, cell: usize, version: usize) -> Option<usize> {
        Some(self.writes[cell][version.checked_sub(1)?])
    }

    fn content(&self, values: &Values, cell: usize, version: usize) -> Option<i32> {
        let layout = self.layout;
        let (variable, index) = layout.cells[cell];
        match self.writer(cell, version) {
            Some(write) => layout.value(values, layout.events[write].thread, layout.steps[write].written?),
            None => Some(layout.test.variables[variable].initial[index]),
        }
    }

    /// Works out the values that the choices so far give, and says whether the paths' branches can still be right.
    fn propagate(&self, values: &mut Values) -> bool {
        let layout = self.layout;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (thread, path) in layout.paths.iter().enumerate() {
                for (term, slot) in path.terms.iter().zip(layout.first_terms[thread]..) {
                    if values[slot].is_none() {
                        let read = |step| {
                            let event = layout.first_events[thread] + step;
                            self.content(values, layout.cell(event), self.sources[event]?)
                        };
                        values[slot] = term.value(|operand| layout.value(values, thread, operand), read);
                        changed |= values[slot].is_some();
                    }
                }
            }
        }
        layout.paths.iter().enumerate().all(|(thread, path)| {
            let possible =
                |&(term, holds)| layout.value(values, thread, term).is_none_or(|value| (value != 0) == holds);
            path.assumptions.iter().all(possible)
        })
    }

    fn judge(&mut self, values: &Values) {
        let layout = self.layout;
        let events = 0..layout.events.len();
        let reads_from: Vec<_> = events
            .clone()
            .map(|event| self.sources[event].and_then(|seen| self.writer(layout.cell(event), seen)))
            .collect();
        if self.is_out_of_thin_air(&reads_from) {
            return;
        }
        let rank = |event: usize| match layout.events[event].cell.and_then(|_| self.version_written(event)) {
            Some(written) => 2 * written,
            None => self.sources[event].map_or(0, |seen| 2 * seen + 1),
        };
        let happens_before = HappensBefore::new(&layout.events, &reads_from);
        if !happens_before.is_consistent(&events.map(rank).collect::<Vec<_>>()) {
            return;
        }

        let finished = layout.paths.iter().all(|path| matches!(path.end, End::Finished));
        let state = finished.then(|| self.final_state(values));
        let kept = state.as_ref().map_or(layout.test.filter.is_none(), |state| layout.test.passes_filter(state));
        if kept && self.allowed.race.is_none() {
            self.allowed.race = happens_before.races().next().map(|(a, b)| Race {
                variable: layout.cells[layout.cell(a)].0,
                sites: [layout.site(a), layout.site(b)],
            });
        }
        self.allowed.states.extend(state);
        for (thread, path) in layout.paths.iter().enumerate() {
            match &path.end {
                &End::OutOfBounds(line) => self.allowed.out_of_bounds = Some(Site { thread, line }),
                // An execution with an idle round only draws out a shorter one.
                End::InLoop(rounds) if !rounds.iter().any(|round| self.is_idle(values, thread, round)) => {
                    self.allowed.cut_short = Some(CutShort::Loop { thread, rounds: rounds.len() });
                }
                _ => {}
            }
        }
    }

    /// Whether some value is its own cause, through reads-from and dependencies.
    fn is_out_of_thin_air(&self, reads_from: &[Option<usize>]) -> bool {
        let layout = self.layout;
        let causes = Relation::of(reads_from.len(), |cause, effect| {
            let thread = layout.events[cause].thread;
            let step = cause - layout.first_events[thread];
            let feeds = thread == layout.events[effect].thread && layout.steps[effect].depends_on >> step & 1 == 1;
            feeds || reads_from[effect] == Some(cause)
        });
        !causes.is_acyclic()
    }

    /// Whether a round of a loop left registers and memory as it found them, and passed no barrier.
    fn is_idle(&self, values: &Values, thread: usize, round: &Round) -> bool {
        let value = |term| self.layout.value(values, thread, term);
        let idle = |step: &Step| {
            let is_barrier = step.op.kind == OpKind::Barrier;
            !is_barrier && step.written.is_none_or(|written| step.read.and_then(value) == value(written))
        };
        round.registers.iter().all(|&(before, after)| value(before) == value(after))
            && self.layout.paths[thread].steps[round.steps.clone()].iter().all(idle)
    }

    fn final_state(&self, values: &Values) -> State {
        let layout = self.layout;
        let value = |location: &Location| match *location {
            Location::Register { thread, register } => {
                layout.value(values, thread, layout.paths[thread].registers[register].term)
            }
            Location::Address { variable, .. } => Some(address_of(variable)),
            Location::Memory { variable, index } => {
                match layout.cells.iter().position(|&cell| cell == (variable, index)) {
                    Some(cell) => self.content(values, cell, self.writes[cell].len()),
                    None => Some(layout.test.variables[variable].initial[index]),
                }
            }
        };
        layout.test.observed.iter().map(|location| value(location).expect("no value is its own cause")).collect()
    }
}
