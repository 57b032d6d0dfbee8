//! A request's way through the caches to memory.
//!
//! A level's latency is that of the whole round trip from the wave, so a request takes the latency of the level
//! that answers it, after the longest queue on its way. A line that becomes dirty pays for its write-back at once:
//! it will be written back once, sooner or later.

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use heapless::Vec;

use super::parameters::MAX_CACHES;
use super::pipe::{Pipe, Service};
use super::plan::Seat;
use super::tags::{Tags, Way, line_number, scatter};
use super::{Parameters, Plan, Totals, Traffic};
use crate::carve::{Carver, chunks_for};
use crate::plugin::{Effect, Levels};

/// What a request does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Read,
    Write,
    /// With the most lanes that update one address.
    Atomic(u32),
}

/// A request, and how far it has come.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub kind: Kind,
    pub address: u64,
    pub bytes: u32,
    pub skips: Levels,
    /// The cycle of the run, at which it joins each queue.
    pub now: u64,
    /// When it is past the queues so far.
    pub leaves: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct AtomicUnit {
    pipe: Pipe,
    busy: u64,
}

pub(super) struct Caches<'a> {
    parameters: &'a Parameters,
    /// The machine's levels, then the last-level cache.
    levels: Vec<Tags<'a>, MAX_CACHES>,
    /// The widest of the machine's levels, which serves the scalar caches.
    outermost: usize,
    /// One bit for each level where stores may stop.
    write_back: u8,
    scalar: Tags<'a>,
    tlb: Option<Tags<'a>>,
    /// Those of each outermost cache, then those of what lies behind.
    atomic_units: &'a mut [AtomicUnit],
    banks: &'a mut [Pipe],
    pub totals: Totals,
    /// The cycles that atomics have waited for each other, since this was last taken.
    pub contention: u64,
}

impl<'a> Caches<'a> {
    pub fn chunks(plan: &Plan<'_>) -> usize {
        let parameters = plan.parameters;
        let levels = parameters.caches.iter().enumerate().map(|(level, cache)| Tags::chunks(cache, plan.caches(level)));
        levels.sum::<usize>()
            + Tags::chunks(&parameters.scalar_cache, plan.scalar_caches())
            + parameters.tlb.map_or(0, |tlb| Tags::chunks(&tlb, plan.dies()))
            + chunks_for::<AtomicUnit>(Self::atomic_units(plan))
            + chunks_for::<Pipe>(parameters.memory.banks as usize)
    }

    fn atomic_units(plan: &Plan<'_>) -> usize {
        (plan.caches(plan.machine.levels.len() - 1) + plan.dies()) * plan.parameters.atomic_units as usize
    }

    pub fn new(plan: &Plan<'a>, carver: &mut Carver<'a>) -> Self {
        let (parameters, outermost) = (plan.parameters, plan.machine.levels.len() - 1);
        let levels = parameters.caches.iter().enumerate();
        Self {
            parameters,
            levels: levels.map(|(level, cache)| Tags::new(cache, plan.caches(level), carver)).collect(),
            outermost,
            write_back: (2 | u8::from(plan.machine.levels[outermost].write_back)) << outermost,
            scalar: Tags::new(&parameters.scalar_cache, plan.scalar_caches(), carver),
            tlb: parameters.tlb.map(|tlb| Tags::new(&tlb, plan.dies(), carver)),
            atomic_units: carver.take(Self::atomic_units(plan)),
            banks: carver.take(parameters.memory.banks as usize),
            totals: Totals::default(),
            contention: 0,
        }
    }

    /// Occupies a wave's first-level cache with one instruction. Returns the cycle in which that begins.
    #[inline(always)]
    pub fn enter(&mut self, seat: &Seat, now: u64, cycles: u64) -> u64 {
        self.totals.first_level_cycles += cycles;
        self.levels[0].caches[seat.caches[0] as usize].pipe.serve(now, Service::of(cycles))
    }

    /// See [`Tags::prepare`]. The outermost of the machine's levels is too large for the host's nearest caches.
    #[inline(always)]
    pub fn prepare(&self, seat: &Seat, addresses: impl Iterator<Item = u64>) {
        self.levels[self.outermost].prepare(seat.caches[self.outermost] as usize, addresses);
    }

