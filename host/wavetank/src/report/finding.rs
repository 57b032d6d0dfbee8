//! What was found wrong with a kernel.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::{Place, coordinates};

/// The kinds of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An access outside a buffer, a variable, or the LDS that the launch asked for.
    OutOfBounds,
    /// A workgroup needs more LDS than the device has.
    LdsOverflow,
    /// The kernel trapped, or did something that has no defined result.
    Trap,
    /// No wave can make progress.
    Deadlock,
    /// Conflicting accesses to global memory that nothing orders.
    Race,
    /// Conflicting accesses to LDS that nothing orders.
    LdsRace,
    /// A spin on a cached value, which only an eviction would end.
    StaleSpin,
    /// A result that no interleaving of the waves explains.
    WeakResult,
    /// A barrier that only part of a workgroup reaches.
    BarrierDivergence,
    /// Data that was never written reaches a result, an address or a branch.
    Uninitialized,
    /// Results that differ between devices.
    DeviceDependent,
    /// No fault: the run was stopped at a limit before it had an answer.
    Limit,
}

impl Kind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::LdsOverflow => "lds-overflow",
            Self::Trap => "trap",
            Self::Deadlock => "deadlock",
            Self::Race => "race",
            Self::LdsRace => "lds-race",
            Self::StaleSpin => "stale-spin",
            Self::WeakResult => "weak-result",
            Self::BarrierDivergence => "barrier-divergence",
            Self::Uninitialized => "uninitialized",
            Self::DeviceDependent => "device-dependent",
            Self::Limit => "limit",
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One work-item of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct WorkItem {
    /// Its position in the grid.
    pub global_id: [u32; 3],
    /// The position of its workgroup.
    pub workgroup: [u32; 3],
    /// Its position in its workgroup.
    pub local_id: [u32; 3],
}

impl Display for WorkItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.global_id.iter().rposition(|&id| id > 0).map_or(1, |last| last + 1);
        let [global, group, local] = [self.global_id, self.workgroup, self.local_id].map(|id| coordinates(id, shown));
        write!(f, "work-item {global} (local id {local} in workgroup {group})")
    }
}

/// One fault, however many lanes it hit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What kind of fault it is.
    pub kind: Kind,
    /// The fault in one line.
    pub message: String,
    /// The lines involved, the one most to blame first.
    pub places: Vec<Place>,
    /// A work-item that it happened to.
    pub work_item: Option<WorkItem>,
    /// Further facts.
    pub notes: Vec<String>,
    /// What would mend it.
    pub help: Option<String>,
}

impl Finding {
    /// A finding with only its headline.
    pub fn new(kind: Kind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), places: Vec::new(), work_item: None, notes: Vec::new(), help: None }
    }

    /// Adds a line that is involved.
    pub fn at(mut self, place: Place) -> Self {
        self.places.push(place);
        self
    }

    /// Names a work-item that it happened to.
    pub fn by(mut self, work_item: WorkItem) -> Self {
        self.work_item = Some(work_item);
        self
    }

    /// Adds a fact.
    pub fn note(mut self, note: impl Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    /// Says what would mend it.
    pub fn help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }
}
