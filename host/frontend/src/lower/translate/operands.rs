//! Operands, and how a type falls into scalars.

use wavetank_core::kernel::Breadth;
use wavetank_core::memory::layout;

use super::{Evaluator, Result, Scalars, Symbols};
use crate::ir::{self, AddressSpace, FloatKind, Operand, Type, TypeId};
use crate::lower::expand::Scalar;
use crate::lower::graph::{BlockId, Graph, Value};

/// The largest value that an instruction may hold, as opposed to point at.
const MAX_VALUE_BYTES: u64 = 1 << 16;

impl Evaluator<'_> {
    /// The scalars, and the vectors of scalars, that `ty` is made of, each with its offset in memory.
    pub fn leaves(&self, ty: TypeId) -> Result<Vec<(u64, TypeId)>> {
        let types = &self.symbols.module.types;
        if !types.is_sized(ty) && types[ty] != Type::Void {
            return Err(format!("the type `{}` is not supported", types.display(ty)));
        } else if types.size(ty) > MAX_VALUE_BYTES {
            return Err(format!("a value may have at most {MAX_VALUE_BYTES} bytes; use `llvm.memcpy` for more"));
        }
        let (mut leaves, mut pending) = (Vec::new(), vec![(0, ty)]);
        while let Some((offset, ty)) = pending.pop() {
            match types[ty] {
                _ if types.size(ty) == 0 => {}
                Type::Array { element, count } => {
                    pending.extend((0..count).rev().map(|index| (offset + index * types.size(element), element)));
                }
                Type::Struct { ref fields, .. } => {
                    pending.extend(types.field_offsets(ty).iter().zip(fields).rev().map(|(at, &ty)| (offset + at, ty)));
                }
                _ => leaves.push((offset, ty)),
            }
        }
        Ok(leaves)
    }

    /// The width of each scalar of `ty`.
    pub fn widths(&self, ty: TypeId) -> Result<Vec<u32>> {
        let types = &self.symbols.module.types;
        let widths = |(_, leaf)| {
            let (element, count) = types.elements(leaf);
            std::iter::repeat_n(types.scalar_bits(element).unwrap_or(1), count as usize)
        };
        Ok(self.leaves(ty)?.into_iter().flat_map(widths).collect())
    }

    /// The type of a scalar, or of the elements of a vector.
    pub fn element(&self, ty: TypeId) -> &Type {
        let types = &self.symbols.module.types;
        &types[types.elements(ty).0]
    }

    pub fn float_kind(&self, ty: TypeId) -> Result<FloatKind> {
        match *self.element(ty) {
            Type::Float(kind) => Ok(kind),
            _ => Err(format!("expected a float, found `{}`", self.symbols.module.types.display(ty))),
        }
    }

    pub fn address_space(&self, ty: TypeId) -> Result<AddressSpace> {
        match *self.element(ty) {
            Type::Pointer(space) => Ok(space),
            _ => Err(format!("expected a pointer, found `{}`", self.symbols.module.types.display(ty))),
        }
    }

    pub fn zero(&mut self, ty: TypeId) -> Result<Scalars> {
        Ok(self.widths(ty)?.into_iter().map(|bits| self.graph.constant(bits, &[])).collect())
    }

    /// Gives `block` the parameters that hold a value of type `ty`.
    pub fn parameters(&mut self, block: BlockId, ty: TypeId) -> Result<Scalars> {
        let widths = self.widths(ty)?.into_iter();
        Ok(widths.map(|bits| Scalar::from_fn(bits, |bits| self.graph.parameter(block, bits))).collect())
    }

    pub fn operand(&mut self, operand: &Operand) -> Result<Scalars> {
        let module = self.symbols.module;
        let mut constant = |words: &[u64]| match module.types.scalar_bits(operand.ty) {
            Some(bits) => Ok(vec![self.graph.constant(bits, words)]),
            None => Err(format!("the type `{}` is not supported", module.types.display(operand.ty))),
        };
        match &operand.value {
            ir::Value::Bits(bits) => constant(&[*bits]),
            ir::Value::WideBits(words) => constant(words),
            ir::Value::Variable(variable) => constant(&[self.symbols.variable(*variable)?]),
            ir::Value::Function(function) => constant(&[self.symbols.function(*function)?]),
            ir::Value::Local(local) => {
                let scalars = self.locals.get(local.index()).cloned().flatten();
                scalars.ok_or_else(|| "a value is used before it is defined".into())
            }
            ir::Value::Zero | ir::Value::Undefined => self.zero(operand.ty),
            ir::Value::Aggregate(elements) => {
                self.leaves(operand.ty)?;
                Ok(elements.iter().map(|element| self.operand(element)).collect::<Result<Vec<_>>>()?.concat())
            }
            ir::Value::Bytes(bytes) => {
                self.leaves(operand.ty)?;
                Ok(bytes.iter().map(|&byte| self.graph.constant(8, &[byte.into()])).collect())
            }
            ir::Value::Splat(element) => {
                let count = module.types.elements(operand.ty).1 as usize;
                Ok(self.operand(element)?.into_iter().cycle().take(count).collect())
            }
            ir::Value::Expression(op) => self.compute(op, operand.ty),
            ir::Value::Metadata(_) => Ok(Vec::new()),
        }
    }

    pub fn scalar(&mut self, operand: &Operand) -> Result<Scalar> {
        match <[Scalar; 1]>::try_from(self.operand(operand)?) {
            Ok([only]) => Ok(only),
            Err(_) => Err(format!("expected a scalar, found `{}`", self.symbols.module.types.display(operand.ty))),
        }
    }

    /// A scalar of up to 64 bits, or the low bits of a wider one.
    pub fn value(&mut self, operand: &Operand) -> Result<Value> {
        self.scalar(operand).map(|scalar| scalar.low())
    }

    /// An operand that must be a literal.
    pub fn immediate(&mut self, operand: &Operand) -> Result<u64> {
        let value = self.value(operand)?;
        self.graph.as_literal(value).ok_or_else(|| "an argument that must be a constant is not".into())
    }
}

