//! Flat memory: every access takes effect at once.

use core::sync::atomic::{self, Ordering as HostOrdering};

use fearless_simd::Simd;

use super::issue::resolve;
use super::table::{self, Done, Starts};
use super::{AddressSpace, Issue, Memory, Region, SeatedRegions, private};
use crate::fault::LaneFault;
use crate::kernel::{Access, AccessOp, CHUNK_LANES, Segment};
use crate::legalizer::{Hints, MemoryOp, Ordering, Scope};
use crate::simd::HAS_VECTORS;
use crate::wave::{Active, Lanes, Read};

/// The steps that looking at an unchanged flag again costs a wave, so that a spinning wave soon gives way.
const POLL_COST: u64 = 1 << 14;

/// One worker's view of flat memory, with what it takes to notice a workgroup that only waits.
pub(crate) struct FlatMemory<'a> {
    pub(super) space: AddressSpace<'a>,
    /// Whether other threads see this memory too.
    contended: bool,
    /// Whether memory that other workgroups see may have changed. While it is false, stores compare first.
    pub changed: bool,
    /// Whether a wave has looked at the same global flag twice.
    pub polled: bool,
    /// The loads from padding so far, if those are forgiven.
    pub overreads: Option<super::overread::Overreads>,
    /// Recently polled addresses, by hash.
    flags: [u64; 16],
    /// The region that each access last went to, by the low bits of its place in the code.
    recent: [u16; 32],
}

impl Memory for FlatMemory<'_> {
    #[inline(always)]
    fn ignores_arithmetic(&self) -> bool {
        true
    }

    #[inline(always)]
    fn access<S: Simd>(&mut self, simd: S, issue: Issue<'_>) -> Result<(), LaneFault> {
        if !self.is_ordinary(issue.order) {
            return self.watched(simd, issue);
        }
        match self.wave_by_table(simd, &issue).0 {
            0 => Ok(()),
            left => self.finish(simd, issue, Active::new(left)),
        }
    }

    #[inline(always)]
    fn fence(&mut self, fence: &MemoryOp) {
        // A workgroup stays on one thread, so narrower scopes need nothing.
        if self.contended && fence.scope > Scope::Workgroup {
            atomic::fence(HostOrdering::SeqCst);
        }
    }
}

impl<'a> FlatMemory<'a> {
    pub fn new(space: AddressSpace<'a>) -> Self {
        Self {
            space,
            contended: space.gds.contended,
            changed: true,
            polled: false,
            overreads: None,
            flags: [0; _],
            recent: [0; _],
        }
    }

