//! Writing [images](wavetank_core::image) for an embedded core.

use std::collections::{HashMap, HashSet};

use bytemuck::Zeroable;
use wavetank_core::image::Image;
use wavetank_core::image::format::{
    ALIGN, BufferRecord, DeviceRecord, Header, MAGIC, MAX_DEVICES, NO_BUFFER, Span, Stored, Switches, VERSION, checksum,
};
use wavetank_core::memory::layout::{ARGUMENTS, VARIABLES};
use wavetank_core::plugin::Name;
use wavetank_frontend::lower::Globals;
use wavetank_frontend::{ParameterKind, Reach};
use xxhash_rust::xxh3::xxh3_128;

use crate::report::Finding;
use crate::sim::{Argument, DeviceMemory, Dispatch, Ending, Program};
use crate::{Error, Result};

/// An image that is being written.
#[derive(Debug)]
pub struct Packer {
    /// Words keep the bytes aligned. The first ones are left for the header.
    words: Vec<u64>,
    devices: Vec<DeviceRecord>,
    /// Where each table is, by the hash of its bytes. Devices share most of theirs.
    offsets: HashMap<u128, u32>,
}

/// A whole image.
#[derive(Clone, Debug)]
pub struct Packed(Vec<u64>);

impl Packed {
    /// What its file holds.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    /// The image, as an embedded core sees it.
    pub fn open(&self) -> Result<Image<'_>> {
        Image::open(self.bytes()).map_err(Error::new)
    }
}

impl Default for Packer {
    fn default() -> Self {
        Self { words: vec![0; size_of::<Header>().div_ceil(ALIGN)], devices: Vec::new(), offsets: HashMap::new() }
    }
}

impl Packer {
    /// Adds the device of `program`, with a launch on it. If that could never start, returns why and adds nothing.
    pub fn add(&mut self, program: &Program, dispatch: &Dispatch, memory: &mut DeviceMemory) -> Result<Vec<Finding>> {
        let (name, device) = (program.source().name(program.function()), program.device());
        if program.lowered().prints {
            return Err(Error::new(format!("`{name}` calls printf, and an image has nowhere to print")));
        } else if self.devices.len() == MAX_DEVICES {
            return Err(Error::new(format!("an image holds at most {MAX_DEVICES} devices")));
        }
        let (mut lds_bytes, mut gds_bytes) = (0, 0);
        let outcome = program.drive(dispatch, memory, |stage| {
            (lds_bytes, gds_bytes) = (stage.launch.slot_layout().lds_bytes, stage.space.gds.addresses().end as u32);
            Ok(Ending::Finished)
        })?;
        if !outcome.findings.is_empty() {
            return Ok(outcome.findings);
        }
        let buffers = self.buffers(program, &program.argument_block(dispatch, &program.lds_map(dispatch))?, memory)?;
        let (kernel, hardware) = (program.kernel(), program.hardware());
        let record = DeviceRecord {
            name: self.text(device.name())?,
            generation: Name::new(device.generation().plugin.name()),
            processor: device.policy(program.mode())?.target().processor,
            switches: Switches::new(program.mode(), hardware.machine.assumptions),
            features: hardware.machine.features,
            shape: hardware.shape,
            topology: hardware.topology,
            cache_bytes: hardware.cache_bytes,
            line_bytes: hardware.line_bytes,
            kernel: self.text(&name)?,
            needs: kernel.needs,
            code: self.table(kernel.code)?,
            functions: self.table(kernel.functions)?,
            accesses: self.table(kernel.accesses)?,
            matrices: self.table(kernel.matrices)?,
            orders: self.table(kernel.orders)?,
            constants: self.table(kernel.constants)?,
            lane_tables: self.table(kernel.lane_tables)?,
            explicit: self.table(program.explicit())?,
            lines: self.table(&lines(program))?,
            grid: dispatch.core_grid(),
            lds_bytes,
            gds_bytes,
            buffers: self.table(&buffers)?,
            arguments: self.table(&argument_buffers(program, dispatch, memory, &buffers))?,
        };
        self.devices.push(record);
        Ok(Vec::new())
    }

