//! CDNA's matrix instructions, with the layouts of AMD's Matrix Instruction Calculator.
//!
//! One instruction multiplies one or more *blocks*, each a square result of its own. Lane `l` of a factor holds row or
//! column `l % side`; the lanes above the first `side` hold further blocks, or else further parts of the sums.

use std::array::from_fn;

use wavetank_core::alu::AluOp::FMulAdd;
use wavetank_core::matrix::Layout;
use wavetank_core::plugin::Features;
use wavetank_core::shape::WaveSize;

use super::{Call, Element};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::translate::{Result, Scalars, Translator};

const BYTE: Element = Element::Integer { bits: 8, signed: true };

/// The devices that have some instructions, the elements of their factors, how many of those a lane holds, and their
/// names after `mfma.`.
#[rustfmt::skip]
const INSTRUCTIONS: [(Features, Element, u8, &str); 12] = [
    (Features::MFMA, Element::FLOAT, 1, "f32.32x32x1f32 f32.16x16x1f32 f32.4x4x1f32 f32.32x32x2f32 f32.16x16x4f32"),
    (Features::MFMA, Element::HALF, 4, "f32.32x32x4f16 f32.16x16x4f16 f32.4x4x4f16 f32.32x32x8f16 f32.16x16x16f16"),
    (Features::MFMA, BYTE, 4, "i32.32x32x4i8 i32.16x16x4i8 i32.4x4x4i8"),
    (Features::MFMA_SHORT, BYTE, 4, "i32.32x32x8i8 i32.16x16x16i8"),
    (Features::MFMA_SHORT, Element::BFLOAT, 2,
        "f32.32x32x2bf16 f32.16x16x2bf16 f32.4x4x2bf16 f32.32x32x4bf16 f32.16x16x8bf16"),
    (Features::MFMA_1K, Element::BFLOAT, 4,
        "f32.32x32x4bf16.1k f32.16x16x4bf16.1k f32.4x4x4bf16.1k f32.32x32x8bf16.1k f32.16x16x16bf16.1k"),
    (Features::MFMA_1K, Element::DOUBLE, 1, "f64.16x16x4f64 f64.4x4x4f64"),
    (Features::MFMA_8_BYTES, BYTE, 8, "i32.32x32x16.i8 i32.16x16x32.i8"),
    (Features::MFMA_XF32, Element::Reduced, 2, "f32.32x32x4.xf32 f32.16x16x8.xf32"),
    (Features::MFMA_16_BYTES, Element::HALF, 8, "f32.32x32x16.f16 f32.16x16x32.f16"),
    (Features::MFMA_16_BYTES, Element::BFLOAT, 8, "f32.32x32x16.bf16 f32.16x16x32.bf16"),
    (Features::MFMA_16_BYTES, BYTE, 16, "i32.32x32x32.i8 i32.16x16x64.i8"),
];

#[derive(Clone, Copy)]
struct Shape {
    /// The rows of a block, and its columns.
    side: u8,
    /// The elements of a factor in one lane.
    depth: u8,
    /// The lanes that share one row of A.
    parts: u8,
    /// Each aligned run of this many blocks takes its A from one of them (`cbsz`).
    sharing: u8,
    /// Which one (`abid`).
    shared: u8,
}

impl Shape {
    fn named(name: &str, depth: u8) -> Option<Self> {
        let mut numbers = name.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse::<u8>().ok());
        let (side, length) = (numbers.nth(2)?, numbers.next()?);
        Some(Self { side, depth, parts: length / depth, sharing: 1, shared: 0 })
    }

    fn blocks(self) -> u8 {
        64 / self.side / self.parts
    }

    fn results(self) -> usize {
        usize::from(self.side) / usize::from(self.parts)
    }

    /// The first lane of the A that `block` multiplies.
    fn first_row(self, block: u8) -> u8 {
        (block / self.sharing * self.sharing + self.shared) * self.side
    }

    /// Four neighbouring registers hold four neighbouring rows. The next four rows are in the next `side` lanes.
    fn layout(self, block: u8) -> Layout {
        let (width, results) = (self.side / 16, self.results() as u8 / self.blocks());
        let row = |chunk: u8, result: u8| (result / 4 * (4 / width) + chunk / width) * 4 + result % 4;
        Layout {
            rows: from_fn(|chunk| from_fn(|result| self.first_row(block) + row(chunk as u8, result as u8 % results))),
            columns: from_fn(|chunk| block * width + chunk as u8 % width),
            parts: self.parts,
            stride: width,
            depth: self.depth,
            results,
        }
    }
}

