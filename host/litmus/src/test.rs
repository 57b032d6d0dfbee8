//! A litmus test: its variables, its threads and the question it asks.

use std::{fmt, ops::Deref};

use wavetank_core::legalizer::{Scope, Spaces};

use crate::code::Statement;
use crate::condition::{Location, Proposition, Quantifier};

/// A litmus test. It is read with [`str::parse`], and `Display` gives text that parses to an equal test.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Test {
    /// The name on its first line.
    pub name: String,
    /// Shared memory.
    pub variables: Vec<Variable>,
    /// `P0`, `P1` and so on.
    pub threads: Vec<Thread>,
    /// What a [`State`](crate::State) holds, in order: whatever `locations`, `filter` and the condition name.
    pub observed: Vec<Location>,
    /// The `locations` clause.
    pub listed: Vec<Location>,
    /// Final states that fail this are ignored.
    pub filter: Option<Proposition>,
    /// What is asked of the condition.
    pub quantifier: Quantifier,
    /// The final condition.
    pub condition: Proposition,
    /// Where the text could not be taken literally.
    pub notes: Aside<Vec<Note>>,
}

/// A shared array of 32-bit integers, most often of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// [`Spaces::GLOBAL`] or [`Spaces::LDS`].
    pub space: Spaces,
    /// Whether it is coarse-grained even if several devices use it.
    pub coarse: bool,
    /// The first value of each element.
    pub initial: Vec<i32>,
    /// The threads whose code names it.
    pub users: Vec<usize>,
}

/// One thread.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thread {
    /// Where it runs.
    pub place: Place,
    /// The variables that it can name.
    pub parameters: Vec<Parameter>,
    /// The names of its registers, which all start at zero.
    pub registers: Vec<String>,
    /// Its code.
    pub body: Vec<Statement>,
}

/// A thread's pointer to a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// An index into [`Test::variables`].
    pub variable: usize,
    /// Whether accesses through it are flat.
    pub flat: bool,
    /// Whether plain accesses through it are volatile.
    pub volatile: bool,
}

/// Where a thread runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// Its device.
    pub device: u32,
    /// Its cluster within the device; `None` if its workgroup shares one with no other.
    pub cluster: Option<u32>,
    /// Its workgroup within the device.
    pub workgroup: u32,
    /// Its sub-group within the workgroup; `None` if it shares one with no other thread.
    pub wave: Option<u32>,
}

impl Place {
    /// The narrowest scope that holds two different threads.
    pub fn common_scope(self, other: Self) -> Scope {
        let shared = |ours: Option<u32>, theirs| ours.is_some() && ours == theirs;
        if self.device != other.device {
            Scope::System
        } else if self.workgroup != other.workgroup {
            if shared(self.cluster, other.cluster) { Scope::Cluster } else { Scope::Agent }
        } else if shared(self.wave, other.wave) {
            Scope::Wavefront
        } else {
            Scope::Workgroup
        }
    }

    /// Whether both are in one workgroup.
    pub fn same_workgroup(self, other: Self) -> bool {
        self.common_scope(other) <= Scope::Workgroup
    }
}

/// Something that the reader of a test's results should know about how its text was read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Note {
    #[error("{thread}:{name} is a parameter, so it stands for the address of {name}")]
    Address { thread: usize, name: String },
    #[error("{0} is declared local but several workgroups use it, so it lives in global memory")]
    LocalAcrossWorkgroups(String),
    #[error("{0} is declared both local and global, so it lives in global memory")]
    LocalAndGlobal(String),
    #[error("line {line}: this operation cannot have that memory order, so it is relaxed, as in clang")]
    OrderDropped { line: u32 },
    #[error("line {line}: clang gives an atomic at memory_scope_work_item system scope")]
    WorkItemScope { line: u32 },
    #[error("P{0} and P{1} label their barriers differently, but a workgroup's barriers pair up in the order reached")]
    BarrierLabels(usize, usize),
    #[error("each thread runs as a wave of its own, so in a shared sub-group that scope runs as workgroup scope")]
    SharedSubGroup,
    #[error("{0} is read as int: every value is a signed 32-bit integer")]
    ReadAsInt(String),
}

/// A fact about a test's text rather than its meaning, which comparisons ignore.
#[derive(Clone, Copy, Default)]
pub struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Aside<T> {}

impl<T> std::hash::Hash for Aside<T> {
    fn hash<H>(&self, _: &mut H) {}
}

impl<T: fmt::Debug> fmt::Debug for Aside<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> Deref for Aside<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Test {
    /// Whether another thread is in this one's sub-group.
    pub(crate) fn shares_wave(&self, thread: usize) -> bool {
        let place = self.threads[thread].place;
        self.threads.iter().filter(|other| other.place.common_scope(place) == Scope::Wavefront).count() > 1
    }
}
