//! Runs a random program under the detector, and writes down what happened for the reference.

use wavetank_core::alu::AluOp;
use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::dispatch::{Dispatcher, Unit, Workgroup};
use wavetank_core::fast::{Coordinator, Next, Resident, Slots, Worker};
use wavetank_core::kernel::*;
use wavetank_core::launch::{Grid, Launch, SlotLayout};
use wavetank_core::legalizer::{MemoryOp, OpKind, Spaces};
use wavetank_core::memory::{AddressSpace, Region, layout};
use wavetank_core::observe::{Attention, Observer, Step};
use wavetank_core::shape::{Shape, WaveSize};
use wavetank_core::simd::Level;
use wavetank_core::wave::Wavefront;
use wavetank_detect::{Area, BarrierRule, Evidence, Inspector, Rules, Scheduled, Usage};
use wavetank_litmus::Place;
use wavetank_litmus::rules::{Cell, Event, failed};

use crate::program::{Program, WORDS};

const LANES: u32 = 32;
const BYTES: u64 = 4 * WORDS as u64;
const SHAPE: Shape = Shape {
    units: 16,
    waves_per_unit: 8,
    lds_per_unit: 1024,
    lds_per_workgroup: 1024,
    lds_granule: 4,
    gds_bytes: 0,
    max_workgroup_size: 256,
    registers_per_wave: 256,
};

/// Each operation with its instruction, in the order in which they ran, and what the detector made of them.
pub fn inspect(program: &Program, schedule: u64) -> (Vec<(u32, Event)>, Evidence) {
    let tables = Tables::of(program);
    let kernel = tables.kernel();
    let grid = Grid { items: [program.groups * program.waves * LANES, 1, 1], workgroup: [program.waves * LANES, 1, 1] };
    let mut bank = vec![Chunk::default(); Launch::constant_chunks(&kernel)];
    let launch = Launch::new(kernel, &SHAPE, grid, BYTES, &[], &mut bank).unwrap();
    // The data is an area of its own, so that flags which meet only atomics go unrecorded.
    let bounds = [layout::BUFFERS..layout::BUFFERS + 4, layout::BUFFERS + 4..layout::BUFFERS + BYTES];
    let areas = bounds.map(|bounds| Area { bounds, classes: Default::default() }).to_vec();
    let mut needs = wavetank_detect::Needs { areas, wide_releases: false };
    loop {
        let rules = Rules {
            same_value: true,
            barriers: BarrierRule::Survivors,
            lds_bounds: &[],
            drains_lds: &[],
            roles: &[],
            barriers_relay: false,
        };
        let inspector = Inspector::new(&launch, rules, needs, Usage::default());
        let recorder = Recorder { kernel, inspector, groups: Vec::new(), group: 0, trace: Vec::new() };
        let mut scheduled = Scheduled::new(&launch, schedule, recorder);
        run(&launch, &mut scheduled);
        let Recorder { inspector, trace, .. } = scheduled.observer;
        if !inspector.must_restart() {
            return (trace, inspector.finish());
        }
        needs = inspector.needs().clone();
    }
}

fn run(launch: &Launch<'_>, observer: &mut dyn Observer) {
    let mut memory = [0u32; WORDS as usize].map(u32::to_le_bytes);
    let regions = [Region::new(layout::BUFFERS, memory.as_flattened_mut())];
    let space = AddressSpace { regions: &regions, gds: Region::new(0, &mut []) };
    let mut units = vec![Unit::default(); Dispatcher::units_needed(&SHAPE, launch)];
    let mut coordinator = Coordinator::new(Dispatcher::new(&SHAPE, launch, &mut units), 1);
    let mut worker = Worker::new(launch, space, Level::baseline());
    let mut slots = Storage(launch.slot_layout(), Vec::new());
    while worker.report(&mut coordinator) != Next::Done {
        worker.run_observed(&mut slots, observer).unwrap();
    }
}

struct Storage(SlotLayout, Vec<(Resident, Vec<Wavefront>, Vec<Chunk>)>);

impl Slots for Storage {
    fn slot(&mut self, index: usize) -> Option<(&mut Resident, &mut [Wavefront], &mut [Chunk])> {
        if index == self.1.len() {
            self.1.push((
                Resident::VACANT,
                vec![Wavefront::VACANT; self.0.waves],
                vec![Chunk::default(); self.0.chunks()],
            ));
        }
        self.1.get_mut(index).map(|(resident, waves, chunks)| (resident, &mut waves[..], &mut chunks[..]))
    }
}

struct Recorder<'a> {
    kernel: Kernel<'a>,
    inspector: Inspector<'a>,
    /// By slot.
    groups: Vec<u32>,
    group: u32,
    trace: Vec<(u32, Event)>,
}

