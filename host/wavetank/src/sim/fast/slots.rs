//! Storage for a worker's workgroups, made as it asks for it.

use wavetank_core::dispatch::Slot;
use wavetank_core::fast::{Lent, Resident, Several, Slots};
use wavetank_core::launch::SlotLayout;
use wavetank_core::wave::Wavefront;

use crate::sim::storage::Storage;

pub(super) struct GrowingSlots {
    layout: SlotLayout,
    slots: Vec<(Resident, Box<[Wavefront]>, Storage)>,
}

impl GrowingSlots {
    pub fn new(layout: SlotLayout) -> Self {
        Self { layout, slots: Vec::new() }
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

impl Slots for GrowingSlots {
    fn slot(&mut self, index: usize) -> Option<Lent<'_>> {
        self.several(index, 1).pop()
    }

    fn several(&mut self, first: usize, count: usize) -> Several<'_> {
        while self.slots.len() < first + count
            && let Some(storage) = Storage::of_chunks(self.layout.chunks())
        {
            self.slots.push((Resident::VACANT, vec![Wavefront::VACANT; self.layout.waves].into(), storage));
        }
        let slots = self.slots.iter_mut().skip(first).take(count);
        slots.map(|(resident, waves, storage)| (resident, &mut **waves, storage.chunks_mut())).collect()
    }
}
