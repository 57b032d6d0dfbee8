//! Naming an address by the buffer or variable that it is in or near.

use std::ops::Range;

use wavetank_core::kernel::Segment;
use wavetank_core::memory::layout::{ARGUMENTS, SPACING};

use super::Witness;
use crate::report::counted;
use crate::sim::argument_label;

/// Addresses below this are taken to be a null pointer and an offset.
const NEAR_NULL: u64 = 1 << 32;

/// Some addresses that have a name.
pub(super) struct Area {
    pub range: Range<i128>,
    pub name: String,
}

impl Area {
    fn new(range: Range<u64>, name: impl Into<String>) -> Self {
        Self { range: range.start.into()..range.end.into(), name: name.into() }
    }

    fn distance(&self, address: i128) -> i128 {
        (self.range.start - address).max(address + 1 - self.range.end).max(0)
    }
}

impl Witness<'_> {
    /// Says what is at an address, as in "byte 8 of argument 0 (`flags`)".
    pub fn address(&self, segment: Segment, address: u64) -> String {
        let position = position(segment, address);
        match self.nearest(segment, address).filter(|area| area.range.contains(&position)) {
            Some(area) => format!("byte {} of {}", position - area.range.start, area.name),
            None => format!("{} address {address:#x}", segment_name(segment)),
        }
    }

    /// Says where `bytes` bytes that are out of bounds lie, and gives any further fact about that. They are
    /// placed against the area that is nearest to `anchor`.
    pub(super) fn stray_address(
        &self,
        segment: Segment,
        address: u64,
        bytes: u8,
        anchor: u64,
    ) -> (String, Option<String>) {
        let is_global = matches!(segment, Segment::Global | Segment::ReadOnly);
        if let Some(name) = self.memory.freed(address).filter(|_| is_global) {
            return (format!("in {name}, which has been freed"), None);
        }
        let Some(Area { range, name }) = self.nearest(segment, anchor) else {
            return match segment {
                _ if is_global && address.wrapping_add(NEAR_NULL) < 2 * NEAR_NULL => {
                    ("through a null pointer".into(), Some(format!("the address is {address:#x}")))
                }
                _ if is_global => (format!("at address {address:#x}, which is in no buffer"), None),
                Segment::Group => {
                    ("in LDS, of which the launch has none".into(), Some(format!("the address is {address}")))
                }
                _ => (format!("at private address {}, outside the work-item's variables", address as i32), None),
            };
        };
        let (offset, size) = (position(segment, address) - range.start, range.end - range.start);
        let relation = match offset {
            ..0 => format!("{} before the start of", counted(-offset, "byte")),
            _ if offset < size => "across the end of".into(),
            _ if offset == size => "just past the end of".into(),
            _ => format!("{} past the end of", counted(offset - size, "byte")),
        };
        let mut fact = format!("{name} has {}, and the access is at byte {offset}", counted(size, "byte"));
        let width = i128::from(bytes);
        if width > 1 && offset % width == 0 && size % width == 0 {
            fact += &format!(": element {} of {}, at {width} bytes each", offset / width, size / width);
        }
        (format!("{relation} {name}"), Some(fact))
    }

    /// The named area that holds `address`, or else the one that it most likely strayed from.
    pub(super) fn nearest(&self, segment: Segment, address: u64) -> Option<Area> {
        let position = position(segment, address);
        let areas = match segment {
            Segment::Group => self.lds_areas(),
            Segment::Gds => vec![Area::new(0..self.program.shape().gds_bytes.into(), "GDS")],
            Segment::Private | Segment::Spill => Vec::new(),
            Segment::Global | Segment::ReadOnly | Segment::Flat => {
                let arguments = ARGUMENTS..ARGUMENTS + u64::from(self.program.signature().size);
                let named = self.memory.neighbours(address).chain([(arguments, "the kernel's arguments")]);
                named.map(|(range, name)| Area::new(range, name)).collect()
            }
        };
        // Where areas tie, the later is the empty one that the launch should have given a size.
        let nearest = areas.into_iter().rev().min_by_key(|area| area.distance(position));
        nearest.filter(|area| area.distance(position) < (SPACING / 2).into())
    }

    fn lds_areas(&self) -> Vec<Area> {
        let (source, variables) = (self.program.source(), &self.program.lds_layout().variables);
        let named = variables.iter().map(|variable| {
            let (name, start) = (source.variable_name(variable.id), u64::from(variable.offset));
            match variable.size {
                0 => Area::new(self.lds.dynamic.clone(), format!("the dynamic LDS `{name}`")),
                size => Area::new(start..start + u64::from(size), format!("the LDS variable `{name}`")),
            }
        });
        let locals = self.lds.locals.iter().map(|(position, range)| {
            let label = argument_label(*position, &self.program.signature().parameters[*position]);
            Area::new(range.clone(), format!("the LDS of {label}"))
        });
        let mut areas: Vec<_> = named.chain(locals).collect();
        if !self.lds.dynamic.is_empty() && variables.iter().all(|variable| variable.size > 0) {
            areas.push(Area::new(self.lds.dynamic.clone(), "the dynamic LDS"));
        }
        areas
    }
}

/// An address as a number that a negative index makes negative.
fn position(segment: Segment, address: u64) -> i128 {
    match segment {
        Segment::Group | Segment::Gds => (address as i32).into(),
        _ => address.into(),
    }
}

fn segment_name(segment: Segment) -> &'static str {
    match segment {
        Segment::Global | Segment::ReadOnly | Segment::Flat => "global",
        Segment::Group => "LDS",
        Segment::Gds => "GDS",
        Segment::Private | Segment::Spill => "private",
    }
}
