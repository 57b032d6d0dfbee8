//! The words for a race.

use wavetank_core::kernel::Segment;
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind};
use wavetank_detect::{Race, Space};

use super::{Narrator, is_collision, noun, scope_name};
use crate::report::{Finding, Kind};

impl Narrator<'_> {
    pub fn race(&self, race: &Race) -> Finding {
        let [first, second] = race.accesses;
        let [(access, earlier), (_, later)] = race.accesses.map(|actor| self.access(actor.site));
        let (kind, segment) = match (race.space, access.segment) {
            (Space::Lds, _) => (Kind::LdsRace, Segment::Group),
            (_, Segment::Gds) => (Kind::Race, Segment::Gds),
            _ => (Kind::Race, Segment::Global),
        };
        let location = self.witness.address(segment, race.address);
        let callers = [second, first].map(|actor| self.trace(actor.site).split_off(1));

        if is_collision(race) {
            let label =
                format!("{} writes here, and so does lane {} of its wave", self.who(first), second.lane.unwrap_or(0));
            let finding = Finding::new(kind, format!("lanes of one store race on {location}"))
                .at(self.place(second.site).labelled(label))
                .note("a wave's instructions are ordered, but the lanes of one instruction are not, and only one value stays")
                .help("give each work-item its own element, let one of them write, or use an atomic");
            return callers[0].iter().cloned().fold(finding, Finding::at);
        }

        let (a, b) = (noun(&later), noun(&earlier));
        let pair = if a == b { format!("two {a}s") } else { format!("{} and {}", with_article(a), with_article(b)) };
        let mut finding = Finding::new(kind, format!("{pair} race on {location}"))
            .at(self.place(second.site).labelled(format!("{} {}", self.who(second), verb(&later))))
            .at(self.place(first.site).labelled(format!("{} {}", self.who(first), verb(&earlier))));
        for caller in callers.into_iter().flatten() {
            if !finding.places.contains(&caller) {
                finding.places.push(caller);
            }
        }
        let is_volatile = [earlier, later].iter().any(|op| !op.is_atomic() && op.hints.contains(Hints::VOLATILE));
        let apart = if first.workgroup == second.workgroup { "waves" } else { "workgroups" };
        if earlier.is_atomic() && later.is_atomic() {
            let scope = scope_name(earlier.scope.min(later.scope));
            finding.note(format!("both are atomic, but only at {scope} scope, and they are in different {apart}"))
        } else if first.workgroup == second.workgroup
            && self.lanes() == 32
            && first.wave / 2 == second.wave / 2
            && (is_volatile || self.dispatch.core_grid().workgroup_size() <= 64)
        {
            finding.note(format!(
                "they are in different waves, since a wave has 32 lanes on {}",
                self.program.device().name()
            ))
        } else if is_volatile {
            finding.note(format!("`volatile` does not order the accesses of different {apart}"))
        } else {
            finding
        }
    }
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with('a') { "an" } else { "a" })
}

fn verb(op: &MemoryOp) -> &'static str {
    match op.kind {
        OpKind::Load => "reads it",
        OpKind::Store => "writes it",
        _ => "updates it",
    }
}
