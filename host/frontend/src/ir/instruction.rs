//! Instructions and their operands. Flags that only license optimisation (`nsw`, `nnan`) are dropped.

#![allow(missing_docs, reason = "variants and fields carry the names of LLVM's language reference")]

use wavetank_core::legalizer::{Hints, Ordering, Scope, Spaces};

use super::{BlockId, FunctionId, LocalId, LocationId, TypeId, VariableId};

/// A value with its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: TypeId,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Local(LocalId),
    /// The address of a global variable.
    Variable(VariableId),
    /// The address of a function.
    Function(FunctionId),
    /// The bits of an integer or float of up to 64 bits, zero-extended.
    Bits(u64),
    /// The bits of a wider integer, least significant word first, zero-extended to whole words.
    WideBits(Box<[u64]>),
    /// `zeroinitializer` or `null`.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    /// A struct, array or vector, element by element.
    Aggregate(Box<[Operand]>),
    /// A `c"..."` array.
    Bytes(Box<[u8]>),
    /// A vector of equal elements.
    Splat(Box<Operand>),
    /// A constant expression.
    Expression(Box<Op>),
    /// A `metadata` argument: its string, or that of a node holding one string; else empty.
    Metadata(Box<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// The local that it defines, unless its type is `void`.
    pub result: Option<LocalId>,
    /// The type of its result.
    pub ty: TypeId,
    pub op: Op,
    /// Its line in the IR text.
    pub line: u32,
    /// Its `!dbg`.
    pub location: Option<LocationId>,
    /// Whether `afn`, `fast` or `!fpmath` lets the back end pick a cheaper, less exact sequence.
    pub approximate: bool,
}

/// What an instruction or constant expression computes.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Binary(BinaryOp, Operand, Operand),
    FNeg(Operand),
    ICmp(IntPredicate, Operand, Operand),
    FCmp(FloatPredicate, Operand, Operand),
    Cast(CastOp, Operand),
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    Freeze(Operand),
    /// Has an entry for every predecessor of its block.
    Phi(Box<[(Operand, BlockId)]>),

    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    /// `None` in the mask is an undefined element.
    ShuffleVector {
        first: Operand,
        second: Operand,
        mask: Box<[Option<u32>]>,
    },
    ExtractValue {
        aggregate: Operand,
        path: Box<[u32]>,
    },
    InsertValue {
        aggregate: Operand,
        element: Operand,
        path: Box<[u32]>,
    },

    Alloca {
        ty: TypeId,
        count: Option<Operand>,
        align: Option<u64>,
    },
    GetElementPtr {
        source: TypeId,
        base: Operand,
        indices: Box<[Operand]>,
    },
    Load {
        address: Operand,
        semantics: Semantics,
    },
    Store {
        address: Operand,
        value: Operand,
        semantics: Semantics,
    },
    AtomicRmw {
        op: RmwOp,
        address: Operand,
        value: Operand,
        semantics: Semantics,
    },
    CmpXchg {
        address: Operand,
        expected: Operand,
        new: Operand,
        semantics: Semantics,
        failure: Ordering,
    },
    /// `tagged` is the union of the fence's address-space tags; empty if it has none.
    Fence {
        semantics: Semantics,
        tagged: Spaces,
    },

    /// Calls of `llvm.dbg.*` are dropped by the parser.
    Call {
        callee: Operand,
        arguments: Box<[Operand]>,
    },
    InlineAsm {
        text: Box<str>,
        constraints: Box<str>,
        arguments: Box<[Operand]>,
    },

    Jump(BlockId),
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: Operand,
        default: BlockId,
        cases: Box<[(Operand, BlockId)]>,
    },
    Return(Option<Operand>),
    Unreachable,

    /// Valid LLVM that no GPU kernel can use (`invoke`, `va_arg`), by name. It may end a block. It is
    /// refused only if the launched kernel reaches it.
    Unsupported(Box<str>),
}

/// What an access or fence promises about ordering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantics {
    pub ordering: Ordering,
    pub scope: Scope,
    /// Every hint but [`Hints::RESULT_USED`], which only the whole function shows.
    pub hints: Hints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum BinaryOp {
    Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
    FAdd, FSub, FMul, FDiv, FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum IntPredicate { Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum FloatPredicate { False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Ueq, Ugt, Uge, Ult, Ule, Une, Uno, True }

/// `ptrtoaddr` is read as `PtrToInt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum CastOp {
    Trunc, ZExt, SExt, FpTrunc, FpExt, FpToUi, FpToSi, UiToFp, SiToFp, PtrToInt, IntToPtr, Bitcast, AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum RmwOp {
    Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, USubCond, USubSat,
    FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
}
