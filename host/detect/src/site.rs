//! Places in a kernel, told apart by the calls that lead to them.

use rustc_hash::FxHashMap;
use wavetank_core::kernel::{Instruction, Kernel};
use wavetank_core::observe::Step;

/// The most callers that tell sites apart. More would let recursion make sites without end.
const CALLERS: usize = 7;

/// An entry of [`Sites`].
pub type SiteId = u32;

/// The sites of one kernel. Those in the kernel's own function are numbered as its instructions are.
#[derive(Clone, Debug)]
pub struct Sites {
    instructions: u32,
    nested: Vec<Box<[u32]>>,
    numbers: FxHashMap<Box<[u32]>, SiteId>,
}

impl Sites {
    pub(crate) fn new(kernel: &Kernel<'_>) -> Self {
        Self { instructions: kernel.code.len() as u32, nested: Vec::new(), numbers: FxHashMap::default() }
    }

    /// The site's instruction, then the calls that led there, nearest first.
    pub fn backtrace(&self, site: SiteId) -> Vec<u32> {
        site.checked_sub(self.instructions).map_or_else(|| vec![site], |index| self.nested[index as usize].to_vec())
    }

    /// The site's instruction.
    pub fn pc(&self, site: SiteId) -> u32 {
        site.checked_sub(self.instructions).map_or(site, |index| self.nested[index as usize][0])
    }

    #[inline]
    pub(crate) fn at(&mut self, step: &Step<'_>, calls: &Calls) -> SiteId {
        if step.frame() == 0 { step.pc() } else { self.intern(step, calls) }
    }

    fn intern(&mut self, step: &Step<'_>, calls: &Calls) -> SiteId {
        let callers = calls.0.iter().rev().filter(|call| call.frame < step.frame()).map(|call| call.pc);
        let (mut path, mut length) = ([step.pc(); CALLERS + 1], 1);
        for (entry, pc) in path[1..].iter_mut().zip(callers) {
            (*entry, length) = (pc, length + 1);
        }
        let path = &path[..length];
        self.numbers.get(path).copied().unwrap_or_else(|| {
            let site = self.instructions + self.nested.len() as u32;
            self.nested.push(path.into());
            self.numbers.insert(path.into(), site);
            site
        })
    }
}

/// The last call that each frame of a wave made, outermost first.
#[derive(Clone, Default)]
pub(crate) struct Calls(Vec<Call>);

#[derive(Clone)]
struct Call {
    pc: u32,
    frame: u32,
}

impl Calls {
    pub fn note(&mut self, step: &Step<'_>) {
        self.0.truncate(self.0.partition_point(|call| call.frame < step.frame()));
        self.0.push(Call { pc: step.pc(), frame: step.frame() });
    }
}

/// Whether the instruction is the last of its wave.
#[inline]
pub(crate) fn ends_wave(step: &Step<'_>) -> bool {
    match step.instruction() {
        Instruction::Return => step.frame() == 0,
        instruction => *instruction == Instruction::Halt,
    }
}
