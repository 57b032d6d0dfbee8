//! One device of an image, and the checks that let the rest of the core trust it.

use core::ffi::CStr;
use core::fmt;

use super::format::{BufferRecord, DeviceRecord, NO_BUFFER, Span, Switches};
use super::{ImageError, require, table};
use crate::kernel::{Breadth, Instruction, Kernel, KernelParts};
use crate::launch::Launch;
use crate::legalizer::Explicit;
use crate::memory::layout::{ARGUMENTS, GROUP_APERTURE};

/// A device, with the kernel and the launch as they are on it.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    image: &'a [u8],
    pub(crate) record: &'a DeviceRecord,
    /// The launch, without its constants.
    pub(crate) outline: Launch<'a>,
    pub(crate) explicit: &'a [Explicit],
    pub(crate) argument_block: &'a [u8],
    lines: &'a [u32],
    buffers: &'a [BufferRecord],
    arguments: &'a [u32],
}

/// A run of global memory: a buffer, a variable, or the block of arguments.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<'a> {
    /// What reports call it, such as "argument 0 (`out`)".
    pub name: &'a str,
    /// Where kernels see it.
    pub address: u64,
    /// Its length.
    pub bytes: usize,
    /// Whether kernels may write to it. If not, it stays in the image and takes no storage.
    pub writable: bool,
    /// What it starts with; the rest is zero.
    pub(crate) contents: &'a [u8],
}

impl<'a> Device<'a> {
    /// The name that it was packed by: a config's, such as `mi300x`, or the stem of a TOML file. In the image, a zero
    /// byte follows this and every other name.
    pub fn name(&self) -> &'a str {
        text(self.image, self.record.name).unwrap_or_default()
    }

    /// The name of its generation's plugin, such as `gfx942`.
    pub fn generation(&self) -> &'a str {
        self.record.generation.as_str()
    }

    /// The kernel's name.
    pub fn kernel(&self) -> &'a str {
        text(self.image, self.record.kernel).unwrap_or_default()
    }

    /// The source line of the instruction that a finding names, if the compiler gave it one.
    pub fn line(&self, pc: u32) -> Option<u32> {
        self.lines.get(pc as usize).copied().filter(|&line| line != 0)
    }

    /// The buffer that argument `position` points into, counting from 0.
    pub fn argument(&self, position: usize) -> Option<Buffer<'a>> {
        buffer(self.image, self.buffers.get(*self.arguments.get(position)? as usize)?).ok()
    }

    /// All of global memory, by rising address.
    pub fn buffers(&self) -> impl Iterator<Item = Buffer<'a>> + use<'a> {
        let image = self.image;
        self.buffers.iter().filter_map(move |record| buffer(image, record).ok())
    }

    pub(super) fn read(image: &'a [u8], record: &'a DeviceRecord) -> Result<Self, ImageError> {
        text(image, record.name)?;
        text(image, record.kernel)?;
        require(!record.generation.as_str().is_empty(), "names")?;
        require(is_possible(record), "hardware")?;
        let kernel = Kernel::new(KernelParts {
            breadth: Breadth::Wave,
            wave_size: record.switches.mode().wave_size,
            code: table(image, record.code, "instructions")?,
            functions: table(image, record.functions, "functions")?,
            accesses: table(image, record.accesses, "accesses")?,
            matrices: table(image, record.matrices, "matrix instructions")?,
            orders: table(image, record.orders, "memory operations")?,
            constants: table(image, record.constants, "constants")?,
            lane_tables: table(image, record.lane_tables, "lane tables")?,
            needs: record.needs,
        })?;
        let explicit: &[Explicit] = table(image, record.explicit, "waits")?;
        let dangles =
            |code: &Instruction| matches!(*code, Instruction::Explicit { index } if index as usize >= explicit.len());
        require(!kernel.code.iter().any(dangles), "waits")?;
        let outline = Launch::outline(kernel, &record.shape, record.grid, record.lds_bytes.into());

        let buffers: &[BufferRecord] = table(image, record.buffers, "buffers")?;
        let arguments: &[u32] = table(image, record.arguments, "arguments")?;
        require(arguments.iter().all(|&index| index == NO_BUFFER || (index as usize) < buffers.len()), "arguments")?;
        Ok(Self {
            image,
            record,
            outline: outline.map_err(|_| ImageError::Malformed("launch sizes"))?,
            explicit,
            argument_block: check_buffers(image, buffers)?,
            lines: table(image, record.lines, "lines")?,
            buffers,
            arguments,
        })
    }
}

impl fmt::Debug for Device<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` on {} ({})", self.kernel(), self.name(), self.generation())
    }
}

fn text(image: &[u8], span: Span) -> Result<&str, ImageError> {
    let text = CStr::from_bytes_with_nul(table(image, span, "names")?).ok().and_then(|text| text.to_str().ok());
    text.ok_or(ImageError::Malformed("names"))
}

fn buffer<'a>(image: &'a [u8], record: &BufferRecord) -> Result<Buffer<'a>, ImageError> {
    let (bytes, contents) = (record.bytes as usize, table(image, record.contents, "buffers")?);
    let writable = record.writable == 1;
    require(
        if writable { contents.len() <= bytes } else { contents.len() == bytes && record.writable == 0 },
        "buffers",
    )?;
    Ok(Buffer { name: text(image, record.name)?, address: record.address, bytes, writable, contents })
}

/// Returns the argument block.
fn check_buffers<'a>(image: &'a [u8], records: &[BufferRecord]) -> Result<&'a [u8], ImageError> {
    let (mut free, mut argument_block) = (0, None);
    for record in records {
        let Buffer { address, bytes, contents, .. } = buffer(image, record)?;
        require((free..u64::from(GROUP_APERTURE) << 32).contains(&address), "buffers")?;
        free = address + bytes.max(1) as u64;
        argument_block = argument_block.or((address == ARGUMENTS).then_some(contents));
    }
    argument_block.ok_or(ImageError::Malformed("arguments"))
}

/// Whether the figures agree with each other, and are small enough for the core's 32-bit arithmetic.
fn is_possible(record: &DeviceRecord) -> bool {
    let DeviceRecord { shape, topology, switches, line_bytes, .. } = *record;
    let counts = [
        (topology.dies, 32),
        (topology.compute_units_per_die, 1024),
        (topology.shader_engines_per_die, 64),
        (topology.shader_arrays_per_engine, 16),
        (topology.compute_units_per_wgp, 2),
        (topology.simds_per_compute_unit, 16),
        (shape.waves_per_unit, 2048),
        (shape.lds_granule, 1 << 20),
        (line_bytes, 256),
    ];
    let per_unit = if switches.contains(Switches::CU_MODE) { 1 } else { topology.compute_units_per_wgp };
    counts.iter().all(|&(count, most)| (1..=most).contains(&count))
        && topology.compute_units_per_die.is_multiple_of(topology.compute_units_per_wgp)
        && shape.units == topology.dies * topology.compute_units_per_die / per_unit
        && shape.lds_per_unit <= 32 << 20
        && record.gds_bytes <= shape.gds_bytes
        && line_bytes.is_power_of_two()
        && line_bytes >= 16
        && Switches::all().contains(switches)
}