/// The lane of B that `lane` reads under a `blgp`.
fn b_source(pattern: u64, lane: u8) -> u8 {
    match pattern {
        0 => lane,
        1 => lane % 32,
        2 => lane | 32,
        3 => (lane + 16) % 64,
        _ => (pattern as u8 % 4) * 16 + lane % 16,
    }
}

impl Graph {
    fn mfma(&mut self, shape: Shape, element: Element, a: &[Value], b: &[Value], c: &[Value]) -> Vec<Value> {
        if shape.side >= 16 && element != Element::DOUBLE {
            let blocks = (0..).zip(c.chunks(c.len() / usize::from(shape.blocks())));
            return blocks.flat_map(|(block, c)| self.multiply(shape.layout(block), a, b, c)).collect();
        }
        // The core's instruction has no doubles and no narrow blocks, so these are spelled out.
        let mut sums = c.to_vec();
        for part in 0..shape.parts {
            for (&a, &b) in a.iter().zip(b) {
                let b = if shape.parts == 1 { b } else { self.fetch(b, |lane| lane % 16 + 16 * part) };
                for (result, sum) in (0..).zip(&mut sums) {
                    let a = self.fetch(a, |lane| match element {
                        Element::DOUBLE => shape.first_row(lane % 16 / shape.side) + 4 * result + lane / 16 + 16 * part,
                        _ => shape.first_row(lane / shape.side) + result,
                    });
                    *sum = self.alu(FMulAdd, [a, b, *sum]);
                }
            }
        }
        sums
    }
}

impl Translator<'_> {
    pub(super) fn mfma(&mut self, Call { name, arguments, .. }: Call<'_>) -> Result<Option<Scalars>> {
        let name = name.trim_start_matches("mfma.");
        let known = INSTRUCTIONS.iter().find(|(.., names)| names.split(' ').any(|known| known == name));
        let (Some(&(features, element, depth, _)), [a, b, c, cbsz, abid, blgp]) = (known, arguments) else {
            return Ok(None);
        };
        let Some(mut shape) = Shape::named(name, depth) else { return Ok(None) };
        if self.options.wave_size != WaveSize::Wave64 {
            return Err("MFMA instructions need waves of 64 lanes".into());
        }
        let (cbsz, abid, blgp) =
            (self.values.immediate(cbsz)?, self.values.immediate(abid)?, self.values.immediate(blgp)?);
        if element == Element::DOUBLE && cbsz | abid | blgp != 0 {
            return Err("`cbsz`, `abid` and `blgp` are not supported on an MFMA of doubles".into());
        } else if cbsz > shape.blocks().ilog2().into() || cbsz > 0 && abid >> cbsz != 0 || blgp > 7 {
            return Err(format!("`cbsz` {cbsz}, `abid` {abid} and `blgp` {blgp} are out of range for this MFMA"));
        }
        (shape.sharing, shape.shared) = (1 << cbsz, abid as u8 % (1 << cbsz));

        let bits = element.bits().max(32);
        let (a, mut b, c) = (self.factor(a, element)?, self.factor(b, element)?, self.elements(c, bits)?);
        if [a.len(), b.len(), c.len()] != [depth.into(), depth.into(), shape.results()] {
            return Ok(None);
        }
        let graph = self.graph();
        graph.effect(Kind::Requires(features), &[], &[]);
        if blgp != 0 {
            b.iter_mut().for_each(|value| *value = graph.fetch(*value, |lane| b_source(blgp, lane)));
        }
        let multiply = |graph: &mut Graph, c: &[Value]| graph.mfma(shape, element, &a, &b, c);
        Ok(Some(if element == BYTE {
            graph.add_product(&c, false, multiply)
        } else {
            let sums = multiply(graph, &Vec::from_iter(c.iter().map(Scalar::low)));
            sums.into_iter().map(|sum| Scalar::new(bits, sum)).collect()
        }))
    }
}
