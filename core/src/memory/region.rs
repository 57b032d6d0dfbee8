//! Device memory that several host threads may share.
//!
//! Kernels race, by mistake and by design, so their memory cannot be a `&mut [u8]`. It is reached only
//! through raw copies of plain bytes, each bounds-checked, and no address is ever derived from bytes that
//! are read twice. A race can therefore give a kernel any value, and nothing else.

#![allow(unsafe_code)]

use core::marker::PhantomData;

use crate::wave::{GANG_WAVES, Seat};

/// A run of device addresses and the host bytes behind it.
#[derive(Clone, Copy, Debug)]
pub struct Region<'a> {
    pub(super) base: u64,
    pub(super) start: *mut u8,
    pub(super) len: usize,
    pub(super) writable: bool,
    /// Whether its atomics must hold against other host threads.
    pub(super) contended: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: see the module's comment.
unsafe impl Send for Region<'_> {}
// SAFETY: see the module's comment.
unsafe impl Sync for Region<'_> {}

impl<'a> Region<'a> {
    /// Memory that kernels see at address `base`.
    #[inline(always)]
    pub fn new(base: u64, bytes: &'a mut [u8]) -> Self {
        Self {
            base,
            start: bytes.as_mut_ptr(),
            len: bytes.len(),
            writable: true,
            contended: false,
            borrow: PhantomData,
        }
    }

    /// Memory that kernels may only read.
    pub fn read_only(base: u64, bytes: &'a [u8]) -> Self {
        let start = bytes.as_ptr().cast_mut();
        Self { base, start, len: bytes.len(), writable: false, contended: false, borrow: PhantomData }
    }

    /// The same memory, for workers on several threads: its atomics become the host's.
    ///
    /// # Panics
    /// If the bytes are not aligned as their device address is, to 8.
    #[cfg(target_has_atomic = "64")]
    pub fn contended(self) -> Self {
        assert!(self.len == 0 || !self.writable || self.start.addr() as u64 % 8 == self.base % 8);
        Self { contended: true, ..self }
    }

    /// Makes every byte zero.
    ///
    /// # Panics
    /// If it is read-only.
    #[inline(always)]
    pub(crate) fn clear(self) {
        assert!(self.writable);
        // SAFETY: the whole of a region that was lent mutably.
        unsafe { self.start.write_bytes(0, self.len) }
    }

    /// The value of the `size` bytes at `address`, if all of them are here.
    #[inline(always)]
    pub(crate) fn read(self, address: u64, size: u8) -> Option<u64> {
        self.span(address, size.into()).map(|span| span.read(size, 0))
    }

    /// The addresses that it has.
    #[inline(always)]
    pub fn addresses(self) -> core::ops::Range<u64> {
        self.base..self.base + self.len as u64
    }

    /// Whether kernels may change it.
    #[inline(always)]
    pub fn is_writable(self) -> bool {
        self.writable
    }

    /// Copies the bytes at `address` to `bytes`.
    ///
    /// # Panics
    /// If not all of them are here.
    #[inline(always)]
    pub fn copy_out(self, address: u64, bytes: &mut [u8]) {
        let span = self.span(address, bytes.len()).expect("the bytes lie in the region");
        // SAFETY: the span is within the region, which is borrowed, so `bytes` cannot overlap it.
        unsafe { span.start.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) }
    }

    /// Copies `bytes` to `address`.
    ///
    /// # Panics
    /// If not all of them fit here, or the region is read-only.
    #[inline(always)]
    pub fn copy_in(self, address: u64, bytes: &[u8]) {
        let span = self.span(address, bytes.len()).filter(|span| span.writable).expect("the bytes can be written");
        // SAFETY: as for `copy_out`, and the region was lent mutably.
        unsafe { span.start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// The `bytes` bytes at `address`, if all of them are here.
    #[inline(always)]
    pub(super) fn span(self, address: u64, bytes: usize) -> Option<Span<'a>> {
        let offset = address.wrapping_sub(self.base);
        (offset <= self.len.checked_sub(bytes)? as u64).then(|| Span {
            start: self.start.wrapping_add(offset as usize),
            len: bytes,
            writable: self.writable,
            #[cfg(target_has_atomic = "64")]
            contended: self.contended,
            borrow: PhantomData,
        })
    }
}

/// A region for each wave of a gang, all of one size: their LDS, or their stacks.
pub(crate) struct SeatedRegions<'a> {
    pub(super) first: Region<'a>,
    /// For each 32 lanes, where a region just like `first` starts.
    starts: [*mut u8; GANG_WAVES],
    differ: bool,
}

impl<'a> SeatedRegions<'a> {
    /// `region` in every seat.
    #[inline(always)]
    pub fn new(region: Region<'a>) -> Self {
        Self { first: region, starts: [region.start; _], differ: false }
    }

