//! Storage for a worker's workgroups, made as it asks for it.

use std::sync::{Mutex, PoisonError};

use wavetank_core::dispatch::Slot;
use wavetank_core::fast::{Lent, Resident, Several, Slots};
use wavetank_core::kernel::Breadth;
use wavetank_core::launch::{Launch, SlotLayout};
use wavetank_core::wave::Wavefront;

use crate::sim::storage::Storage;

/// Storage that earlier launches have left. A gang's is large enough to be mapped, which takes longer than a small
/// launch does. What it still holds does no harm, since a slot's next workgroup finds no zeros either.
static SPARES: Mutex<Vec<Storage>> = Mutex::new(Vec::new());
const MAX_SPARES: usize = 32;
const MAX_SPARE_BYTES: usize = 4 << 20;

pub(super) struct GrowingSlots {
    layout: SlotLayout,
    is_for_gangs: bool,
    slots: Vec<(Resident, Box<[Wavefront]>, Storage)>,
}

impl GrowingSlots {
    pub fn new(launch: &Launch<'_>) -> Self {
        Self { layout: launch.slot_layout(), is_for_gangs: launch.kernel().breadth != Breadth::Wave, slots: Vec::new() }
    }

    fn storage(&self) -> Option<Storage> {
        let chunks = self.layout.chunks();
        let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares.iter_mut().rposition(|spare| self.is_for_gangs && spare.chunks_mut().len() >= chunks);
        spare.map(|place| spares.remove(place)).or_else(|| Storage::of_chunks(chunks))
    }

    /// The slots whose workgroups have not ended.
    pub fn running(&mut self) -> impl Iterator<Item = Slot<'_>> {
        let running = self.slots.iter_mut().filter(|(resident, ..)| resident.group.is_running());
        running.map(|(resident, waves, storage)| Slot {
            group: &mut resident.group,
            waves,
            storage: storage.chunks_mut(),
        })
    }
}

impl Drop for GrowingSlots {
    fn drop(&mut self) {
        if self.is_for_gangs {
            let storages = self.slots.drain(..).map(|(.., storage)| storage);
            let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
            spares.extend(storages.filter(|storage| storage.bytes().len() <= MAX_SPARE_BYTES).take(MAX_SPARES));
            let surplus = spares.len().saturating_sub(MAX_SPARES);
            spares.drain(..surplus);
        }
    }
}

impl Slots for GrowingSlots {
    fn slot(&mut self, index: usize) -> Option<Lent<'_>> {
        self.several(index, 1).pop()
    }

    fn several(&mut self, first: usize, count: usize) -> Several<'_> {
        while self.slots.len() < first + count
            && let Some(storage) = self.storage()
        {
            self.slots.push((Resident::VACANT, vec![Wavefront::VACANT; self.layout.waves].into(), storage));
        }
        let slots = self.slots.iter_mut().skip(first).take(count);
        slots.map(|(resident, waves, storage)| (resident, &mut **waves, storage.chunks_mut())).collect()
    }
}
