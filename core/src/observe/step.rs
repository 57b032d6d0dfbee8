//! What an observer can see of a wave.

use crate::kernel::{Instruction, Kernel, Reg, Segment, Width};
use crate::memory::{AddressSpace, Region, lane_addresses};
use crate::wave::{Active, Parked, Registers, Wavefront};

/// An address for each lane.
pub type Addresses = [u64; 64];

/// Where the interpreter is.
pub(crate) struct Position<'a> {
    pub pc: u32,
    pub kernel: &'a Kernel<'a>,
    pub instruction: &'a Instruction,
    pub active: Active,
    /// The wave's number in its workgroup.
    pub index: u32,
    pub wave: &'a Wavefront,
    pub registers: Registers<'a>,
    pub lds: &'a [u8],
}

/// A wave that is about to run an instruction.
pub struct Step<'a> {
    position: Position<'a>,
    space: AddressSpace<'a>,
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub(super) fn new(position: Position<'a>, space: AddressSpace<'a>) -> Self {
        Self { position, space }
    }

    /// Where the instruction is.
    #[inline]
    pub fn pc(&self) -> u32 {
        self.position.pc
    }

    /// The kernel that it is in.
    #[inline]
    pub fn kernel(&self) -> &'a Kernel<'a> {
        self.position.kernel
    }

    /// The instruction.
    #[inline]
    pub fn instruction(&self) -> &'a Instruction {
        self.position.instruction
    }

    /// The lanes that run it.
    #[inline]
    pub fn active(&self) -> Active {
        self.position.active
    }

    /// The lanes that wait elsewhere.
    pub fn parked(&self) -> impl Iterator<Item = &'a Parked> + use<'a> {
        self.position.wave.parked()
    }

    /// The wave's number in its workgroup.
    #[inline]
    pub fn wave(&self) -> u32 {
        self.position.index
    }

    /// The first chunk of the running function's registers; zero in the kernel itself.
    #[inline]
    pub fn frame(&self) -> u32 {
        self.position.wave.frame.position
    }

    /// The first private address that is not in use.
    #[inline]
    pub fn stack_top(&self) -> u32 {
        self.position.wave.frame.stack_top
    }

    /// What `reg` holds in each lane up to the last active one.
    ///
    /// # Panics
    /// If the kernel has no such register.
    #[inline]
    pub fn values(&self, reg: Reg, width: Width) -> [u64; 64] {
        assert!(self.position.kernel.has_register(reg));
        match width {
            Width::Word => self.position.registers.map(reg, self.active(), |value: u32| value.into()),
            Width::Long => self.position.registers.map(reg, self.active(), |value: u64| value),
        }
    }

    /// The address of each lane up to the last active one, in the segment that the access names.
    ///
    /// # Panics
    /// If the instruction is no access.
    #[inline]
    pub fn addresses(&self) -> Addresses {
        let Instruction::Access { index } = *self.instruction() else { panic!("only an access has addresses") };
        lane_addresses(&self.position.kernel.accesses[index as usize], self.position.registers, self.active())
    }

    /// The `size` bytes (1, 2, 4 or 8) of shared memory at an address, if there are any.
    #[inline]
    pub fn read(&self, segment: Segment, address: u64, size: u8) -> Option<u64> {
        match segment.resolve(address) {
            (Segment::Group, address) => Region::read_only(0, self.position.lds).read(address, size),
            (Segment::Gds, address) => self.space.gds.read(address, size),
            (Segment::Private | Segment::Spill, _) => None,
            (_, address) => self.space.region(address)?.read(address, size),
        }
    }
}
