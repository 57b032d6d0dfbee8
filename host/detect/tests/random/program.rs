//! Random programs: a few waves, each with its own short list of memory operations.

use fastrand::Rng;
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};

/// Words of each space. Data is in the first, and flags in the rest.
pub const WORDS: u32 = 3;

pub struct Program {
    pub groups: u32,
    pub waves: u32,
    /// For each wave of the grid, its operations and the words that they touch.
    pub threads: Vec<Vec<(MemoryOp, u32)>>,
}

impl Program {
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (groups, waves) = pick(rng, &[(1, 2), (1, 3), (2, 1), (3, 1), (2, 2), (10, 1)]);
        // Some programs are sloppy, so that each rule is met alone as well as in company.
        let sloppiness = pick(rng, &[3, 8, 20, 100]);
        // Waves that follow one plan meet at the same barriers and flags.
        let common_plan = (rng.u32(..4) > 0).then(|| rng.u64(..));
        let mut thread = || {
            let plan = &mut Rng::with_seed(common_plan.unwrap_or_else(|| rng.u64(..)));
            (0..plan.u32(1..if groups > 3 { 3 } else { 6 })).map(|_| synchronisation(plan, rng, sloppiness)).collect()
        };
        let mut threads: Vec<Vec<Vec<_>>> = (0..groups * waves).map(|_| thread()).collect();

        let space = if groups == 1 || waves > 1 && rng.bool() {
            pick(rng, &[Spaces::LDS, Spaces::GLOBAL])
        } else {
            Spaces::GLOBAL
        };
        let mut owners: Vec<usize> = (0..if space == Spaces::LDS { waves } else { groups * waves } as usize).collect();
        rng.shuffle(&mut owners);
        for index in 0..pick(rng, &[2, 2, 2, 3, 4]) {
            let kind = if index == 0 { OpKind::Store } else { pick(rng, &[OpKind::Load, OpKind::Store]) };
            let op = if index > 1 && rng.bool() { atomic(rng, kind, space, 2) } else { MemoryOp::plain(kind, space) };
            let thread = &mut threads[owners[index % owners.len()]];
            let anywhere = rng.usize(..=thread.len());
            let position = pick(rng, &[anywhere, if index == 0 { 0 } else { thread.len() }]);
            thread.insert(position, vec![(op, 0)]);
        }
        Self { groups, waves, threads: threads.into_iter().map(|steps| steps.concat()).collect() }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn synchronisation(plan: &mut Rng, rng: &mut Rng, sloppiness: u32) -> Vec<(MemoryOp, u32)> {
    let barrier = MemoryOp::plain(OpKind::Barrier, Spaces::ORDERABLE);
    let fence = |rng: &mut Rng| {
        let tags =
            if rng.u32(..sloppiness) == 0 { pick(rng, &[Spaces::GLOBAL, Spaces::LDS]) } else { Spaces::ORDERABLE };
        (atomic(rng, OpKind::Fence, tags, sloppiness), 0)
    };
    let (space, word) = (pick(plan, &[Spaces::GLOBAL, Spaces::GLOBAL, Spaces::LDS]), pick(plan, &[1, 1, 1, 2]));
    let kind = pick(rng, &[OpKind::Load, OpKind::Store, OpKind::Rmw, OpKind::Rmw, OpKind::CompareExchange]);
    let flag = atomic(rng, kind, space, sloppiness);
    let relaxed = MemoryOp { ordering: Ordering::Monotonic, ..flag };
    match plan.u32(..40) {
        0 => vec![(MemoryOp::plain(OpKind::Store, space), word)],
        1..3 => vec![(barrier, 0)],
        3..10 => vec![fence(rng), (barrier, 0), fence(rng)],
        10..14 => vec![fence(rng)],
        14..22 => vec![fence(rng), (relaxed, word), fence(rng)],
        22..25 => vec![(relaxed, word)],
        _ => vec![(flag, word)],
    }
}

/// As strong as can be, but that each part is left to chance one time in `sloppiness`.
fn atomic(rng: &mut Rng, kind: OpKind, spaces: Spaces, sloppiness: u32) -> MemoryOp {
    use Ordering::*;
    let [weak, narrow, one_space] = [(); 3].map(|()| rng.u32(..sloppiness) == 0);
    let orderings: &[_] = match kind {
        _ if !weak => &[SequentiallyConsistent],
        OpKind::Load => &[Monotonic, Acquire],
        OpKind::Store => &[Monotonic, Release],
        OpKind::Fence => &[Acquire, Release, AcquireRelease],
        _ => &[Monotonic, Acquire, Release, AcquireRelease],
    };
    let scopes: &[_] =
        if narrow { &[Scope::Wavefront, Scope::Workgroup, Scope::Workgroup, Scope::Cluster] } else { &[Scope::Agent] };
    MemoryOp {
        ordering: pick(rng, orderings),
        failure: if kind == OpKind::CompareExchange { pick(rng, &[Monotonic, Acquire]) } else { NotAtomic },
        scope: pick(rng, scopes),
        hints: if one_space { Hints::ONE_ADDRESS_SPACE } else { Hints::empty() },
        ..MemoryOp::plain(kind, spaces)
    }
}
