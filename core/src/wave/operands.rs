//! Reading an operation's operands, a pair of chunks at a time.

#![allow(unsafe_code)]

use core::marker::PhantomData;

use super::located::read_whole;
use super::{At, Bits, Source};
use crate::kernel::CHUNK_LANES;

/// One operand of an operation, or a tuple of them.
pub(crate) trait Operands {
    type Cursors;
    type Chunks;

    fn cursors(self, start: At) -> Self::Cursors;
    /// # Safety
    /// The cursors must still be in their registers.
    unsafe fn read(cursors: &Self::Cursors, is_odd: bool) -> Self::Chunks;
    /// Moves on to the next pair.
    fn advance(cursors: &mut Self::Cursors);
}

/// A place in a register.
pub(crate) struct Cursor<'a, T> {
    even: *const [T; CHUNK_LANES],
    /// The bytes from one chunk to the next.
    stride: usize,
    borrow: PhantomData<&'a [T]>,
}

impl<T> Cursor<'_, T> {
    #[inline(always)]
    pub(super) fn new(even: *const [T; CHUNK_LANES], stride: usize) -> Self {
        Self { even, stride, borrow: PhantomData }
    }
}

impl<'a, T: Bits> Operands for Source<'a, T> {
    type Cursors = Cursor<'a, T>;
    type Chunks = [T; CHUNK_LANES];

    #[inline(always)]
    fn cursors(self, start: At) -> Self::Cursors {
        self.cursor(start)
    }

    #[inline(always)]
    unsafe fn read(cursor: &Self::Cursors, is_odd: bool) -> Self::Chunks {
        // SAFETY: promised by the caller.
        unsafe { read_whole(cursor.even.byte_add(usize::from(is_odd) * cursor.stride)) }
    }

    #[inline(always)]
    fn advance(cursor: &mut Self::Cursors) {
        cursor.even = cursor.even.wrapping_byte_add(2 * cursor.stride);
        // Left to itself the compiler keeps a pointer for each chunk of each operand, and runs out of registers.
        #[cfg(target_arch = "x86_64")]
        #[allow(clippy::pointers_in_nomem_asm_block, reason = "it is not followed")]
        // SAFETY: there is no instruction.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) cursor.even, options(pure, nomem, nostack, preserves_flags));
        }
    }
}

/// A scalar that has been read once for all chunks.
pub(crate) struct Fixed<T>(pub [T; CHUNK_LANES]);

impl<T: Bits> Operands for Fixed<T> {
    type Cursors = Self;
    type Chunks = [T; CHUNK_LANES];

    #[inline(always)]
    fn cursors(self, _: At) -> Self {
        self
    }

    #[inline(always)]
    unsafe fn read(fixed: &Self, _: bool) -> Self::Chunks {
        fixed.0
    }

    #[inline(always)]
    fn advance(_: &mut Self) {}
}

macro_rules! tuples {
    ($(($($place:tt $O:ident),+))*) => {$(
        impl<$($O: Operands),+> Operands for ($($O,)+) {
            type Cursors = ($($O::Cursors,)+);
            type Chunks = ($($O::Chunks,)+);

            #[inline(always)]
            fn cursors(self, start: At) -> Self::Cursors {
                ($(self.$place.cursors(start),)+)
            }

            #[inline(always)]
            unsafe fn read(cursors: &Self::Cursors, is_odd: bool) -> Self::Chunks {
                // SAFETY: promised by the caller.
                unsafe { ($($O::read(&cursors.$place, is_odd),)+) }
            }

            #[inline(always)]
            fn advance(cursors: &mut Self::Cursors) {
                $($O::advance(&mut cursors.$place);)+
            }
        }
    )*};
}

tuples!((0 A) (0 A, 1 B) (0 A, 1 B, 2 C));
