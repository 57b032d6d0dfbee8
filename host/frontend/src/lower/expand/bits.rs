//! Scalars as one string of bits, which is how bitcasts, memory and cross-lane moves see them.

use std::collections::VecDeque;

use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::Width;

use super::Scalar;
use crate::lower::graph::{Graph, Value, low_bits};

/// Some adjacent bits of a word.
#[derive(Clone, Copy)]
struct Field {
    word: Value,
    offset: u32,
    bits: u32,
}

impl Graph {
    /// Joins `scalars`, first lowest, and cuts them into scalars of `widths` bits. Missing bits are zero.
    pub fn regroup(&mut self, scalars: &[Scalar], widths: &[u32]) -> Vec<Scalar> {
        if scalars.iter().map(|scalar| &scalar.bits).eq(widths) {
            return scalars.to_vec();
        }
        let mut fields = self.fields(scalars);
        let mut scalar = |bits: u32| {
            let mut left = bits;
            Scalar::from_fn(bits, |limb_bits| {
                let mut word = |graph: &mut Self| {
                    let bits = left.min(32);
                    left -= bits;
                    graph.take(&mut fields, bits)
                };
                let low = word(self);
                if limb_bits <= 32 {
                    return low;
                }
                let high = word(self);
                self.alu(Pair, [low, high])
            })
        };
        widths.iter().map(|&bits| scalar(bits)).collect()
    }

    /// The bits of `scalars`, in words.
    pub fn words(&mut self, scalars: &[Scalar]) -> Vec<Value> {
        let count = scalars.iter().map(|scalar| scalar.bits).sum::<u32>().div_ceil(32);
        self.regroup(scalars, &vec![32; count as usize]).iter().map(Scalar::low).collect()
    }

    /// Pieces that were cut from one word are joined again, so that passing packed data along costs nothing.
    fn fields(&mut self, scalars: &[Scalar]) -> VecDeque<Field> {
        let mut fields = VecDeque::<Field>::new();
        for scalar in scalars {
            for below in (0..scalar.bits).step_by(32) {
                let limb = scalar.limbs[below as usize / 64];
                let word = if below % 64 == 0 { self.at_width(limb, Width::Word) } else { self.alu(High, [limb]) };
                let field = self.field(word, (scalar.bits - below).min(32));
                match fields.back_mut() {
                    Some(last) if (last.word, last.offset + last.bits) == (field.word, field.offset) => {
                        last.bits += field.bits;
                    }
                    _ => fields.push_back(field),
                }
            }
        }
        fields
    }

    /// Where a value of `bits` bits was cut from.
    fn field(&self, mut word: Value, bits: u32) -> Field {
        if let Some((And, whole, mask)) = self.with_literal(word)
            && mask == low_bits(bits)
        {
            word = whole;
        }
        match self.with_literal(word) {
            Some((LShr, word, offset)) if offset + u64::from(bits) <= 32 => Field { word, offset: offset as u32, bits },
            _ => Field { word, offset: 0, bits },
        }
    }

    /// Removes `bits` bits from the front of `fields`.
    fn take(&mut self, fields: &mut VecDeque<Field>, bits: u32) -> Value {
        let (mut word, mut filled) = (self.word(0), 0);
        while let Some(field) = fields.front_mut().filter(|_| filled < bits) {
            let taken = field.bits.min(bits - filled);
            let lowered = self.with(LShr, field.word, field.offset.into());
            let masked = self.with(And, lowered, low_bits(taken));
            let placed = self.with(Shl, masked, filled.into());
            word = self.alu(Or, [word, placed]);
            (field.offset, field.bits, filled) = (field.offset + taken, field.bits - taken, filled + taken);
            if field.bits == 0 {
                fields.pop_front();
            }
        }
        word
    }
}
