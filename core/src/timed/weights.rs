//! What the hardware would issue for each instruction of a kernel. The caller estimates that, since it has the IR.

/// The cycles of one instruction. With no `issue` it is a copy that a compiler would remove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    /// Until its wave can issue again.
    pub issue: u16,
    /// Until its result can be used; no less than `issue`.
    pub latency: u16,
    /// For which it keeps the vector ALU of its SIMD from other waves.
    pub vector: u16,
    /// The same for the scalar ALU.
    pub scalar: u16,
}

/// How an access to global memory is issued. Other accesses ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Each lane moves `bytes`, from `offset` past its address. That may cover neighbouring accesses too.
    #[allow(missing_docs)]
    Vector { offset: i8, bytes: u8 },
    /// The same for a load that the wave makes once, through the scalar cache.
    #[allow(missing_docs)]
    Scalar { offset: i8, bytes: u8 },
    /// A neighbour covers it.
    Merged {
        /// Whether that neighbour is scalar.
        scalar: bool,
    },
    /// An atomic whose lanes are first combined into one.
    Combined,
}
