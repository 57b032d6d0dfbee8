//! A device in one mode, as litmus tests see it.

use rustc_hash::FxHashMap;
use wavetank_core::legalizer::{Bits, CacheOp, MemoryOp, Mode, OpKind, Policy, Sequence, Spaces, legalize};
use wavetank_core::plugin::{self, Effect, Machine, PluginPolicy};
use wavetank_litmus::families::{Coarse, Features};
use wavetank_litmus::ir::Buffer;

use super::Subject;
use super::placement::Seats;
use crate::device::{Device, spelling};
use crate::{Error, Result};

/// What each memory operation becomes.
pub type Sequences = FxHashMap<MemoryOp, Sequence>;

/// A device in one of its modes.
pub struct Platform {
    /// The device.
    pub device: Device,
    /// The mode.
    pub mode: Mode,
    policy: PluginPolicy,
    pub(super) seats: Seats,
}

impl Platform {
    /// Fails if the device's plugin cannot describe that mode.
    pub fn new(device: &Device, mode: Mode) -> Result<Self> {
        let policy = device.policy(mode)?;
        Ok(Self { device: device.clone(), mode, seats: Seats::new(&device.topology(), policy.machine()), policy })
    }

    /// Its memory system.
    pub fn machine(&self) -> &Machine {
        self.policy.machine()
    }

    /// Its mode in words, such as `wave32, CU mode`.
    pub fn mode_name(&self) -> String {
        let chosen = self.mode.cu_mode && self.device.modes().any(|mode| !mode.cu_mode);
        spelling::mode(self.mode) + if chosen { ", CU mode" } else { "" }
    }

    /// What it offers a test.
    pub fn features(&self) -> Features {
        let has = |feature| self.machine().features.contains(feature);
        let lds = self.device.shape(self.mode).lds_per_workgroup > 0;
        Features {
            lds,
            flat: has(plugin::Features::FLAT),
            clusters: has(plugin::Features::CLUSTERS),
            coarse: self.coarse(),
        }
    }

    /// What the hardware's tables, whatever the policy does with them, let it share in coarse-grained memory.
    fn coarse(&self) -> Coarse {
        let (machine, all_bits) = (self.machine(), || (0..=u8::MAX).map(Bits::new));
        let last = machine.levels.len() - 1;
        let maintains = |effect| {
            let able = machine.cache_instructions.iter().zip(0..).filter(|(each, _)| each.effect.contains(effect));
            able.flat_map(|(_, index)| all_bits().map(move |bits| CacheOp::at(index).with(bits)))
                .any(|op| machine.reach(op).has(last))
        };
        let can_skip = |kind| all_bits().any(|bits| machine.skips(kind, bits).has(last));
        if !maintains(Effect::WRITE_BACK) || !maintains(Effect::INVALIDATE) {
            Coarse::Nothing
        } else if [OpKind::Load, OpKind::Store, OpKind::Rmw].into_iter().all(can_skip) {
            Coarse::Everything
        } else {
            Coarse::Data
        }
    }

    /// Fails if `subject` needs something that it lacks.
    pub fn admit(&self, subject: &Subject) -> Result<()> {
        let (name, shape, threads) = (self.device.name(), self.device.shape(self.mode), &subject.test.threads);
        let lds = subject.program.size_of(Buffer::Lds { thread: 0 });
        let siblings = threads.iter().map(|one| threads.iter().filter(|other| one.place.same_workgroup(other.place)));
        let waves = siblings.map(Iterator::count).max().unwrap_or(0);
        let most_waves = shape.waves_per_unit.min(shape.max_workgroup_size / self.mode.wave_size.lanes());
        let problem = if lds > shape.lds_per_workgroup {
            format!("it needs {lds} bytes of LDS, and a workgroup of {name} has {}", shape.lds_per_workgroup)
        } else if waves > most_waves as usize {
            format!("it has {waves} threads in one workgroup, and a workgroup of {name} has {most_waves} waves")
        } else if !self.features().flat && subject.operations().any(|op| op.spaces == Spaces::FLAT) {
            format!("it has a `generic` pointer, and {name} has no flat instructions")
        } else {
            return Ok(());
        };
        Err(Error::new(problem))
    }

    /// What its plugin makes of `operations`.
    pub fn legalize<'a>(&self, operations: impl IntoIterator<Item = &'a MemoryOp>) -> Result<Sequences> {
        let mut sequences = Sequences::default();
        for op in operations {
            if !sequences.contains_key(op) {
                sequences.insert(*op, legalize(op, &self.policy).map_err(|cause| self.device.blame_plugin(cause))?);
            }
        }
        Ok(sequences)
    }
}
