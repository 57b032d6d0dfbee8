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

    /// The position of the workgroup with this number in dispatch order.
    #[inline(always)]
    pub(super) fn id_of(launch: &Launch<'_>, workgroup: u64) -> [u32; 3] {
        let (across, down) = (u64::from(launch.workgroups[0]), u64::from(launch.workgroups[1]));
        if workgroup < across {
            return [workgroup as u32, 0, 0];
        }
        let row = workgroup / across;
        [(workgroup % across) as u32, (row % down) as u32, (row / down) as u32]
    }

    #[inline(always)]
    fn size_at(launch: &Launch<'_>, id: [u32; 3]) -> [u32; 3] {
        let (items, whole) = (launch.grid.items, launch.grid.workgroup);
        let size = |axis: usize| whole[axis].min(items[axis] - id[axis] * whole[axis]);
        [size(0), size(1), size(2)]
    }

    /// Whether the workgroup with this number has the same size.
    #[inline(always)]
    pub(crate) fn is_like(&self, launch: &Launch<'_>, workgroup: u64) -> bool {
        !launch.has_partial_workgroups || self.size == Self::size_at(launch, Self::id_of(launch, workgroup))
    }

    /// Becomes the extent of the workgroup with this number.
    pub(super) fn move_to(&mut self, launch: &Launch<'_>, workgroup: u64) {
        self.id = Self::id_of(launch, workgroup);
        let size = Self::size_at(launch, self.id);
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
