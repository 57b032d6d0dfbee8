//! Types, interned, and their layout in the memory of an AMD GPU.

use rustc_hash::FxHashMap;

/// An index into [`Types`]. Equal ids mean structurally equal types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

/// The floating-point formats that the hardware has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
}

impl FloatKind {
    /// The width of the format.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
        }
    }
}

/// An amdgcn address space, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AddressSpace(pub u32);

#[allow(missing_docs)]
impl AddressSpace {
    pub const FLAT: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const GDS: Self = Self(2);
    pub const LDS: Self = Self(3);
    pub const CONSTANT: Self = Self(4);
    pub const PRIVATE: Self = Self(5);
    pub const CONSTANT_32BIT: Self = Self(6);
    pub const BUFFER_FAT: Self = Self(7);
    pub const BUFFER_RESOURCE: Self = Self(8);
    pub const BUFFER_STRIDED: Self = Self(9);

    /// The width of a pointer into this space.
    pub fn pointer_bits(self) -> u32 {
        match self {
            Self::GDS | Self::LDS | Self::PRIVATE | Self::CONSTANT_32BIT => 32,
            Self::BUFFER_FAT => 160,
            Self::BUFFER_RESOURCE => 128,
            Self::BUFFER_STRIDED => 192,
            _ => 64,
        }
    }
}

/// A type. Typed pointers lose their pointee, and named structs their name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    Pointer(AddressSpace),
    Vector {
        element: TypeId,
        count: u32,
    },
    Array {
        element: TypeId,
        count: u64,
    },
    Struct {
        fields: Box<[TypeId]>,
        packed: bool,
    },
    /// A type that no register holds (`metadata`, `token`, `fp128`, an opaque struct), as it is spelled.
    Other(Box<str>),
}

#[derive(Debug)]
struct Entry {
    ty: Type,
    size: u64,
    align: u64,
    field_offsets: Box<[u64]>,
    depth: u32,
    sized: bool,
}

/// The types of one module.
#[derive(Debug, Default)]
pub struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Type, TypeId>,
}

impl Types {
    /// The id of `ty`.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let id = TypeId(self.entries.len() as u32);
        self.entries.push(self.lay_out(ty.clone()));
        self.ids.insert(ty, id);
        id
    }

    /// The distance between two elements of an array of `ty`, in bytes. Saturates for absurd types.
    pub fn size(&self, ty: TypeId) -> u64 {
        self.entries[ty.0 as usize].size
    }

    /// The ABI alignment of `ty`, in bytes.
    pub fn align(&self, ty: TypeId) -> u64 {
        self.entries[ty.0 as usize].align
    }

    /// Where each field of a struct starts; empty for any other type.
    pub fn field_offsets(&self, ty: TypeId) -> &[u64] {
        &self.entries[ty.0 as usize].field_offsets
    }

    /// Whether [`Types::size`] means anything: `ty` is not, and does not hold, `void` or a [`Type::Other`].
    pub fn is_sized(&self, ty: TypeId) -> bool {
        self.entries[ty.0 as usize].sized
    }

    /// How many structs, arrays and vectors lie around the innermost part of `ty`.
    pub fn depth(&self, ty: TypeId) -> u32 {
        self.entries[ty.0 as usize].depth
    }

    /// The type of field or element `index` of a struct, array or vector, if it has one.
    pub fn member(&self, ty: TypeId, index: u64) -> Option<TypeId> {
        match self[ty] {
            Type::Vector { element, count } => (index < count.into()).then_some(element),
            Type::Array { element, count } => (index < count).then_some(element),
            Type::Struct { ref fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The width of an integer, float or pointer.
    pub fn scalar_bits(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Int(bits) => Some(bits),
            Type::Float(kind) => Some(kind.bits()),
            Type::Pointer(space) => Some(space.pointer_bits()),
            _ => None,
        }
    }

    /// The element type and length of a vector; any other type counts as one element.
    pub fn elements(&self, ty: TypeId) -> (TypeId, u32) {
        match self[ty] {
            Type::Vector { element, count } => (element, count),
            _ => (ty, 1),
        }
    }

    fn lay_out(&self, ty: Type) -> Entry {
        let round_up = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let natural = |bits: u64| bits.div_ceil(8).next_power_of_two();
        let mut field_offsets = Vec::new();
        let (size, align) = match ty {
            Type::Void | Type::Other(_) => (0, 1),
            Type::Int(bits) => (bits.div_ceil(8).into(), natural(bits.into()).min(8)),
            Type::Float(kind) => (1, natural(kind.bits().into())),
            Type::Pointer(space) => (1, natural(space.pointer_bits().into())),
            Type::Vector { element, count } => {
                (1, natural(u64::from(self.scalar_bits(element).unwrap_or(0)) * u64::from(count)))
            }
            Type::Array { element, count } => (self.size(element).saturating_mul(count), self.align(element)),
            Type::Struct { ref fields, packed } => fields.iter().fold((0, 1), |(end, largest), &field| {
                let align = if packed { 1 } else { self.align(field) };
                let offset = round_up(end, align);
                field_offsets.push(offset);
                (offset.saturating_add(self.size(field)), align.max(largest))
            }),
        };
        let members = match &ty {
            Type::Vector { element, .. } | Type::Array { element, .. } => std::slice::from_ref(element),
            Type::Struct { fields, .. } => fields,
            _ => &[],
        };
        let depth = members.iter().map(|&member| self.depth(member) + 1).max().unwrap_or(0);
        let sized = !matches!(ty, Type::Void | Type::Other(_)) && members.iter().all(|&member| self.is_sized(member));
        Entry { ty, size: round_up(size, align), align, field_offsets: field_offsets.into(), depth, sized }
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.entries[id.0 as usize].ty
    }
}
