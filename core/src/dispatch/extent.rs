//! The work-items that one workgroup covers.

use crate::kernel::Axis;
use crate::launch::Launch;

/// A workgroup's position and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// Its position in the grid.
    pub id: [u32; 3],
    /// Its work-items along each axis; fewer than the launch's at the far edges of the grid.
    pub size: [u32; 3],
    /// Fixed-point reciprocals of the work-items in a step along x, y and z, and in the whole workgroup.
    reciprocals: [u32; 4],
}

/// Enough to divide exactly for numbers up to the largest workgroup, and few enough for 32-bit products.
const FRACTION_BITS: u32 = 21;

impl Extent {
    pub(super) const NONE: Self = Self { id: [0; 3], size: [0; 3], reciprocals: [0; 4] };

    /// Becomes the extent of the workgroup with this number in dispatch order.
    pub(super) fn move_to(&mut self, launch: &Launch<'_>, workgroup: u64) {
        let [across, down, _] = launch.workgroups.map(u64::from);
        let row = workgroup / across;
        self.id = [workgroup % across, row % down, row / down].map(|id| id as u32);
        let (items, whole) = (launch.grid.items, launch.grid.workgroup);
        let size = [0, 1, 2].map(|axis| whole[axis].min(items[axis] - self.id[axis] * whole[axis]));
        if size != self.size {
            let [x, y, z] = size;
            self.size = size;
            self.reciprocals = [1, x, x * y, x * y * z].map(|step| (1u32 << FRACTION_BITS).div_ceil(step));
        }
    }

    /// How many work-items it has.
    pub fn workitems(&self) -> u32 {
        self.size.iter().product()
    }

    /// The position of the work-item that has this number, counting along x first.
    pub fn workitem(&self, number: u32) -> [u32; 3] {
        [Axis::X, Axis::Y, Axis::Z].map(|axis| self.projection(axis)(number))
    }

    /// Maps a work-item's number to its position along `axis`, without dividing.
    #[inline(always)]
    pub(crate) fn projection(&self, axis: Axis) -> impl Fn(u32) -> u32 + use<> {
        let axis = axis as usize;
        let (step, next, size) = (self.reciprocals[axis], self.reciprocals[axis + 1], self.size[axis]);
        #[inline(always)]
        move |number| ((number * step) >> FRACTION_BITS) - ((number * next) >> FRACTION_BITS) * size
    }
}
