//! Placing values in the bytes that an embedder lends. None of them is ever dropped.

#![allow(unsafe_code, reason = "lent bytes become values of other types")]

use core::mem::MaybeUninit;

use super::StartError;
use crate::kernel::Chunk;

/// Each table starts at a multiple of this, so that its size does not depend on what comes before it.
const ALIGN: usize = align_of::<Chunk>();

/// The bytes that an [`Arena`] needs for some tables. It saturates, and has the same width on every target.
#[derive(Clone, Copy)]
pub(super) struct Need(u64);

impl Need {
    /// What it takes to align any storage.
    pub const NOTHING: Self = Self(ALIGN as u64 - 1);

    pub fn with<T>(self, count: usize) -> Self {
        let bytes = (count as u64).saturating_mul(size_of::<T>() as u64);
        Self(self.0.saturating_add(bytes.div_ceil(ALIGN as u64).saturating_mul(ALIGN as u64)))
    }

    pub fn bytes(self) -> Result<usize, StartError> {
        isize::try_from(self.0).map(isize::cast_unsigned).map_err(|_| StartError::TooLarge)
    }
}

/// The storage that is left. Its methods panic if asked for more than the [`Need`] that it was made for.
pub(super) struct Arena<'a>(&'a mut [MaybeUninit<u8>]);

impl<'a> Arena<'a> {
    pub fn new(storage: &'a mut [MaybeUninit<u8>], needed: usize) -> Result<Self, StartError> {
        let (lent, skipped) = (storage.len(), storage.as_ptr().addr().wrapping_neg() % ALIGN);
        let storage = storage.get_mut(..needed).ok_or(StartError::Storage { needed, lent })?;
        Ok(Self(&mut storage[skipped..]))
    }

    /// A table of the first `count` of `values`.
    pub fn collect<T>(&mut self, count: usize, values: impl Iterator<Item = T>) -> &'a mut [T] {
        const { assert!(align_of::<T>() <= ALIGN) };
        let bytes = self.0.split_off_mut(..(count * size_of::<T>()).next_multiple_of(ALIGN));
        let start = bytes.expect("the need covers every table").as_mut_ptr().cast::<T>();
        let mut written = 0;
        for value in values.take(count) {
            // SAFETY: within the bytes just taken, which are aligned for `T`.
            unsafe { start.add(written).write(value) };
            written += 1;
        }
        // SAFETY: those values were written above, to bytes that nothing else refers to for `'a`.
        unsafe { core::slice::from_raw_parts_mut(start, written) }
    }

    pub fn fill<T: Clone>(&mut self, count: usize, value: T) -> &'a mut [T] {
        self.collect(count, core::iter::repeat(value))
    }

    pub fn place<T>(&mut self, value: T) -> &'a mut T {
        &mut self.collect(1, core::iter::once(value))[0]
    }

    pub fn is_used_up(&self) -> bool {
        self.0.len() < ALIGN
    }
}
