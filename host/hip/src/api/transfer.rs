//! Copies and fills. As in HIP, the pointers decide a copy's direction, whatever its `kind` says.

use wavetank::runtime::fill;

use super::module::symbol_range;
use super::stream::{self, DEFAULT};
use crate::ffi::{Address, In, api};
use crate::handle::Handle;
use crate::{Result, Status, require, runtime};

/// `hipExtent`, with its width in bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Extent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

/// `hipPitchedPtr`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pitched {
    start: Address,
    pitch: usize,
    _width: usize,
    rows_per_slice: usize,
}

/// `hipMemcpy3DParms`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Copy3d {
    source: Side,
    target: Side,
    extent: Extent,
    kind: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Side {
    array: Handle,
    position: [usize; 3],
    pitched: Pitched,
}

impl Extent {
    fn flat(width: usize, height: usize) -> Self {
        Self { width, height, depth: 1 }
    }

    /// The row and the slice of each run of bytes.
    fn rows(self) -> impl Iterator<Item = (usize, usize)> {
        let depth = if self.width == 0 || self.height == 0 { 0 } else { self.depth };
        (0..depth).flat_map(move |slice| (0..self.height).map(move |row| (row, slice)))
    }
}

impl Pitched {
    fn flat(start: Address, pitch: usize) -> Self {
        Self { start, pitch, _width: pitch, rows_per_slice: 0 }
    }

    fn row(self, (row, slice): (usize, usize)) -> Address {
        self.start.plus(slice.wrapping_mul(self.rows_per_slice).wrapping_add(row).wrapping_mul(self.pitch))
    }
}

impl Side {
    fn corner(self) -> Result<Pitched> {
        let [x, y, z] = self.position;
        require(self.array == 0, Status::InvalidValue)?;
        Ok(Pitched { start: self.pitched.row((y, z)).plus(x), ..self.pitched })
    }
}

fn copy_rows(target: Pitched, source: Pitched, extent: Extent, kind: u32, stream: Handle) -> Result {
    const WITHOUT_COMPUTE_UNITS: u32 = 1024;
    require(matches!(kind, 0..=4 | WITHOUT_COMPUTE_UNITS), Status::InvalidMemcpyDirection)?;
    require(extent.width <= target.pitch.min(source.pitch), Status::InvalidPitchValue)?;
    stream::submit(stream, move || {
        let mut memory = runtime()?.memory();
        extent.rows().try_for_each(|row| target.row(row).copy_from(source.row(row), extent.width, &mut memory))
    })
}

fn copy(target: Address, source: Address, bytes: usize, kind: u32, stream: Handle) -> Result {
    copy_rows(Pitched::flat(target, bytes), Pitched::flat(source, bytes), Extent::flat(bytes, 1), kind, stream)
}

fn copy_3d(copy: In<Copy3d>, stream: Handle) -> Result {
    let Copy3d { source, target, extent, kind } = copy.at(0)?;
    copy_rows(target.corner()?, source.corner()?, extent, kind, stream)
}

fn fill_rows<const N: usize>(target: Pitched, pattern: [u8; N], extent: Extent, stream: Handle) -> Result {
    require(extent.width <= target.pitch, Status::InvalidValue)?;
    stream::submit(stream, move || {
        let mut memory = runtime()?.memory();
        for row in extent.rows() {
            fill(target.row(row).bytes_mut(extent.width, &mut memory)?, &pattern);
        }
        Ok(())
    })
}

fn fill_with<const N: usize>(target: Address, pattern: [u8; N], count: usize, stream: Handle) -> Result {
    let bytes = count.checked_mul(N).ok_or(Status::InvalidValue)?;
    fill_rows(Pitched::flat(target, bytes), pattern, Extent::flat(bytes, 1), stream)
}

/// The result of a call that waits for the device.
fn waited(result: Result) -> Result {
    result.and_then(|()| stream::take_fault())
}

