//! The host's side of the C table: nothing that a plugin says is used before it is checked.

#![allow(unsafe_code, reason = "a plugin writes its description as raw bytes")]

use core::mem::{MaybeUninit, offset_of};

use bytemuck::CheckedBitPattern;

use super::machine::require;
use super::{
    ABI_VERSION, Assumptions, CacheOpList, Carriers, Description, FAILED, Features, Level, MAX_LEVELS, Machine, Part,
    Support, Table, Target,
};
use crate::legalizer::{Bits, CacheOps, Counters, MemoryOp, Mode, Policy, PolicyError, Scope, WaitQuery};
use crate::shape::WaveSize;

/// Why a [`Table`] cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    /// It was built for another version of the interface.
    #[error("it has version {0} of the plugin interface, and this wavetank needs version {ABI_VERSION}")]
    Version(u32),
    /// Its name cannot be printed.
    #[error("its name is not one word of 1 to 23 printable ASCII characters")]
    Name,
    /// Its `support` makes no sense.
    #[error("its `support` is out of range: it needs a wave size and no unknown flag")]
    Support,
    /// A hook is null.
    #[error("its `{0}` hook is missing")]
    MissingHook(&'static str),
}

/// A generation whose table is complete.
#[derive(Clone, Copy, Debug)]
pub struct Plugin(&'static Table);

impl Plugin {
    /// Checks `table`.
    pub fn new(table: &'static Table) -> Result<Self, TableError> {
        let hooks = [
            ("describe", table.describe.is_some()),
            ("atomic_bits", table.atomic_bits.is_some()),
            ("hint_bits", table.hint_bits.is_some()),
            ("access_wait", table.access_wait.is_some()),
            ("wait", table.wait.is_some()),
            ("writeback", table.writeback.is_some()),
            ("invalidate", table.invalidate.is_some()),
        ];
        if table.version != ABI_VERSION {
            Err(TableError::Version(table.version))
        } else if table.name.as_str().is_empty() {
            Err(TableError::Name)
        } else if !Support::all().contains(table.support)
            || !table.support.intersects(Support::WAVE32 | Support::WAVE64)
        {
            Err(TableError::Support)
        } else if let Some((hook, _)) = hooks.into_iter().find(|(_, present)| !present) {
            Err(TableError::MissingHook(hook))
        } else {
            Ok(Self(table))
        }
    }

    /// Its table.
    pub fn table(self) -> &'static Table {
        self.0
    }

    /// The generation's name.
    pub fn name(self) -> &'static str {
        self.0.name.as_str()
    }

    /// The targets that it has.
    pub fn support(self) -> Support {
        self.0.support
    }

    /// Whether it has waves of this size.
    pub fn runs(self, wave_size: WaveSize) -> bool {
        self.support().contains(match wave_size {
            WaveSize::Wave32 => Support::WAVE32,
            WaveSize::Wave64 => Support::WAVE64,
        })
    }

    /// Its policy and hardware for one target.
    pub fn policy(self, target: Target) -> Result<PluginPolicy, PolicyError> {
        let Target { mode, l2_count, .. } = target;
        let needs = [
            (mode.wave_size == WaveSize::Wave32, Support::WAVE32, "wave32"),
            (mode.wave_size == WaveSize::Wave64, Support::WAVE64, "wave64"),
            (mode.tgsplit, Support::TGSPLIT, "thread-group split"),
            (!mode.cu_mode, Support::WGP_MODE, "WGP mode"),
            (l2_count > 1, Support::SEVERAL_L2S, "several L2 caches"),
        ];
        if let Some((.., what)) = needs.into_iter().find(|&(asked, flag, _)| asked && !self.support().contains(flag)) {
            return Err(PolicyError::Unsupported(what));
        }
        Ok(PluginPolicy { table: self.0, target, machine: Machine::new(&self.describe(&target)?)? })
    }

    fn describe(self, target: &Target) -> Result<Description, PolicyError> {
        let mut description = MaybeUninit::<Description>::zeroed();
        if answer("describe", self.0.describe.map(|hook| hook(target, &mut description)))? != 0 {
            return Err(PolicyError::Failed("describe"));
        }
        // SAFETY: each offset is that of a one-byte field, and the plugin was handed zeros.
        let byte = |offset: usize| unsafe { description.as_ptr().cast::<u8>().add(offset).read() };
        let is_part = |offset| Part::is_valid_bit_pattern(&byte(offset));
        let levels = (0..MAX_LEVELS).map(|index| offset_of!(Description, levels) + index * size_of::<Level>());
        for level in levels {
            require(is_part(level + offset_of!(Level, shared_by)), "a level's `shared_by` is no part of a device")?;
            require(byte(level + offset_of!(Level, write_back)) <= 1, "a level's `write_back` is no boolean")?;
        }
        require(is_part(offset_of!(Description, ordering_domain)), "`ordering_domain` is no part of a device")?;
        require(is_part(offset_of!(Description, workgroup_span)), "`workgroup_span` is no part of a device")?;
        // SAFETY: every enum and `bool` in it was just checked.
        Ok(unsafe { description.assume_init() })
    }
}

