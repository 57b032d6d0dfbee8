//! What one launch of a kernel is given.

/// The value of one kernel argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Its little-endian bytes. A buffer is the eight bytes of its [`super::DeviceMemory::address`].
    Value(Vec<u8>),
    /// A pointer to this many bytes of each workgroup's LDS.
    Local(u32),
}

/// The grid and the arguments of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// Work-items in all, in each dimension.
    pub grid: [u32; 3],
    /// Work-items per workgroup, in each dimension.
    pub block: [u32; 3],
    /// How many dimensions the launch has: 1 to 3.
    pub dimensions: u8,
    /// Bytes of dynamic LDS, besides those of [`Argument::Local`] arguments.
    pub dynamic_lds: u32,
    /// One value for each of the kernel's parameters.
    pub arguments: Vec<Argument>,
}