    pub fn space(&self) -> AddressSpace<'a> {
        self.space
    }

    /// Whether an access can be no part of waiting for another wave.
    #[inline(always)]
    fn is_ordinary(&self, order: &MemoryOp) -> bool {
        (order.ordering == Ordering::NotAtomic) & !order.hints.contains(Hints::VOLATILE) & self.changed
    }

    /// Performs an ordinary load or store in one region for a whole gang. If it returns false it may have done a part,
    /// which does no harm when it is done again.
    #[inline(always)]
    pub fn access_together<S: Simd>(
        &mut self,
        simd: S,
        pc: u32,
        access: &Access,
        order: &MemoryOp,
        lanes: &Lanes<'_>,
        lds: &SeatedRegions<'_>,
    ) -> bool {
        self.is_ordinary(order)
            && !matches!(access.op, AccessOp::Update(_))
            && self.by_table(simd, pc, access, lanes, &lds.first, lds.starts()).stopped.is_none()
    }

    /// Performs an atomic or volatile access, or any access of a workgroup that may be stuck.
    #[inline(never)]
    fn watched<S: Simd>(&mut self, simd: S, mut issue: Issue<'_>) -> Result<(), LaneFault> {
        let address = issue.address(issue.active.first());
        self.before(&mut issue, address);
        let (left, mut changed) = self.wave_by_table(simd, &issue);
        if left != 0 {
            changed |= self.without_table(simd, &mut issue, Active::new(left))?;
        }
        self.after(&mut issue, address, changed);
        Ok(())
    }

    /// Takes `issue` by value, so that the interpreter builds it only on the way here.
    #[inline(never)]
    fn finish<S: Simd>(&mut self, simd: S, mut issue: Issue<'_>, lanes: Active) -> Result<(), LaneFault> {
        self.without_table(simd, &mut issue, lanes).map(drop)
    }

    /// What precedes a [watched](Self::watched) access.
    fn before(&self, issue: &mut Issue<'_>, address: u64) {
        atomic::fence(HostOrdering::Release);
        let (segment, address) = resolve(issue.access.segment, address);
        if issue.access.op != AccessOp::Store && matches!(segment, Segment::Global | Segment::Group | Segment::Gds) {
            issue.wave.last_read = Some(Read { pc: issue.pc, segment, address });
        }
    }

    /// What follows one.
    fn after(&mut self, issue: &mut Issue<'_>, address: u64, changed: bool) {
        let (order, segment) = (issue.order, resolve(issue.access.segment, address).0);
        let is_device = matches!(segment, Segment::Global | Segment::Gds);
        atomic::fence(HostOrdering::Acquire);
        if order.ordering == Ordering::SequentiallyConsistent && issue.access.op == AccessOp::Store {
            self.fence(order);
        }
        let polls = match issue.access.op {
            AccessOp::Load => order.ordering != Ordering::NotAtomic || order.hints.contains(Hints::VOLATILE),
            AccessOp::Store => false,
            AccessOp::Update(_) => !changed && order.hints.contains(Hints::RESULT_USED),
        };
        if polls && (is_device || segment == Segment::Group) {
            let flag = &mut self.flags[(address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize];
            if core::mem::replace(flag, address) == address {
                issue.wave.deadline = issue.wave.deadline.saturating_sub(POLL_COST);
                self.polled |= is_device;
            }
        }
    }

    /// Performs as much of a wave's access as a table can. Returns the lanes left, and whether an atomic changed
    /// anything.
    #[inline(always)]
    fn wave_by_table<S: Simd>(&mut self, simd: S, issue: &Issue<'_>) -> (u64, bool) {
        let lanes = Lanes::of_wave(issue.registers, issue.active);
        let Done { stopped, changed } = self.by_table(simd, issue.pc, issue.access, &lanes, &issue.lds, None);
        let done = |chunk: u8| usize::from(chunk).saturating_sub(lanes.bounds().0.number()) * CHUNK_LANES;
        (stopped.map_or(0, |chunk| issue.active.mask() & u64::MAX << done(chunk)), changed)
    }

    /// Performs as much of an access as stays in the region that its first lane is in.
    #[inline(always)]
    fn by_table<S: Simd>(
        &mut self,
        simd: S,
        pc: u32,
        access: &Access,
        lanes: &Lanes<'_>,
        lds: &Region<'_>,
        lds_starts: Option<&Starts>,
    ) -> Done {
        if !HAS_VECTORS || matches!(access.segment, Segment::Private | Segment::Spill) {
            return Done::NOTHING;
        }
        let address = if access.segment == Segment::Group { 0 } else { lanes.first_address(access) };
        let (segment, local) = resolve(access.segment, address);
        let suits_table = match (segment, access.op) {
            (Segment::Global | Segment::ReadOnly, AccessOp::Load) => true,
            // Until something has changed, each store must be compared with what it replaces.
            (Segment::Global, AccessOp::Store) => self.changed,
            (Segment::Global, AccessOp::Update(_)) => self.changed && !self.contended,
            _ => false,
        };
        let (region, base, starts) = if segment == Segment::Group {
            (lds, address - local, lds_starts)
        } else if suits_table && let Some(region) = self.region(pc, address) {
            (region, region.base, None)
        } else {
            return Done::NOTHING;
        };
        table::perform(simd, &table::Request { access, lanes, region, base, starts, offsets: None })
    }

    /// The region that may hold `address`, which the access at `pc` wants.
    #[inline(always)]
    fn region(&mut self, pc: u32, address: u64) -> Option<&'a Region<'a>> {
        let recent = &mut self.recent[pc as usize % 32];
        match self.space.regions.get(usize::from(*recent)) {
            Some(region) if address.wrapping_sub(region.base) < region.len as u64 => Some(region),
            _ => {
                let place = self.space.place_of(address);
                *recent = place as u16;
                self.space.regions.get(place)
            }
        }
    }

    /// Performs the access of `lanes`. Returns whether an atomic changed anything.
    #[inline(never)]
    fn without_table<S: Simd>(&mut self, simd: S, issue: &mut Issue<'_>, lanes: Active) -> Result<bool, LaneFault> {
        simd.vectorize(
            #[inline(always)]
            || {
                if let AccessOp::Update(op) = issue.access.op {
                    return self.update_lanes(simd, issue, op, lanes);
                } else if !private::transfer(simd, issue) {
                    self.each_lane(issue, lanes)?;
                }
                Ok(false)
            },
        )
    }
}