    /// # Panics
    /// If `region` is unlike the first.
    #[inline(always)]
    pub fn set(&mut self, seat: Seat, region: Region<'a>) {
        assert!(region.len == self.first.len && region.writable == self.first.writable);
        self.starts[usize::from(seat.first) / 32] = region.start;
        self.starts[usize::from(seat.first | (seat.lanes - 1)) / 32] = region.start;
        self.differ |= region.start != self.first.start;
    }

    /// Those starts, unless all are the first's.
    #[inline(always)]
    pub(super) fn starts(&self) -> Option<&[*mut u8; GANG_WAVES]> {
        self.differ.then_some(&self.starts)
    }
}

/// The bytes that one lane accesses.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    start: *mut u8,
    len: usize,
    pub writable: bool,
    #[cfg(target_has_atomic = "64")]
    contended: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

/// Evaluates `$body` with `$int` naming the unsigned integer of `$size` bytes.
macro_rules! with_int {
    ($size:expr, $int:ident => $body:expr) => {
        with_int!(@ $size, $int, $body, 1 => u8, 2 => u16, 4 => u32, _ => u64)
    };
    (@ $size:expr, $int:ident, $body:expr, $($bytes:pat => $ty:ty),*) => {
        match $size {$(
            #[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "not for every size")]
            $bytes => {
                type $int = $ty;
                $body
            }
        )*}
    };
}
pub(super) use with_int;

impl Span<'_> {
    #[inline(always)]
    fn element<T>(self, index: usize) -> *mut T {
        assert!(index < self.len / size_of::<T>());
        self.start.cast::<T>().wrapping_add(index)
    }

    /// Element `index`, where each has `size` bytes.
    #[inline(always)]
    pub fn read(self, size: u8, index: usize) -> u64 {
        // SAFETY: `element` stays within the region.
        with_int!(size, Int => Int::from_le(unsafe { self.element::<Int>(index).read_unaligned() }).into())
    }

    /// The counterpart of [`read`](Self::read).
    #[inline(always)]
    pub fn write(self, size: u8, index: usize, value: u64) {
        assert!(self.writable);
        // SAFETY: `element` stays within the region, which was lent mutably.
        with_int!(size, Int => unsafe { self.element::<Int>(index).write_unaligned((value as Int).to_le()) })
    }

    /// Replaces the first element with what `change` makes of it, in one step. Returns the old and new values. A
    /// relaxed update that changes nothing is only a load, which leaves the line in other threads' caches.
    #[inline(always)]
    pub fn update(self, size: u8, _is_relaxed: bool, mut change: impl FnMut(u64) -> u64) -> (u64, u64) {
        #[cfg(target_has_atomic = "64")]
        if self.contended {
            let mut old = self.read(size, 0);
            loop {
                let new = change(old);
                if new == old && _is_relaxed {
                    return (old, new);
                }
                match self.compare_exchange(size, old, new) {
                    seen if seen == old => return (old, new),
                    seen => old = seen,
                }
            }
        }
        let old = self.read(size, 0);
        let new = change(old);
        self.write(size, 0, new);
        (old, new)
    }

    /// Returns what the element held.
    #[cfg(target_has_atomic = "64")]
    fn compare_exchange(self, size: u8, old: u64, new: u64) -> u64 {
        use core::sync::atomic::Ordering::SeqCst;
        use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

        macro_rules! exchange {
            ($atomic:ty, $int:ty) => {{
                let element = self.element::<$int>(0);
                assert!(self.writable && element.is_aligned());
                // SAFETY: within the region, writable and aligned.
                let atomic = unsafe { <$atomic>::from_ptr(element) };
                let (Ok(seen) | Err(seen)) =
                    atomic.compare_exchange((old as $int).to_le(), (new as $int).to_le(), SeqCst, SeqCst);
                <$int>::from_le(seen)
            }};
        }
        match size {
            1 => exchange!(AtomicU8, u8).into(),
            2 => exchange!(AtomicU16, u16).into(),
            4 => exchange!(AtomicU32, u32).into(),
            _ => exchange!(AtomicU64, u64),
        }
    }
}

/// The memory that all workgroups of a launch see.
#[derive(Clone, Copy, Debug)]
pub struct AddressSpace<'a> {
    /// The global and read-only segments, in ascending order of address.
    pub regions: &'a [Region<'a>],
    /// The global data share, at address 0.
    pub gds: Region<'a>,
}

impl<'a> AddressSpace<'a> {
    /// The only region that can hold `address`.
    #[inline(always)]
    pub(crate) fn region(&self, address: u64) -> Option<Region<'a>> {
        self.regions.get(self.place_of(address)).copied()
    }

    /// The index of that region, or one that is out of range.
    #[inline(always)]
    pub(super) fn place_of(&self, address: u64) -> usize {
        self.regions.partition_point(|region| region.base <= address).wrapping_sub(1)
    }
}
