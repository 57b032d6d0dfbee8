//! What one wave knows to have happened before it, in one address space.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Past;

/// The most waves in a workgroup.
const WAVES: usize = 32;

/// A workgroup's place in its grid.
#[derive(Clone, Copy, Debug)]
pub struct Home {
    pub group: u32,
    pub groups: u32,
    pub waves: usize,
}

/// A vector clock that makes sense within one workgroup. Copies are cheap.
///
/// Nearly all synchronisation is by barrier, so the workgroup's own waves are kept flat, apart from the rest.
#[derive(Clone, Default)]
pub struct Clock(Option<Rc<Times>>);

#[derive(Clone, Default)]
struct Times {
    near: [u32; WAVES],
    far: Past,
    /// Both together, once another workgroup has been told.
    whole: OnceCell<Past>,
}

impl Times {
    fn is_near_within(&self, other: &Self) -> bool {
        self.near.iter().zip(&other.near).fold(true, |within, (ours, theirs)| within & (ours <= theirs))
    }

    fn learn_near(&mut self, times: &[u32]) {
        self.near.iter_mut().zip(times).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
    }
}

impl Clock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The latest known time of a wave of this workgroup.
    #[inline]
    pub fn near(&self, wave: u8) -> u32 {
        self.0.as_ref().map_or(0, |times| times.near[usize::from(wave) % WAVES])
    }

    /// The latest known time of a wave of another workgroup.
    pub fn far(&self, group: u32, wave: u8) -> u32 {
        self.0.as_ref().and_then(|times| times.far.times(group).get(usize::from(wave)).copied()).unwrap_or(0)
    }

    /// What it has learnt from other workgroups.
    pub fn learnt(&self) -> Past {
        self.0.as_ref().map(|times| times.far.clone()).unwrap_or_default()
    }

    pub fn tick(&mut self, wave: u8) {
        let time = &mut self.edit().near[usize::from(wave)];
        *time = time.saturating_add(1);
    }

    /// True only if `other` knows all that this does. It gives up rather than search another workgroup's times.
    pub fn is_plainly_within(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) => {
                Rc::ptr_eq(ours, theirs)
                    || ours.is_near_within(theirs) && (ours.far.is_empty() || ours.far.is(&theirs.far))
            }
            (ours, _) => ours.is_none(),
        }
    }

    pub fn join(&mut self, other: &Self) {
        if self.is_plainly_within(other) {
            self.clone_from(other);
        } else if let Some(theirs) = other.0.as_ref().filter(|_| !other.is_plainly_within(self)) {
            let ours = self.edit();
            ours.learn_near(&theirs.near);
            ours.far = ours.far.join(&theirs.far);
        }
    }

    /// Takes in what came from any workgroup.
    pub fn learn(&mut self, past: &Past, home: Home) {
        if !past.is_empty() && !self.0.as_ref().is_some_and(|times| times.far.is(past)) {
            let ours = self.edit();
            ours.learn_near(past.times(home.group));
            ours.far = ours.far.join(past);
        }
    }

    /// The form that any workgroup can read. This workgroup's own times are left out if `known` has them.
    pub fn to_past(&self, home: Home, known: &Self) -> Past {
        let Some(times) = &self.0 else { return Past::default() };
        if times.near == [0; WAVES] || known.0.as_ref().is_some_and(|known| times.is_near_within(known)) {
            return times.far.clone();
        }
        let own = || Past::of(home.group, home.groups, &times.near[..home.waves]);
        times.whole.get_or_init(|| times.far.join(&own())).clone()
    }

    fn edit(&mut self) -> &mut Times {
        let times = Rc::make_mut(self.0.get_or_insert_default());
        times.whole.take();
        times
    }
}
