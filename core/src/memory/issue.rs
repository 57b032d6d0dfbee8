//! A memory instruction as a wave issues it: where each lane's address leads.

use super::region::Span;
use super::{AddressSpace, Region, Stack, layout};
use crate::fault::{BadAccess, FaultKind, LaneFault};
use crate::kernel::{Access, AccessOp, IndexKind, Reg, Segment, Width};
use crate::legalizer::MemoryOp;
use crate::wave::{Active, Lanes, Registers, Wavefront};

/// One access of one wave, with the memory that only that wave or its workgroup can see.
pub(crate) struct Issue<'a> {
    pub pc: u32,
    pub access: &'a Access,
    pub order: &'a MemoryOp,
    pub registers: Registers<'a>,
    pub active: Active,
    pub lds: Region<'a>,
    pub stack: Stack<'a>,
    pub wave: &'a mut Wavefront,
}

/// The bytes behind one lane's address.
pub(super) enum Place<'a> {
    /// Global memory or GDS.
    Device(Span<'a>),
    Lds(Span<'a>),
    Stack(u32),
}

/// The segment that `address` is in and the address there. Only a flat address changes.
#[inline(always)]
pub(super) fn resolve(segment: Segment, address: u64) -> (Segment, u64) {
    match (segment, (address >> 32) as u32) {
        (Segment::Flat, layout::GROUP_APERTURE) => (Segment::Group, (address as u32).into()),
        (Segment::Flat, layout::PRIVATE_APERTURE) => (Segment::Private, (address as u32).into()),
        (Segment::Flat, _) => (Segment::Global, address),
        _ => (segment, address),
    }
}

impl Segment {
    /// The segment that an `address` in this one leads to, and the address there. Only a flat address changes.
    #[inline(always)]
    pub fn resolve(self, address: u64) -> (Self, u64) {
        resolve(self, address)
    }
}

/// The address of each lane up to the last active one, in the segment that `access` names.
#[inline(always)]
pub(crate) fn lane_addresses(access: &Access, registers: Registers<'_>, active: Active) -> [u64; 64] {
    let (address, width) = (&access.address, access.segment.address_width());
    let base = registers.read(address.base, width, 0).wrapping_add_signed(address.offset.into());
    let place = |index: u64| base.wrapping_add(index << address.shift) & u64::MAX >> (64 - width.bits());
    match address.kind {
        IndexKind::Unsigned => registers.map(address.index, active, |index: u32| place(index.into())),
        IndexKind::Signed => registers.map(address.index, active, |index: u32| place(index as i32 as u64)),
        IndexKind::Long => registers.map(address.index, active, place),
    }
}

/// Where `access` takes the lane whose index is read by `word` or `long`, as its kind says.
#[inline(always)]
fn address(access: &Access, registers: Registers<'_>, word: impl Fn(Reg) -> u32, long: impl Fn(Reg) -> u64) -> u64 {
    let address = &access.address;
    let index = match address.kind {
        IndexKind::Unsigned => word(address.index).into(),
        IndexKind::Signed => word(address.index) as i32 as u64,
        IndexKind::Long => long(address.index),
    };
    let displacement = (index << address.shift).wrapping_add_signed(address.offset.into());
    match access.segment.address_width() {
        Width::Word => registers.source::<u32>(address.base).scalar().wrapping_add(displacement as u32).into(),
        Width::Long => registers.source::<u64>(address.base).scalar().wrapping_add(displacement),
    }
}

impl Lanes<'_> {
    /// Where `access` takes the lowest lane.
    #[inline(always)]
    pub(super) fn first_address(&self, access: &Access) -> u64 {
        let (registers, (at, lane)) = (self.registers, self.first());
        let word = |reg| registers.source(reg).lane_at(at, lane);
        address(access, registers, word, |reg| registers.source(reg).lane_at(at, lane))
    }
}

impl<'a> Issue<'a> {
    /// The address of `lane`.
    #[inline(always)]
    pub fn address(&self, lane: usize) -> u64 {
        let registers = self.registers;
        address(self.access, registers, |reg| registers.source(reg).lane(lane), |reg| registers.source(reg).lane(lane))
    }

    /// What `lane` has in one of the access's data registers.
    #[inline(always)]
    pub fn data(&self, element: usize, lane: usize) -> u64 {
        self.registers.read(self.access.data[element], self.access.width(), lane)
    }

    #[inline(always)]
    pub fn set_data(&self, element: usize, lane: usize, value: u64) {
        self.registers.write(self.access.data[element], self.access.width(), lane, value);
    }

    /// Checks the access of `lane`.
    pub fn check(&self, space: &AddressSpace<'a>, lane: usize) -> Result<(), LaneFault> {
        self.place(space, lane).map(drop)
    }

    /// Checks the access of `lane` and finds its bytes.
    #[inline(always)]
    pub(super) fn place(&self, space: &AddressSpace<'a>, lane: usize) -> Result<Place<'a>, LaneFault> {
        let (access, bytes) = (self.access, self.access.bytes());
        let (segment, address) = resolve(access.segment, self.address(lane));
        let writes = access.op != AccessOp::Load;
        let fault = |kind: fn(BadAccess) -> FaultKind| {
            Err(LaneFault { lane, kind: kind(BadAccess { segment, address, bytes: bytes as u8, writes }) })
        };
        let place = match segment {
            Segment::Private | Segment::Spill => {
                self.stack.holds(address as u32, bytes).then_some(Place::Stack(address as u32))
            }
            Segment::Group => self.lds.span(address, bytes).map(Place::Lds),
            Segment::Gds => space.gds.span(address, bytes).map(Place::Device),
            Segment::Global | Segment::ReadOnly | Segment::Flat => {
                space.region(address).and_then(|region| region.span(address, bytes)).map(Place::Device)
            }
        };
        match place {
            None => fault(FaultKind::OutOfBounds),
            Some(Place::Device(span)) if writes && (!span.writable || segment == Segment::ReadOnly) => {
                fault(FaultKind::ReadOnly)
            }
            Some(_) if matches!(access.op, AccessOp::Update(_)) && address & (bytes as u64 - 1) != 0 => {
                fault(FaultKind::Misaligned)
            }
            Some(place) => Ok(place),
        }
    }
}
