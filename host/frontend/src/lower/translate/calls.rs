//! Calls, which are inlined where that is cheap.

use wavetank_core::kernel::{Instruction as Lowered, TrapCause};
use wavetank_core::legalizer::OpKind;

use super::{Result, Scalars, Translator, memory};
use crate::ir::{self, FunctionId, Instruction, Operand, Passing};
use crate::lower::expand::Scalar;
use crate::lower::graph::Kind;

/// Inlining makes a callee's arguments, and its accesses through them, as well known as the caller's. For a large
/// callee that gains too little.
const MAX_INLINED_INSTRUCTIONS: usize = 2000;
const MAX_INLINING_DEPTH: usize = 32;

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: &Operand, arguments: &[Operand], call: &Instruction) -> Result<Scalars> {
        let ir::Value::Function(id) = callee.value else { return self.real_call(None, Some(callee), arguments, call) };
        let function = &self.module.functions[id.index()];
        let name = function.name.escape_debug();
        match (function.name.as_str(), arguments) {
            (name, _) if name.starts_with("llvm.") => self.intrinsic(name, arguments, call),
            ("__assert_fail" | "__assertfail", _) => Ok(self.stop(Lowered::Trap { cause: TrapCause::Assertion })),
            ("__printf_alloc", [bytes]) if self.values.widths(call.ty)? == [64] => self.printf_record(bytes),
            _ if function.blocks.is_empty() => Err(format!("the function `@{name}` is called but not defined")),
            _ if function.variadic => Err(format!("the variadic function `@{name}` is not supported")),
            _ if self.reserve_inlining(id) => {
                let arguments =
                    arguments.iter().map(|argument| self.values.operand(argument)).collect::<Result<_>>()?;
                let (arguments, site) = (self.copy_by_value(id, arguments)?, self.graph().site);
                self.body(id, arguments, Some(site))
            }
            _ => self.real_call(Some(id), None, arguments, call),
        }
    }

    /// Whether to inline `id`; if so, it is paid for.
    fn reserve_inlining(&mut self, id: FunctionId) -> bool {
        let function = &self.module.functions[id.index()];
        let size = function.instructions().take(MAX_INLINED_INSTRUCTIONS + 1).count();
        let inlines = size <= MAX_INLINED_INSTRUCTIONS.min(*self.inlining_budget)
            && self.active.len() < MAX_INLINING_DEPTH
            && self.active.iter().all(|(active, _)| *active != id)
            // Returning is what frees the stack that a function takes as it runs.
            && !(0..).zip(&function.blocks).any(|(place, block)| block.instructions.iter().any(|instruction| memory::grows_stack(instruction, place == 0)));
        if inlines {
            *self.inlining_budget -= size;
        }
        inlines
    }

    fn real_call(
        &mut self,
        function: Option<FunctionId>,
        address: Option<&Operand>,
        arguments: &[Operand],
        call: &Instruction,
    ) -> Result<Scalars> {
        let mut operands = Vec::new();
        for operand in address.into_iter().chain(arguments) {
            operands.extend(self.values.operand(operand)?.into_iter().flat_map(|scalar| scalar.limbs));
        }
        let widths = self.values.widths(call.ty)?;
        let limb_bits: Vec<_> = widths.iter().flat_map(|&bits| Scalar::limb_bits(bits)).collect();
        let mut results = self.graph().effect(Kind::Call(function), &operands, &limb_bits).into_iter();
        let scalar = |bits| Scalar { bits, limbs: results.by_ref().take(Scalar::limb_bits(bits).count()).collect() };
        Ok(widths.into_iter().map(scalar).collect())
    }

    /// Gives a function its own copy of each `byval` argument.
    pub(super) fn copy_by_value(&mut self, id: FunctionId, mut arguments: Vec<Scalars>) -> Result<Vec<Scalars>> {
        for (param, argument) in self.module.functions[id.index()].params.iter().zip(&mut arguments) {
            if let (Passing::ByValue(ty), [pointer]) = (param.passing, &argument[..]) {
                let original = memory::plain(pointer.low(), self.values.address_space(param.ty)?, OpKind::Load)?;
                *argument = self.private_copy(param, ty, original)?;
            }
        }
        Ok(arguments)
    }
}
