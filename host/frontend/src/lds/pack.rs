//! Packs a set of LDS variables into one block.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Bytes, size};
use crate::ir::{Module, Type, TypeId, Types, VariableId};

/// The alignment that the back end gives a variable, which it raises so that wide accesses can be used.
pub fn alignment(module: &Module, id: VariableId) -> Bytes {
    let variable = &module.variables[id.index()];
    let natural = module.types.align(variable.ty);
    if variable.initializer.is_none() {
        return variable.align.unwrap_or(natural).into();
    }
    let preferred = if holds_structs(&module.types, variable.ty) { natural.max(8) } else { natural };
    Bytes::from(variable.align.unwrap_or(preferred)).max(size(module, id).next_power_of_two().min(16))
}

fn holds_structs(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Array { element, .. } => holds_structs(types, element),
        ref ty => matches!(ty, Type::Struct { .. }),
    }
}

/// Adds `variables` with their offsets to `placed`, as a block that starts at or after `start`. Returns its end.
pub fn place_block(
    module: &Module,
    variables: &[VariableId],
    start: Bytes,
    placed: &mut Vec<(VariableId, Bytes)>,
) -> Bytes {
    let order = packing_order(module, variables);
    let base = start.next_multiple_of(order.first().map_or(1, |&(id, _)| alignment(module, id)));
    // The block is a struct of the variables and their padding, so each field is also aligned as its type is.
    let (mut end, mut block_align) = (0, 1);
    for (id, padding) in order {
        let type_align = module.types.align(module.variables[id.index()].ty).into();
        let offset = Bytes::next_multiple_of(end + padding, type_align);
        placed.push((id, base + offset));
        end = offset + size(module, id);
        block_align = type_align.max(block_align);
    }
    base + end.next_multiple_of(block_align)
}

/// The variables, each with the padding before it. The next is always the one that needs least padding; then the
/// most aligned, the largest, and the first by name.
fn packing_order(module: &Module, variables: &[VariableId]) -> Vec<(VariableId, Bytes)> {
    let mut by_alignment: BTreeMap<Bytes, Vec<VariableId>> = BTreeMap::new();
    for &id in variables {
        by_alignment.entry(alignment(module, id)).or_default().push(id);
    }
    for stack in by_alignment.values_mut() {
        stack.sort_by_key(|&id| (size(module, id), Reverse(&module.variables[id.index()].name)));
    }
    let mut cursor: Bytes = 0;
    let next = || {
        let stacks = by_alignment.iter_mut().filter(|(_, stack)| !stack.is_empty());
        let (&align, stack) = stacks.min_by_key(|&(&align, _)| (cursor.next_multiple_of(align), Reverse(align)))?;
        let (id, padding) = (stack.pop()?, cursor.next_multiple_of(align) - cursor);
        cursor += padding + size(module, id);
        Some((id, padding))
    };
    std::iter::from_fn(next).collect()
}