impl Symbols<'_> {
    fn variable(&self, id: ir::VariableId) -> Result<u64> {
        let variable = &self.module.variables[id.index()];
        let address = self.lds.get(&id).map(|&offset| offset.into()).or(self.globals.variable_address(id));
        address.ok_or_else(|| {
            let problem = match variable.space {
                AddressSpace::LDS => "is in LDS, where each kernel gives it another address",
                _ if variable.initializer.is_none() => "is declared but not defined",
                _ => "has an unsupported address space, type or size",
            };
            format!("the variable `@{}` {problem}", variable.name.escape_debug())
        })
    }

    fn function(&self, id: ir::FunctionId) -> Result<u64> {
        let name = self.module.functions[id.index()].name.escape_debug();
        let index = self.globals.function_index(id);
        index
            .map(layout::function_address)
            .ok_or_else(|| format!("taking the address of the kernel `@{name}` is not supported"))
    }
}

/// Writes `constant` to the start of `bytes`, which are zero.
pub(in crate::lower) fn write_constant(symbols: &Symbols<'_>, constant: &Operand, bytes: &mut [u8]) -> Result<()> {
    let types = &symbols.module.types;
    let mut write = |from: &[u8]| {
        bytes.iter_mut().zip(from).take(types.size(constant.ty) as usize).for_each(|(to, from)| *to = *from)
    };
    match (&constant.value, &types[constant.ty]) {
        (ir::Value::Zero | ir::Value::Undefined, _) => {}
        (ir::Value::Bits(bits), _) => write(&bits.to_le_bytes()),
        (ir::Value::Bytes(text), _) => write(text),
        (ir::Value::Aggregate(elements), Type::Array { .. } | Type::Struct { .. }) => {
            for (index, element) in elements.iter().enumerate() {
                let offset = types.field_offsets(constant.ty).get(index).copied();
                let offset = offset.unwrap_or(index as u64 * types.size(element.ty));
                write_constant(symbols, element, &mut bytes[offset as usize..])?;
            }
        }
        _ => {
            let mut evaluator = Evaluator { symbols, graph: Graph::new(0, Breadth::Wave), locals: Vec::new() };
            let scalars = evaluator.operand(constant)?;
            let words = evaluator.graph.words(&scalars).into_iter().map(|word| evaluator.graph.as_literal(word));
            let words = words.collect::<Option<Vec<_>>>().ok_or("it is not a constant")?;
            write(&words.into_iter().flat_map(|word| (word as u32).to_le_bytes()).collect::<Vec<_>>());
        }
    }
    Ok(())
}
