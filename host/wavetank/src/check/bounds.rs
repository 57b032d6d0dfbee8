//! Which LDS variable each access is meant for.
//!
//! Variables lie side by side, so running off the end of one reaches the next and no fault. Only the IR says which
//! one an address was computed from.

use std::collections::HashMap;
use std::ops::Range;

use wavetank_core::kernel::{AccessOp, Segment};
use wavetank_frontend::ir::{CastOp, FunctionId, Op, Operand, Value};

use super::definitions::Definitions;
use crate::sim::{Dispatch, Program};

/// Address arithmetic that is nested more deeply than this is not followed.
const MOST_STEPS: usize = 64;

/// By instruction: the bytes of the variable or `local` argument that an access derives its address from.
pub(super) fn lds_bounds(program: &Program, dispatch: &Dispatch) -> Vec<Option<Range<u64>>> {
    let (kernel, map, variables) = (program.kernel(), program.lds_map(dispatch), &program.lds_layout().variables);
    if variables.len() + map.locals.len() < 2 {
        return Vec::new();
    }
    let variables: HashMap<_, _> = variables.iter().map(|variable| (variable.id, variable)).collect();
    let mut functions: HashMap<FunctionId, Definitions<'_>> = HashMap::new();
    let bounds = |pc: u32| {
        let access = kernel.access_at(pc).filter(|it| matches!(it.segment, Segment::Group | Segment::Flat))?;
        let origin = program.lowered().origin(pc);
        let function = &program.source().module.functions[origin.function.index()];
        let definitions = functions.entry(origin.function).or_insert_with(|| Definitions::new(function));
        let address = match (&function.instruction_at(origin.line)?.op, access.op) {
            (Op::Load { address, .. }, AccessOp::Load) | (Op::Store { address, .. }, AccessOp::Store) => address,
            (Op::AtomicRmw { address, .. } | Op::CmpXchg { address, .. }, AccessOp::Update(_)) => address,
            _ => return None,
        };
        match *root(definitions, address)? {
            Value::Variable(id) => {
                let variable = variables.get(&id)?;
                let start = u64::from(variable.offset);
                Some(if variable.size == 0 { map.dynamic.clone() } else { start..start + u64::from(variable.size) })
            }
            Value::Local(parameter) if origin.function == program.function() => {
                map.locals.iter().find(|(position, _)| *position == parameter.index()).map(|(_, range)| range.clone())
            }
            _ => None,
        }
    };
    (0..kernel.code.len() as u32).map(bounds).collect()
}

/// The variable or parameter that `address` is an offset from.
fn root<'a>(definitions: &Definitions<'a>, mut address: &'a Operand) -> Option<&'a Value> {
    for _ in 0..MOST_STEPS {
        let Some(op) = definitions.of(address) else { return Some(&address.value) };
        let (Op::GetElementPtr { base, .. } | Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast, base)) = op else {
            return None;
        };
        address = base;
    }
    None
}
