//! When an access leaves its wave, and when it completes.

use fearless_simd::Simd;

use super::banks::Pattern;
use super::caches::{Kind, Request};
use super::coalesce::Pieces;
use super::pace::Ready;
use super::pipe::{Fifo, Pipe, Service};
use super::turn::{CACHE_SLACK, TooEarly, Turn, UNIT_SLACK};
use super::{Conflict, Floors, Phases, Plan, Route};
use crate::carve::{Carver, chunks_for};
use crate::fault::LaneFault;
use crate::kernel::{Access, AccessOp, Instruction, Segment};
use crate::legalizer::{Counters, Hints, MemoryOp};
use crate::memory::layout::PRIVATE_APERTURE;
use crate::memory::{Issue, Memory, lane_addresses};
use crate::observe::Addresses;
use crate::plugin::{Levels, Part};
use crate::wave::set_bits;

const WORD_BYTES: u32 = 4;

/// What the waves of a compute unit share, but for its caches.
pub(super) struct Units<'a> {
    /// The vector and scalar ALU of each SIMD.
    pub alus: &'a mut [[Pipe; 2]],
    /// The way between each pair of SIMDs and the LDS.
    ports: &'a mut [Pipe],
    banks: &'a mut [Pipe],
    /// For each compute unit, a [`Fifo`] of loads and one of stores.
    fifos: &'a mut [u64],
    /// One for each of the kernel's accesses.
    patterns: &'a mut [Pattern],
}

impl<'a> Units<'a> {
    fn lengths(plan: &Plan<'_>) -> [usize; 5] {
        let units = plan.count(Part::ComputeUnit);
        let simds = units * plan.parameters.topology.simds_per_compute_unit as usize;
        let fifos = units * 2 * Fifo::words(plan.parameters.in_flight);
        [simds, plan.count(Part::SimdPair), units, fifos, plan.routes.len()]
    }

    pub fn chunks(plan: &Plan<'_>) -> usize {
        let [alus, ports, banks, fifos, patterns] = Self::lengths(plan);
        chunks_for::<[Pipe; 2]>(alus)
            + chunks_for::<Pipe>(ports)
            + chunks_for::<Pipe>(banks)
            + chunks_for::<u64>(fifos)
            + chunks_for::<Pattern>(patterns)
    }

    pub fn new(plan: &Plan<'_>, carver: &mut Carver<'a>) -> Self {
        let [alus, ports, banks, fifos, patterns] = Self::lengths(plan);
        Self {
            alus: carver.take(alus),
            ports: carver.take(ports),
            banks: carver.take(banks),
            fifos: carver.take(fifos),
            patterns: carver.take(patterns),
        }
    }
}

/// An access that has taken effect, and has yet to be timed.
#[derive(Clone, Copy)]
struct Timed<'a> {
    pc: u32,
    index: u32,
    access: &'a Access,
    order: &'a MemoryOp,
    addresses: &'a Addresses,
}

impl Turn<'_, '_> {
    #[inline(always)]
    fn counters(&self, access: &Access, order: &MemoryOp, route: Route) -> Counters {
        let counted = &self.device.plan.counted;
        let vector = if order.returns_value() { counted.loads } else { counted.stores };
        match (access.segment, route) {
            (Segment::Group | Segment::Gds, _) => counted.shares,
            (_, Route::Scalar { .. } | Route::Merged { scalar: true }) => counted.scalars,
            (Segment::Flat, _) => vector | counted.shares,
            _ => vector,
        }
    }

