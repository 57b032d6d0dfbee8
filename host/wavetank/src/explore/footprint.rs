//! Which variables a thread may yet touch, from each point of its code.

use std::ops::BitOrAssign;

use wavetank_core::hierarchy::Program;
use wavetank_core::kernel::{Access, AccessOp, Chunk, Kernel, Reg, Width};
use wavetank_core::plugin::{MAX_LEVELS, Machine};

use super::Subject;

/// A set of a test's variables, one bit for each.
pub type Variables = u128;

/// What some accesses may touch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touches {
    /// What they read or write.
    pub any: Variables,
    /// What they write.
    pub writes: Variables,
    /// For each cache level, the variables whose copy there can reach a read, at once or through a nearer cache.
    pub cached: [Variables; MAX_LEVELS],
}

impl BitOrAssign for Touches {
    fn bitor_assign(&mut self, other: Self) {
        self.any |= other.any;
        self.writes |= other.writes;
        self.cached.iter_mut().zip(other.cached).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

/// What one thread's instructions touch, by pc.
pub struct Footprint {
    /// That instruction alone.
    pub at: Vec<Touches>,
    /// That instruction, and all that can follow it.
    pub from: Vec<Touches>,
    /// The addresses that it names, or `None` if it computes one as it runs.
    pub addresses: Option<Vec<u64>>,
    /// Whether it has a loop.
    pub loops: bool,
}

impl Footprint {
    /// `bank` holds the constants of `program`.
    pub fn new(
        subject: &Subject,
        thread: usize,
        machine: &Machine,
        kernel: &Kernel,
        program: &Program,
        bank: &[Chunk],
    ) -> Self {
        let named = subject.test.variables.iter().enumerate().filter(|(_, variable)| variable.users.contains(&thread));
        let named: Variables = named.map(|(number, _)| 1 << number).sum();
        let touches = |pc: u32| {
            let Some(access) = kernel.access_at(pc) else { return Touches::default() };
            let variable = |address| subject.element_at(address).map_or(0, |(variable, _)| 1 << variable);
            let any = fixed_address(access, bank).map_or(named, variable);
            let order = access.order as usize;
            let skips = machine.skips(kernel.orders[order].kind, program.sequences[order].bits);
            let serves = |level: usize| match access.op {
                AccessOp::Load => !skips.has(level),
                AccessOp::Update(_) => !skips.has(level) && machine.levels[level].write_back,
                AccessOp::Store => false,
            };
            let nearest = (0..machine.levels.len()).find(|&level| serves(level)).unwrap_or(MAX_LEVELS);
            let cached = std::array::from_fn(|level| if level >= nearest { any } else { 0 });
            Touches { any, writes: if access.op == AccessOp::Load { 0 } else { any }, cached }
        };
        let at: Vec<_> = (0..kernel.code.len() as u32).map(touches).collect();

        let mut from = vec![Touches::default(); at.len() + 1];
        for pc in (0..at.len()).rev() {
            from[pc] = from[pc + 1];
            from[pc] |= at[pc];
        }
        // A loop is contiguous, and an outer one ends after those inside it.
        let mut loops = false;
        for (pc, instruction) in kernel.code.iter().enumerate() {
            if let Some(head) = instruction.earliest_target().map(|head| head as usize).filter(|&head| head <= pc) {
                let whole = from[head];
                from[head..=pc].fill(whole);
                loops = true;
            }
        }
        let addresses = kernel.accesses.iter().map(|access| fixed_address(access, bank)).collect();
        Self { at, from, addresses, loops }
    }
}

/// The address in global memory or LDS that `access` always has, if it has one.
fn fixed_address(access: &Access, bank: &[Chunk]) -> Option<u64> {
    let address = access.address;
    if !address.base.is_constant() || address.index != Reg::NONE {
        return None;
    }
    let chunk = bank[address.base.position() as usize];
    let base = match access.segment.address_width() {
        Width::Word => chunk.0[0].into(),
        Width::Long => bytemuck::cast::<_, [u64; 8]>(chunk)[0],
    };
    Some(access.segment.resolve(base.wrapping_add_signed(address.offset.into())).1)
}
