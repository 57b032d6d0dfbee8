//! The intrinsics that stage a matrix's tiles in LDS: loads straight into it, and reads that transpose.

use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::{Segment, Width};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Spaces};
use wavetank_core::plugin::Features;

use super::Call;
use crate::ir::{AddressSpace, Operand};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Kind, Place};
use crate::lower::translate::memory::plain;
use crate::lower::translate::{Result, Scalars, Translator};

/// The lanes among which a read transposes.
const GROUP: u8 = 16;

impl Translator<'_> {
    pub(super) fn staging(&mut self, call: Call<'_>) -> Result<Option<Scalars>> {
        match (call.name.replace("async.", "").as_str(), call.arguments) {
            // A load into LDS is complete once it is issued, so there is nothing to wait for.
            ("asyncmark", []) | ("wait.asyncmark", [_]) => Ok(Some(Vec::new())),
            ("raw.ptr.buffer.load.lds" | "raw.buffer.load.lds", [_, _, _, _, _, _, _])
            | ("global.load.lds" | "load.to.lds", [_, _, _, _, _]) => {
                self.load_into_lds(call).map(|()| Some(Vec::new()))
            }
            ("ds.read.tr16.b64", [address]) => self.read_transposed(address, 16, call).map(Some),
            ("ds.read.tr8.b64", [address]) => self.read_transposed(address, 8, call).map(Some),
            _ => Ok(None),
        }
    }

    /// A load and then a store. Lanes land one after another from the LDS address, each in a word or in four.
    fn load_into_lds(&mut self, Call { arguments, instruction, .. }: Call<'_>) -> Result<()> {
        let (source, lds, constant) = (&arguments[0], &arguments[1], &arguments[arguments.len() - 2]);
        let (bytes, constant) = (self.values.immediate(&arguments[2])?, self.values.immediate(constant)? as i32);
        let pieces = match bytes {
            1 | 2 | 4 => vec![8 * bytes as u32],
            12 | 16 => vec![32; bytes as usize / 4],
            _ => return Err(format!("a load into LDS moves 1, 2, 4, 12 or 16 bytes, not {bytes}")),
        };
        let order = self.described(instruction)?;
        let order = MemoryOp { spaces: Spaces::GLOBAL, hints: order.hints - Hints::LDS_DMA, ..order };
        let loaded = if let [_, _, _, offset, scalar_offset, _, _] = arguments {
            let window = self.window([source, offset, scalar_offset], constant as u32, order)?;
            self.transfer_checked(window, &pieces, None)?
        } else {
            let address = self.values.value(source)?;
            let graph = self.graph();
            let address = graph.at_width(address, Width::Long);
            let place = graph.displaced(Place { address, segment: Segment::Global, order }, constant as u64);
            graph.load_packed(place, &pieces)
        };

        let start = self.values.value(lds)?;
        let graph = self.graph();
        let (start, lane) = (graph.at_width(start, Width::Word), graph.lane_id());
        let own = graph.with(Mul, lane, if bytes > 4 { 16 } else { 4 });
        let place = plain(graph.alu(Add, [start, own]), AddressSpace::LDS, OpKind::Store)?;
        let (place, words) = (graph.displaced(place, constant as u64), graph.regroup(&loaded, &vec![32; pieces.len()]));
        graph.store_packed(place, &words);
        Ok(())
    }

    /// Each lane reads 64 bits. A group's lanes, in order, then make up rows of sixteen elements, of which each lane
    /// gets one column.
    fn read_transposed(&mut self, address: &Operand, bits: u8, call: Call<'_>) -> Result<Scalars> {
        let (count, per_word) = (64 / bits, 32 / bits);
        let place = self.pointee(address, MemoryOp::plain(OpKind::Load, Spaces::LDS))?;
        let widths = self.values.widths(call.instruction.ty)?;
        let graph = self.graph();
        graph.effect(Kind::Requires(Features::MFMA_16_BYTES), &[], &[]);
        let words = graph.load_packed(place, &[32, 32]);
        let (is_high, shift) =
            (graph.lanes(|lane| lane % count / per_word), graph.lanes(|lane| lane % per_word * bits));
        let column = (0..count).map(|row| {
            let source = |lane| lane / GROUP * GROUP + (row * GROUP + lane % GROUP) / count;
            let [low, high] = [0, 1].map(|word| graph.fetch(words[word].low(), source));
            let word = graph.select(is_high, high, low);
            let lowered = graph.alu(LShr, [word, shift]);
            graph.resize(&Scalar::word(lowered), bits.into(), false)
        });
        let column: Scalars = column.collect();
        Ok(graph.regroup(&column, &widths))
    }
}
