//! The words for data that is used before it is written.

use wavetank_core::kernel::Segment;
use wavetank_detect::{Sink, UndefinedUse};

use super::Narrator;
use crate::report::{Finding, Kind};

impl Narrator<'_> {
    pub fn undefined(&self, &UndefinedUse { load, segment, address, user, sink }: &UndefinedUse) -> Finding {
        let (memory, fact) = match segment {
            Segment::Group => (
                "LDS",
                format!(
                    "{} had not been written; on a GPU it holds what the last workgroup left",
                    self.witness.address(segment, address)
                ),
            ),
            _ => ("private memory", "on a GPU, a private variable starts with what the last wave left there".into()),
        };
        let (outcome, label) = match sink {
            Sink::Store => ("reaches a result", "stores the value"),
            Sink::Address => ("is used as an address", "uses the value in an address"),
            Sink::Branch => ("decides a branch", "branches on the value"),
        };
        Finding::new(Kind::Uninitialized, format!("uninitialized {memory} {outcome}"))
            .at(self.place(load).labelled("read here"))
            .at(self.place(user.site).labelled(format!("{} {label}", self.who(user))))
            .note(fact)
            .help("write every element that is read, padding included")
    }
}
