//! An access leaves its wave as a request, and its result comes back.

use fearless_simd::Simd;

use super::gate::Gate;
use super::perform::update;
use super::request::stride;
use super::{Request, RequestId, Transfer, Work, scoreboard};
use crate::fault::LaneFault;
use crate::kernel::{Access, AccessOp, CHUNK_LANES, Segment, Width};
use crate::legalizer::Hints;
use crate::memory::{Issue, lane_addresses};
use crate::wave::{Active, Read, Registers, set_bits};

/// What is known about the addresses of an access as a whole.
struct Spread {
    lanes: u64,
    bounds: [u64; 2],
    /// The bits that are set in any address.
    bits: u64,
    dense: bool,
}

impl Spread {
    /// Written without branches, so that it is vectorised.
    #[inline(always)]
    fn of(addresses: &[u64; 64], lanes: Active, bytes: u64) -> Self {
        let (first, mask) = (lanes.first(), lanes.mask());
        let origin = addresses[first].wrapping_sub(first as u64 * bytes);
        let (mut low, mut high, mut bits, mut strays) = (u64::MAX, 0, 0, 0);
        for (lane, &address) in addresses.iter().enumerate().take(lanes.chunks() * CHUNK_LANES) {
            let active = (mask >> lane & 1).wrapping_neg();
            low = low.min(address | !active);
            high = high.max(address & active);
            bits |= address & active;
            strays |= (address ^ origin.wrapping_add(u64::from(lane as u32 * bytes as u32))) & active;
        }
        let dense = strays == 0 && (mask >> first).wrapping_add(1) & mask >> first == 0;
        Self { lanes: mask, bounds: [low, high.saturating_add(bytes - 1)], bits, dense }
    }
}

impl Gate<'_, '_> {
    /// Queues an access, for which the wave has found room.
    #[inline(never)]
    pub fn issue<S: Simd>(&mut self, simd: S, mut issue: Issue<'_>) -> Result<(), LaneFault> {
        simd.vectorize(
            #[inline(always)]
            || {
                let Some(id) = self.queues.vacancy() else { unreachable!("the wave was admitted") };
                let (access, active) = (issue.access, issue.active);
                let addresses = lane_addresses(access, issue.registers, active);
                let lanes = acting_lanes(access, active, addresses[active.first()]);
                let (copy, data) = self.queues.payload_mut(id);
                let len = copy.len().min(lanes.chunks() * CHUNK_LANES);
                copy[..len].copy_from_slice(&addresses[..len]);
                collect(&issue, lanes, data);
                self.enqueue(&mut issue, id, Spread::of(&addresses, lanes, access.bytes() as u64))
            },
        )
    }

    #[inline(never)]
    fn enqueue(&mut self, issue: &mut Issue<'_>, id: RequestId, spread: Spread) -> Result<(), LaneFault> {
        let (access, kernel) = (issue.access, &self.program.launch.kernel);
        let mut request = Request::VACANT;
        if !self.sort_together(issue, id, &spread, &mut request) {
            self.sort_each(issue, id, spread.lanes, &mut request)?;
        }
        let (frame, returns) = (issue.wave.frame.position, access.returns(kernel));
        if returns {
            request.results = scoreboard::signature(kernel, frame, access);
            let (segment, address) = access.segment.resolve(issue.address(issue.active.first()));
            if segment != Segment::Private {
                issue.wave.last_read = Some(Read { pc: issue.pc, segment, address });
            }
        }
        let bits = self.program.sequences[access.order as usize].bits;
        let skips = self.queues.setup.machine.skips(issue.order.kind, bits);
        request.work = Work::Access(Transfer {
            pc: issue.pc,
            op: access.op,
            segment: access.segment,
            bytes: access.bytes() as u8,
            // An update has one place where it takes effect, whatever the tables say of nearer ones.
            skips: skips | (!self.caches.write_back).when(matches!(access.op, AccessOp::Update(_))),
            polls: returns && (issue.order.is_atomic() || issue.order.hints.contains(Hints::VOLATILE)),
            lanes: spread.lanes,
            receivers: if returns { issue.active.mask() } else { 0 },
            frame,
        });
        request.wave = self.wave;
        (request.vector_counters, request.shared_counters) = self.counters(access);
        self.queues.push(id, request);
        self.clear &= !returns;
        self.applied.issued = Some(id);
        Ok(())
    }

    /// Sends all lanes to one queue, if one check shows that they are in one region and none would fault.
    #[inline(always)]
    fn sort_together(&mut self, issue: &Issue<'_>, id: RequestId, spread: &Spread, request: &mut Request) -> bool {
        let (access, [low, high]) = (issue.access, spread.bounds);
        let (segment, start) = access.segment.resolve(low);
        let region = match segment {
            Segment::Global => self.caches.space.region(low),
            Segment::Group => Some(issue.lds),
            _ => None,
        };
        let end = start.saturating_add(high - low);
        let fits = region.is_some_and(|region| {
            end < region.addresses().end && (access.op == AccessOp::Load || region.is_writable())
        });
        let aligned = !matches!(access.op, AccessOp::Update(_)) || spread.bits & u64::from(access.size - 1) == 0;
        if fits && aligned {
            if start != low {
                self.queues
                    .payload_mut(id)
                    .0
                    .iter_mut()
                    .for_each(|address| *address = address.wrapping_sub(low - start));
            }
            *if segment == Segment::Global { &mut request.vector } else { &mut request.shared } = spread.lanes;
            (request.bounds, request.dense) = ([start, end], spread.dense);
        }
        fits && aligned
    }

