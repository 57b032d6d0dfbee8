//! The race detector: shadow memory, checked against [happens-before](crate::order).

mod cells;
mod class;
mod collect;
mod history;
mod shadow;

use std::ops::Range;

use rustc_hash::FxHashSet;
use wavetank_core::kernel::{AccessOp, Kernel, Segment};
use wavetank_core::legalizer::{MemoryOp, OpKind, Spaces};
use wavetank_core::wave::set_bits;

use cells::Cells;
use class::Class;
pub use class::Classes;
use history::{Histories, Newcomer, Record, Sealed};
use shadow::{Memo, Visit};

use crate::lanes::Lanes;
use crate::order::{Flags, Home, Order};
use crate::site::SiteId;
use crate::{Actor, Race, Role, Space};

/// The records that are affordable however little memory a kernel touches, and however little LDS a workgroup has.
const GLOBAL_ALLOWANCE: usize = 1 << 20;
const LDS_ALLOWANCE: usize = 1 << 15;

/// A buffer, or other memory that all workgroups share.
#[derive(Clone, Debug)]
pub struct Area {
    /// Its addresses. The global data share is the area that starts at 0.
    pub bounds: Range<u64>,
    /// The classes of access that it is known to meet. A class that none of them threatens is not recorded, which
    /// makes inputs and counters free.
    pub classes: Classes,
}

/// What a launch is known to need tracked. A run starts by tracking little, and must start again if it was wrong.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The launch's writable memory, in ascending order.
    pub areas: Vec<Area>,
    /// Whether releases must reach other workgroups. Leaving them out can only add races, and spares the dense clocks
    /// of a kernel whose atomics are seq_cst for no reason.
    pub wide_releases: bool,
}

/// The detector's state for one workgroup.
pub struct Local {
    pub order: Order,
    lds: Shared,
    cells: Cells,
    lds_bytes: u64,
    has_released: bool,
}

impl Local {
    pub fn new(home: Home, lds_bytes: u64) -> Self {
        let (order, cells) = (Order::new(home), Cells::new(lds_bytes));
        Self { order, lds: Shared::default(), cells, lds_bytes, has_released: false }
    }

    /// Starts again for another workgroup, keeping what was allocated.
    pub fn reuse(&mut self, home: Home) {
        (self.order, self.has_released) = (Order::new(home), false);
        self.lds.histories.clear();
        self.lds.flags.clear();
        self.cells.clear();
    }
}

/// What the cells of one space have in common.
#[derive(Default)]
struct Shared {
    histories: Histories,
    flags: Flags,
}

/// The races found so far, one for each pair of sites.
#[derive(Default)]
struct Log {
    races: Vec<Race>,
    pairs: FxHashSet<(Space, [SiteId; 2], bool)>,
}

impl Log {
    #[cold]
    fn add(&mut self, race: Race) {
        let [a, b] = race.accesses;
        if self.pairs.insert((race.space, [a.site.min(b.site), a.site.max(b.site)], a.workgroup == b.workgroup)) {
            self.races.push(race);
        }
    }
}

/// The detector's state for one launch.
pub struct Detector {
    pub needs: Needs,
    /// Whether the needs have grown to include something that already went untracked.
    pub missed_some: bool,
    has_withheld: bool,
    /// Whether old records were dropped for lack of room.
    pub forgot_some: bool,
    cells: Vec<Option<Cells>>,
    global: Shared,
    sealed: Sealed,
    memo: Box<Memo>,
    log: Log,
    narrow_atomics: bool,
    same_value: bool,
}

impl Detector {
    /// With `same_value`, stores race even if they agree.
    pub fn new(kernel: &Kernel<'_>, needs: Needs, same_value: bool) -> Self {
        let is_narrow = |op: &MemoryOp| {
            let is_access = !matches!(op.kind, OpKind::Fence | OpKind::Barrier);
            is_access && op.spaces != Spaces::LDS && Class::of(op, Space::Global, false) == Class::NarrowRead
        };
        Self {
            cells: needs.areas.iter().map(|_| None).collect(),
            needs,
            has_withheld: false,
            missed_some: false,
            forgot_some: false,
            global: Shared::default(),
            sealed: Sealed::default(),
            memo: Box::default(),
            log: Log::default(),
            narrow_atomics: kernel.orders.iter().any(is_narrow),
            same_value,
        }
    }

    pub fn races(&self) -> &[Race] {
        &self.log.races
    }

    /// The last wave of a workgroup has ended.
    pub fn retire(&mut self, local: &Local) {
        if !local.has_released {
            self.sealed.insert(local.order.group());
        }
    }

