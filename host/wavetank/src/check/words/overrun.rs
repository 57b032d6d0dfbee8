//! The words for an access that runs from one LDS variable into another.

use wavetank_core::fault::BadAccess;
use wavetank_core::kernel::{AccessOp, Segment};
use wavetank_detect::Overrun;

use super::Narrator;
use crate::report::Finding;

impl Narrator<'_> {
    pub fn overrun(&self, &Overrun { actor, address, variable }: &Overrun) -> Finding {
        let (access, _) = self.access(actor.site);
        let (bytes, writes) = (access.bytes() as u8, access.op != AccessOp::Load);
        let finding = self.witness.overrun(BadAccess { segment: Segment::Group, address, bytes, writes }, variable);
        Finding { places: self.trace(actor.site), ..finding }.by(self.work_item(actor))
    }
}