/// A plugin's answers for one target.
#[derive(Clone, Debug)]
pub struct PluginPolicy {
    table: &'static Table,
    target: Target,
    machine: Machine,
}

type CacheHook = extern "C" fn(&Target, Scope, &mut CacheOpList) -> u32;

impl PluginPolicy {
    /// The same answers on hardware that lacks the features `denied`, and of which `assumptions` are made.
    pub fn assuming(mut self, assumptions: Assumptions, denied: Features) -> Self {
        self.machine.assumptions = assumptions;
        self.machine.features -= denied;
        self
    }

    /// What the answers are for.
    pub fn target(&self) -> Target {
        self.target
    }

    fn bits(&self, hook: &'static str, carrier: Carriers, value: Option<u32>) -> Result<Bits, PolicyError> {
        let value = answer(hook, value)?;
        let named =
            |bits: &Bits| self.machine.bit_names(carrier, *bits).map(|bit| bit.value).collect::<Bits>() == *bits;
        let bits = u8::try_from(value).ok().map(Bits::new).filter(named);
        bits.ok_or(PolicyError::OutOfRange { hook, value, expected: "made of bits that `bit_names` lists" })
    }

    fn counters(&self, hook: &'static str, value: Option<u32>) -> Result<Counters, PolicyError> {
        let value = answer(hook, value)?;
        let counters = u16::try_from(value).ok().map(Counters::from_bits_retain);
        let listed = counters.filter(|&counters| self.machine.all_counters().contains(counters));
        listed.ok_or(PolicyError::OutOfRange { hook, value, expected: "a set of the entries of `counters`" })
    }

    fn cache_ops(&self, hook: &'static str, call: Option<CacheHook>, scope: Scope) -> Result<CacheOps, PolicyError> {
        let mut list = CacheOpList::default();
        let count = answer(hook, call.map(|call| call(&self.target, scope, &mut list)))?;
        let out_of_range = |value, expected| PolicyError::OutOfRange { hook, value, expected };
        let ops = list.ops.get(..count as usize).ok_or(out_of_range(count, "a count of at most 4 instructions"))?;
        for op in ops {
            if usize::from(op.instruction) >= self.machine.cache_instructions.len() {
                return Err(out_of_range(op.instruction.into(), "an index into `cache_instructions`"));
            }
            self.bits(hook, Carriers::CACHE, Some(op.bits.bits().into()))?;
        }
        Ok(ops.iter().copied().collect())
    }
}

impl Policy for PluginPolicy {
    fn mode(&self) -> Mode {
        self.target.mode
    }

    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn atomic_bits(&self, op: &MemoryOp) -> Result<Bits, PolicyError> {
        self.bits("atomic_bits", Carriers::of(op.kind), self.table.atomic_bits.map(|hook| hook(&self.target, op)))
    }

    fn hint_bits(&self, op: &MemoryOp) -> Result<Bits, PolicyError> {
        self.bits("hint_bits", Carriers::of(op.kind), self.table.hint_bits.map(|hook| hook(&self.target, op)))
    }

    fn access_wait(&self, op: &MemoryOp, bits: Bits) -> Result<Counters, PolicyError> {
        self.counters("access_wait", self.table.access_wait.map(|hook| hook(&self.target, op, bits)))
    }

    fn wait(&self, query: &WaitQuery) -> Result<Counters, PolicyError> {
        self.counters("wait", self.table.wait.map(|hook| hook(&self.target, query)))
    }

    fn writeback(&self, scope: Scope) -> Result<CacheOps, PolicyError> {
        self.cache_ops("writeback", self.table.writeback, scope)
    }

    fn invalidate(&self, scope: Scope) -> Result<CacheOps, PolicyError> {
        self.cache_ops("invalidate", self.table.invalidate, scope)
    }
}

fn answer(hook: &'static str, value: Option<u32>) -> Result<u32, PolicyError> {
    value.filter(|&value| value != FAILED).ok_or(PolicyError::Failed(hook))
}
