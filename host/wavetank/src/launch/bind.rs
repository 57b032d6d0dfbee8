//! Turning the description of a launch into memory and a dispatch for one kernel.

use std::collections::HashMap;

use wavetank_frontend::ir::FunctionId;
use wavetank_frontend::{ParameterKind, Signature};

use super::contents::Contents;
use super::geometry::Geometry;
use super::layout::{Leaf, POINTER_BYTES, Pointers};
use super::npy::Format;
use super::parameter::Slot;
use super::triton::{HIDDEN_ARGUMENTS, Metadata};
use super::{Array, Entry, Fill, Launch, Scalar, Value};
use crate::report::counted;
use crate::sim::{Argument, BufferId, DeviceMemory, Dispatch, Variables};
use crate::{Error, Result, Source};

/// A launch that is ready to run.
#[derive(Debug)]
pub struct Bound {
    /// The grid and the arguments.
    pub dispatch: Dispatch,
    /// The buffers and the module's variables, filled.
    pub memory: DeviceMemory,
    /// What is allowed, but probably not meant.
    pub warnings: Vec<String>,
    pub(super) buffers: Buffers,
}

impl Bound {
    /// The buffer of the argument at a position, such as `"0"`, or the one that has this name in the launch file.
    pub fn buffer(&self, position_or_name: &str) -> Result<BufferId> {
        let arguments = &self.buffers.arguments;
        let Ok(position) = position_or_name.parse::<usize>() else { return self.buffers.find(position_or_name) };
        match arguments.get(position) {
            Some(found) => found.ok_or_else(|| Error::new(format!("argument {position} is not a buffer"))),
            None => Err(Error::new(format!("there is no argument {position}: the {} count from 0", arguments.len()))),
        }
    }

    /// The type of the elements of each buffer that holds plain numbers.
    pub fn elements(&self) -> HashMap<BufferId, Scalar> {
        self.buffers.formats.iter().filter_map(|(&id, format)| Some((id, format.scalar?))).collect()
    }
}

/// What is known of the buffers of a launch besides their bytes.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// Every buffer, in the order in which they were made.
    pub all: Vec<BufferId>,
    pub formats: HashMap<BufferId, Format>,
    pub named: HashMap<String, BufferId>,
    /// The buffer that each argument points into, if it does.
    pub arguments: Vec<Option<BufferId>>,
}

impl Launch {
    /// Checks the launch against `kernel`, and makes its buffers.
    pub fn bind(&self, source: &Source, kernel: FunctionId) -> Result<Bound> {
        let signature = Signature::of(&source.module, kernel).map_err(|cause| source.error(cause))?;
        let slot = |(position, parameter)| Slot { position, parameter, types: &source.module.types };
        let slots: Vec<Slot> = signature.parameters.iter().enumerate().map(slot).collect();
        // Triton's hidden arguments may be given, but need not be.
        let scratch =
            source.triton.as_ref().filter(|_| self.arguments.len() != slots.len()).map(Metadata::scratch_bytes);
        let own = slots.len().saturating_sub(scratch.map_or(0, |sizes| sizes.len()));
        self.check_count(&source.name(kernel), &slots[..own])?;

        let (mut memory, mut buffers, mut warnings) = Default::default();
        let variables = Variables::load(source, &mut memory)?;
        let mut builder = Builder { memory: &mut memory, buffers: &mut buffers };
        builder.make_named(&self.buffers, &self.addresses)?;
        let bind = |(slot, entry): (&Slot, &Entry)| {
            builder.argument(slot, &entry.value, &mut warnings).map_err(|error| entry.blame(error))
        };
        let mut arguments: Vec<_> = slots.iter().zip(&self.arguments).map(bind).collect::<Result<_>>()?;
        for (name, entry) in &self.variables {
            builder.set_variable(source, &variables, name, &entry.value).map_err(|error| entry.blame(error))?;
        }

        let first_length = buffers.arguments.iter().flatten().next().map(|id| buffers.formats[id].count());
        let function = &source.module.functions[kernel.index()];
        let Geometry { grid, block, dimensions } = Geometry::of(self, function, first_length, &mut warnings)?;
        let groups = grid.iter().zip(block).map(|(size, side)| size.div_ceil(side).into()).fold(1, u64::saturating_mul);
        for ((label, bytes), _) in HIDDEN_ARGUMENTS.into_iter().zip(scratch.into_iter().flatten()).zip(&slots[own..]) {
            let buffer =
                (bytes > 0).then(|| memory.allocate(label, groups.saturating_mul(bytes.into()))).transpose()?;
            arguments.push(Argument::Value(buffer.map_or(0, |id| memory.address(id)).to_le_bytes().into()));
        }
        let mut dispatch = Dispatch {
            grid,
            block,
            dimensions,
            dynamic_lds: self.dynamic_lds(source),
            arguments,
            offset: self.offset,
            grid_sync: 0,
        };
        if self.cooperative {
            dispatch.make_cooperative(&mut memory)?;
        }
        Ok(Bound { dispatch, memory, warnings, buffers })
    }