impl Observer for Recorder<'_> {
    fn start(&mut self, slot: usize, group: &Workgroup) {
        self.groups.resize(self.groups.len().max(slot + 1), 0);
        self.groups[slot] = group.extent.id[0];
        self.inspector.start(slot, group);
    }

    fn turn(&mut self, slot: usize) -> u32 {
        self.group = self.groups[slot];
        self.inspector.turn(slot)
    }

    fn before(&mut self, step: &Step<'_>) -> Attention {
        let (op, cell) = match *step.instruction() {
            Instruction::Fence { order } | Instruction::Barrier { order, .. } => {
                (self.kernel.orders[order as usize], None)
            }
            Instruction::Access { index } => {
                let access = &self.kernel.accesses[index as usize];
                let (op, address) = (self.kernel.orders[access.order as usize], step.addresses()[0]);
                let fails = op.kind == OpKind::CompareExchange && step.read(access.segment, address, 4) != Some(0);
                (if fails { failed(op) } else { op }, Some(Cell { space: op.spaces, address }))
            }
            _ => return self.inspector.before(step),
        };
        let place = Place { device: 0, cluster: None, workgroup: self.group, wave: None };
        self.trace.push((step.pc(), Event { thread: (self.group * 8 + step.wave()) as usize, place, op, cell }));
        self.inspector.before(step)
    }
}

#[derive(Default)]
struct Tables {
    code: Vec<Instruction>,
    accesses: Vec<Access>,
    orders: Vec<MemoryOp>,
    constants: Vec<Constant>,
}

impl Tables {
    /// The first lane of each wave runs its thread. Writes store 0 or 1, and a compare-exchange expects 0.
    fn of(program: &Program) -> Self {
        let mut this = Self::default();
        let [item, group, is_mine] = [Reg::frame(0, true), Reg::frame(4, false), Reg::frame(8, true)];
        let alu = |op, dst, a, b| Instruction::Alu { op, width: Width::Word, dst, src: [a, b, Reg::NONE] };
        let size = this.constant((program.waves * LANES).into(), Width::Word);
        this.code.extend([
            Instruction::Special { value: Special::WorkitemId(Axis::X), dst: item },
            Instruction::Special { value: Special::WorkgroupId(Axis::X), dst: group },
            alu(AluOp::Mul, group, group, size),
            alu(AluOp::Add, item, item, group),
        ]);
        for (index, thread) in program.threads.iter().enumerate() {
            let (first, then) =
                (this.constant(index as u64 * u64::from(LANES), Width::Word), this.code.len() as u32 + 2);
            this.code.push(alu(AluOp::Eq, is_mine, item, first));
            this.code.push(Instruction::Branch { condition: is_mine, then, otherwise: then + thread.len() as u32 + 1 });
            thread.iter().for_each(|&(op, word)| this.operation(op, word));
            this.code.push(Instruction::Jump { target: this.code.len() as u32 + 1 });
        }
        this.code.push(Instruction::Return);
        this
    }

    fn constant(&mut self, value: u64, width: Width) -> Reg {
        let dst = Reg::constant(2 + 2 * self.constants.len() as u32, false);
        self.constants.push(Constant { dst, width, value: ConstantValue::Literal(value) });
        dst
    }

    fn operation(&mut self, op: MemoryOp, word: u32) {
        let (order, result) = (self.orders.len() as u32, Reg::frame(12, true));
        self.orders.push(op);
        let value = self.constant((order % 2).into(), Width::Word);
        let (kind, first) = match op.kind {
            OpKind::Fence => return self.code.push(Instruction::Fence { order }),
            OpKind::Barrier => return self.code.push(Instruction::Barrier { half: BarrierHalf::Both, order }),
            OpKind::Load => (AccessOp::Load, result),
            OpKind::Store => (AccessOp::Store, value),
            OpKind::Rmw => (AccessOp::Update(AtomicOp::Xor), result),
            OpKind::CompareExchange => (AccessOp::Update(AtomicOp::CompareExchange), result),
        };
        let (segment, base) =
            if op.spaces == Spaces::LDS { (Segment::Group, 0) } else { (Segment::Global, layout::BUFFERS) };
        let base = self.constant(base, segment.address_width());
        let address = Address { base, index: Reg::NONE, offset: 4 * word as i32, kind: IndexKind::Unsigned, shift: 0 };
        self.code.push(Instruction::Access { index: self.accesses.len() as u32 });
        self.accesses.push(Access {
            address,
            data: [first, value, Reg::NONE, Reg::NONE],
            order,
            op: kind,
            segment,
            size: 4,
            count: 1,
        });
    }

    fn kernel(&self) -> Kernel<'_> {
        let constant_chunks = 2 + 2 * self.constants.len() as u32;
        Kernel::new(KernelParts {
            breadth: Breadth::Wave,
            wave_size: WaveSize::Wave32,
            code: &self.code,
            functions: &[Function { entry: 0, private_bytes: 0, private_align: 4, steering_chunks: 16 }],
            accesses: &self.accesses,
            matrices: &[],
            orders: &self.orders,
            constants: &self.constants,
            lane_tables: &[],
            needs: Needs { constant_chunks, frame_chunks: 16, deepest_frame: 0, private_bytes: 0 },
        })
        .unwrap()
    }
}