    /// Waits for what access `index` needs, and decides when it leaves.
    #[inline(always)]
    pub fn admit(&mut self, index: u32, frame: u32) -> Result<(), TooEarly> {
        let Plan { program, machine, routes, .. } = &self.device.plan;
        let (kernel, machine, route) = (&program.launch.kernel, *machine, routes[index as usize]);
        let (accesses, orders) = (kernel.accesses, kernel.orders);
        let access = &accesses[index as usize];
        let order = &orders[access.order as usize];
        let mut ready = self.ready(frame, [access.address.base, access.address.index]);
        let operands = match access.op {
            AccessOp::Load => 0..0,
            AccessOp::Store => 0..access.count.into(),
            AccessOp::Update(_) => 1..3,
        };
        access.data[operands].iter().for_each(|&reg| ready = ready.max(*self.register(frame, reg)));
        for counter in self.counters(access, order, route).indices() {
            ready = ready.max(self.reports().at_most(counter, machine.counters[counter].max - 1));
        }
        self.await_result(ready);

        let hoisted = access.op == AccessOp::Load && !order.is_atomic() && !order.hints.contains(Hints::VOLATILE);
        let [vector, lds] = self.pace.stored;
        let stored = match access.segment {
            Segment::ReadOnly => 0,
            Segment::Group | Segment::Gds => lds,
            Segment::Flat => vector.max(lds),
            Segment::Global | Segment::Private | Segment::Spill => vector,
        };
        let leaves = if hoisted { self.pace.cursor.max(ready.cycle()).max(stored) } else { self.pace.clock };
        self.keep_within(if access.segment == Segment::Group { UNIT_SLACK } else { CACHE_SLACK }, leaves)?;
        self.leaves = leaves.max(core::mem::take(&mut self.earliest));
        if !hoisted {
            self.pace.stored[usize::from(access.segment == Segment::Group)] = leaves;
        }
        Ok(())
    }

    /// Performs the access that has been admitted, and works out when it completes.
    #[inline(never)]
    pub fn perform<S: Simd>(&mut self, simd: S, issue: Issue<'_>) -> Result<(), LaneFault> {
        simd.vectorize(
            #[inline(always)]
            || {
                let (Issue { pc, access, order, active, .. }, frame) = (&issue, issue.wave.frame.position);
                let (pc, access, order, lanes) = (*pc, *access, *order, active.mask());
                // The result may replace the address.
                let addresses = &lane_addresses(access, issue.registers, *active);
                self.device.memory.access(simd, issue)?;

                let plan = &self.device.plan;
                let Instruction::Access { index } = plan.program.launch.kernel.code[pc as usize] else { return Ok(()) };
                let (route, weight) = (plan.routes[index as usize], plan.weights[pc as usize]);
                let counters = self.counters(access, order, route);
                let ready = if let Route::Merged { .. } = route {
                    self.reports().drained(counters)
                } else {
                    let done = self.complete(simd, Timed { pc, index, access, order, addresses }, lanes, route);
                    self.device.tallies[pc as usize].latency += done - self.leaves;
                    self.reports().push(counters, Ready::new(done, pc))
                };
                access.results().iter().for_each(|&reg| *self.register(frame, reg) = ready);
                self.spend(weight);
                Ok(())
            },
        )
    }

    /// The cycle at which an access completes.
    #[inline(always)]
    fn complete<S: Simd>(&mut self, simd: S, timed: Timed<'_>, lanes: u64, route: Route) -> u64 {
        let (access, parameters) = (timed.access, self.device.plan.parameters);
        let done = match (access.segment, route) {
            (Segment::Group, _) => self.share(timed, lanes),
            (Segment::Gds, _) => {
                let outermost = &parameters.caches[self.device.plan.machine.levels.len() - 1];
                self.share(timed, lanes) + u64::from(outermost.latency)
            }
            (Segment::Private | Segment::Spill, _) => self.scratch(simd, timed, lanes),
            (_, Route::Scalar { offset, bytes }) => self.scalar(simd, timed, lanes, offset, bytes.into()),
            (Segment::Flat, _) => {
                let of = |segment| {
                    let lanes =
                        set_bits(lanes).filter(|&lane| Segment::Flat.resolve(timed.addresses[lane]).0 == segment);
                    Some(lanes.fold(0, |mask, lane| mask | 1 << lane)).filter(|&mask| mask != 0)
                };
                let shared = of(Segment::Group).map(|lanes| self.share(timed, lanes));
                let private = of(Segment::Private).map(|lanes| self.scratch(simd, timed, lanes));
                let global = of(Segment::Global).map(|lanes| self.vector(simd, timed, lanes, route));
                shared.max(private).max(global).unwrap_or(0)
            }
            _ => self.vector(simd, timed, lanes, route),
        };
        done.max(self.leaves + u64::from(floor(&parameters.floors, access)))
    }

