//! How instructions name their operands.

use bytemuck::{CheckedBitPattern, Pod, Zeroable};

use crate::shape::WaveSize;

/// Lanes that an operation handles in one piece: one AVX-512 vector of 32-bit values.
pub const CHUNK_LANES: usize = 16;

/// The unit of register storage, and of all storage that a caller lends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Chunk(pub [u32; CHUNK_LANES]);

/// The width of a register's lanes. Narrower values, booleans too, are held zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum Width {
    /// 32 bits.
    Word = 1,
    /// 64 bits.
    Long = 2,
}

impl Width {
    /// The narrowest width that holds `bits` bits, or the widest there is.
    pub const fn holding(bits: u32) -> Self {
        if bits <= 32 { Self::Word } else { Self::Long }
    }

    /// The number of bits.
    pub const fn bits(self) -> u32 {
        self as u32 * 32
    }

    /// The chunks that a scalar register of this width takes.
    pub const fn scalar_chunks(self) -> u32 {
        self as u32
    }

    /// The chunks that a vector register of this width takes, if it has `lanes` lanes.
    pub const fn vector_chunks(self, lanes: u32) -> u32 {
        self as u32 * lanes.div_ceil(CHUNK_LANES as u32)
    }
}

/// The lanes that a kernel's registers serve: its vectors have a value for each, and its scalars one for all.
///
/// Fast mode runs the waves of a broader kernel in *gangs*, which take each instruction together. The other modes
/// take only [`Wave`](Self::Wave).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    /// One wave.
    Wave,
    /// A gang of waves of one workgroup.
    Workgroup,
    /// A gang of waves of several workgroups.
    Workgroups,
}

impl Breadth {
    /// The lanes of a gang. With more, its registers would crowd the host's first-level cache.
    pub const GANG_LANES: u32 = 512;

    /// The lanes of a vector register.
    pub const fn lanes(self, wave_size: WaveSize) -> u32 {
        match self {
            Self::Wave => wave_size.lanes(),
            Self::Workgroup | Self::Workgroups => Self::GANG_LANES,
        }
    }
}

/// A register: a position in the running function's frame, or in the launch's constant bank.
///
/// A *vector* register has a value for each lane. A *scalar* register has one value for the whole wave,
/// stored [`CHUNK_LANES`] times. An operation steps through a scalar with a stride of zero, so one loop
/// serves every mix of scalar and vector operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Reg(u32);

impl Reg {
    const CONSTANT: u32 = 1;
    const VECTOR: u32 = 32;
    const FLAGS: u32 = size_of::<Chunk>() as u32 - 1;

    /// Positions must lie below this.
    pub const POSITIONS: u32 = u32::MAX / size_of::<Chunk>() as u32;
    /// Stands for an operand that an instruction does not have. Every constant bank starts with a zero.
    pub const NONE: Self = Self::constant(0, false);

    /// The register that starts at chunk `position` of the frame.
    pub const fn frame(position: u32, vector: bool) -> Self {
        Self(position * size_of::<Chunk>() as u32 + if vector { Self::VECTOR } else { 0 })
    }

    /// The register that starts at chunk `position` of the constant bank.
    pub const fn constant(position: u32, vector: bool) -> Self {
        Self(Self::frame(position, vector).0 | Self::CONSTANT)
    }

    /// Whether lanes can differ.
    #[inline(always)]
    pub const fn is_vector(self) -> bool {
        self.0 & Self::VECTOR != 0
    }

    /// Whether it lies in the constant bank.
    #[inline(always)]
    pub const fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    /// Its first chunk.
    #[inline(always)]
    pub const fn position(self) -> u32 {
        self.0 / size_of::<Chunk>() as u32
    }

    /// Where it starts, in bytes.
    #[inline(always)]
    pub(crate) const fn offset(self) -> usize {
        (self.0 & !Self::FLAGS) as usize
    }

    /// `amount`, a multiple of 32, for a vector, and zero for a scalar.
    #[inline(always)]
    pub(crate) const fn if_vector(self, amount: usize) -> usize {
        (self.0 & Self::VECTOR) as usize * (amount / Self::VECTOR as usize)
    }
}

impl core::fmt::Debug for Reg {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let bank = if self.is_constant() { "c" } else { "" };
        write!(f, "{bank}{}{}", if self.is_vector() { 'v' } else { 's' }, self.position())
    }
}