api! {
    fn hipMemcpy | hipMemcpy_spt(target: Address, source: Address, bytes: usize, kind: u32) {
        waited(copy(target, source, bytes, kind, DEFAULT))
    }

    fn hipMemcpyAsync | hipMemcpyAsync_spt(target: Address, source: Address, bytes: usize, kind: u32, stream: Handle) {
        copy(target, source, bytes, kind, stream)
    }

    fn hipMemcpyWithStream(target: Address, source: Address, bytes: usize, kind: u32, stream: Handle) {
        waited(copy(target, source, bytes, kind, stream))
    }

    fn hipMemcpyHtoD | hipMemcpyDtoH | hipMemcpyDtoD(target: Address, source: Address, bytes: usize) {
        waited(copy(target, source, bytes, 0, DEFAULT))
    }

    fn hipMemcpyHtoDAsync | hipMemcpyDtoHAsync | hipMemcpyDtoDAsync(
        target: Address, source: Address, bytes: usize, stream: Handle
    ) {
        copy(target, source, bytes, 0, stream)
    }

    fn hipMemcpyPeer(target: Address, to: i32, source: Address, from: i32, bytes: usize) {
        require([to, from] == [0; 2], Status::InvalidDevice)?;
        waited(copy(target, source, bytes, 0, DEFAULT))
    }

    fn hipMemcpyPeerAsync(target: Address, to: i32, source: Address, from: i32, bytes: usize, stream: Handle) {
        require([to, from] == [0; 2], Status::InvalidDevice)?;
        copy(target, source, bytes, 0, stream)
    }

    fn hipMemcpy2D | hipMemcpy2D_spt(
        target: Address, target_pitch: usize, source: Address, source_pitch: usize,
        width: usize, height: usize, kind: u32
    ) {
        let (target, source) = (Pitched::flat(target, target_pitch), Pitched::flat(source, source_pitch));
        waited(copy_rows(target, source, Extent::flat(width, height), kind, DEFAULT))
    }

    fn hipMemcpy2DAsync | hipMemcpy2DAsync_spt(
        target: Address, target_pitch: usize, source: Address, source_pitch: usize,
        width: usize, height: usize, kind: u32, stream: Handle
    ) {
        let (target, source) = (Pitched::flat(target, target_pitch), Pitched::flat(source, source_pitch));
        copy_rows(target, source, Extent::flat(width, height), kind, stream)
    }

    fn hipMemcpy3D | hipMemcpy3D_spt(copy: In<Copy3d>) {
        waited(copy_3d(copy, DEFAULT))
    }

    fn hipMemcpy3DAsync | hipMemcpy3DAsync_spt(copy: In<Copy3d>, stream: Handle) {
        copy_3d(copy, stream)
    }

    fn hipMemcpyToSymbol | hipMemcpyToSymbol_spt(symbol: u64, source: Address, bytes: usize, offset: usize, kind: u32) {
        waited(copy(symbol_range(symbol, offset, bytes)?, source, bytes, kind, DEFAULT))
    }

    fn hipMemcpyToSymbolAsync | hipMemcpyToSymbolAsync_spt(
        symbol: u64, source: Address, bytes: usize, offset: usize, kind: u32, stream: Handle
    ) {
        copy(symbol_range(symbol, offset, bytes)?, source, bytes, kind, stream)
    }

    fn hipMemcpyFromSymbol | hipMemcpyFromSymbol_spt(
        target: Address, symbol: u64, bytes: usize, offset: usize, kind: u32
    ) {
        waited(copy(target, symbol_range(symbol, offset, bytes)?, bytes, kind, DEFAULT))
    }

    fn hipMemcpyFromSymbolAsync | hipMemcpyFromSymbolAsync_spt(
        target: Address, symbol: u64, bytes: usize, offset: usize, kind: u32, stream: Handle
    ) {
        copy(target, symbol_range(symbol, offset, bytes)?, bytes, kind, stream)
    }

    fn hipMemset | hipMemset_spt | hipMemsetD8(target: Address, byte: u8, count: usize) {
        fill_with(target, [byte], count, DEFAULT)
    }

    fn hipMemsetAsync | hipMemsetAsync_spt | hipMemsetD8Async(target: Address, byte: u8, count: usize, stream: Handle) {
        fill_with(target, [byte], count, stream)
    }

    fn hipMemsetD16(target: Address, value: u16, count: usize) {
        fill_with(target, value.to_le_bytes(), count, DEFAULT)
    }

    fn hipMemsetD16Async(target: Address, value: u16, count: usize, stream: Handle) {
        fill_with(target, value.to_le_bytes(), count, stream)
    }

    fn hipMemsetD32(target: Address, value: u32, count: usize) {
        fill_with(target, value.to_le_bytes(), count, DEFAULT)
    }

    fn hipMemsetD32Async(target: Address, value: u32, count: usize, stream: Handle) {
        fill_with(target, value.to_le_bytes(), count, stream)
    }

    fn hipMemset2D | hipMemset2D_spt(target: Address, pitch: usize, byte: u8, width: usize, height: usize) {
        fill_rows(Pitched::flat(target, pitch), [byte], Extent::flat(width, height), DEFAULT)
    }

    fn hipMemset2DAsync | hipMemset2DAsync_spt(
        target: Address, pitch: usize, byte: u8, width: usize, height: usize, stream: Handle
    ) {
        fill_rows(Pitched::flat(target, pitch), [byte], Extent::flat(width, height), stream)
    }

    fn hipMemset3D | hipMemset3D_spt(target: Pitched, byte: u8, extent: Extent) {
        fill_rows(target, [byte], extent, DEFAULT)
    }

    fn hipMemset3DAsync | hipMemset3DAsync_spt(target: Pitched, byte: u8, extent: Extent, stream: Handle) {
        fill_rows(target, [byte], extent, stream)
    }
}