    /// Takes `lanes` through the LDS. Returns when they are done.
    #[inline(always)]
    fn share(&mut self, timed: Timed<'_>, lanes: u64) -> u64 {
        let (Timed { pc, index, access, addresses, .. }, device) = (timed, &mut *self.device);
        let (lds, atomic) = (&device.plan.parameters.lds, matches!(access.op, AccessOp::Update(_)));
        // A wider access is several instructions, whose lanes all meet in the same way.
        let (all_bytes, bytes) = (access.bytes() as u32, (access.bytes() as u32).min(Phases::MAX_BYTES));
        let widths = if access.op == AccessOp::Load { &lds.reads } else { &lds.writes };
        let (phases, pieces) = (&widths[((bytes - 1) / WORD_BYTES) as usize], all_bytes.div_ceil(Phases::MAX_BYTES));
        let pattern = &mut device.units.patterns[index as usize];
        let conflicts = pattern.recall(addresses, lanes, || phases.conflicts(addresses, lanes, bytes, atomic));
        if conflicts > pattern.worst {
            pattern.worst = conflicts;
            if let Some(listener) = &mut device.listener {
                listener.conflicted(&Conflict { pc, cycles: conflicts, lanes, addresses, bytes, atomic, phases });
            }
        }
        let (cycles, conflicts) = ((phases.lanes.len() as u32 + conflicts) * pieces, u64::from(conflicts * pieces));
        let tally = &mut device.tallies[pc as usize];
        tally.lds_cycles += u64::from(cycles);
        tally.conflict_cycles += conflicts;

        // Addresses go in beside the data of a write, and against the data of a read.
        let data_bytes = all_bytes.next_multiple_of(WORD_BYTES);
        let lane_bytes = data_bytes + if access.op == AccessOp::Load { 0 } else { WORD_BYTES * pieces };
        let port_cycles = (lane_bytes * device.plan.program.launch.kernel.wave_size.lanes()).div_ceil(lds.port_bytes);
        device.caches.totals.lds_port_cycles += u64::from(port_cycles);
        let port = device.units.ports[self.seat.simd_pair as usize].serve(self.now, Service::of(port_cycles.into()));
        let banks = device.units.banks[self.seat.compute_unit as usize].serve(self.now, Service::of(cycles.into()));
        self.leaves.max(port).max(banks) + conflicts + u64::from(lds.latency)
    }

    /// Takes `lanes` to their private memory, in which the lanes' words are interleaved.
    #[inline(never)]
    fn scratch<S: Simd>(&mut self, simd: S, timed: Timed<'_>, lanes: u64) -> u64 {
        let kernel = &self.device.plan.program.launch.kernel;
        let row = u64::from(kernel.wave_size.lanes() * WORD_BYTES);
        let rows = u64::from(kernel.needs.private_bytes / WORD_BYTES);
        let base = (u64::from(PRIVATE_APERTURE) << 32) + self.wave as u64 * rows * row;
        let words = (0..(timed.access.bytes() as u32).div_ceil(WORD_BYTES)).map(|word| {
            let addresses = &core::array::from_fn(|lane| {
                let word = u64::from(timed.addresses[lane] as u32 / WORD_BYTES + word);
                base + word * row + lane as u64 * u64::from(WORD_BYTES)
            });
            self.vector(simd, Timed { addresses, ..timed }, lanes, Route::Vector { offset: 0, bytes: WORD_BYTES as u8 })
        });
        words.max().unwrap_or(0)
    }

    #[inline(always)]
    fn scalar<S: Simd>(&mut self, simd: S, timed: Timed<'_>, lanes: u64, offset: i8, bytes: u32) -> u64 {
        let start = timed.addresses[lanes.trailing_zeros() as usize % 64].wrapping_add_signed(offset.into());
        let line_bytes = u64::from(self.device.plan.parameters.scalar_cache.line_bytes);
        let (mut address, end, mut done) = (start, start + u64::from(bytes), 0);
        while address < end {
            let next = end.min((address | (line_bytes - 1)) + 1);
            let (bytes, skips) = ((next - address) as u32, Levels::empty());
            let request = Request { kind: Kind::Read, address, bytes, skips, now: self.now, leaves: self.leaves };
            (address, done) = (next, done.max(self.device.caches.read_scalar(simd, &self.seat, request)));
        }
        done
    }

