//! Flat memory: every access takes effect at once.
//!
//! [`FlatMemory::each_lane`] says what an access means. The rest are shortcuts that give the same result.

use core::sync::atomic::{self, Ordering as HostOrdering};

use fearless_simd::Simd;

use super::issue::{Place, resolve};
use super::region::with_int;
use super::stack::pieces;
use super::table::{Element, Table};
use super::{AddressSpace, Issue, Memory};
use crate::alu::atomic::AtomicOp;
use crate::fault::LaneFault;
use crate::kernel::{AccessOp, CHUNK_LANES, Segment};
use crate::legalizer::{Hints, MemoryOp, Ordering, Scope};
use crate::wave::{Active, Bits, Read, blend, set_bits};

/// The steps that looking at an unchanged flag again costs a wave, so that a spinning wave soon gives way.
const POLL_COST: u64 = 1 << 14;

/// One worker's view of flat memory, with what it takes to notice a workgroup that only waits.
pub(crate) struct FlatMemory<'a> {
    space: AddressSpace<'a>,
    /// Whether other threads see this memory too.
    contended: bool,
    /// Whether memory that other workgroups see may have changed. While it is false, stores compare first.
    pub changed: bool,
    /// Whether a wave has looked at the same global flag twice.
    pub polled: bool,
    /// Recently polled addresses, by hash.
    flags: [u64; 16],
}

