//! A lowered kernel as text, for whoever works on the lowering.

use std::fmt::{Display, Formatter, Result};

use wavetank_core::kernel::{Access, Address, Instruction};

use super::Lowered;

impl Display for Lowered {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for constant in &self.tables.constants {
            writeln!(f, "{:?} = {:?}", constant.dst, constant.value)?;
        }
        for (pc, instruction) in (0..).zip(&self.tables.code) {
            write!(f, "{pc:5}  line {:<6}", self.origin(pc).line)?;
            match *instruction {
                Instruction::Alu { op, width, dst, src } => {
                    let sources = &src[..op.signature(width).operands.len()];
                    writeln!(f, "{dst:?} = {op:?}{} {sources:?}", width.bits())?;
                }
                Instruction::Access { index } => {
                    let Access { address, data, op, segment, size, count, .. } = self.tables.accesses[index as usize];
                    let Address { base, index, offset, kind, shift } = address;
                    let place = format_args!("{base:?} + {offset} + {kind:?}({index:?}) << {shift}");
                    writeln!(f, "{op:?} {segment:?} {count} x {size} [{place}] {data:?}")?;
                }
                other => writeln!(f, "{other:?}")?,
            }
        }
        Ok(())
    }
}
