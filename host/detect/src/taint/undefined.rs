//! LDS and private memory that is read before it is written.
//!
//! An element counts as undefined only if all of its bytes are, so padding inside a wider load is harmless.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::kernel::{Access, AccessOp, Segment};
use wavetank_core::observe::Step;
use wavetank_core::wave::set_bits;

use super::{Labels, Mark, Marks};
use crate::lanes::{Lanes, those};
use crate::site::SiteId;
use crate::{Role, Sink};

/// What is undefined in one workgroup. A label is the site of the load that first read the value.
#[derive(Default)]
pub struct Undefined {
    /// A bit for each byte of LDS that has no value, and how many there are.
    lds: Vec<u64>,
    lds_count: u32,
    lds_bytes: u64,
    waves: Vec<Wave>,
    /// The labels of undefined values that were copied, by segment and address.
    copies: FxHashMap<(Segment, u64), u32>,
    /// What the results of the access under way will hold.
    loaded: [Mark; Access::MAX_ELEMENTS],
    /// The lanes of that access that store where taint can be followed.
    kept: u64,
}

#[derive(Clone, Default)]
struct Wave {
    marks: Marks,
    /// For each private address, the lanes that have given it a value.
    private: Vec<u64>,
}

/// Passes on the undefined values that matter, in an instruction that has this role.
struct Alarm<F> {
    alarm: F,
    role: Role,
}

impl<F: FnMut(Mark, Sink)> Labels for Alarm<F> {
    // Packing is how bit-fields and vectors of bytes are filled in, one part at a time.
    fn survives_packing(&self) -> bool {
        self.role == Role::Merge
    }

    fn join(&mut self, a: Mark, _: Mark) -> u32 {
        a.label
    }

    fn spread(&mut self, from: Mark) -> u32 {
        from.label
    }

    fn reach(&mut self, mark: Mark, sink: Sink) {
        (self.alarm)(mark, sink);
    }
}

impl Undefined {
    /// Starts again for a new workgroup.
    pub fn reset(&mut self, waves: usize, lds_bytes: u32) {
        self.lds.clear();
        self.lds.resize(lds_bytes as usize / 64 + 2, u64::MAX);
        (self.lds_count, self.lds_bytes) = (lds_bytes, lds_bytes.into());
        self.waves.resize(waves, Wave::default());
        for wave in &mut self.waves {
            wave.marks.clear();
            wave.private.clear();
        }
        self.copies.clear();
    }

    /// Whether `wave` holds undefined values.
    #[inline]
    pub fn is_held_by(&self, wave: usize) -> bool {
        self.waves[wave].marks.any()
    }

    /// Applies an instruction that is not an access.
    pub fn follow(&mut self, step: &Step<'_>, role: Role, alarm: impl FnMut(Mark, Sink)) {
        self.waves[step.wave() as usize].marks.follow(step, &mut Alarm { alarm, role });
    }

    /// The stack is about to grow, over whatever earlier calls left there.
    pub fn grow_stack(&mut self, step: &Step<'_>) {
        self.waves[step.wave() as usize].private.truncate(step.stack_top() as usize);
    }

    /// Applies the lanes of an access that lead to LDS or private memory. Returns the address of an undefined
    /// element, if they read one that was not copied there.
    #[inline]
    pub fn access(&mut self, lanes: &Lanes<'_>, site: SiteId) -> Option<u64> {
        let (step, access, is_lds) = (lanes.step, lanes.access, lanes.segment == Segment::Group);
        self.kept |= lanes.mask;
        if is_lds && self.lds_count == 0 && !self.is_held_by(step.wave() as usize) {
            return None;
        }
        let mask = lanes.within(lanes.mask, &(0..if is_lds { self.lds_bytes } else { step.stack_top().into() }));
        let mut example = None;
        for element in 0..usize::from(access.count) {
            let offset = element as u64 * u64::from(access.size);
            let bytes =
                |lane: usize| lanes.addresses[lane] + offset..lanes.addresses[lane] + offset + u64::from(access.size);
            let key = |lane: usize| (lanes.segment, bytes(lane).start);
            if access.op != AccessOp::Store {
                let undefined = self.undefined_lanes(lanes, mask, bytes);
                if undefined != 0 {
                    let first = undefined.trailing_zeros() as usize;
                    let copied = self.copies.get(&key(first)).copied();
                    example = example.or(copied.is_none().then(|| bytes(first).start));
                    self.loaded[element] =
                        Mark { lanes: self.loaded[element].lanes | undefined, label: copied.unwrap_or(site) };
                }
            }
            // Any other atomic makes its result from the old value, which stays as undefined as it was.
            if matches!(access.op, AccessOp::Store | AccessOp::Update(AtomicOp::Exchange)) {
                let data = access.data[if access.op == AccessOp::Store { element } else { 1 }];
                let tainted = self.waves[step.wave() as usize].marks.get(step, data).only(mask);
                self.copies.extend(set_bits(tainted.lanes).map(|lane| (key(lane), tainted.label)));
                self.write(lanes, mask, tainted.lanes, bytes);
            }
        }
        example
    }