    /// Takes `lanes` through the vector caches. Returns when they are done.
    #[inline(never)]
    fn vector<S: Simd>(&mut self, simd: S, timed: Timed<'_>, lanes: u64, route: Route) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let (Timed { pc, access, order, addresses, .. }, device) = (timed, &mut *self.device);
                let (parameters, first) = (device.plan.parameters, &device.plan.parameters.caches[0]);
                let (lanes, offset, bytes) = match route {
                    Route::Vector { offset, bytes } => (lanes, offset, bytes.into()),
                    _ => (lanes & lanes.wrapping_neg(), 0, access.bytes() as u32),
                };
                let loads = access.op == AccessOp::Load;
                let piece_bytes = if loads { first.line_bytes } else { first.line_bytes.min(parameters.write_bytes) };
                let mut pieces = Pieces::new(piece_bytes);
                pieces.gather(addresses, lanes, offset, bytes);

                let count = lanes.count_ones();
                let data = first.bandwidth.service(count * bytes.max(WORD_BYTES)).cycles();
                let gather = if pieces.regular { 0 } else { count.div_ceil(parameters.gather_lanes) };
                let cycles = data.max(gather.max(pieces.count()).into());
                let words = Fifo::words(parameters.in_flight);
                let queue = 2 * self.seat.compute_unit as usize + usize::from(!order.returns_value());
                let mut fifo = Fifo::new(&mut device.units.fifos[queue * words..][..words]);
                let begins = device.caches.enter(&self.seat, self.now, cycles).max(fifo.has_room_at()).max(self.leaves);

                let skips =
                    device.plan.machine.skips(order.kind, device.plan.program.sequences[access.order as usize].bits);
                let (now, leaves, mut done) = (self.now, begins + cycles - 1, 0);
                if pieces.count() > 1 {
                    device.caches.prepare(&self.seat, pieces.addresses());
                }
                for address in pieces.addresses() {
                    let kind = match access.op {
                        AccessOp::Load => Kind::Read,
                        AccessOp::Store => Kind::Write,
                        AccessOp::Update(_) => {
                            Kind::Atomic(most_on_one_address(addresses, lanes, address, piece_bytes))
                        }
                    };
                    let request = Request { kind, address, bytes: piece_bytes, skips, now, leaves };
                    done = done.max(device.caches.send(simd, &self.seat, 0, request));
                }
                let tally = &mut device.tallies[pc as usize];
                tally.requests += u64::from(pieces.count());
                tally.least_requests += u64::from(pieces.least(bytes));
                tally.contention_cycles += core::mem::take(&mut device.caches.contention) / u64::from(pieces.count());
                let acknowledgement = if order.returns_value() { 0 } else { parameters.store_latency };
                fifo.push(done + u64::from(acknowledgement), parameters.in_order)
            },
        )
    }
}

#[inline(always)]
fn floor(floors: &Floors, access: &Access) -> u32 {
    match access.segment {
        Segment::Group | Segment::Gds => floors.lds,
        Segment::Private => floors.private,
        Segment::Spill => floors.spill,
        Segment::ReadOnly => floors.read_only,
        Segment::Global | Segment::Flat if matches!(access.op, AccessOp::Update(_)) => floors.global_atomic,
        Segment::Global | Segment::Flat => floors.global,
    }
}

/// Of the `lanes` in the piece of `bytes` at `start`, the most that share a word.
#[inline(always)]
fn most_on_one_address(addresses: &Addresses, lanes: u64, start: u64, bytes: u32) -> u32 {
    let (mut inside, mut counts) = (0, [0u8; 64]);
    for (lane, address) in addresses.iter().enumerate() {
        inside |= u64::from(address.wrapping_sub(start) < bytes.into()) << lane;
    }
    set_bits(inside & lanes).fold(1, |most, lane| {
        let count = &mut counts[(addresses[lane] as u32 / WORD_BYTES) as usize % 64];
        *count += 1;
        most.max((*count).into())
    })
}
