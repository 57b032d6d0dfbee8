//! Types as LLVM spells them, for messages.

use super::{AddressSpace, FloatKind, Type, TypeId, Types};

/// Named structs let a short file hold a type whose spelling is exponentially long.
const LONGEST_SPELLING: usize = 120;

impl Types {
    /// `ty` as LLVM spells it, with `...` for the fields of a very long struct.
    pub fn display(&self, ty: TypeId) -> String {
        let mut text = String::new();
        self.spell(ty, &mut text);
        text
    }

    fn spell(&self, ty: TypeId, text: &mut String) {
        let mut sequence = |open, count: u64, element, close| {
            *text += &format!("{open}{count} x ");
            self.spell(element, text);
            text.push(close);
        };
        match self[ty] {
            Type::Vector { element, count } => sequence('<', count.into(), element, '>'),
            Type::Array { element, count } => sequence('[', count, element, ']'),
            Type::Void => *text += "void",
            Type::Int(bits) => *text += &format!("i{bits}"),
            Type::Float(FloatKind::Half) => *text += "half",
            Type::Float(FloatKind::BFloat) => *text += "bfloat",
            Type::Float(FloatKind::Float) => *text += "float",
            Type::Float(FloatKind::Double) => *text += "double",
            Type::Pointer(AddressSpace::FLAT) => *text += "ptr",
            Type::Pointer(AddressSpace(number)) => *text += &format!("ptr addrspace({number})"),
            Type::Other(ref spelling) => *text += spelling,
            Type::Struct { ref fields, packed } => {
                *text += if packed { "<{" } else { "{" };
                for (position, &field) in fields.iter().enumerate() {
                    *text += if position == 0 { " " } else { ", " };
                    if text.len() > LONGEST_SPELLING {
                        *text += "...";
                        break;
                    }
                    self.spell(field, text);
                }
                *text += if packed { " }>" } else { " }" };
            }
        }
    }
}