    fn check_count(&self, kernel: &str, slots: &[Slot]) -> Result<()> {
        let (wanted, given) = (slots.len(), self.arguments.len());
        if wanted == given {
            return Ok(());
        }

        let error = Error::new(format!("`{kernel}` takes {}, but got {given}", counted(wanted, "argument")));
        let each: Vec<_> = slots.iter().map(|slot| format!("{} takes {}", slot.label(), slot.expected())).collect();
        Err(if each.is_empty() { error } else { error.help(each.join("\n")) })
    }
}

impl Buffers {
    pub fn find(&self, name: &str) -> Result<BufferId> {
        self.named.get(name).copied().ok_or_else(|| {
            let mut names: Vec<&str> = self.named.keys().map(String::as_str).collect();
            names.sort_unstable();
            Error::new(format!("the launch has no buffer called `{name}`")).suggest(name, names)
        })
    }
}

struct Builder<'a> {
    memory: &'a mut DeviceMemory,
    buffers: &'a mut Buffers,
}

impl Builder<'_> {
    /// Makes all the named buffers before it writes any pointer, as they may point at each other.
    fn make_named(&mut self, buffers: &[(String, Entry)], addresses: &HashMap<String, u64>) -> Result<()> {
        let mut unlinked = Vec::new();
        let (placed, free): (Vec<_>, Vec<_>) = buffers.iter().partition(|(name, _)| addresses.contains_key(name));
        for (name, entry) in placed.into_iter().chain(free) {
            let blame = move |error: Error| entry.blame(error.about(format!("buffer `{name}`")));
            let address = addresses.get(name).copied();
            let (id, pointers) = self.allocate(&format!("buffer `{name}`"), &entry.value, address).map_err(blame)?;
            self.buffers.named.insert(name.clone(), id);
            unlinked.push((id, pointers, blame));
        }
        unlinked.into_iter().try_for_each(|(id, pointers, blame)| self.link(id, pointers).map_err(blame))
    }

    fn argument(&mut self, slot: &Slot, value: &Value, warnings: &mut Vec<String>) -> Result<Argument> {
        let label = slot.label();
        let (argument, buffer) = match (slot.parameter.kind, value) {
            (ParameterKind::Local { .. }, &Value::Local(bytes)) => (Argument::Local(bytes), None),
            _ => {
                let mut layout = slot.lay_out(value)?;
                let mut link = || match value.is_pointer() {
                    true => self.resolve(&label, value).map(|(address, buffer)| (vec![(0, address)], buffer)),
                    false => Ok((self.addresses(&label, std::mem::take(&mut layout.pointers))?, None)),
                };
                let (addresses, buffer) = link().map_err(|error| error.about(&label))?;
                patch(&mut layout.bytes, &addresses).map_err(|error| error.about(&label))?;
                (Argument::Value(layout.bytes), buffer)
            }
        };
        // Zeros mean the same in every type, and bytes are how data of any type is passed.
        let is_zero = matches!(value, Value::Array(Array::Made { fill: Fill::Zero, .. }));
        let held = buffer.and_then(|id| self.buffers.formats[&id].scalar).filter(|held| !is_zero && held.size() > 1);
        if let Some((held, declared)) = held.zip(slot.declared()).filter(|&(a, b)| Leaf::from(a) != Leaf::from(b)) {
            warnings.push(format!("{label} points at {declared}, but its buffer holds {held}, which is not converted"));
        }
        self.buffers.arguments.push(buffer);
        Ok(argument)
    }

    fn set_variable(&mut self, source: &Source, variables: &Variables, name: &str, value: &Value) -> Result<()> {
        let variable = source.variable(name)?;
        let mut set = || {
            let id = variables.buffer(variable).ok_or_else(|| Error::new("it has no storage in global memory"))?;
            let used = self.memory.used_bytes(id).len();
            let (contents, bytes) = (Contents::of(value)?, self.memory.bytes_mut(id));
            let (wanted, given) = (bytes.len() as u64, contents.format.bytes());
            if wanted != given {
                return Err(Error::new(format!("it has {wanted} bytes, but got {given}")));
            }
            bytes[..used].fill(0);
            let pointers = contents.write(bytes)?;
            self.link(id, pointers)
        };
        set().map_err(|error| error.about(format!("variable `{name}`")))
    }

    fn allocate<'v>(
        &mut self,
        label: &str,
        value: &'v Value,
        address: Option<u64>,
    ) -> Result<(BufferId, Pointers<'v>)> {
        let contents = Contents::of(value)?;
        let bytes = contents.format.bytes();
        let id = match address {
            None => self.memory.allocate(label, bytes)?,
            Some(address) if self.memory.is_free(address, bytes) => {
                self.memory.allocate_at(address, label.into(), bytes)?
            }
            Some(address) => return Err(Error::new(format!("there is no room for its {bytes} bytes at {address:#x}"))),
        };
        self.buffers.all.push(id);
        self.buffers.formats.insert(id, contents.format.clone());
        Ok((id, contents.write(self.memory.bytes_mut(id))?))
    }

    fn link(&mut self, id: BufferId, pointers: Pointers) -> Result<()> {
        let label = self.memory.name(id).to_owned();
        let addresses = self.addresses(&label, pointers)?;
        patch(self.memory.bytes_mut(id), &addresses)
    }

    /// The address for each of the `pointers` of `owner`, with its offset.
    fn addresses(&mut self, owner: &str, pointers: Pointers) -> Result<Vec<(u64, u64)>> {
        let resolve = |(at, target)| Ok((at, self.resolve(&format!("the buffer at byte {at} of {owner}"), target)?.0));
        pointers.into_iter().map(resolve).collect()
    }

    /// The address that `pointer` stands for, and its buffer. A new buffer is called `label`.
    fn resolve(&mut self, label: &str, pointer: &Value) -> Result<(u64, Option<BufferId>)> {
        let (id, offset) = match pointer {
            Value::Null => return Ok((0, None)),
            Value::Pointer { buffer, offset } => (self.buffers.find(buffer)?, *offset),
            _ => {
                let (id, pointers) = self.allocate(label, pointer, None)?;
                self.link(id, pointers)?;
                (id, 0)
            }
        };
        let size = self.memory.bytes(id).len();
        if offset > size as u64 {
            return Err(Error::new(format!("offset {offset} is past the {size} bytes of {}", self.memory.name(id))));
        }
        Ok((self.memory.address(id) + offset, Some(id)))
    }
}

fn patch(bytes: &mut [u8], addresses: &[(u64, u64)]) -> Result<()> {
    let size = bytes.len();
    for &(offset, address) in addresses {
        let field = usize::try_from(offset).ok().and_then(|start| bytes.get_mut(start..)?.first_chunk_mut());
        let field: &mut [u8; POINTER_BYTES] =
            field.ok_or_else(|| Error::new(format!("a pointer at byte {offset} does not fit in its {size} bytes")))?;
        *field = address.to_le_bytes();
    }
    Ok(())
}
