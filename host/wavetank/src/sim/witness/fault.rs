//! The words for a fault of one work-item.

use wavetank_core::fault::{BadAccess, Fault, FaultKind};
use wavetank_core::kernel::{Segment, TrapCause};

use super::Witness;
use crate::report::{Finding, Kind, counted};

impl Witness<'_> {
    /// The finding for `fault`.
    pub fn fault(&self, fault: &Fault) -> Finding {
        let trap = |message: &str| Finding::new(Kind::Trap, message);
        let finding = match fault.kind {
            FaultKind::OutOfBounds(access) => self.out_of_bounds(access),
            FaultKind::ReadOnly(access) => trap(&format!("{}, which is read-only", self.located("write", access))),
            FaultKind::Misaligned(access) => trap(&format!("misaligned {}", self.located("atomic", access)))
                .note("an atomic's address must be a multiple of its size"),
            FaultKind::Trap(TrapCause::Trap) => trap("the kernel trapped"),
            FaultKind::Trap(TrapCause::Assertion) => trap("an assertion failed"),
            FaultKind::Trap(TrapCause::Unreachable) => trap("the kernel reached code that is marked unreachable")
                .note("a compiler also leaves that mark where it has proved that behaviour is undefined"),
            FaultKind::BadCall { address: 0 } => trap("call through a null pointer"),
            FaultKind::BadCall { address } => trap(&format!("call to address {address:#x}, which is not a function")),
            FaultKind::StackOverflow => trap("the work-item's stack overflowed")
                .note("calls are nested too deeply, or a variable-length array is too large"),
        };
        let places = self.program.trace(&fault.backtrace);
        Finding { places, ..finding }.by(self.work_item(fault.workgroup, fault.workitem))
    }

    fn located(&self, what: &str, BadAccess { segment, address, bytes, .. }: BadAccess) -> String {
        format!("{what} of {} at {}", counted(bytes, "byte"), self.address(segment, address))
    }

    /// The finding that an access has left the buffer or variable at `anchor`, or the nearest to it.
    pub fn overrun(&self, BadAccess { segment, address, bytes, writes }: BadAccess, anchor: u64) -> Finding {
        let (place, fact) = self.stray_address(segment, address, bytes, anchor);
        let message = format!("{} of {} {place}", if writes { "write" } else { "read" }, counted(bytes, "byte"));
        Finding { notes: Vec::from_iter(fact), ..Finding::new(Kind::OutOfBounds, message) }
    }

    fn out_of_bounds(&self, access @ BadAccess { segment, address, .. }: BadAccess) -> Finding {
        let finding = self.overrun(access, address);
        if segment != Segment::Group {
            return finding;
        }
        let asked = self.lds.bytes();
        let reserved = self.program.shape().lds_reservation(asked as u32);
        let finding = match address < reserved.into() {
            true => finding.note(format!(
                "the launch asks for {asked} bytes of LDS; {} rounds that up to {reserved}, which can hide this fault",
                self.program.device().name()
            )),
            false => finding,
        };
        let has_dynamic = self.program.lds_layout().variables.iter().any(|variable| variable.size == 0);
        match has_dynamic && self.lds.dynamic.is_empty() {
            true => finding.help("the launch gives dynamic LDS no size; `--lds BYTES` does"),
            false => finding,
        }
    }
}
