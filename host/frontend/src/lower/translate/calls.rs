//! Calls, which are inlined where that is cheap.

use wavetank_core::kernel::{Instruction as Lowered, TrapCause};
use wavetank_core::legalizer::OpKind;

use super::{Result, Scalars, Translator, memory};
use crate::ir::{self, FunctionId, Instruction, Operand, Passing, TypeId};
use crate::lower::expand::Scalar;
use crate::lower::graph::Kind;

/// Inlining makes a callee's arguments, and its accesses through them, as well known as the caller's. For a large
/// callee that gains too little.
const MAX_INLINED_INSTRUCTIONS: usize = 2000;
const MAX_INLINING_DEPTH: usize = 32;

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: &Operand, arguments: &[Operand], call: &Instruction) -> Result<Scalars> {
        let ir::Value::Function(id) = callee.value else {
            let operands = [callee].into_iter().chain(arguments).map(|operand| self.values.operand(operand));
            let operands = operands.collect::<Result<Vec<_>>>()?;
            return self.real_call(None, operands, call.ty);
        };
        let function = &self.module.functions[id.index()];
        let name = function.name.escape_debug();
        match (function.name.as_str(), arguments) {
            (name, _) if name.starts_with("llvm.") => self.intrinsic(name, arguments, call),
            ("__assert_fail" | "__assertfail", _) => Ok(self.stop(Lowered::Trap { cause: TrapCause::Assertion })),
            ("__printf_alloc", [bytes]) if self.values.widths(call.ty)? == [64] => {
                let bytes = self.values.scalar(bytes)?;
                Ok(vec![Scalar::long(self.printf_record(&bytes)?)])
            }
            ("printf", [_, ..]) if function.blocks.is_empty() && self.values.widths(call.ty)? == [32] => {
                self.direct_printf(arguments)
            }
            _ if function.blocks.is_empty() => Err(format!("the function `@{name}` is called but not defined")),
            _ if function.variadic => Err(format!("the variadic function `@{name}` is not supported")),
            _ => {
                let mut passed = Vec::new();
                for (argument, param) in arguments.iter().zip(&function.params) {
                    let scalars = self.values.operand(argument)?;
                    passed.push(self.retyped(&scalars, param.ty)?);
                }
                let result = if self.reserve_inlining(id) {
                    let (arguments, site) = (self.copy_by_value(id, passed)?, self.graph().site);
                    self.body(id, arguments, Some(site))?
                } else {
                    self.real_call(Some(id), passed, function.result)?
                };
                self.retyped(&result, call.ty)
            }
        }
    }

    /// A call and its callee may give a pointer different address spaces. Its bits are passed as they are.
    fn retyped(&mut self, scalars: &[Scalar], ty: TypeId) -> Result<Scalars> {
        let widths = self.values.widths(ty)?;
        Ok(self.graph().regroup(scalars, &widths))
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

    /// Without a `function`, the first operand is the callee's address.
    fn real_call(&mut self, function: Option<FunctionId>, operands: Vec<Scalars>, result: TypeId) -> Result<Scalars> {
        let operands: Vec<_> = operands.into_iter().flatten().flat_map(|scalar| scalar.limbs).collect();
        let widths = self.values.widths(result)?;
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
