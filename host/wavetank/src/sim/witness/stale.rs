//! Reads that miss a write.

use wavetank_core::hierarchy::{CacheId, Cause, Stale};
use wavetank_core::legalizer::Scope;

use super::Witness;
use crate::report::{Finding, Kind};

impl Witness<'_> {
    /// Says where the write is that a read has missed, as in "its L1 holds an old copy".
    pub fn staleness(&self, cause: Cause) -> String {
        let name =
            |cache: CacheId| self.program.machine().levels[usize::from(cache.level)].name.as_str().to_uppercase();
        match cause {
            Cause::OldCopy(cache) => format!("its {} holds an old copy", name(cache)),
            Cause::Unwritten(cache) => format!("the new value is still in another die's {}", name(cache)),
            Cause::Queued { .. } => "the write is still in a queue".into(),
        }
    }

    /// The finding that waves kept repeating `read` until the caches were emptied.
    pub fn stale_spin(&self, read: &Stale) -> Finding {
        let (address, kernel) = (self.address(read.segment, read.address), self.program.kernel());
        let work_item = self.work_item(read.workgroup, read.workitem);
        let order = kernel.access_at(read.pc).map(|access| kernel.order_of(access));
        let reaches_device = order.is_some_and(|order| order.is_atomic() && order.scope >= Scope::Agent);
        Finding::new(Kind::StaleSpin, format!("a spin on {address} ends only if a cache happens to evict it"))
            .at(self.program.place(read.pc).labelled("this read keeps returning the old value"))
            .by(work_item)
            .note(format!("{work_item} cannot see the write: {}", self.staleness(read.cause)))
            .help(match read.cause {
                Cause::Unwritten(_) if reaches_device => "write the flag with an atomic of device scope",
                Cause::Unwritten(_) => "write and read the flag with atomics of device scope",
                _ => "read the flag with an atomic whose scope includes the writer",
            })
    }
}
