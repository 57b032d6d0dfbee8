//! Intrinsics and inline assembly. Each family answers `None` to a name or a signature that it does not know.

mod assembly;
mod buffer;
mod generic;
mod hardware;
mod lanes;
mod matrix;
mod numeric;
mod staging;

use super::{Result, Scalars, Translator};
use crate::ir::{Instruction, Operand};

/// A call of an intrinsic.
#[derive(Clone, Copy)]
struct Call<'a> {
    /// Without `llvm.` or `llvm.amdgcn.`, and without the types that end it.
    name: &'a str,
    arguments: &'a [Operand],
    instruction: &'a Instruction,
}

impl Translator<'_> {
    pub(super) fn intrinsic(
        &mut self,
        full_name: &str,
        arguments: &[Operand],
        instruction: &Instruction,
    ) -> Result<Scalars> {
        let name = full_name.strip_prefix("llvm.").unwrap_or(full_name);
        let result = match name.strip_prefix("amdgcn.") {
            Some(name) if name.starts_with("mfma.") || name.starts_with("wmma.") => {
                self.matrix(Call { name, arguments, instruction })?
            }
            Some(name) => {
                let call = Call { name: without_types(name), arguments, instruction };
                let families = [Self::hardware, Self::cross_lane, Self::numeric, Self::buffer, Self::staging];
                families.iter().find_map(|family| family(self, call).transpose()).transpose()?
            }
            None if without_types(name) == "read_register" => self.execution_mask(arguments, instruction.ty)?,
            None => self.generic(Call { name: without_types(name), arguments, instruction })?,
        };
        let widths = self.values.widths(instruction.ty)?;
        match result {
            Some(result) if result.iter().map(|scalar| &scalar.bits).eq(&widths) => Ok(result),
            Some(_) => Err(format!("`@{}` is declared with the wrong type", full_name.escape_debug())),
            None => Err(format!("the intrinsic `@{}` is not supported", full_name.escape_debug())),
        }
    }
}

/// Drops the types that tell an intrinsic's overloads apart: `.v4f32`, `.i64`, `.p3i8`.
fn without_types(mut name: &str) -> &str {
    let is_type = |word: &str| {
        let rest = ["bf", "f", "i", "p", "v"].iter().find_map(|prefix| word.strip_prefix(prefix));
        rest.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    while let Some((shorter, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = shorter;
    }
    name
}