    /// Sends a request that has [entered](Self::enter) on from level `first`. Returns when the wave has its answer.
    #[inline(always)]
    pub fn send<S: Simd>(&mut self, simd: S, seat: &Seat, first: usize, mut request: Request) -> u64 {
        let (mut filling, mut ways, mut translation) = (0u8, [Way::default(); MAX_CACHES], 0);
        let (mut level, mut performer) = (first, None);
        let (latency, arrival) = loop {
            if level == self.outermost + 1 {
                translation = self.translate(simd, seat, request.address);
            }
            let Some(tags) = self.levels.get_mut(level) else {
                self.use_memory(&mut request);
                break (self.parameters.memory.latency, 0);
            };
            let (cache, traffic) = (seat.caches[level] as usize, &mut self.totals.caches[level]);
            count(traffic, &request);
            if level > 0 {
                let service = tags.parameters.bandwidth.service(request.bytes);
                request.leaves = request.leaves.max(tags.caches[cache].pipe.serve(request.now, service));
            }
            let keeps = request.kind == Kind::Read || self.write_back >> level & 1 != 0;
            let skipped = level <= self.outermost && request.skips.has(level);
            if keeps && !skipped {
                let (latency, line_bytes) = (tags.parameters.latency, tags.parameters.line_bytes);
                if level > self.outermost && self.parameters.warm {
                    traffic.hits += 1;
                    break (latency, 0);
                }
                let (way, hit) = tags.look_up(simd, cache, request.address);
                *if hit { &mut traffic.hits } else { &mut traffic.misses } += 1;
                let arrival = tags.arrival(way, request.now);
                if request.kind != Kind::Read && tags.soil(way) {
                    let line = Request { kind: Kind::Write, bytes: line_bytes, ..request };
                    request.leaves = self.pay_write_back(simd, seat, level, line);
                }
                if let Kind::Atomic(lanes) = request.kind {
                    (performer, request.kind) = (Some((level, lanes)), Kind::Read);
                }
                if request.kind == Kind::Write {
                    break (latency, 0);
                } else if hit {
                    break (latency, arrival);
                }
                (filling, ways[level], request.bytes) = (filling | 1 << level, way, line_bytes);
            }
            level += 1;
        };
        let mut done = arrival.max(request.leaves + u64::from(latency) + translation);
        for level in crate::wave::set_bits(filling.into()) {
            self.levels[level].expect(ways[level], request.now, done);
        }
        if let Kind::Atomic(lanes) = request.kind {
            performer = Some((level, lanes));
        }
        if let Some((level, lanes)) = performer {
            done += self.update(seat, level, lanes, &request);
        }
        done
    }

    /// Sends a line that has become dirty at `level` to where it will end. Returns when it is past those queues.
    #[inline(always)]
    fn pay_write_back<S: Simd>(&mut self, simd: S, seat: &Seat, level: usize, mut line: Request) -> u64 {
        let mut goes_on = true;
        if let Some(last) = self.levels.get_mut(level + 1) {
            let traffic = &mut self.totals.caches[level + 1];
            count(traffic, &line);
            let service = last.parameters.bandwidth.service(line.bytes);
            line.leaves = line.leaves.max(last.caches[0].pipe.serve(line.now, service));
            let found = if self.parameters.warm { None } else { Some(last.look_up(simd, 0, line.address)) };
            *if found.is_none_or(|(_, hit)| hit) { &mut traffic.hits } else { &mut traffic.misses } += 1;
            goes_on = found.is_some_and(|(way, _)| last.soil(way));
            line.bytes = last.parameters.line_bytes;
        }
        if goes_on {
            self.use_memory(&mut line);
        }
        let behind = self.levels.get(level + 1).map_or(self.parameters.memory.latency, |last| last.parameters.latency);
        let clean_at = &mut self.levels[level].caches[seat.caches[level] as usize].clean_at;
        *clean_at = (*clean_at).max(line.leaves + u64::from(behind));
        line.leaves
    }

    #[inline(always)]
    fn use_memory(&mut self, request: &mut Request) {
        let memory = &self.parameters.memory;
        count(&mut self.totals.memory, request);
        let bank = scatter(line_number(request.address, request.bytes.ilog2()), memory.banks);
        let service = memory.bandwidth.service(request.bytes * memory.banks);
        request.leaves = request.leaves.max(self.banks[bank as usize].serve(request.now, service));
    }