    /// Checks each lane and sends it to its queue. Private lanes of a flat access take effect at once.
    #[inline(never)]
    fn sort_each(
        &mut self,
        issue: &mut Issue<'_>,
        id: RequestId,
        lanes: u64,
        request: &mut Request,
    ) -> Result<(), LaneFault> {
        let (access, stride) = (issue.access, stride(issue.access.op, issue.access.bytes()));
        issue.active.lanes().try_for_each(|lane| issue.check(&self.caches.space, lane))?;
        let (addresses, data) = self.queues.payload_mut(id);
        for lane in set_bits(lanes) {
            let (segment, address) = access.segment.resolve(addresses[lane]);
            addresses[lane] = address;
            match segment {
                Segment::Private => on_stack(issue, lane, address as u32, &mut data[lane * stride..][..stride]),
                Segment::Group | Segment::Gds => request.shared |= 1 << lane,
                _ => request.vector |= 1 << lane,
            }
        }
        let queued =
            set_bits(if request.vector == 0 { request.shared } else { request.vector }).map(|lane| addresses[lane]);
        request.bounds = [queued.clone().min().unwrap_or(0), queued.max().unwrap_or(0) + access.bytes() as u64 - 1];
        Ok(())
    }
}

/// The lanes that go to memory. Of those that share an address one loads for all, and the last one's store wins.
#[inline(always)]
fn acting_lanes(access: &Access, active: Active, first_address: u64) -> Active {
    let uniform = !access.address.index.is_vector() && access.segment.resolve(first_address).0 != Segment::Private;
    match access.op {
        AccessOp::Load if uniform || !access.data[0].is_vector() => active.first_only(),
        AccessOp::Store if uniform => Active::new(1 << active.mask().ilog2()),
        _ => active,
    }
}

/// Whether a register and the data of a request are laid out alike, so that whole chunks can be copied.
#[inline(always)]
fn is_wordwise(access: &Access, lanes: Active, data: &[u8]) -> bool {
    let plain_word = !matches!(access.op, AccessOp::Update(_)) && access.size == 4 && access.count == 1;
    cfg!(target_endian = "little") && plain_word && data.len() >= lanes.chunks() * CHUNK_LANES * 4
}

/// Copies what `lanes` send to memory from their registers to `data`.
#[inline(always)]
fn collect(issue: &Issue<'_>, lanes: Active, data: &mut [u8]) {
    let access = issue.access;
    let elements = match access.op {
        AccessOp::Load => return,
        AccessOp::Store => 0..access.count.into(),
        AccessOp::Update(_) => 1..3,
    };
    if is_wordwise(access, lanes, data) {
        let source = issue.registers.source::<u32>(access.data[0]);
        for (chunk, bytes) in data.as_chunks_mut::<64>().0.iter_mut().enumerate().take(lanes.chunks()) {
            *bytes = bytemuck::cast(source.chunk(chunk));
        }
        return;
    }
    let (size, stride) = (usize::from(access.size), stride(access.op, access.bytes()));
    for (position, element) in elements.enumerate() {
        for lane in lanes.lanes() {
            encode(issue.data(element, lane), &mut data[lane * stride + position * size..][..size]);
        }
    }
}

/// Copies the result of a request from its `data` to the registers.
#[inline]
pub(super) fn deliver(access: &Access, transfer: &Transfer, data: &[u8], registers: Registers<'_>) {
    let (lanes, receivers) = (Active::new(transfer.lanes), Active::new(transfer.receivers));
    let (size, stride, width) = (usize::from(access.size), stride(access.op, access.bytes()), access.width());
    for (element, &reg) in access.results().iter().enumerate() {
        let value = |lane: usize| decode(&data[lane * stride + element * size..][..size]);
        match width {
            Width::Word if lanes != receivers => registers.broadcast(reg, receivers, value(lanes.first()) as u32),
            _ if lanes != receivers => registers.broadcast(reg, receivers, value(lanes.first())),
            _ if reg.is_vector() && is_wordwise(access, lanes, data) => {
                registers.fill::<u32>(reg, lanes, |chunk| bytemuck::cast(data.as_chunks::<64>().0[chunk]));
            }
            _ => lanes.lanes().for_each(|lane| registers.write(reg, width, lane, value(lane))),
        }
    }
}

fn on_stack(issue: &mut Issue<'_>, lane: usize, address: u32, data: &mut [u8]) {
    let (op, size) = (issue.access.op, issue.access.size);
    let elements = (address..).step_by(size.into());
    match op {
        AccessOp::Load => {
            data.chunks_mut(size.into())
                .zip(elements)
                .for_each(|(to, at)| encode(issue.stack.read(lane, at, size), to));
        }
        AccessOp::Store => {
            data.chunks(size.into())
                .zip(elements)
                .for_each(|(from, at)| issue.stack.write(lane, at, size, decode(from)));
        }
        AccessOp::Update(op) => {
            if let Some(new) = update(op, issue.stack.read(lane, address, size), data) {
                issue.stack.write(lane, address, size, new);
            }
        }
    }
}

/// The number that up to eight `bytes` of device memory hold.
#[inline(always)]
pub(super) fn decode(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

/// The counterpart of [`decode`].
#[inline(always)]
pub(super) fn encode(value: u64, bytes: &mut [u8]) {
    match bytes.len() {
        4 => bytes.copy_from_slice(&(value as u32).to_le_bytes()),
        8 => bytes.copy_from_slice(&value.to_le_bytes()),
        _ => bytes.iter_mut().zip(value.to_le_bytes()).for_each(|(to, byte)| *to = byte),
    }
}
