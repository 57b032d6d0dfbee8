//! Telling states apart by what can still happen in them, not by how they came about.

use core::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::lines::byte_runs;
use super::{Model, RequestId, Status, Work};
use crate::kernel::{AccessOp, Chunk};
use crate::wave::set_bits;

impl Model<'_> {
    /// Hashes the whole state but global memory, which the caller has. Where a request lies in the pool, the order of
    /// requests that do not wait for each other, and the way that a line is in make no difference.
    ///
    /// This is for small models: it looks at every pair of requests and every slot of every cache.
    pub fn fingerprint(&self, hasher: &mut dyn Hasher) {
        self.fingerprint_waves(hasher);
        self.fingerprint_caches(hasher);
    }

    /// The part of the [`fingerprint`](Self::fingerprint) that covers waves, their requests and LDS.
    pub fn fingerprint_waves(&self, mut hasher: &mut dyn Hasher) {
        for (group, resident) in self.groups.residents.iter().enumerate() {
            resident.group.barrier.hash(&mut hasher);
            hasher.write(self.groups.lds(group));
        }
        for wave in 0..self.groups.waves.len() as u32 {
            self.fingerprint_wave(wave, hasher);
            self.requests(wave).for_each(|id| self.fingerprint_request(id, hasher));
            hasher.write_u8(u8::MAX);
        }
    }

    /// The rest of it.
    pub fn fingerprint_caches(&self, hasher: &mut dyn Hasher) {
        let lines = self.caches().flat_map(|cache| self.lines(cache).map(move |line| (cache, line)));
        let sum = lines.fold(0, |sum: u64, (cache, line)| {
            let mut hasher = FixedState::default().build_hasher();
            (cache, line.address, line.valid, line.dirty).hash(&mut hasher);
            byte_runs(line.valid).for_each(|run| hasher.write(&line.data[run]));
            sum.wrapping_add(hasher.finish())
        });
        hasher.write_u64(sum);
    }

    fn fingerprint_wave(&self, wave: u32, mut hasher: &mut dyn Hasher) {
        let (status, port, front) = (self.status(wave), &self.queues.ports[wave as usize], self.wave(wave));
        hasher.write_u8(u8::from(status == Status::Finished) | u8::from(status == Status::AtBarrier) << 1);
        if status == Status::Finished {
            return;
        }
        let (registers, stack) = self.groups.private(wave);
        (port.stage, port.steps_done, front.active().mask()).hash(&mut hasher);
        front.parked().for_each(|parked| parked.hash(&mut hasher));
        let kernel = &self.queues.setup.programs[port.program as usize].launch.kernel;
        front.frames(kernel, registers).for_each(|frame| hasher.write(bytemuck::bytes_of(&frame)));
        let noted = self.queues.of_domain(wave).take_while(|&id| self.request(id).ticket <= port.noted);
        hasher.write_u64(self.name_all(noted));

        // Lanes that no wave has hold rubbish.
        let bytes = (self.queues.setup.dimensions.lanes * size_of::<u64>()).min(size_of::<Chunk>());
        let in_use = front.frame.position as usize + kernel.needs.frame_chunks as usize;
        let mut folded = FixedState::default().build_hasher();
        for chunk in registers[..in_use].iter().chain(stack) {
            folded.write(&bytemuck::bytes_of(chunk)[..bytes]);
        }
        hasher.write_u64(folded.finish());
    }

    fn fingerprint_request(&self, id: RequestId, mut hasher: &mut dyn Hasher) {
        let (request, (addresses, data)) = (self.request(id), self.queues.payload(id));
        (request.work, request.vector, request.shared, request.tokens).hash(&mut hasher);
        if request.vector != 0 {
            hasher.write_u64(self.name_all(self.blockers(id, request.vector)));
        }
        let Work::Access(transfer) = request.work else { return };
        let (queued, stride) = (request.vector | request.shared, transfer.stride());
        for lane in set_bits(transfer.lanes) {
            let data = &data[lane * stride..][..stride];
            if queued >> lane & 1 == 1 {
                hasher.write_u64(addresses[lane]);
                hasher.write(if transfer.op == AccessOp::Load { &[] } else { data });
            } else if transfer.receivers != 0 {
                hasher.write(&data[..transfer.bytes.into()]);
            }
        }
    }

    /// A hash of a set of requests, each named by its wave and its place among that wave's.
    fn name_all(&self, requests: impl Iterator<Item = RequestId>) -> u64 {
        requests.fold(0, |sum, id| {
            let wave = self.request(id).wave;
            let place = self.requests(wave).take_while(|&other| other != id).count();
            sum.wrapping_add(FixedState::default().hash_one((wave, place)))
        })
    }
}