impl Memory for FlatMemory<'_> {
    #[inline(always)]
    fn access<S: Simd>(&mut self, simd: S, mut issue: Issue<'_>) -> Result<(), LaneFault> {
        let address = issue.address(issue.active.first());
        let order = issue.order;
        let ordinary = (order.ordering == Ordering::NotAtomic) & !order.hints.contains(Hints::VOLATILE) & self.changed;
        if !ordinary {
            self.before(&mut issue, address);
        }
        let changed = self.perform(simd, &mut issue, address)?;
        if !ordinary {
            self.after(&mut issue, address, changed);
        }
        Ok(())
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
        Self { space, contended: space.gds.contended, changed: true, polled: false, flags: [0; _] }
    }

    pub fn space(&self) -> AddressSpace<'a> {
        self.space
    }

    /// What precedes an atomic or volatile access, or any access of a workgroup that may be stuck.
    fn before(&self, issue: &mut Issue<'_>, address: u64) {
        atomic::fence(HostOrdering::Release);
        let (segment, address) = resolve(issue.access.segment, address);
        if issue.access.op != AccessOp::Store && matches!(segment, Segment::Global | Segment::Group | Segment::Gds) {
            issue.wave.last_read = Some(Read { pc: issue.pc, segment, address });
        }
    }

    /// What follows such an access.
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

    /// Performs an access whose first lane is at `address`. Returns whether an atomic changed anything.
    #[inline(always)]
    fn perform<S: Simd>(&mut self, simd: S, issue: &mut Issue<'_>, address: u64) -> Result<bool, LaneFault> {
        let (access, active) = (issue.access, issue.active);
        let (segment, local) = resolve(access.segment, address);
        let uniform = !access.address.index.is_vector();
        let region = match segment {
            Segment::Group => Some(issue.lds.at(address - local)),
            Segment::Private | Segment::Spill => {
                let whole_wave = uniform && issue.stack.holds(local as u32, access.bytes());
                if whole_wave && with_int!(access.size, Int => stack_slot::<S, Int>(simd, issue, local as u32)) {
                    return Ok(false);
                }
                None
            }
            Segment::Gds => None,
            _ if access.op == AccessOp::Load => self.space.region(address),
            Segment::Global if self.changed && (access.op == AccessOp::Store || !self.contended) => {
                self.space.region(address)
            }
            _ => None,
        };
        if let (true, AccessOp::Load, Some(span)) =
            (uniform, access.op, region.and_then(|r| r.span(address, access.bytes())))
        {
            for (element, &dst) in access.results().iter().enumerate() {
                with_int!(access.size, Int => {
                    let value = <Int as Element>::Lane::truncated(span.read(size_of::<Int>() as u8, element));
                    issue.registers.broadcast(dst, active, value);
                });
            }
            return Ok(false);
        }
        let table = region.filter(|_| !uniform).and_then(|region| Table::new(region, issue, address));
        let (left, changed) = match table {
            Some(table) => with_int!(access.size, Int => by_chunk::<S, Int>(simd, table, issue)),
            None => (active.mask(), false),
        };
        if left == 0 { Ok(changed) } else { Ok(self.each_lane(issue, Active::new(left))? | changed) }
    }

    /// Performs the access of each of `lanes`, in ascending order. Returns whether an atomic changed anything.
    #[inline(never)]
    fn each_lane(&mut self, issue: &mut Issue<'_>, lanes: Active) -> Result<bool, LaneFault> {
        let access = issue.access;
        let (size, count) = (access.size, usize::from(access.count));
        let uniform = !access.address.index.is_vector()
            && !matches!(access.segment, Segment::Private | Segment::Spill | Segment::Flat);
        if let (true, AccessOp::Update(op)) = (uniform, access.op) {
            return self.update_together(issue, op);
        }
        // A scalar result may replace the address, so it is loaded once. Of colliding stores the last wins.
        let lanes = match access.op {
            AccessOp::Load if !access.data[0].is_vector() => lanes.first_only(),
            AccessOp::Store if uniform && issue.place(&self.space, lanes.first()).is_ok() => {
                Active::new(1 << lanes.mask().ilog2())
            }
            _ => lanes,
        };
        let mut any_changed = false;
        for lane in set_bits(lanes.mask()) {
            let place = issue.place(&self.space, lane)?;
            for element in 0..count {
                let offset = element as u32 * u32::from(size);
                match (access.op, &place) {
                    (AccessOp::Load, Place::Device(span) | Place::Lds(span)) => {
                        issue.set_data(element, lane, span.read(size, element))
                    }
                    (AccessOp::Load, &Place::Stack(address)) => {
                        let value = issue.stack.read(lane, address + offset, size);
                        issue.set_data(element, lane, value);
                    }
                    (AccessOp::Store, Place::Device(span) | Place::Lds(span)) => {
                        let old = span.read(size, element);
                        span.write(size, element, issue.data(element, lane));
                        self.changed |= matches!(place, Place::Device(_)) && old != span.read(size, element);
                    }
                    (AccessOp::Store, &Place::Stack(address)) => {
                        let value = issue.data(element, lane);
                        issue.stack.write(lane, address + offset, size, value);
                    }
                    (AccessOp::Update(op), Place::Device(span) | Place::Lds(span)) => {
                        let (old, new) =
                            span.update(size, |old| op.apply(size, old, issue.data(1, lane), issue.data(2, lane)));
                        issue.set_data(0, lane, old);
                        any_changed |= old != new;
                        self.changed |= matches!(place, Place::Device(_)) && old != new;
                    }
                    (AccessOp::Update(op), &Place::Stack(address)) => {
                        let old = issue.stack.read(lane, address, size);
                        let new = op.apply(size, old, issue.data(1, lane), issue.data(2, lane));
                        issue.stack.write(lane, address, size, new);
                        issue.set_data(0, lane, old);
                    }
                }
            }
        }
        Ok(any_changed)
    }

    /// An atomic whose lanes share an address, in one step, so that threads contend once per wave.
    fn update_together(&mut self, issue: &Issue<'_>, op: AtomicOp) -> Result<bool, LaneFault> {
        let (size, place) = (issue.access.size, issue.place(&self.space, issue.active.first())?);
        let (Place::Device(span) | Place::Lds(span)) = place else { return Ok(false) };
        let mut olds = [0; 64];
        let (old, new) = span.update(size, |old| {
            issue.active.lanes().fold(old, |old, lane| {
                olds[lane] = old;
                op.apply(size, old, issue.data(1, lane), issue.data(2, lane))
            })
        });
        issue.active.lanes().for_each(|lane| issue.set_data(0, lane, olds[lane]));
        self.changed |= matches!(place, Place::Device(_)) && old != new;
        Ok(old != new)
    }
}

