//! The words for a barrier that only part of a workgroup reaches.

use wavetank_detect::{Absence, Actor, Divergence};

use super::Narrator;
use crate::report::{Finding, Kind, counted};

impl Narrator<'_> {
    pub fn divergence(&self, &Divergence { arrival, absence }: &Divergence) -> Finding {
        let mut places = self.trace(arrival.site);
        places[0].label = Some(format!("{} reaches this barrier", self.who(arrival)));
        let finding =
            Finding { places, ..Finding::new(Kind::BarrierDivergence, "only part of a workgroup reaches a barrier") };
        let finding = match absence {
            Absence::Lanes(lanes) => {
                let first = self.who(Actor { lane: Some(lanes.trailing_zeros() as u8), ..arrival });
                finding.note(format!(
                    "it is skipped by {} of the same wave, starting with {first}",
                    counted(lanes.count_ones(), "lane")
                ))
            }
            Absence::Elsewhere(other) => {
                finding.at(self.place(other.site).labelled(format!("{} is at this one", self.who(other))))
            }
            Absence::Ended(wave) => finding
                .note(format!("{} has left the kernel without it", self.who(Actor { wave, lane: None, ..arrival }))),
        };
        finding
            .note("a barrier counts waves, so a wave that skips one pairs up with the others' next")
            .help("let every work-item reach the barrier, and put the condition around the work on either side")
    }
}
