//! Inline assembly. wavetank runs no machine code, so it takes only what has no registers: waits, cache
//! instructions, barriers and hints, and the empty statement that hides a value from the optimiser.

use wavetank_core::kernel::{BarrierHalf, Instruction, TrapCause};

use super::hardware::WORKGROUP_BARRIER;
use crate::ir::{Operand, TypeId};
use crate::lower::graph::Kind;
use crate::lower::translate::{Result, Scalars, Translator};

/// How the mnemonics that a generation interprets begin.
const EXPLICIT: [&str; 6] = ["s_wait", "buffer_wb", "buffer_inv", "buffer_gl", "global_wb", "global_inv"];
/// How the mnemonics that change no result begin.
const HINTS: [&str; 8] =
    ["s_nop", "v_nop", "s_sleep", "s_setprio", "s_dcache_", "s_icache_", "s_wait_alu", "s_waitcnt_depctr"];

impl Translator<'_> {
    pub(in crate::lower::translate) fn assembly(
        &mut self,
        text: &str,
        constraints: &str,
        arguments: &[Operand],
        ty: TypeId,
    ) -> Result<Scalars> {
        let constraints =
            constraints.split(',').filter(|constraint| !constraint.is_empty() && !constraint.starts_with('~'));
        let (outputs, inputs): (Vec<_>, Vec<_>) = constraints.partition(|constraint| constraint.starts_with('='));
        let mut text = text.to_ascii_lowercase();
        for (place, argument) in arguments.iter().enumerate().rev() {
            if let Ok(value) = self.values.immediate(argument) {
                let (number, value) = (outputs.len() + place, (value as i32).to_string());
                text = text.replace(&format!("${{{number}}}"), &value).replace(&format!("${number}"), &value);
            }
        }
        for line in text.lines() {
            let code = line.split(';').next().and_then(|line| line.split("//").next()).unwrap_or_default();
            self.assembly_line(&code.split_whitespace().collect::<Vec<_>>())?;
        }

        let mut results = Vec::new();
        for output in 0..outputs.len() {
            let tied = inputs.iter().zip(arguments).find(|(constraint, _)| constraint.parse() == Ok(output));
            results
                .extend(self.values.operand(tied.ok_or("inline assembly that computes a value is not supported")?.1)?);
        }
        let widths = self.values.widths(ty)?;
        Ok(self.graph().regroup(&results, &widths))
    }

    fn assembly_line(&mut self, words: &[&str]) -> Result<()> {
        let begins = |mnemonic: &str, starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
        let is_workgroup =
            |id: &str| id == "0xffff" || id.parse::<i32>().is_ok_and(|id| id as u16 == WORKGROUP_BARRIER);
        let kind = match *words {
            [] => return Ok(()),
            [mnemonic, ..] if begins(mnemonic, &HINTS) => return Ok(()),
            [mnemonic, ..] if begins(mnemonic, &EXPLICIT) => Kind::Explicit(words.join(" ").into()),
            ["s_barrier"] => Kind::Barrier(BarrierHalf::Both),
            ["s_barrier_signal", id] if is_workgroup(id) => Kind::Barrier(BarrierHalf::Signal),
            ["s_barrier_wait", id] if is_workgroup(id) => Kind::Barrier(BarrierHalf::Wait),
            ["s_endpgm"] | ["s_trap", _] => {
                self.stop(if words.len() == 1 {
                    Instruction::Halt
                } else {
                    Instruction::Trap { cause: TrapCause::Trap }
                });
                return Ok(());
            }
            [mnemonic, ..] => return Err(format!("`{}` in inline assembly is not supported", mnemonic.escape_debug())),
        };
        self.graph().effect(kind, &[], &[]);
        Ok(())
    }
}
