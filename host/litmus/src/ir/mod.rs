//! A test as LLVM IR, and where its variables and results live.

mod builder;
mod kernel;

use wavetank_core::legalizer::Spaces;

use crate::condition::{Location, address_of};
use crate::{State, Test};

/// Global variables start this far apart at least, so that no two share a cache line.
const GLOBAL_ALIGNMENT: u32 = 256;

/// A test ready to run: kernel `P0` for its first thread and so on, each as one wave of one lane.
///
/// Every kernel takes three pointers to global memory, the same for all threads and devices: [`Buffer::Coarse`],
/// [`Buffer::Fine`] and [`Buffer::Results`]. The debug line of each memory operation is its line in the test.
/// An index outside its array traps.
#[derive(Clone, Debug)]
pub struct Program {
    /// The module.
    pub text: String,
    /// Where each of [`Test::variables`] starts. The caller writes their initial values there.
    pub variables: Vec<Home>,
    /// Where the final value of each of [`Test::observed`] is.
    pub observed: Vec<Observed>,
    sizes: [u32; 4],
}

/// A block of memory that the caller provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    /// Argument 0: coarse-grained memory, for variables that one device uses and those that ask for it.
    Coarse,
    /// Argument 1: fine-grained memory, for the other global variables.
    Fine,
    /// Argument 2: each thread ends by storing its observed registers here, and nothing reads them.
    Results,
    /// The LDS of this thread's workgroup. The module's one LDS variable, `@lds`, starts at offset 0.
    Lds {
        /// A thread that uses the variable.
        thread: usize,
    },
}

/// Where a 32-bit value, or the first of a contiguous array, lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Home {
    /// The block.
    pub buffer: Buffer,
    /// Bytes from its start.
    pub offset: u32,
}

/// Where a final value is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observed {
    /// In memory, once every thread has ended and every cache is written back.
    At(Home),
    /// Nowhere: it is always this.
    Fixed(i32),
}

impl Buffer {
    /// Its position among a kernel's arguments, with LDS after them.
    fn slot(self) -> usize {
        match self {
            Self::Coarse => 0,
            Self::Fine => 1,
            Self::Results => 2,
            Self::Lds { .. } => 3,
        }
    }
}

impl Home {
    /// The home of an array's element.
    pub fn element(self, index: usize) -> Self {
        Self { offset: self.offset + 4 * index as u32, ..self }
    }
}

impl Program {
    /// The bytes that a block needs, which may be none. Every workgroup's LDS has the same size.
    pub fn size_of(&self, buffer: Buffer) -> u32 {
        self.sizes[buffer.slot()]
    }

    /// The final state, given a way to read memory.
    pub fn state(&self, mut read: impl FnMut(Home) -> i32) -> State {
        let value = |observed: &Observed| match *observed {
            Observed::At(home) => read(home),
            Observed::Fixed(value) => value,
        };
        self.observed.iter().map(value).collect()
    }

    fn allocate(&mut self, buffer: Buffer, words: usize) -> Home {
        let size = &mut self.sizes[buffer.slot()];
        let alignment = if matches!(buffer, Buffer::Coarse | Buffer::Fine) { GLOBAL_ALIGNMENT } else { 4 };
        let home = Home { buffer, offset: *size };
        *size = home.element(words).offset.next_multiple_of(alignment);
        home
    }
}

impl Test {
    /// Lays the test out in memory and writes its kernels.
    pub fn to_ir(&self) -> Program {
        let mut program = Program { text: String::new(), variables: Vec::new(), observed: Vec::new(), sizes: [0; 4] };
        for variable in &self.variables {
            let device = |user: usize| self.threads[user].place.device;
            let buffer = match variable.users[..] {
                [thread, ..] if variable.space == Spaces::LDS => Buffer::Lds { thread },
                _ if variable.coarse => Buffer::Coarse,
                [first, ..] if variable.users.iter().any(|&user| device(user) != device(first)) => Buffer::Fine,
                _ => Buffer::Coarse,
            };
            let home = program.allocate(buffer, variable.initial.len());
            program.variables.push(home);
        }
        for &location in &self.observed {
            let observed = match location {
                Location::Register { .. } => Observed::At(program.allocate(Buffer::Results, 1)),
                Location::Address { variable, .. } => Observed::Fixed(address_of(variable)),
                Location::Memory { variable, index } => Observed::At(program.variables[variable].element(index)),
            };
            program.observed.push(observed);
        }
        program.text = module(self, &program);
        program
    }
}

/// Metadata that kernels refer to by number: `!3` and `!4` are the fence tags. Their own starts after it.
const METADATA: [&str; 7] = [
    "distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)",
    "!DIFile(filename: \"test.litmus\", directory: \"\")",
    "!{i32 2, !\"Debug Info Version\", i32 3}",
    "!{!\"amdgpu-synchronize-as\", !\"global\"}",
    "!{!\"amdgpu-synchronize-as\", !\"local\"}",
    "!DISubroutineType(types: !6)",
    "!{}",
];

fn module(test: &Test, program: &Program) -> String {
    let mut text = String::from("target triple = \"amdgcn-amd-amdhsa\"\n\n");
    if let words @ 1.. = program.size_of(Buffer::Lds { thread: 0 }) / 4 {
        text += &format!("@lds = internal addrspace(3) global [{words} x i32] poison, align 4\n\n");
    }
    let mut metadata = METADATA.map(str::to_owned).to_vec();
    for thread in 0..test.threads.len() {
        text += &kernel::write(test, program, thread, &mut metadata);
    }
    text += "declare void @llvm.amdgcn.s.barrier()\ndeclare void @llvm.trap()\n\n";
    text += "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}\n";
    text.extend(metadata.iter().enumerate().map(|(number, node)| format!("!{number} = {node}\n")));
    text
}
