//! Whether a value suits a kernel's parameter, and the words for what would.

use wavetank_frontend::ir::{Type, Types};
use wavetank_frontend::{Parameter, ParameterKind};

use super::layout::{Layout, Leaf};
use super::scalar::Naming;
use super::{Scalar, Value};
use crate::sim::argument_label;
use crate::{Error, Result};

/// A kernel's parameter, with the types of its module.
pub(super) struct Slot<'a> {
    pub position: usize,
    pub parameter: &'a Parameter,
    pub types: &'a Types,
}

impl Slot<'_> {
    /// What reports call it.
    pub fn label(&self) -> String {
        argument_label(self.position, self.parameter)
    }

    /// The type of number that the source gives it, or what it points at.
    pub fn declared(&self) -> Option<Scalar> {
        let spelled = self.parameter.source_type.as_deref()?;
        let name = spelled.trim_start_matches("_Atomic(").trim_start_matches("atomic_");
        let name = name.replace("unsigned ", "u");
        Scalar::named(name.split(|c: char| !c.is_ascii_alphabetic()).next()?, Naming::OpenCl)
    }

    /// What to give it.
    pub fn expected(&self) -> String {
        let Parameter { ty, size, kind, .. } = *self.parameter;
        let (element, count) = self.types.elements(ty);
        let scalar = match Leaf::of(self.types, element) {
            _ if self.types[element] == Type::Int(1) => Some(Scalar::Bool),
            Some(Leaf::Integer { bytes: bytes @ (1 | 2 | 4 | 8) }) => Some(Scalar::Signed(bytes as u8)),
            Some(Leaf::Float(kind)) => Some(Scalar::Float(kind)),
            _ => None,
        };
        match (kind, self.declared().or(scalar)) {
            (ParameterKind::Local { .. }, _) => "`local:BYTES`".into(),
            (ParameterKind::Buffer, Some(scalar)) => format!("a buffer, as `{scalar}[COUNT]` or `FILE.npy`"),
            (ParameterKind::Buffer, None) => "a buffer, as `TYPE[COUNT]` or `FILE.npy`".into(),
            (_, Some(scalar)) if count == 1 => format!("`{scalar}:VALUE`"),
            (_, Some(scalar)) => format!("`{scalar}x{count}:VALUE,...`"),
            (_, None) => format!("the {size} bytes of `{}`", self.types.display(ty)),
        }
    }

    /// The layout of `value`, if it is what the parameter takes.
    pub fn lay_out<'v>(&self, value: &'v Value) -> Result<Layout<'v>> {
        if matches!(value, Value::Local(_)) || matches!(self.parameter.kind, ParameterKind::Local { .. }) {
            return Err(self.mismatch(&describe(value, 0)));
        }
        let mut layout = Layout::of(value).map_err(|error| error.about(self.label()))?;
        let (size, given) = (self.parameter.size as usize, layout.bytes.len());
        let wanted = Leaf::all_of(self.types, self.parameter.ty, layout.leaves.len());
        let comparable = wanted.filter(|wanted| wanted.len() == layout.leaves.len());
        let is_typed = value.is_pointer() || matches!(value, Value::Numbers { .. });
        // The IR shows padding as fields and a union as one of its members, so a struct may only match in size.
        match comparable.map(|wanted| wanted.into_iter().zip(&layout.leaves).position(|(a, b)| a != *b)) {
            Some(None) if given <= size => {}
            None if !is_typed && given == size => {}
            Some(Some(field)) if !is_typed => {
                let error = self.mismatch(&format!("{} whose field {field} differs", describe(value, given)));
                return Err(error.help("fields count from 0, through nested ones; `bytes:` gives any contents"));
            }
            _ => return Err(self.mismatch(&describe(value, given))),
        }
        layout.bytes.resize(size, 0);
        Ok(layout)
    }

    fn mismatch(&self, given: &str) -> Error {
        let error = Error::new(format!("{} takes {}, but got {given}", self.label(), self.expected()));
        match self.types[self.parameter.ty] {
            Type::Struct { .. } => error.help("a launch file gives a struct as the list of its fields"),
            _ => error,
        }
    }
}

fn describe(value: &Value, size: usize) -> String {
    match value {
        Value::Numbers { scalar, bytes, .. } => match bytes.len() / scalar.size() {
            1 => format!("one {scalar}"),
            count => format!("{count} values of {scalar}"),
        },
        Value::Bytes(_) => format!("{size} bytes"),
        Value::Array(_) => "a buffer".into(),
        Value::Local(_) => "a size of LDS".into(),
        Value::Null | Value::Pointer { .. } => "a pointer".into(),
        Value::Struct { .. } => format!("a struct of {size} bytes"),
        Value::Patched { value, .. } => describe(value, size),
    }
}
