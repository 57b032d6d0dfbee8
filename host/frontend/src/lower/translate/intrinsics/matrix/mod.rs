//! The matrix intrinsics: [MFMA](mfma) and [WMMA](wmma).
//!
//! Factors are widened to floats by ordinary operations, which instructions with a common factor then share. Integers
//! go the same way: no instruction's sum of products reaches 2^24, so a float holds it exactly.

mod mfma;
mod wmma;

use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::Width;
use wavetank_core::matrix::Layout;

use super::Call;
use crate::ir::{FloatKind, Operand};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::translate::{Result, Scalars, Translator};

/// The format of a matrix's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Float(FloatKind),
    /// A float of which only ten bits of the fraction count.
    Reduced,
    Integer {
        bits: u32,
        signed: bool,
    },
}

impl Element {
    const HALF: Self = Self::Float(FloatKind::Half);
    const BFLOAT: Self = Self::Float(FloatKind::BFloat);
    const FLOAT: Self = Self::Float(FloatKind::Float);
    const DOUBLE: Self = Self::Float(FloatKind::Double);

    fn bits(self) -> u32 {
        match self {
            Self::HALF | Self::BFLOAT => 16,
            Self::FLOAT | Self::Reduced => 32,
            Self::DOUBLE => 64,
            Self::Integer { bits, .. } => bits,
        }
    }
}

impl Graph {
    fn widen_element(&mut self, element: Element, value: Value) -> Value {
        match element {
            Element::Float(kind) => self.widen(kind, value),
            Element::Reduced => self.with(And, value, 0xffff_e000),
            Element::Integer { bits, signed } => {
                let word = self.resize(&Scalar::new(bits, value), 32, signed).low();
                self.alu_at(FromI32, Width::Word, &[word])
            }
        }
    }

    /// `a × b + c`, on the core's matrix instruction.
    fn multiply(&mut self, layout: Layout, a: &[Value], b: &[Value], c: &[Value]) -> Vec<Value> {
        self.effect(Kind::Matrix(Box::new(layout)), &[a, b, c].concat(), &vec![32; c.len()])
    }

    /// The integers `c`, plus what `multiply` makes of a matrix of zeros.
    fn add_product(
        &mut self,
        c: &[Scalar],
        saturates: bool,
        multiply: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> Scalars {
        let zeros = vec![self.word(0); c.len()];
        let product = multiply(self, &zeros);
        let add = |(product, c): (Value, &Scalar)| {
            let product = self.alu(ToI32, [product]);
            match saturates {
                true => self.saturating(Add, true, &Scalar::word(product), c),
                false => Scalar::word(self.alu(Add, [product, c.low()])),
            }
        };
        product.into_iter().zip(c).map(add).collect()
    }
}

impl Translator<'_> {
    /// The name of `call` is whole here, since its types tell instructions apart.
    pub(super) fn matrix(&mut self, call: Call<'_>) -> Result<Option<Scalars>> {
        if call.name.starts_with("mfma.") { self.mfma(call) } else { self.wmma(call) }
    }

    /// A lane's elements of a matrix, however its type packs them.
    fn elements(&mut self, matrix: &Operand, bits: u32) -> Result<Scalars> {
        let scalars = self.values.operand(matrix)?;
        let count = scalars.iter().map(|scalar| scalar.bits).sum::<u32>() / bits;
        Ok(self.graph().regroup(&scalars, &vec![bits; count as usize]))
    }

    /// The same as floats, or doubles if they are that.
    fn factor(&mut self, matrix: &Operand, element: Element) -> Result<Vec<Value>> {
        let elements = self.elements(matrix, element.bits())?;
        Ok(elements.iter().map(|scalar| self.graph().widen_element(element, scalar.low())).collect())
    }
}
