//! The bytes of a table's entries. They are those of the value in memory, but padding must be written as zeros and
//! cannot be read, so a value is stored field by field.

#![allow(unsafe_code, reason = "an enum's tag is read, and a generic struct is checked, as raw bytes")]

use core::mem::offset_of;
use core::ptr::from_ref;

use bytemuck::CheckedBitPattern;

use super::format::{BufferRecord, DeviceRecord};
use crate::alu::AluOp;
use crate::alu::atomic::{AtomicOp, FloatFormat, FloatOp};
use crate::kernel::*;
use crate::legalizer::{Bits, CacheOp, Explicit, Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};
use crate::matrix::Matrix;

/// A type that an image holds.
pub trait Stored: CheckedBitPattern {
    /// Writes all but the padding to the start of `bytes`.
    ///
    /// # Panics
    /// If `bytes` is shorter than the type.
    fn store(&self, bytes: &mut [u8]);
}

fn store_field<Whole, Field: Stored>(whole: &Whole, field: &Field, bytes: &mut [u8]) {
    field.store(&mut bytes[from_ref(field).addr() - from_ref(whole).addr()..]);
}

macro_rules! unpadded {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(self));
            }
        }
    )*};
}

macro_rules! fieldless {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut [u8]) {
                bytes[0] = *self as u8;
            }
        }
    )*};
}

macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut [u8]) {
                let Self { $($field),* } = self;
                $(store_field(self, $field, bytes);)*
            }
        }
    )*};
}

macro_rules! enums {
    ($($type:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)? })*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut [u8]) {
                // SAFETY: each of these enums is `repr(u8)`, so its first byte is its tag.
                bytes[0] = unsafe { from_ref(self).cast::<u8>().read() };
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        $($(store_field(self, $item, bytes);)*)?
                        $($(store_field(self, $field, bytes);)*)?
                    }
                )*}
            }
        }
    )*};
}

unpadded!(u8, u32, i32, u64, [u8; 12], [u8; 64], Reg, [Reg; 3], [Reg; 4]);
unpadded!(Function, Matrix, Spaces, Hints, Bits, CacheOp, BufferRecord, DeviceRecord);

fieldless!(AluOp, Width, CrossLaneOp, Axis, BarrierHalf, TrapCause, Segment, IndexKind);
fieldless!(FloatOp, FloatFormat, OpKind, Ordering, Scope);

structs! {
    Address { base, index, offset, kind, shift }
    Access { address, data, order, op, segment, size, count }
    MemoryOp { kind, ordering, failure, scope, spaces, hints, bits }
    Constant { dst, width, value }
}

enums! {
    Instruction {
        Alu { op, width, dst, src },
        Move { width, dst, src },
        CrossLane { op, dst, src },
        Matrix { index },
        Special { value, dst },
        Access { index },
        Fence { order },
        Explicit { index },
        Barrier { half, order },
        Jump { target },
        Branch { condition, then, otherwise },
        Call { callee, frame },
        Return,
        ResizeStack { top },
        Halt,
        Trap { cause },
    }
    Special { WorkitemId(axis), WorkgroupId(axis), WaveId, Clock, FrameAddress, StackTop, Unit }
    AccessOp { Load, Store, Update(op) }
    AtomicOp {
        Exchange, CompareExchange, Add, Sub, And, Nand, Or, Xor, SMin, SMax, UMin, UMax,
        IncrementWrap, DecrementWrap, SubIfNoBorrow, SubSaturating, Float(op, format),
    }
    ConstantValue { Literal(bits), Argument { offset, size }, Lanes { table }, Computed { op, width, src } }
    Explicit { Wait(limits), Cache(op) }
}

/// Whether the bytes at `offset` of `words` are a `T`.
fn holds<T: CheckedBitPattern>(words: &[u32], offset: usize) -> bool {
    let bytes: &[u8] = bytemuck::cast_slice(words);
    bytemuck::checked::try_pod_read_unaligned::<T>(&bytes[offset..][..size_of::<T>()]).is_ok()
}

// These two are generic, which `derive` does not handle.

// SAFETY: the words have its size and alignment, and every other field is an integer.
unsafe impl CheckedBitPattern for Address {
    type Bits = [u32; size_of::<Address>() / 4];

    fn is_valid_bit_pattern(words: &Self::Bits) -> bool {
        holds::<IndexKind>(words, offset_of!(Self, kind))
    }
}

// SAFETY: as for `Address`.
unsafe impl CheckedBitPattern for Access {
    type Bits = [u32; size_of::<Access>() / 4];

    fn is_valid_bit_pattern(words: &Self::Bits) -> bool {
        holds::<Address>(words, offset_of!(Self, address))
            && holds::<AccessOp>(words, offset_of!(Self, op))
            && holds::<Segment>(words, offset_of!(Self, segment))
    }
}
