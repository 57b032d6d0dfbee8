//! What the source meant by an instruction, where the instruction alone does not tell.

/// The part that an instruction plays in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Nothing more is known.
    #[default]
    Plain,
    /// A store of all that a load read. Some of it may be padding, so it is a use only if none of it is defined.
    Copy,
    /// A store of one piece of a longer copy. All of it may be padding, so it is never a use.
    PieceOfCopy,
    /// A store of a step from the old value, as in `x++`. Two lanes that agree on the result have lost a step.
    Update,
    /// An `or` that combines whole values. Any other is taken to pack fields side by side.
    Merge,
}
