//! A checked description, and the questions that a model of the hardware asks of it.

use heapless::Vec;

use super::Name;
use super::description::*;
use crate::legalizer::{Bits, CacheOp, Counters, OpKind, PolicyError};

/// The memory system of one generation, in one mode. Every index and set in it is in range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    /// What it has and does.
    pub features: Features,
    /// What the model takes it to do where documents are silent. That is a config's choice, not a plugin's.
    pub assumptions: Assumptions,
    /// The counters that are drained before every barrier.
    pub barrier_wait: Counters,
    /// The waves of one such part share a request queue.
    pub ordering_domain: Part,
    /// A workgroup's waves may run anywhere in one such part.
    pub workgroup_span: Part,
    /// The vector caches, nearest first. There is at least one, and only the last may be write-back.
    pub levels: Vec<Level, MAX_LEVELS>,
    /// The wait counters. Loads, stores and data-share accesses each have at least one.
    pub counters: Vec<Counter, MAX_COUNTERS>,
    /// The cache instructions.
    pub cache_instructions: Vec<CacheInstruction, MAX_CACHE_INSTRUCTIONS>,
    load_skips: [Rule; MAX_RULES],
    store_skips: [Rule; MAX_RULES],
    rmw_skips: [Rule; MAX_RULES],
    bit_names: Vec<BitName, MAX_BIT_NAMES>,
    wait_fields: Vec<WaitField, MAX_WAIT_FIELDS>,
}

/// The model's assumptions that hold on every generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assumptions {
    /// The waves of an ordering domain reach one address in the order of issue, and not only each wave.
    pub domain_order: bool,
    /// A cache that an access skips drops its copy of the line.
    pub skipping_drops_copy: bool,
    /// A write-back is not issued before the wave's LDS accesses are done.
    pub writeback_waits_for_lds: bool,
    /// Memory is coarse-grained unless it is said to be fine-grained.
    pub stale_l2: bool,
}

impl Assumptions {
    /// Every one.
    pub const ALL: Self =
        Self { domain_order: true, skipping_drops_copy: true, writeback_waits_for_lds: true, stale_l2: true };
}

/// A wait that a kernel spells out: it blocks until a counter is at most `limit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExplicitWait {
    /// An index into [`Machine::counters`].
    pub counter: u8,
    /// How many requests may remain.
    pub limit: u8,
}

impl Machine {
    /// Checks what a plugin wrote.
    pub fn new(description: &Description) -> Result<Self, PolicyError> {
        let machine = Self {
            features: description.features,
            assumptions: Assumptions::ALL,
            barrier_wait: description.barrier_wait,
            ordering_domain: description.ordering_domain,
            workgroup_span: description.workgroup_span,
            levels: used(&description.levels, |level| level.name)?,
            counters: used(&description.counters, |counter| counter.name)?,
            cache_instructions: used(&description.cache_instructions, |instruction| instruction.mnemonic)?,
            load_skips: description.load_skips,
            store_skips: description.store_skips,
            rmw_skips: description.rmw_skips,
            bit_names: used(&description.bit_names, |bit| bit.name)?,
            wait_fields: used(&description.wait_fields, |field| field.mnemonic)?,
        };
        require(Features::all().contains(machine.features), "`features` has an unknown flag")?;
        machine.check_levels()?;
        machine.check_rules()?;
        machine.check_counters()?;
        Ok(machine)
    }

    /// The levels that an access with these bits passes by, dropping their copy of the line.
    pub fn skips(&self, kind: OpKind, bits: Bits) -> Levels {
        match kind {
            OpKind::Load => select(&self.load_skips, bits),
            OpKind::Store => select(&self.store_skips, bits),
            OpKind::Rmw | OpKind::CompareExchange => select(&self.rmw_skips, bits),
            OpKind::Fence | OpKind::Barrier => Levels::empty(),
        }
    }

    /// The levels that a cache instruction acts on.
    pub fn reach(&self, op: CacheOp) -> Levels {
        let instruction = self.cache_instructions.get(usize::from(op.instruction));
        instruction.map_or(Levels::empty(), |instruction| select(&instruction.reach, op.bits))
    }

    /// The counters that count any of `traffic`.
    pub fn counters_of(&self, traffic: Traffic) -> Counters {
        let counting = self.counters.iter().enumerate().filter(|(_, counter)| counter.counts.intersects(traffic));
        counting.map(|(index, _)| Counters::at(index)).collect()
    }

    /// Every counter.
    pub fn all_counters(&self) -> Counters {
        (0..self.counters.len()).map(Counters::at).collect()
    }

    /// The index of the counter with this name, as in `s_waitcnt vmcnt(0)`.
    pub fn counter_named(&self, name: &str) -> Option<u8> {
        self.counters.iter().position(|counter| counter.name == *name).map(|index| index as u8)
    }

    /// The index of the cache instruction with this mnemonic.
    pub fn cache_instruction_named(&self, mnemonic: &str) -> Option<u8> {
        self.cache_instructions.iter().position(|entry| entry.mnemonic == *mnemonic).map(|index| index as u8)
    }

    /// The bits that the assembler's word `name`, in any letter case, sets on `carrier`.
    pub fn bits_named(&self, carrier: Carriers, name: &str) -> Option<Bits> {
        let fits = |bit: &&BitName| bit.carriers.contains(carrier) && bit.name.as_str().eq_ignore_ascii_case(name);
        self.bit_names.iter().find(fits).map(|bit| bit.value)
    }

