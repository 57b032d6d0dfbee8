//! Races in one given run.

use wavetank_core::legalizer::{MemoryOp, OpKind, Ordering, Scope, Spaces};
use wavetank_litmus::Place;
use wavetank_litmus::rules::{Cell, Event, races_in};

/// An operation at agent scope by a thread that has a workgroup to itself.
pub fn event(thread: usize, kind: OpKind, ordering: Ordering, cell: Option<(Spaces, u64)>) -> Event {
    let spaces = cell.map_or(Spaces::ORDERABLE, |(space, _)| space);
    let op = MemoryOp { ordering, scope: Scope::Agent, ..MemoryOp::plain(kind, spaces) };
    let place = Place { workgroup: thread as u32, ..Place::default() };
    Event { thread, place, op, cell: cell.map(|(space, address)| Cell { space, address }) }
}

#[test]
fn an_acquire_synchronises_only_if_it_comes_after_the_release() {
    let [data, flag] = [0, 1].map(|address| Some((Spaces::GLOBAL, address)));
    let [write, read] =
        [(0, OpKind::Store), (1, OpKind::Load)].map(|(thread, kind)| event(thread, kind, Ordering::NotAtomic, data));
    let (release, acquire) =
        (event(0, OpKind::Store, Ordering::Release, flag), event(1, OpKind::Load, Ordering::Acquire, flag));
    assert_eq!(races_in(&[write, release, acquire, read]), []);
    assert_eq!(races_in(&[write, acquire, release, read]), [(0, 3)]);
    let overwrite = event(2, OpKind::Store, Ordering::Monotonic, flag);
    assert_eq!(races_in(&[write, release, overwrite, acquire, read]), [(0, 4)]);
    assert_eq!(races_in(&[&[write; 100][..], &[release, acquire, read]].concat()), []);
}

#[test]
fn each_workgroup_has_its_own_lds() {
    let [first, second] =
        [0, 1].map(|thread| event(thread, OpKind::Store, Ordering::NotAtomic, Some((Spaces::LDS, 0))));
    assert_eq!(races_in(&[first, second]), []);
    assert_eq!(races_in(&[first, Event { place: first.place, ..second }]), [(0, 1)]);
}