/// Performs as many chunks as stay in `table`. Returns the lanes left, and whether an atomic changed anything.
#[inline(always)]
fn by_chunk<S: Simd, E: Element>(simd: S, table: Table<'_>, issue: &Issue<'_>) -> (u64, bool) {
    let (active, mut changed) = (issue.active, false);
    macro_rules! chunks {
        (|$chunk:ident, $lanes:ident| $done:expr) => {{
            let mut left = 0;
            for $chunk in 0..active.chunks() {
                let $lanes = active.chunk($chunk);
                if $lanes != 0 && !$done {
                    left = active.mask() & u64::MAX << ($chunk * CHUNK_LANES);
                    break;
                }
            }
            left
        }};
    }
    macro_rules! update {
        ($op:expr) => {
            chunks!(|chunk, lanes| {
                let size = size_of::<E>() as u8;
                let done = table.update::<S, E>(
                    simd,
                    chunk,
                    lanes,
                    #[inline(always)]
                    |old, operand, expected| $op.apply(size, old, operand, expected),
                );
                changed |= done == Some(true);
                done.is_some()
            })
        };
    }
    // The front end packs narrow elements into words, so only the other sizes come in numbers.
    let left = match (issue.access.op, issue.access.count, size_of::<E>()) {
        (AccessOp::Load, 1, _) => chunks!(|chunk, lanes| table.load::<S, E, 1>(simd, chunk, lanes)),
        (AccessOp::Load, 2, 4 | 8) => chunks!(|chunk, lanes| table.load::<S, E, 2>(simd, chunk, lanes)),
        (AccessOp::Load, 3, 4) => chunks!(|chunk, lanes| table.load::<S, E, 3>(simd, chunk, lanes)),
        (AccessOp::Load, 4, 4) => chunks!(|chunk, lanes| table.load::<S, E, 4>(simd, chunk, lanes)),
        (AccessOp::Store, 1, _) => chunks!(|chunk, lanes| table.store::<S, E, 1>(simd, chunk, lanes)),
        (AccessOp::Store, 2, 4 | 8) => chunks!(|chunk, lanes| table.store::<S, E, 2>(simd, chunk, lanes)),
        (AccessOp::Store, 3, 4) => chunks!(|chunk, lanes| table.store::<S, E, 3>(simd, chunk, lanes)),
        (AccessOp::Store, 4, 4) => chunks!(|chunk, lanes| table.store::<S, E, 4>(simd, chunk, lanes)),
        (AccessOp::Update(AtomicOp::Add), _, 4) => update!(AtomicOp::Add),
        (AccessOp::Update(op), _, 4 | 8) => update!(op),
        _ => active.mask(),
    };
    (left, changed)
}

/// Loads or stores the private `address` of every lane. Returns false, having done nothing, for an atomic.
#[inline(always)]
fn stack_slot<S: Simd, E: Element>(simd: S, issue: &mut Issue<'_>, address: u32) -> bool {
    let (access, active, size) = (issue.access, issue.active, size_of::<E>() as u8);
    if matches!(access.op, AccessOp::Update(_)) || !access.results().iter().all(|reg| reg.is_vector()) {
        return false;
    }
    for (element, &reg) in access.data[..access.count.into()].iter().enumerate() {
        let address = address + element as u32 * u32::from(size);
        for chunk in 0..active.chunks() {
            if access.op == AccessOp::Load {
                let mut values = [E::Lane::truncated(0); CHUNK_LANES];
                for piece in pieces(address, size) {
                    let words = *issue.stack.words(piece.address, chunk);
                    for lane in 0..CHUNK_LANES {
                        let bits = E::Lane::truncated(((words[lane] & piece.mask) >> piece.shift).into());
                        values[lane] = values[lane] | bits << piece.position;
                    }
                }
                issue.registers.set_chunk(reg, chunk, values);
            } else {
                let values = issue.registers.source::<E::Lane>(reg).chunk(chunk);
                for piece in pieces(address, size) {
                    let words = issue.stack.words(piece.address, chunk);
                    let mut new = *words;
                    for lane in 0..CHUNK_LANES {
                        let bits = (values[lane] >> piece.position).into() as u32;
                        new[lane] = new[lane] & !piece.mask | bits << piece.shift & piece.mask;
                    }
                    *words = blend(simd, active.chunk(chunk), new, *words);
                }
            }
        }
    }
    true
}
