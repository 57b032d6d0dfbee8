//! What a kernel did wrong, as one flat record.

use core::mem::MaybeUninit;

use wavetank_core::embed::{Status, Stuck};
use wavetank_core::fault::{Fault, FaultKind};
use wavetank_core::hierarchy::Stale;
use wavetank_core::kernel::Segment;

use crate::error::{Error, answer};
use crate::session::Session;

/// What a kernel did wrong.
#[repr(u32)]
pub enum FindingKind {
    /// An access touched bytes that the launch does not have.
    OutOfBounds,
    /// A store or atomic went to read-only memory.
    ReadOnly,
    /// An atomic's address is not a multiple of its size.
    Misaligned,
    /// A trap, a failed assertion or unreachable code.
    Trap,
    /// A call went to something that is not a function.
    BadCall,
    /// Calls or variables needed more stack than the kernel was given.
    StackOverflow,
    /// No wave can ever progress.
    Deadlock,
    /// Waves spun on this read until the caches were emptied for them.
    StaleSpin,
    /// The first load, neither atomic nor volatile, that missed a write which a wave had already issued.
    StaleRead,
}

/// What an address refers to.
#[repr(u32)]
pub enum Memory {
    /// There is no address.
    None,
    /// Buffers, variables and functions.
    Global,
    /// The workgroup's LDS.
    Lds,
    /// The global data share.
    Gds,
    /// The work-item's stack.
    Private,
}

/// Something that a kernel did wrong, and where.
#[repr(C)]
pub struct Finding {
    /// What.
    kind: FindingKind,
    /// What `address` refers to.
    memory: Memory,
    /// What was accessed, called or waited on.
    address: u64,
    /// The instruction.
    pc: u32,
    /// Its source line, or 0.
    line: u32,
    /// The workgroup's position in the grid.
    workgroup: [u32; 3],
    /// The work-item's position in the workgroup.
    workitem: [u32; 3],
}

impl Finding {
    fn new(kind: FindingKind, at: Option<(Segment, u64)>, pc: u32, workgroup: [u32; 3], workitem: [u32; 3]) -> Self {
        let memory = at.map_or(Memory::None, |(segment, _)| match segment {
            Segment::Global | Segment::ReadOnly | Segment::Flat => Memory::Global,
            Segment::Group => Memory::Lds,
            Segment::Gds => Memory::Gds,
            Segment::Private | Segment::Spill => Memory::Private,
        });
        Self { kind, memory, address: at.map_or(0, |(_, address)| address), pc, line: 0, workgroup, workitem }
    }

    fn fault(fault: &Fault) -> Self {
        let (kind, at) = match fault.kind {
            FaultKind::OutOfBounds(bad) => (FindingKind::OutOfBounds, Some((bad.segment, bad.address))),
            FaultKind::ReadOnly(bad) => (FindingKind::ReadOnly, Some((bad.segment, bad.address))),
            FaultKind::Misaligned(bad) => (FindingKind::Misaligned, Some((bad.segment, bad.address))),
            FaultKind::Trap(_) => (FindingKind::Trap, None),
            FaultKind::BadCall { address } => (FindingKind::BadCall, Some((Segment::Global, address))),
            FaultKind::StackOverflow => (FindingKind::StackOverflow, None),
        };
        Self::new(kind, at, fault.backtrace.first().copied().unwrap_or(0), fault.workgroup, fault.workitem)
    }

    fn deadlock(stuck: &Stuck) -> Self {
        let (at, pc) = stuck.read.map_or((None, stuck.pc), |read| (Some((read.segment, read.address)), read.pc));
        Self::new(FindingKind::Deadlock, at, pc, stuck.workgroup, stuck.workitem)
    }

    fn stale(kind: FindingKind, stale: Stale) -> Self {
        Self::new(kind, Some((stale.segment, stale.address)), stale.pc, stale.workgroup, stale.workitem)
    }
}

/// Gives finding number `index` so far, counting from 0: what ended the run, then what was stale.
#[unsafe(no_mangle)]
pub extern "C" fn wt_finding(session: &Session, index: usize, finding: &mut MaybeUninit<Finding>) -> Error {
    let ending = match session.status() {
        Status::Fault(fault) => Some(Finding::fault(fault)),
        Status::Deadlock(stuck) => Some(Finding::deadlock(stuck)),
        Status::Running | Status::Finished | Status::OutOfRoom => None,
    };
    let spin = session.stale_spin().map(|stale| Finding::stale(FindingKind::StaleSpin, stale));
    let read = session.stale_read().map(|stale| Finding::stale(FindingKind::StaleRead, stale));
    let found = [ending, spin, read].into_iter().flatten().nth(index).ok_or(Error::NotFound);
    answer(found.map(|found| Finding { line: session.device().line(found.pc).unwrap_or(0), ..found }), finding)
}
