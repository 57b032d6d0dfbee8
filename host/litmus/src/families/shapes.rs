//! The shapes, with their synchronisation left open.
//!
//! `x` and `z` are data, `f` and `y` are flags, and `g` is a flag between siblings in one workgroup. In a line of
//! code, `$` stands for a memory order and scope.

use super::Family::{self, *};
use super::setting::Form::{self, *};
use Seat::{Away, Home, Third};
use Step::{Acquire, AcquireRelease, Code, Gap, Release, Sync};

pub struct Shape {
    pub name: &'static str,
    pub family: Family,
    pub forms: &'static [Form],
    /// Whether it is also written with flat pointers.
    pub flat: bool,
    pub threads: &'static [(Seat, &'static [Step])],
    /// The outcome that must not appear.
    pub weak: &'static str,
}

/// Threads with the same seat share a workgroup. How far apart seats are is up to the setting.
#[derive(Clone, Copy, PartialEq)]
pub enum Seat {
    Home,
    Away,
    Third,
}

#[derive(Clone, Copy)]
pub enum Step {
    /// A line whose atomic, if it has one, orders nothing, unless the form is [`SeqCst`].
    Code(&'static str),
    /// A line whose atomic is released.
    Release(&'static str),
    /// A line whose atomic is acquired.
    Acquire(&'static str),
    /// Both.
    AcquireRelease(&'static str),
    /// Where a form with seq_cst fences puts one.
    Gap,
    /// A barrier between the form's workgroup fences.
    Sync,
}

impl Step {
    pub fn code(self) -> Option<&'static str> {
        match self {
            Code(code) | Release(code) | Acquire(code) | AcquireRelease(code) => Some(code),
            Gap | Sync => None,
        }
    }
}

/// Every way to release and acquire.
const ALL: &[Form] =
    &[Access, AccessOneAs, Fence, FenceOneAs, Tagged, FullFence, SeqCst, SeqCstFence, AccessToFence, FenceToAccess];
/// One of each code sequence.
const MAIN: &[Form] = &[Access, AccessOneAs, Fence, SeqCst];
const BASIC: &[Form] = &[Access, Fence];
const CHAINED: &[Form] = &[Access, Fence, FullFence];
const FENCES: &[Form] = &[Fence, FenceOneAs, Tagged, SeqCstFence];
const TOTAL_ORDER: &[Form] = &[SeqCst, SeqCstFence];
const UNORDERED: &[Form] = &[Relaxed];

const WRITE_X: Step = Code("*x = 1;");
const PUT_X: Step = Code("atomic_store_explicit(x, 1, $);");
const PUT_Y: Step = Code("atomic_store_explicit(y, 1, $);");
const GET_X: Step = Code("r0 = atomic_load_explicit(x, $);");
const GET_Y: Step = Code("r0 = atomic_load_explicit(y, $);");
const THEN_GET_X: Step = Code("r1 = atomic_load_explicit(x, $);");
const THEN_GET_Y: Step = Code("r1 = atomic_load_explicit(y, $);");
const SIGNAL_F: Step = Release("atomic_store_explicit(f, 1, $);");
const SIGNAL_G: Step = Release("atomic_store_explicit(g, 1, $);");
const SIGNAL_Y: Step = Release("atomic_store_explicit(y, 1, $);");
const SEE_F: Step = Acquire("r0 = atomic_load_explicit(f, $);");
const SEE_G: Step = Acquire("r0 = atomic_load_explicit(g, $);");
const SEE_Y: Step = Acquire("r0 = atomic_load_explicit(y, $);");
const IF_SEEN_READ_X: Step = Code("if (r0) r1 = *x;");
const PUBLISH: (Seat, &[Step]) = (Home, &[WRITE_X, SIGNAL_F]);
const CONSUME: (Seat, &[Step]) = (Away, &[SEE_F, IF_SEEN_READ_X]);
const STALE: &str = r"1:r0=1 /\ 1:r1=0";
const STALE_AFTER_TWO: &str = r"1:r0=1 /\ 2:r0=1 /\ 2:r1=0";
const COUNT: Step = Code("atomic_fetch_add_explicit(x, 1, $);");
const CLAIM: Step = Code("r1 = atomic_compare_exchange_strong_explicit(x, &r0, 1, $);");
const ARRIVE: Step = AcquireRelease("r0 = atomic_fetch_add_explicit(f, 1, $);");
const CRITICAL_SECTION: &[Step] = &[
    Acquire("while (atomic_exchange_explicit(f, 1, $)) {}"),
    Code("*x += 1;"),
    Release("atomic_store_explicit(f, 0, $);"),
];

const fn shape(
    name: &'static str,
    family: Family,
    forms: &'static [Form],
    threads: &'static [(Seat, &'static [Step])],
    weak: &'static str,
) -> Shape {
    Shape { name, family, forms, flat: false, threads, weak }
}

const fn also_flat(shape: Shape) -> Shape {
    Shape { flat: true, ..shape }
}

#[rustfmt::skip]
pub const SHAPES: &[Shape] = &[
    // Plain data may sit in any cache, so these need every write-back and invalidate.
    also_flat(shape("MP", MessagePassing, ALL, &[PUBLISH, CONSUME], STALE)),
    // A branch on the flag waits for it anyway; without one, only the acquire's own wait does.
    also_flat(shape("MP-unguarded", MessagePassing, ALL, &[(Home, &[PUT_X, SIGNAL_F]), (Away, &[SEE_F, THEN_GET_X])], STALE)),
    shape("MP-overwrite", MessagePassing, ALL, &[PUBLISH, (Away, &[SEE_F, Code("if (r0) *x = 2;")])], r"1:r0=1 /\ x=1"),
    // The copy that a store leaves in its own caches must not hide the reply.
    shape("MP-reply", MessagePassing, BASIC, &[
        (Home, &[WRITE_X, SIGNAL_F, SEE_Y, IF_SEEN_READ_X]),
        (Away, &[SEE_F, Code("if (r0) {"), Code("*x = 2;"), SIGNAL_Y, Code("}")]),
    ], r"0:r0=1 /\ 0:r1=1"),

    // A release waits for earlier loads too.
    also_flat(shape("LB-plain", LoadBuffering, ALL, &[
        (Home, &[Code("r0 = *x;"), SIGNAL_F]),
        (Away, &[SEE_F, Code("if (r0) *x = 1;")]),
    ], r"0:r0=1 /\ 1:r0=1")),
    shape("LB", LoadBuffering, ALL, &[(Home, &[GET_X, SIGNAL_F]), (Away, &[SEE_F, PUT_X])], r"0:r0=1 /\ 1:r0=1"),

    // These also need the scope bits on loads and stores, which message passing does not.
    also_flat(shape("SB", StoreBuffering, TOTAL_ORDER, &[(Home, &[PUT_X, Gap, GET_Y]), (Away, &[PUT_Y, Gap, GET_X])], r"0:r0=0 /\ 1:r0=0")),
    shape("SB-rmw", StoreBuffering, TOTAL_ORDER, &[
        (Home, &[Code("atomic_exchange_explicit(x, 1, $);"), Gap, GET_Y]),
        (Away, &[PUT_Y, Gap, Code("r0 = atomic_fetch_add_explicit(x, 2, $);")]),
    ], r"0:r0=0 /\ 1:r0=0"),
    // One of the links in the total order is between siblings, at their own scope.
    shape("SB-siblings", StoreBuffering, &[SeqCst], &[
        (Home, &[PUT_X, SEE_G]),
        (Home, &[SIGNAL_G, GET_Y]),
        (Away, &[PUT_Y, GET_X]),
    ], r"0:r0=0 /\ 1:r0=0 /\ 2:r0=0"),
    shape("R", StoreBuffering, TOTAL_ORDER, &[
        (Home, &[PUT_X, Gap, PUT_Y]),
        (Away, &[Code("atomic_store_explicit(y, 2, $);"), Gap, GET_X]),
    ], r"y=2 /\ 1:r0=0"),
    shape("2+2W", TwoPlusTwoWrites, TOTAL_ORDER, &[
        (Home, &[PUT_X, Gap, Code("atomic_store_explicit(y, 2, $);")]),
        (Away, &[PUT_Y, Gap, Code("atomic_store_explicit(x, 2, $);")]),
    ], r"x=1 /\ y=1"),

    also_flat(shape("CoRR", Coherence, UNORDERED, &[(Home, &[PUT_X]), (Away, &[GET_X, THEN_GET_X])], STALE)),
    shape("CoRW", Coherence, UNORDERED, &[(Home, &[PUT_X]), (Away, &[GET_X, Code("atomic_store_explicit(x, 2, $);")])], r"1:r0=1 /\ x=1"),
    shape("CoWR", Coherence, UNORDERED, &[
        (Home, &[PUT_X, GET_X]),
        (Away, &[Code("atomic_store_explicit(x, 2, $);"), GET_X]),
    ], r"0:r0=2 /\ 1:r0=1"),
    shape("CoWW", Coherence, UNORDERED, &[
        (Home, &[PUT_X, Code("atomic_store_explicit(x, 2, $);")]),
        (Away, &[GET_X, THEN_GET_X]),
    ], r"1:r0=2 /\ 1:r1=1 \/ x=1"),
    // A plain load of the flag must not find an older copy than the acquire saw.
    shape("CoRR-plain", Coherence, BASIC, &[(Home, &[SIGNAL_F]), (Away, &[SEE_F, Code("if (r0) r1 = *f;")])], STALE),

    also_flat(shape("counter", ReadModifyWrite, UNORDERED, &[(Home, &[COUNT]), (Away, &[COUNT])], "x=1")),
    shape("counter-store", ReadModifyWrite, UNORDERED, &[
        (Home, &[Code("atomic_store_explicit(x, 2, $);")]),
        (Away, &[Code("r0 = atomic_fetch_add_explicit(x, 1, $);")]),
    ], "x=1"),
    shape("claim", ReadModifyWrite, UNORDERED, &[(Home, &[CLAIM]), (Away, &[CLAIM])], r"0:r1=1 /\ 1:r1=1"),
    also_flat(shape("MP-rmw", ReadModifyWrite, MAIN, &[
        (Home, &[WRITE_X, Release("atomic_exchange_explicit(f, 1, $);")]),
        (Away, &[Acquire("r0 = atomic_fetch_add_explicit(f, 2, $);"), IF_SEEN_READ_X]),
    ], STALE)),
    // An unused result puts the acquire on the store counter; the flag's last value tells who came first.
    also_flat(shape("MP-rmw-unused", ReadModifyWrite, MAIN, &[
        (Home, &[PUT_X, Release("r0 = atomic_exchange_explicit(f, 1, $);")]),
        (Away, &[Acquire("atomic_fetch_add_explicit(f, 2, $);"), THEN_GET_X]),
    ], r"0:r0=0 /\ 1:r1=0")),
    shape("MP-rmw-unguarded", ReadModifyWrite, BASIC, &[
        (Home, &[PUT_X, SIGNAL_F]),
        (Away, &[Acquire("r0 = atomic_fetch_add_explicit(f, 2, $);"), THEN_GET_X]),
    ], STALE),
    // A second, relaxed look at the flag tells what the unused result was.
    shape("MP-rmw-unused-plain", ReadModifyWrite, &[Access, SeqCst], &[
        PUBLISH,
        (Away, &[Acquire("atomic_fetch_add_explicit(f, 2, $);"), Code("r0 = atomic_load_explicit(f, $);"), Code("if (r0 == 3) r1 = *x;")]),
    ], r"1:r0=3 /\ 1:r1=0"),
    shape("MP-cmpxchg", ReadModifyWrite, MAIN, &[
        (Home, &[WRITE_X, Release("atomic_compare_exchange_strong_explicit(f, &r0, 1, $);")]),
        (Away, &[Code("r2 = 1;"), Acquire("r0 = atomic_compare_exchange_strong_explicit(f, &r2, 2, $);"), IF_SEEN_READ_X]),
    ], STALE),
    shape("MP-cmpxchg-fails", ReadModifyWrite, &[Access, SeqCst], &[
        PUBLISH,
        (Away, &[Acquire("atomic_compare_exchange_strong_explicit(f, &r0, 2, $);"), IF_SEEN_READ_X]),
    ], STALE),
    shape("last-arrival", ReadModifyWrite, MAIN, &[
        (Home, &[WRITE_X, ARRIVE, Code("if (r0) r1 = *z;")]),
        (Away, &[Code("*z = 1;"), ARRIVE, IF_SEEN_READ_X]),
    ], r"0:r0=1 /\ 0:r1=0 \/ 1:r0=1 /\ 1:r1=0"),
    shape("release-sequence", ReadModifyWrite, &[Access], &[
        PUBLISH,
        (Away, &[Code("atomic_fetch_add_explicit(f, 2, $);")]),
        (Third, &[SEE_F, Code("if (r0 == 3) r1 = *x;")]),
    ], r"2:r0=3 /\ 2:r1=0"),

    also_flat(shape("barrier", Barrier, FENCES, &[(Home, &[WRITE_X, Sync]), (Home, &[Sync, Code("r0 = *x;")])], "1:r0=0")),
    also_flat(shape("barrier-load", Barrier, FENCES, &[(Home, &[Code("r0 = *x;"), Sync]), (Home, &[Sync, WRITE_X])], "0:r0=1")),
    shape("barrier-overwrite", Barrier, FENCES, &[(Home, &[WRITE_X, Sync]), (Home, &[Sync, Code("*x = 2;")])], "x=1"),
    shape("barrier-rmw", Barrier, FENCES, &[(Home, &[COUNT, Sync]), (Home, &[Sync, Code("r0 = *x;")])], "1:r0=0"),
    // How a workgroup publishes its results, and how it receives another's.
    shape("ISA2-barrier-release", Barrier, BASIC, &[(Home, &[WRITE_X, Sync]), (Home, &[Sync, SIGNAL_F]), CONSUME], r"2:r0=1 /\ 2:r1=0"),
    shape("ISA2-barrier-acquire", Barrier, BASIC, &[
        PUBLISH,
        (Away, &[SEE_F, Code("*z = r0;"), Sync]),
        (Away, &[Sync, Code("r0 = *z;"), IF_SEEN_READ_X]),
    ], r"2:r0=1 /\ 2:r1=0"),

    // A flag with too narrow a scope is never seen, which only a loop can tell.
    also_flat(shape("spin", Spin, UNORDERED, &[(Home, &[PUT_X]), (Away, &[Code("while (!(r0 = atomic_load_explicit(x, $))) {}")])], "1:r0=0")),
    shape("spin-rmw", Spin, UNORDERED, &[(Home, &[COUNT]), (Away, &[Code("while (!(r0 = atomic_load_explicit(x, $))) {}")])], "1:r0=0"),
    shape("MP-spin", Spin, MAIN, &[PUBLISH, (Away, &[Acquire("while (!atomic_load_explicit(f, $)) {}"), Code("r0 = *x;")])], "1:r0=0"),
    shape("lock", Spin, BASIC, &[(Home, CRITICAL_SECTION), (Away, CRITICAL_SECTION)], "x=1"),

    shape("WRC", Wrc, BASIC, &[(Home, &[PUT_X]), (Away, &[GET_X, SIGNAL_F]), (Third, &[SEE_F, THEN_GET_X])], STALE_AFTER_TWO),
    shape("WRC-siblings", Wrc, BASIC, &[(Home, &[PUT_X]), (Home, &[GET_X, SIGNAL_F]), (Away, &[SEE_F, THEN_GET_X])], STALE_AFTER_TWO),
    shape("ISA2", Isa2, CHAINED, &[
        (Home, &[WRITE_X, SIGNAL_Y]),
        (Away, &[SEE_Y, Code("if (r0) {"), SIGNAL_F, Code("}")]),
        (Third, &[SEE_F, IF_SEEN_READ_X]),
    ], STALE_AFTER_TWO),
    // The wider release must cover a store that its sibling released only to the workgroup.
    shape("ISA2-release", Isa2, &[Access, Fence, Tagged], &[
        (Home, &[WRITE_X, SIGNAL_G]),
        (Home, &[SEE_G, Code("if (r0) {"), SIGNAL_F, Code("}")]),
        CONSUME,
    ], STALE_AFTER_TWO),
    // And a load.
    shape("ISA2-release-load", Isa2, BASIC, &[
        (Home, &[Code("r0 = *x;"), SIGNAL_G]),
        (Home, &[SEE_G, Code("if (r0) {"), SIGNAL_F, Code("}")]),
        (Away, &[SEE_F, Code("if (r0) *x = 1;")]),
    ], "0:r0=1"),
    shape("ISA2-release-unguarded", Isa2, CHAINED, &[
        (Home, &[Code("atomic_store_explicit(x, 1, $);"), SIGNAL_G]),
        (Home, &[SEE_G, SIGNAL_F]),
        (Away, &[SEE_F, THEN_GET_X]),
    ], STALE_AFTER_TWO),
    // With no branch, and one fence for both jobs, a write-back may be issued before the flag has been read.
    shape("ISA2-relay", Isa2, &[FullFence], &[
        (Home, &[WRITE_X, SIGNAL_G]),
        (Home, &[SEE_G, Release("atomic_store_explicit(f, r0, $);")]),
        CONSUME,
    ], STALE_AFTER_TWO),
    shape("ISA2-acquire", Isa2, BASIC, &[
        PUBLISH,
        (Away, &[SEE_F, Code("if (r0) {"), SIGNAL_G, Code("}")]),
        (Away, &[SEE_G, IF_SEEN_READ_X]),
    ], STALE_AFTER_TWO),
    shape("IRIW", Iriw, TOTAL_ORDER, &[
        (Home, &[PUT_X]),
        (Away, &[PUT_Y]),
        (Home, &[GET_X, Gap, THEN_GET_Y]),
        (Away, &[GET_Y, Gap, THEN_GET_X]),
    ], r"2:r0=1 /\ 2:r1=0 /\ 3:r0=1 /\ 3:r1=0"),
];