    /// Ends an access, after [`access`](Self::access) has seen those of its lanes that concern it.
    #[inline]
    pub fn finish_access(&mut self, step: &Step<'_>, access: &Access, role: Role, alarm: impl FnMut(Mark, Sink)) {
        let (marks, kept) = (&mut self.waves[step.wave() as usize].marks, std::mem::take(&mut self.kept));
        if marks.any() {
            let stored = access.data.iter().take(access.count.into());
            let carried = match role {
                Role::Copy => stored.fold(0, |defined, &reg| defined | !marks.get(step, reg).lanes),
                Role::PieceOfCopy => u64::MAX,
                _ => 0,
            };
            marks.follow_access(step, access, kept | carried, &mut Alarm { alarm, role });
        }
        for (&reg, mark) in access.results().iter().zip(&mut self.loaded).filter(|(_, mark)| mark.lanes != 0) {
            marks.set(step, reg, std::mem::take(mark));
        }
    }

    #[inline]
    fn undefined_lanes(&self, lanes: &Lanes<'_>, mask: u64, bytes: impl Fn(usize) -> Range<u64>) -> u64 {
        let private = &self.waves[lanes.step.wave() as usize].private;
        let undefined = |lane: usize| match lanes.segment {
            Segment::Group => {
                let (word, bits) = bits_of(bytes(lane));
                let pair = u128::from(self.lds[word + 1]) << 64 | u128::from(self.lds[word]);
                if pair & bits == bits { u64::MAX } else { 0 }
            }
            _ => !bytes(lane).filter_map(|byte| private.get(byte as usize)).fold(0, |all, lanes| all | lanes),
        };
        match lanes.is_uniform && mask != 0 {
            true => mask & undefined(mask.trailing_zeros() as usize),
            false => those(mask, |lane| undefined(lane) >> lane & 1 != 0),
        }
    }

    #[inline]
    fn write(&mut self, lanes: &Lanes<'_>, mask: u64, tainted: u64, bytes: impl Fn(usize) -> Range<u64>) {
        if lanes.segment == Segment::Group {
            for lane in set_bits(mask) {
                let (word, bits) = bits_of(bytes(lane));
                for (word, bits) in self.lds[word..].iter_mut().zip([bits as u64, (bits >> 64) as u64]) {
                    let new = if tainted >> lane & 1 != 0 { *word | bits } else { *word & !bits };
                    if new != *word {
                        self.lds_count = self.lds_count + new.count_ones() - word.count_ones();
                        *word = new;
                    }
                }
            }
            return;
        }
        let private = &mut self.waves[lanes.step.wave() as usize].private;
        for lane in set_bits(if lanes.is_uniform { mask & mask.wrapping_neg() } else { mask }) {
            let (writers, Range { start, end }) = (if lanes.is_uniform { mask } else { 1 << lane }, bytes(lane));
            private.resize(private.len().max(end as usize), 0);
            private[start as usize..end as usize]
                .iter_mut()
                .for_each(|byte| *byte = *byte & !writers | writers & !tainted);
        }
    }
}

/// The first word that has bits for `bytes`, and their bits in it and the next.
#[inline]
fn bits_of(bytes: Range<u64>) -> (usize, u128) {
    ((bytes.start / 64) as usize, u128::from((1u64 << (bytes.end - bytes.start)) - 1) << (bytes.start % 64))
}