    /// An access to shared memory. Of a load, only the lanes in `counted` can race.
    pub fn access(
        &mut self,
        local: &mut Local,
        lanes: &Lanes<'_>,
        op: &MemoryOp,
        site: SiteId,
        counted: u64,
        role: Role,
    ) {
        let (space, wave) = (Space::of(lanes.segment), lanes.step.wave() as u8);
        let writers = lanes.writers();
        let flags = if space == Space::Lds { &local.lds.flags } else { &self.global.flags };
        if op.is_atomic() && lanes.access.op != AccessOp::Store && !flags.is_empty() {
            let failed = MemoryOp { ordering: op.failure, ..*op };
            let mut previous = None;
            for lane in set_bits(lanes.mask) {
                let fails = op.kind == OpKind::CompareExchange && writers >> lane & 1 == 0;
                if previous.replace((lanes.addresses[lane], fails)) != Some((lanes.addresses[lane], fails)) {
                    local.order.hear(wave, if fails { &failed } else { op }, flags, space, lanes.addresses[lane]);
                }
            }
        }

        let known = self.log.races.len();
        for (mask, writes) in [(writers, true), (lanes.mask & !writers & counted, false)] {
            if mask != 0 {
                self.record(local, lanes, Class::of(op, space, writes), site, mask);
            }
        }
        if self.has_withheld && self.log.races.len() > known {
            (self.needs.wide_releases, self.missed_some) = (true, true);
        }

        let flags = if space == Space::Lds { &mut local.lds.flags } else { &mut self.global.flags };
        if writers != 0 && op.is_atomic() {
            let mut message = local.order.message(wave, op, space);
            self.has_withheld |= !self.needs.wide_releases && message.withhold();
            local.has_released |= message.leaves_workgroup();
            let mut previous = None;
            for lane in set_bits(if message.is_empty() && flags.is_empty() { 0 } else { writers }) {
                if previous.replace(lanes.addresses[lane]) != Some(lanes.addresses[lane]) {
                    local.order.tell(&message, flags, lanes.bytes(lane), lanes.access.op != AccessOp::Store);
                }
            }
        } else if writers != 0 {
            if !flags.is_empty() {
                set_bits(writers).for_each(|lane| flags.overwrite(lanes.bytes(lane)));
            }
            self.find_collision(local, lanes, site, role);
        }
    }

    /// A wave's instructions are ordered, but nothing orders the lanes of one store.
    fn find_collision(&mut self, local: &Local, lanes: &Lanes<'_>, site: SiteId, role: Role) {
        let loses_update = |lane| role == Role::Update && !lanes.leaves_unchanged(lane, lanes.bytes(lane));
        if let Some(pair) = lanes.collision(|lane| self.same_value || loses_update(lane)) {
            let accesses = pair.map(|lane| Actor::in_step(lanes.step, site, local.order.group(), lane));
            let (space, address) = (Space::of(lanes.segment), lanes.addresses[pair[0]]);
            self.log.add(Race { space, address, accesses });
        }
    }

    fn record(&mut self, local: &mut Local, lanes: &Lanes<'_>, class: Class, site: SiteId, mut left: u64) {
        let (space, wave, group) = (Space::of(lanes.segment), lanes.step.wave() as u8, local.order.group());
        let lane = left.is_power_of_two().then_some(left.trailing_zeros() as u8);
        let mut visit = |histories: &mut Histories, cells: &mut Cells, base: u64, mask: u64| {
            let clock = local.order.stamp(wave, space);
            let mut record = Record::default();
            (record.group, record.time, record.site, record.wave, record.lane) =
                (group, clock.near(wave), site, wave, lane);
            let new = Newcomer { record, class, clock, sealed: &self.sealed, narrow_atomics: self.narrow_atomics };
            let report = |earlier: &Record, lane, address| {
                let Record { site: first, group: workgroup, wave, lane: only, .. } = *earlier;
                let accesses =
                    [Actor { site: first, workgroup, wave, lane: only }, Actor::in_step(lanes.step, site, group, lane)];
                self.log.add(Race { space, address, accesses });
            };
            Visit { lanes, new, histories, memo: &mut self.memo, forgives_repeats: !self.same_value, report }
                .run(mask, cells, base);
        };

        if space == Space::Lds {
            let mask = lanes.within(left, &(0..local.lds_bytes));
            if mask != 0 {
                visit(&mut local.lds.histories, &mut local.cells, 0, mask);
                self.forgot_some |= local.lds.histories.collect(LDS_ALLOWANCE, [&mut local.cells].into_iter());
            }
            return;
        }
        while left != 0 {
            let address = lanes.addresses[left.trailing_zeros() as usize];
            let index = self.needs.areas.partition_point(|area| area.bounds.start <= address).wrapping_sub(1);
            let area = self
                .needs
                .areas
                .get_mut(index)
                .filter(|area| (area.bounds.start == 0) == (lanes.segment == Segment::Gds));
            let mask = area.as_ref().map_or(0, |area| lanes.within(left, &area.bounds));
            // A lane outside every area reads the kernel's arguments or is about to fault.
            left &= !mask & if lanes.is_uniform { 0 } else { left - 1 };
            let Some(Area { bounds, classes }) = area.filter(|_| mask != 0) else { continue };
            let before = std::mem::replace(classes, classes.with(class));
            if before != *classes {
                self.missed_some |= before.iter().any(|met| !before.threaten(met) && classes.threaten(met));
            }
            if classes.threaten(class) {
                let cells = self.cells[index].get_or_insert_with(|| Cells::new(bounds.end - bounds.start));
                visit(&mut self.global.histories, cells, bounds.start, mask);
            }
        }
        self.forgot_some |= self.global.histories.collect(GLOBAL_ALLOWANCE, self.cells.iter_mut().flatten());
    }
}