    /// The cycles that translating `address` adds.
    #[inline(always)]
    fn translate<S: Simd>(&mut self, simd: S, seat: &Seat, address: u64) -> u64 {
        let Some(tlb) = &mut self.tlb else { return 0 };
        let hit = tlb.look_up(simd, seat.die as usize, address).1;
        *if hit { &mut self.totals.tlb.hits } else { &mut self.totals.tlb.misses } += 1;
        if hit { 0 } else { tlb.parameters.latency.into() }
    }

    /// Takes a request through an atomic unit at `level`. Returns the cycles that contention adds.
    fn update(&mut self, seat: &Seat, level: usize, lanes: u32, request: &Request) -> u64 {
        let Parameters { atomic_units: count, atomic_interval, write_bytes, .. } = *self.parameters;
        let (own, shared) = self.atomic_units.split_at_mut(self.levels[self.outermost].caches.len() * count as usize);
        let units = match level <= self.outermost {
            true => &mut own[(seat.caches[self.outermost] * count) as usize..][..count as usize],
            false => shared,
        };
        let unit = &mut units[line_number(request.address, write_bytes.ilog2()) as usize % units.len()];
        let cycles = u64::from(lanes) * u64::from(atomic_interval);
        let begins = unit.pipe.serve(request.now, Service::of(cycles));
        unit.busy += cycles;
        self.totals.atomic_cycles = self.totals.atomic_cycles.max(unit.busy);
        let added = begins.saturating_sub(request.leaves) + cycles - u64::from(atomic_interval);
        self.contention += added;
        added
    }

    /// Reads one line through the scalar cache. Returns when the wave has it.
    #[inline(always)]
    pub fn read_scalar<S: Simd>(&mut self, simd: S, seat: &Seat, mut request: Request) -> u64 {
        let (tags, cache, traffic) = (&mut self.scalar, seat.scalar_cache as usize, &mut self.totals.scalar_cache);
        count(traffic, &request);
        let service = tags.parameters.bandwidth.service(request.bytes);
        request.leaves = request.leaves.max(tags.caches[cache].pipe.serve(request.now, service));
        let (way, hit) = tags.look_up(simd, cache, request.address);
        *if hit { &mut traffic.hits } else { &mut traffic.misses } += 1;
        if !hit {
            request.bytes = tags.parameters.line_bytes;
            let arrival = self.refill_scalar(simd, seat, request);
            self.scalar.expect(way, request.now, arrival);
        }
        self.scalar.arrival(way, request.now).max(request.leaves + u64::from(self.scalar.parameters.latency))
    }

    #[inline(never)]
    fn refill_scalar<S: Simd>(&mut self, simd: S, seat: &Seat, request: Request) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || self.send(simd, seat, self.outermost, request),
        )
    }

    /// Runs a cache instruction that leaves its wave at `leaves`. Returns when the wave hears that it is done.
    pub fn maintain(&mut self, seat: &Seat, effect: Effect, reach: Levels, now: u64, mut leaves: u64) -> u64 {
        let (mut latency, mut clean_at) = (self.levels[0].parameters.latency, 0);
        for level in (0..=self.outermost).filter(|&level| reach.has(level)) {
            let (tags, cache, traffic) =
                (&mut self.levels[level], seat.caches[level] as usize, &mut self.totals.caches[level]);
            let mut cycles = 1;
            if effect.contains(Effect::WRITE_BACK) {
                tags.write_back(cache);
                traffic.write_backs += 1;
                clean_at = tags.caches[cache].clean_at;
            }
            if effect.contains(Effect::INVALIDATE) {
                tags.invalidate(cache);
                traffic.invalidations += 1;
                cycles = self.parameters.invalidate_cycles.into();
            }
            leaves = leaves.max(tags.caches[cache].pipe.serve(now, Service::of(cycles)));
            latency = tags.parameters.latency;
        }
        clean_at.max(leaves + u64::from(latency))
    }

    /// When memory has served all that it has been sent.
    pub fn drained(&self) -> u64 {
        self.banks.iter().map(Pipe::drained).max().unwrap_or(0)
    }
}

#[inline(always)]
fn count(traffic: &mut Traffic, request: &Request) {
    let (requests, bytes) = match request.kind {
        Kind::Read => (&mut traffic.reads, &mut traffic.read_bytes),
        Kind::Write => (&mut traffic.writes, &mut traffic.written_bytes),
        Kind::Atomic(_) => (&mut traffic.atomics, &mut traffic.written_bytes),
    };
    *requests += 1;
    *bytes += u64::from(request.bytes);
}