    /// How the assembler spells `bits` on `carrier`, word by word.
    pub fn bit_names(&self, carrier: Carriers, bits: Bits) -> impl Iterator<Item = &BitName> {
        let mut spelled = Bits::empty();
        self.bit_names.iter().filter(move |bit| {
            let fits = bit.carriers.contains(carrier) && bits & bit.field == bit.value && bits.contains(bit.requires);
            let first = fits && !bit.value.is_empty() && !spelled.intersects(bit.field);
            spelled |= bit.field.when(first);
            first
        })
    }

    /// What the wait instruction `mnemonic` waits for, given its immediate; `None` if there is no such
    /// instruction. A field at its counter's maximum asks for nothing and is left out.
    pub fn decode_wait(&self, mnemonic: &str, immediate: u16) -> Option<Vec<ExplicitWait, MAX_WAIT_FIELDS>> {
        let mut fields = self.wait_fields.iter().filter(|field| field.mnemonic == *mnemonic).peekable();
        fields.peek()?;
        let waits = fields.filter_map(|field| {
            let counter = field.counter.indices().next()?;
            let limit = u8::try_from(gather(immediate, field.mask)).ok()?;
            (limit < self.counters.get(counter)?.max).then_some(ExplicitWait { counter: counter as u8, limit })
        });
        Some(waits.collect())
    }

    fn check_levels(&self) -> Result<(), PolicyError> {
        let Some((_, nearer)) = self.levels.split_last() else {
            return Err(PolicyError::Description("`levels` is empty"));
        };
        require(self.levels.is_sorted_by_key(|level| level.shared_by), "`levels` must widen from first to last")?;
        require(distinct(&self.levels, |level| level.name), "two `levels` have one name")?;
        require(nearer.iter().all(|level| !level.write_back), "only the last of `levels` may be write-back")?;
        require(self.ordering_domain <= self.levels[0].shared_by, "`ordering_domain` is wider than the first level")?;
        require(self.workgroup_span >= Part::ComputeUnit, "`workgroup_span` is less than a compute unit")
    }

    fn check_rules(&self) -> Result<(), PolicyError> {
        let skips = [&self.load_skips, &self.store_skips, &self.rmw_skips];
        for rule in skips.into_iter().chain(self.cache_instructions.iter().map(|entry| &entry.reach)).flatten() {
            require(rule.levels.bits() >> self.levels.len() == 0, "a rule names a level that `levels` lacks")?;
            require(rule.mask.contains(rule.value), "a rule's `value` has bits outside its `mask`")?;
        }
        for bit in &self.bit_names {
            require(!bit.field.is_empty() && bit.field.contains(bit.value), "a bit name's `value` misses its `field`")?;
            require(known(bit.carriers), "a bit name's `carriers` is empty or unknown")?;
        }
        for instruction in &self.cache_instructions {
            require(known(instruction.effect), "a cache instruction's `effect` is empty or unknown")?;
            require(Traffic::all().contains(instruction.counts_as), "a cache instruction's `counts_as` is unknown")?;
        }
        require(distinct(&self.cache_instructions, |entry| entry.mnemonic), "two cache instructions have one name")
    }

    fn check_counters(&self) -> Result<(), PolicyError> {
        for counter in &self.counters {
            require(counter.max > 0, "a counter's `max` is zero")?;
            require(Traffic::all().contains(counter.counts), "a counter's `counts` is unknown")?;
        }
        require(distinct(&self.counters, |counter| counter.name), "two `counters` have one name")?;
        for traffic in [Traffic::LOAD, Traffic::STORE, Traffic::DATA_SHARE] {
            require(!self.counters_of(traffic).is_empty(), "loads, stores and LDS accesses each need a counter")?;
        }
        for field in &self.wait_fields {
            let one_counter = field.counter.bits().is_power_of_two() && self.all_counters().contains(field.counter);
            require(one_counter, "a wait field's `counter` is not exactly one of `counters`")?;
        }
        require(self.all_counters().contains(self.barrier_wait), "`barrier_wait` names a counter that `counters` lacks")
    }
}

pub(super) fn require(condition: bool, problem: &'static str) -> Result<(), PolicyError> {
    if condition { Ok(()) } else { Err(PolicyError::Description(problem)) }
}

fn used<T: Copy, const N: usize>(table: &[T; N], name: impl Fn(&T) -> Name) -> Result<Vec<T, N>, PolicyError> {
    let entries: Vec<T, N> = table.iter().copied().take_while(|entry| !name(entry).is_blank()).collect();
    let readable = entries.iter().all(|entry| !name(entry).as_str().is_empty());
    require(readable, "a name is not one word of at most 23 printable ASCII characters")?;
    Ok(entries)
}

fn distinct<T>(entries: &[T], name: impl Fn(&T) -> Name) -> bool {
    entries.iter().enumerate().all(|(index, entry)| entries[..index].iter().all(|other| name(other) != name(entry)))
}

fn known<F: bitflags::Flags>(flags: F) -> bool {
    !flags.is_empty() && !flags.contains_unknown_bits()
}

fn select(rules: &[Rule], bits: Bits) -> Levels {
    rules.iter().filter(|rule| bits & rule.mask == rule.value).map(|rule| rule.levels).collect()
}

/// The bits of `value` under `mask`, moved together at the low end.
fn gather(value: u16, mask: u16) -> u16 {
    (0..u16::BITS).rev().filter(|bit| mask >> bit & 1 == 1).fold(0, |packed, bit| packed << 1 | value >> bit & 1)
}