    /// The image of the devices that were added.
    pub fn finish(mut self) -> Result<Packed> {
        let devices = std::mem::take(&mut self.devices);
        let devices = self.table(&devices)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words);
        let header = Header { magic: MAGIC, version: VERSION, checksum: 0, bytes: bytes.len() as u32, devices };
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        let header = Header { checksum: checksum(bytes), ..header };
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        Ok(Packed(self.words))
    }

    fn buffers(
        &mut self,
        program: &Program,
        argument_block: &[u8],
        memory: &DeviceMemory,
    ) -> Result<Vec<BufferRecord>> {
        // A large variable that is empty and only other kernels use, such as the heap, would only take up storage.
        let unreached = unreached_variables(program);
        let is_idle = |id| unreached.contains(&memory.address(id)) && memory.used_bytes(id).is_empty();
        let own = memory
            .buffers()
            .filter(|&id| !is_idle(id))
            .map(|id| (memory.address(id), memory.name(id), memory.bytes(id), memory.is_writable(id)));
        let mut all: Vec<_> = own.chain([(ARGUMENTS, "the arguments", argument_block, false)]).collect();
        all.sort_unstable_by_key(|&(address, ..)| address);
        let record = |(address, name, contents, writable): (u64, &str, &[u8], bool)| {
            let too_large = |_| Error::new(format!("{name} has 4 GiB or more, which is too much for an image"));
            let bytes = u32::try_from(contents.len()).map_err(too_large)?;
            let used = contents.iter().rposition(|&byte| byte != 0 || !writable).map_or(0, |last| last + 1);
            let (name, contents) = (self.text(name)?, self.table(&contents[..used])?);
            Ok(BufferRecord { address, bytes, writable: writable.into(), name, contents })
        };
        all.into_iter().map(record).collect()
    }

    fn text(&mut self, text: &str) -> Result<Span> {
        self.table((text.replace('\0', "\\0") + "\0").as_bytes())
    }

    fn table<T: Stored>(&mut self, entries: &[T]) -> Result<Span> {
        let (start, words) = (self.words.len(), size_of_val(entries).div_ceil(ALIGN));
        if entries.is_empty() {
            return Ok(Span::zeroed());
        } else if u32::try_from((start + words) * ALIGN).is_err() {
            return Err(Error::new("the image would have 4 GiB or more, which is past the format's limit"));
        }
        self.words.resize(start + words, 0);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words[start..]);
        entries.iter().zip(bytes.chunks_exact_mut(size_of::<T>())).for_each(|(entry, place)| entry.store(place));
        let offset = *self.offsets.entry(xxh3_128(bytes)).or_insert((start * ALIGN) as u32);
        if offset as usize != start * ALIGN {
            self.words.truncate(start);
        }
        Ok(Span { offset, count: entries.len() as u32 })
    }
}

/// The addresses of the variables that the kernel does not name.
fn unreached_variables(program: &Program) -> HashSet<u64> {
    let module = &program.source().module;
    let reached = HashSet::<_>::from_iter(Reach::of(module, program.function()).variables);
    let variables = Globals::at(module, VARIABLES).variables.into_iter();
    variables.filter(|variable| !reached.contains(&variable.id)).map(|variable| variable.address).collect()
}

/// The source line of each instruction.
fn lines(program: &Program) -> Vec<u32> {
    // Finding a place looks at the file system, and many instructions share one.
    let mut known = HashMap::new();
    let line = |pc| {
        let locations: Vec<_> =
            program.lowered().origins(pc).map(|origin| origin.location.ok_or(origin.line)).collect();
        *known.entry(locations).or_insert_with(|| program.place(pc).line)
    };
    (0..program.kernel().code.len() as u32).map(line).collect()
}

/// The index in `buffers` of what each argument points into.
fn argument_buffers(
    program: &Program,
    dispatch: &Dispatch,
    memory: &DeviceMemory,
    buffers: &[BufferRecord],
) -> Vec<u32> {
    let index = |kind, argument: &Argument| {
        let (ParameterKind::Buffer, Argument::Value(bytes)) = (kind, argument) else { return None };
        let (id, _) = memory.find(u64::from_le_bytes(*bytes.first_chunk()?))?;
        buffers.binary_search_by_key(&memory.address(id), |buffer| buffer.address).ok()
    };
    let arguments = program.signature().parameters.iter().zip(&dispatch.arguments);
    arguments.map(|(parameter, argument)| index(parameter.kind, argument).map_or(NO_BUFFER, |at| at as u32)).collect()
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct TheManualsExampleCompiles;
