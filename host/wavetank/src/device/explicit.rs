//! The meaning, on one device, of the waits, cache instructions and cache bits that a kernel spells out.

use wavetank_core::legalizer::{CacheOp, Explicit, MemoryOp};
use wavetank_core::plugin::{Carriers, ExplicitWait, Machine};
use wavetank_frontend::ir::Function;

use super::{Device, processor};
use crate::{Error, Result};

impl Device {
    /// What `mnemonic operands`, in the assembler's spelling, does in `function`. `machine` is that of its mode.
    pub fn explicit(&self, machine: &Machine, function: &Function, mnemonic: &str, operands: &str) -> Result<Explicit> {
        let lacks = |what: &str| self.lacks(what);
        let words = operands.split([' ', '\t', ',', '&']).filter(|word| !word.is_empty() && *word != "null");
        if let Some(instruction) = machine.cache_instruction_named(mnemonic) {
            let bits = |word| {
                let unknown = || lacks(&format!("`{word}` for `{mnemonic}`"));
                machine.bits_named(Carriers::CACHE, word).ok_or_else(unknown)
            };
            return Ok(Explicit::Cache(CacheOp::at(instruction).with(words.map(bits).collect::<Result<_>>()?)));
        }
        let decode =
            |immediate| machine.decode_wait(mnemonic, immediate).ok_or_else(|| lacks(&format!("`{mnemonic}`")));
        let everything = decode(0)?;
        let mut waits = Vec::new();
        for word in words {
            let unreadable = || Error::new(format!("cannot read `{word}` as an operand of `{mnemonic}`"));
            if let Some((name, limit)) = word.strip_suffix(')').and_then(|word| word.split_once('(')) {
                let counter =
                    machine.counter_named(name).filter(|&named| everything.iter().any(|wait| wait.counter == named));
                let counter = counter.ok_or_else(|| lacks(&format!("`{name}` for `{mnemonic}`")))?;
                let limit = number(limit).and_then(|limit| u8::try_from(limit).ok()).ok_or_else(unreadable)?;
                waits.extend(
                    (limit < machine.counters[usize::from(counter)].max).then_some(ExplicitWait { counter, limit }),
                );
            } else {
                let immediate = number(word).ok_or_else(unreadable)? as u16;
                if immediate != 0 && mnemonic == "s_waitcnt" {
                    self.check_encoding(function)?;
                }
                waits.extend(decode(immediate)?);
            }
        }
        Ok(Explicit::wait(if operands.trim().is_empty() { everything.to_vec() } else { waits }))
    }

    /// The refusal of a kernel that uses `what`, which is another generation's.
    pub fn lacks(&self, what: &str) -> Error {
        Error::new(format!("{} has no {what}", self.name))
            .help(format!("it belongs to another generation than {}; pick another --device", self.processor()))
    }

    /// Refuses the cache bits that an intrinsic spells out, unless `machine` has a name for each.
    pub fn check_bits(&self, machine: &Machine, op: &MemoryOp) -> Result<()> {
        let named = machine.bit_names(Carriers::of(op.kind), op.bits);
        match named.fold(op.bits, |left, name| left - name.field) {
            unknown if unknown.is_empty() => Ok(()),
            unknown => Err(self.lacks(&format!("cache-policy bits {:#x} on such an access", unknown.bits()))),
        }
    }

    /// The fields of `s_waitcnt` move from one major version of the architecture to the next, from 8 on.
    fn check_encoding(&self, function: &Function) -> Result<()> {
        let Some((compiled_for, _)) = function.attribute("target-cpu").and_then(processor::find) else { return Ok(()) };
        let major = |name: &str| processor::version(name).map_or(8, |[major, _]| major.max(8));
        if major(compiled_for) == major(&self.compile_target().processor) {
            return Ok(());
        }
        let message =
            format!("this `s_waitcnt` is encoded for {compiled_for}, and means something else on {}", self.name);
        Err(Error::new(message).help(format!("pick a device of that generation, as with `--device {compiled_for}`")))
    }
}

fn number(text: &str) -> Option<i64> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}
