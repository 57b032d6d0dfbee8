//! A picture of lanes against banks.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use maud::{Markup, html};

use crate::device::Lanes;
use crate::profile::words::count;
use crate::profile::{BankConflict, Line};
use crate::report::Quotes;

/// The side of a square, in pixels.
const CELL: usize = 16;

/// A word of a bank, and the lanes that want it.
struct Word {
    address: u32,
    lanes: u64,
}

/// The id of the pictures of `line`.
pub fn anchor(device: usize, line: &Line) -> String {
    let file = BuildHasherDefault::<DefaultHasher>::new().hash_one(&line.place.file) as u32;
    format!("conflict-{device}-{file:x}-{}", line.place.line)
}

pub fn draw(device: usize, line: &Line, sources: &Quotes) -> Markup {
    html! {
        .conflict id=(anchor(device, line)) {
            p { b { (line.place) } " " (count(line.counters.lds_conflict_cycles)) " conflict cycles, " (line.conflict_factor()) }
            pre { (sources.text(&line.place).trim()) }
            @for conflict in &line.conflicts {
                .phases { @for &lanes in &conflict.phases.lanes { (phase(conflict, lanes)) } }
            }
        }
    }
}

/// The words that `lanes` want from each bank. An atomic's lanes each have their own.
fn stacks(conflict: &BankConflict, lanes: u64) -> Vec<Vec<Word>> {
    let mut banks: Vec<Vec<Word>> = (0..conflict.phases.banks).map(|_| Vec::new()).collect();
    for &(lane, address) in conflict.lanes.iter().filter(|&(lane, _)| lanes >> lane & 1 == 1) {
        for address in (address & !3..address + conflict.bytes).step_by(4) {
            let stack = &mut banks[conflict.phases.bank(address.into()) as usize];
            match stack.iter_mut().find(|word| word.address == address && !conflict.atomic) {
                Some(word) => word.lanes |= 1 << lane,
                None => stack.push(Word { address, lanes: 1 << lane }),
            }
        }
    }
    banks
}

fn phase(conflict: &BankConflict, lanes: u64) -> Markup {
    let stacks = stacks(conflict, lanes);
    let depth = stacks.iter().map(Vec::len).max().unwrap_or(0);
    let (width, floor) = (stacks.len() * CELL, depth * CELL);
    html! {
        @if depth > 0 { figure {
            svg width=(width) height=(floor + CELL) role="img" aria-label=(format!("{depth} cycles for lanes {}", Lanes(lanes))) {
                @for (bank, stack) in stacks.iter().enumerate() {
                    @let (x, middle) = (bank * CELL, bank * CELL + CELL / 2);
                    rect.bank x=(x) y="0" width=(CELL - 1) height=(floor) {}
                    text.axis x=(middle) y=(floor + CELL - 4) { (bank) }
                    @for (height, word) in stack.iter().enumerate() {
                        @let y = floor - (height + 1) * CELL;
                        g class=(if height == 0 { "word" } else { "word late" }) {
                            title { "bank " (bank) ", address " (word.address) ", lanes " (Lanes(word.lanes)) }
                            rect x=(x) y=(y) width=(CELL - 1) height=(CELL - 1) rx="2" {}
                            text x=(middle) y=(y + CELL - 5) { (word.lanes.trailing_zeros()) }
                        }
                    }
                }
            }
            figcaption {
                "lanes " (Lanes(lanes)) ", " (conflict.bytes) " bytes each, by bank: " (depth) @if depth == 1 { " cycle" } @else { " cycles" }
            }
        } }
    }
}
