//! The constant bank, which all functions of a kernel share.

use rustc_hash::FxHashMap;
use wavetank_core::kernel::{Constant, ConstantValue, Reg, Width};

use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::{Options, Tables};

#[derive(Default)]
pub struct Bank {
    registers: FxHashMap<(Kind, Width, [Reg; 3]), Reg>,
}

impl Bank {
    pub fn literal(&mut self, tables: &mut Tables, options: &Options, width: Width, bits: u64) -> Reg {
        self.register(tables, options, Kind::Literal(bits), width, [Reg::NONE; 3])
    }

    /// The register of a constant of the launch. `known` remembers those of `graph`.
    pub fn value(
        &mut self,
        tables: &mut Tables,
        options: &Options,
        graph: &Graph,
        value: Value,
        known: &mut FxHashMap<Value, Reg>,
    ) -> Reg {
        // Chains of constants can be too long to recurse through.
        let mut pending = vec![value];
        while let Some(&next) = pending.last().filter(|_| !known.contains_key(&value)) {
            let node = &graph[next];
            match node.operands.iter().find(|operand| !known.contains_key(operand)) {
                Some(&operand) => pending.push(operand),
                None => {
                    let sources = std::array::from_fn(|place| {
                        node.operands.get(place).map_or(Reg::NONE, |operand| known[operand])
                    });
                    known.insert(next, self.register(tables, options, node.kind.clone(), node.width, sources));
                    pending.pop();
                }
            }
        }
        known[&value]
    }

    fn register(&mut self, tables: &mut Tables, options: &Options, kind: Kind, width: Width, src: [Reg; 3]) -> Reg {
        let needs = &mut tables.needs;
        // The bank starts with `Reg::NONE`, a zero of either width.
        needs.constant_chunks = needs.constant_chunks.max(Width::Long.scalar_chunks());
        *self.registers.entry((kind, width, src)).or_insert_with_key(|(kind, ..)| {
            let value = match *kind {
                Kind::Argument { offset, size } => ConstantValue::Argument { offset, size },
                Kind::Alu(op, width) => ConstantValue::Computed { op, width, src },
                Kind::Lanes(ref table) if options.single_lane => ConstantValue::Literal(table[0].into()),
                Kind::Lanes(ref table) => {
                    tables.lane_tables.push(**table);
                    ConstantValue::Lanes { table: tables.lane_tables.len() as u32 - 1 }
                }
                Kind::Literal(bits @ 1..) => ConstantValue::Literal(bits),
                _ => return Reg::NONE,
            };
            let vector = matches!(value, ConstantValue::Lanes { .. });
            let dst = Reg::constant(needs.constant_chunks, vector);
            needs.constant_chunks += options.chunks(width, vector);
            tables.constants.push(Constant { dst, width, value });
            dst
        })
    }
}
