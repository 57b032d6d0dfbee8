//! RDNA's 16x16x16 matrix instructions, with the layouts of AMD's Matrix Instruction Calculator.
//!
//! Lane `l` of a factor holds row or column `l % 16`: either all of it, or a part. Both forms share their intrinsics,
//! and the length of a factor tells which is meant.

use std::array::from_fn;

use wavetank_core::matrix::Layout;
use wavetank_core::plugin::Features;

use super::{Call, Element};
use crate::ir::FloatKind;
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::translate::{Result, Scalars, Translator};

/// The rows of each matrix, and its columns.
const SIDE: u8 = 16;

/// Rows go round the chunks, and each chunk multiplies its own copy of the factors.
fn replicated(chunks: u8) -> Layout {
    let results = SIDE / chunks;
    let row = |chunk: u8, result: u8| result % results * chunks + chunk % chunks;
    let rows = from_fn(|chunk| from_fn(|result| chunk as u8 * SIDE + row(chunk as u8, result as u8)));
    Layout { rows, columns: [0, 1, 2, 3], parts: 1, stride: 0, depth: SIDE, results }
}

/// Each chunk has neighbouring rows, and a part of each factor.
fn spread(chunks: u8) -> Layout {
    let results = SIDE / chunks;
    let rows = [0, 8, 4, 12].map(|first| from_fn(|result| first + result as u8 % results));
    Layout { rows, columns: [0; _], parts: chunks, stride: 1, depth: results, results }
}

impl Translator<'_> {
    pub(super) fn wmma(&mut self, Call { name, arguments, .. }: Call<'_>) -> Result<Option<Scalars>> {
        let ["wmma", sum, "16x16x16", factor, ..] = name.split('.').collect::<Vec<_>>()[..] else { return Ok(None) };
        let (elements, [a, b, c], flag) = match (sum, factor, arguments) {
            ("f32", "f16", [a, b, c]) => ([Element::HALF; 2], [a, b, c], None),
            ("f32", "bf16", [a, b, c]) => ([Element::BFLOAT; 2], [a, b, c], None),
            ("f16", "f16", [a, b, c, high]) => ([Element::HALF; 2], [a, b, c], Some(high)),
            ("bf16", "bf16", [a, b, c, high]) => ([Element::BFLOAT; 2], [a, b, c], Some(high)),
            ("i32", "iu8" | "iu4", [a_signed, a, b_signed, b, c, clamp]) => {
                let bits = if factor == "iu8" { 8 } else { 4 };
                let signed = [self.values.immediate(a_signed)?, self.values.immediate(b_signed)?];
                (signed.map(|signed| Element::Integer { bits, signed: signed != 0 }), [a, b, c], Some(clamp))
            }
            _ => return Ok(None),
        };
        let flag = flag.map(|flag| self.values.immediate(flag)).transpose()?.is_some_and(|flag| flag != 0);
        let (a, b) = (self.factor(a, elements[0])?, self.factor(b, elements[1])?);
        let (lanes, is_replicated) = (self.options.wave_size.lanes() as u8, a.len() == SIDE.into());
        let (features, layout) = match is_replicated {
            true => (Features::WMMA_REPLICATED, replicated(lanes / SIDE)),
            false => (Features::WMMA_SPREAD, spread(lanes / SIDE)),
        };
        let kind = match (sum, elements[0]) {
            ("f16" | "bf16", Element::Float(kind)) => kind,
            _ => FloatKind::Float,
        };
        // With replicated factors a narrow sum has a register to itself, and the flag picks the half.
        let step = if is_replicated && kind != FloatKind::Float { 2 } else { 1 };
        let mut c = self.elements(c, Element::Float(kind).bits())?;
        if [a.len(), b.len(), c.len()] != [layout.depth, layout.depth, step * layout.results].map(usize::from) {
            return Err(format!("this WMMA instruction is not supported with these types in waves of {lanes} lanes"));
        }

        let graph = self.graph();
        graph.effect(Kind::Requires(features), &[], &[]);
        let multiply = |graph: &mut Graph, c: &[Value]| graph.multiply(layout, &a, &b, c);
        if sum == "i32" {
            return Ok(Some(graph.add_product(&c, flag, multiply)));
        }
        let mut used: Vec<&mut Scalar> =
            c.iter_mut().skip(usize::from(flag && step == 2)).step_by(step.into()).collect();
        let addends: Vec<_> = used.iter().map(|addend| graph.widen(kind, addend.low())).collect();
        for (place, sum) in used.iter_mut().zip(multiply(graph, &addends)) {
            **place = graph.round_to(kind, sum);
        }
        Ok(Some(c))
    }
}
