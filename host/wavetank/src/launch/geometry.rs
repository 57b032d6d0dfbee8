//! The size of a launch's grid and of its workgroups.

use std::fmt::{self, Display};
use std::str::FromStr;

use wavetank_core::shape::Shape;
use wavetank_frontend::ir::Function;

use super::Launch;
use super::scalar::parse_count;
use crate::{Error, Result};

/// Work-items per workgroup where neither the launch nor the kernel says.
const USUAL_BLOCK: u32 = 256;
/// The longest side of such a workgroup, by the number of dimensions.
const USUAL_SIDES: [u32; 3] = [USUAL_BLOCK, 16, 8];

/// A size in one to three dimensions, none of them zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    sizes: [u32; 3],
    dimensions: u8,
}

impl Extent {
    /// The extent that has these `sizes`.
    pub fn new(sizes: &[u32]) -> Result<Self> {
        if !(1..=3).contains(&sizes.len()) || sizes.contains(&0) {
            return Err(Error::new("expected one to three sizes, each at least 1"));
        }
        Ok(Self { sizes: [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)), dimensions: sizes.len() as u8 })
    }

    fn count(self) -> u128 {
        self.sizes.into_iter().map(u128::from).product()
    }
}

impl FromStr for Extent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(&text.split(',').map(parse_count).collect::<Result<Vec<_>>>()?)
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sizes.map(|size| size.to_string())[..self.dimensions.into()].join(","))
    }
}

/// The size of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    /// In work-items. The last workgroups may be partial.
    WorkItems(Extent),
    /// In workgroups.
    Workgroups(Extent),
}

/// The sizes of a launch, with every default settled.
pub(super) struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dimensions: u8,
}

impl Geometry {
    /// With no grid, a launch is one workgroup if their size is known, or else has a work-item for each of the
    /// `first_length` elements of its first buffer.
    pub fn of(
        launch: &Launch,
        kernel: &Function,
        first_length: Option<u64>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let block = stated_block(launch, kernel)?;
        let grid = match (launch.grid, block) {
            (Some(grid), _) => grid,
            (None, Some(_)) => Grid::Workgroups(Extent::new(&[1])?),
            (None, None) => Grid::WorkItems(Extent::new(&[checked(first_length.unwrap_or(1).max(1))?])?),
        };
        let most = kernel.max_workgroup_size();
        let block = block.unwrap_or_else(|| usual_block(grid, most));
        if block.count() > most.into() {
            warnings.push(format!(
                "the kernel was compiled for workgroups of at most {most} work-items, and these have {}; \
                 reqd_work_group_size or __launch_bounds__ sets that limit",
                block.count()
            ));
        }
        let (Grid::WorkItems(extent) | Grid::Workgroups(extent)) = grid;
        let mut sizes = extent.sizes;
        if let Grid::Workgroups(_) = grid {
            for (size, side) in sizes.iter_mut().zip(block.sizes) {
                *size = checked(u64::from(*size) * u64::from(side))?;
            }
        }
        Ok(Self { grid: sizes, block: block.sizes, dimensions: extent.dimensions.max(block.dimensions) })
    }
}

impl Launch {
    /// The work-items in a workgroup of `kernel`, on a grid that is large enough.
    pub fn workgroup_size(&self, kernel: &Function, shape: &Shape) -> Result<u32> {
        let most = shape.max_workgroup_size;
        let Some(block) = stated_block(self, kernel)? else {
            return Ok(kernel.max_workgroup_size().clamp(1, USUAL_BLOCK).min(most));
        };
        let size = u32::try_from(block.count()).ok().filter(|&size| size <= most);
        size.ok_or_else(|| Error::new(format!("a block of {block} is more than the device's {most} work-items")))
    }
}

fn stated_block(launch: &Launch, kernel: &Function) -> Result<Option<Extent>> {
    let Some(sizes) = kernel.required_workgroup_size else { return Ok(launch.block) };
    let dimensions = sizes.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1);
    let required = Extent::new(&sizes[..dimensions]).map_err(|error| error.about("reqd_work_group_size"))?;
    match launch.block {
        Some(block) if block.sizes != sizes => {
            Err(Error::new(format!("the kernel requires a block of {required}, but got {block}"))
                .help("that is its reqd_work_group_size, which is the default"))
        }
        block => Ok(block.or(Some(required))),
    }
}

fn usual_block(grid: Grid, most: u32) -> Extent {
    let (Grid::WorkItems(extent) | Grid::Workgroups(extent)) = grid;
    let mut room = USUAL_BLOCK.min(most).max(1);
    let mut sizes = [1; 3];
    for (side, &whole) in sizes.iter_mut().zip(&extent.sizes[..extent.dimensions.into()]) {
        let longest = USUAL_SIDES[usize::from(extent.dimensions) - 1].min(room);
        *side = if matches!(grid, Grid::WorkItems(_)) { longest.min(whole) } else { longest };
        room /= *side;
    }
    Extent { sizes, ..extent }
}

fn checked(work_items: u64) -> Result<u32> {
    let error = |_| Error::new(format!("a grid has at most {} work-items in a dimension, not {work_items}", u32::MAX));
    u32::try_from(work_items).map_err(error)
}
