//! A workgroup's LDS in one launch: the static variables, the dynamic LDS, then each `local:` argument.

use std::ops::Range;

use wavetank_frontend::ir::FunctionId;
use wavetank_frontend::{LdsLayout, ParameterKind, Signature};

use crate::Source;
use crate::device::Device;
use crate::report::{Finding, Kind};

/// Where the parts of LDS lie whose sizes a launch gives.
#[derive(Clone, Debug)]
pub struct LdsMap {
    /// The dynamic LDS.
    pub dynamic: Range<u64>,
    /// Each `local:` argument's position among the arguments, and its bytes.
    pub locals: Vec<(usize, Range<u64>)>,
}

impl LdsMap {
    /// `sizes` has one entry for each argument; those of the arguments that are not `local:` are ignored.
    pub fn new(layout: &LdsLayout, signature: &Signature, dynamic: u32, sizes: impl Iterator<Item = u32>) -> Self {
        let start = u64::from(layout.fixed_size);
        let mut map = Self { dynamic: start..start + u64::from(dynamic), locals: Vec::new() };
        for (position, (parameter, size)) in signature.parameters.iter().zip(sizes).enumerate() {
            if let ParameterKind::Local { align } = parameter.kind {
                let start = map.bytes().next_multiple_of(align.into());
                map.locals.push((position, start..start + u64::from(size)));
            }
        }
        map
    }

    /// The bytes that a workgroup asks for.
    pub fn bytes(&self) -> u64 {
        self.locals.last().map_or(self.dynamic.end, |(_, range)| range.end)
    }
}

/// The finding that `kernel`, with `fixed` bytes of static LDS and `total` in all, needs more than `limit`.
pub fn lds_overflow(
    source: &Source,
    kernel: FunctionId,
    device: &Device,
    fixed: u32,
    total: u64,
    limit: u32,
) -> Finding {
    let (name, function) = (source.name(kernel), &source.module.functions[kernel.index()]);
    let message = format!("`{name}` needs {total} bytes of LDS; a workgroup on {} has {limit}", device.name());
    let first = function.instructions().find_map(|instruction| instruction.location);
    let place = source.trace(&[(function.line, first)]).pop().unwrap_or_default();
    Finding::new(Kind::LdsOverflow, message)
        .at(place.labelled("in this kernel"))
        .note(format!("its variables take {fixed} bytes, and the launch adds {}", total - u64::from(fixed)))
}
