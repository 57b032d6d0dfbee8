//! How OpenCL C and LLVM IR spell things, for the parser and both printers.

use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering, Scope};

use crate::code::{Operator, Update};

/// Names and their meanings. Where several names mean the same, the first is printed.
pub struct Names<T: 'static>(&'static [(&'static str, T)]);

impl<T: Copy + PartialEq> Names<T> {
    pub fn meaning(&self, name: &str) -> Option<T> {
        self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, meaning)| meaning)
    }

    pub fn find(&self, meaning: T) -> Option<&'static str> {
        self.0.iter().find(|(_, known)| *known == meaning).map(|&(name, _)| name)
    }

    pub fn name(&self, meaning: T) -> &'static str {
        self.find(meaning).expect("the parser makes only what has a name")
    }
}

pub const OPENCL_ORDERS: Names<Ordering> = Names(&[
    ("memory_order_relaxed", Ordering::Monotonic),
    ("memory_order_acquire", Ordering::Acquire),
    ("memory_order_consume", Ordering::Acquire),
    ("memory_order_release", Ordering::Release),
    ("memory_order_acq_rel", Ordering::AcquireRelease),
    ("memory_order_seq_cst", Ordering::SequentiallyConsistent),
]);

pub const LLVM_ORDERS: Names<Ordering> = Names(&[
    ("monotonic", Ordering::Monotonic),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcquireRelease),
    ("seq_cst", Ordering::SequentiallyConsistent),
]);

pub const OPENCL_SCOPES: Names<Scope> = Names(&[
    ("memory_scope_sub_group", Scope::Wavefront),
    ("memory_scope_work_group", Scope::Workgroup),
    ("memory_scope_device", Scope::Agent),
    ("memory_scope_all_svm_devices", Scope::System),
    ("memory_scope_all_devices", Scope::System),
]);

pub const LLVM_SCOPES: Names<Scope> = Names(&[
    ("singlethread", Scope::SingleThread),
    ("wavefront", Scope::Wavefront),
    ("workgroup", Scope::Workgroup),
    ("cluster", Scope::Cluster),
    ("agent", Scope::Agent),
    ("system", Scope::System),
    ("", Scope::System),
]);

/// What follows `atomic_`: OpenCL 2's names.
pub const UPDATES: Names<Update> = Names(&[
    ("exchange", Update::Exchange),
    ("fetch_add", Update::Add),
    ("fetch_sub", Update::Subtract),
    ("fetch_and", Update::And),
    ("fetch_or", Update::Or),
    ("fetch_xor", Update::Xor),
    ("fetch_min", Update::Min),
    ("fetch_max", Update::Max),
]);

/// The operations of `atomicrmw`, which are also OpenCL 1's names.
pub const LLVM_UPDATES: Names<Update> = Names(&[
    ("xchg", Update::Exchange),
    ("add", Update::Add),
    ("sub", Update::Subtract),
    ("and", Update::And),
    ("or", Update::Or),
    ("xor", Update::Xor),
    ("min", Update::Min),
    ("max", Update::Max),
]);

pub const OPERATORS: Names<Operator> = Names(&[
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("<<", Operator::ShiftLeft),
    (">>", Operator::ShiftRight),
    ("<", Operator::Less),
    ("<=", Operator::LessOrEqual),
    (">", Operator::Greater),
    (">=", Operator::GreaterOrEqual),
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("&", Operator::And),
    ("^", Operator::Xor),
    ("|", Operator::Or),
]);

/// How tightly an operator binds in C, counting `||` as 1 and `&&` as 2.
pub fn precedence(operator: Operator) -> u8 {
    match operator {
        Operator::Or => 3,
        Operator::Xor => 4,
        Operator::And => 5,
        Operator::Equal | Operator::NotEqual => 6,
        Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => 7,
        Operator::ShiftLeft | Operator::ShiftRight => 8,
        Operator::Add | Operator::Subtract => 9,
        Operator::Multiply | Operator::Divide | Operator::Remainder => 10,
    }
}

/// LLVM's `syncscope("...")`.
pub fn syncscope(scope: Scope, one_as: bool) -> String {
    let name = match (scope, one_as) {
        (Scope::System, false) => "",
        (Scope::System, true) => "one-as",
        (_, false) => LLVM_SCOPES.name(scope),
        (_, true) => &format!("{}-one-as", LLVM_SCOPES.name(scope)),
    };
    format!("syncscope(\"{name}\")")
}

pub fn is_one_as(op: MemoryOp) -> bool {
    op.hints.contains(Hints::ONE_ADDRESS_SPACE)
}

/// Whether clang lowers an OpenCL scope on this operation to a `-one-as` one.
pub fn opencl_is_one_as(op: MemoryOp) -> bool {
    op.kind != OpKind::Fence && op.ordering != Ordering::SequentiallyConsistent
}
