//! Where a test's waves may sit.
//!
//! A device is a tree of the parts that matter to its memory system. A placement shares the threads out among the
//! children of each node, and placements that differ only in which child is which count as one.

use std::collections::BTreeMap;

use wavetank_core::hierarchy::Seat;
use wavetank_core::plugin::{Features, Machine, Part};
use wavetank_core::topology::Topology;
use wavetank_litmus::{Place, Test};

/// The most placements of one test.
pub const MAX_PLACEMENTS: usize = 5000;

/// Some threads, each with its seat.
type Seating = Vec<(usize, Seat)>;

/// One part of a device.
struct Node {
    /// Its first SIMD.
    seat: Seat,
    /// The kind of its children.
    part: Part,
    /// Roomiest first.
    children: Vec<Node>,
}

/// The seats of one device.
pub struct Seats {
    root: Node,
    workgroup_span: Part,
    has_clusters: bool,
}

impl Seats {
    pub fn new(topology: &Topology, machine: &Machine) -> Self {
        let has_clusters = machine.features.contains(Features::CLUSTERS);
        let mut parts = vec![Part::Die, machine.workgroup_span, machine.ordering_domain];
        parts.extend(machine.levels.iter().map(|level| level.shared_by));
        parts.sort();
        parts.dedup();
        let simds = |compute_unit| (0..topology.simds_per_compute_unit).map(move |simd| (compute_unit, simd));
        let all = (0..topology.count(Part::ComputeUnit)).flat_map(simds);
        let seats = all.map(|(compute_unit, simd)| Seat { device: 0, compute_unit, simd }).collect();
        Self { root: Node::new(topology, &parts, seats), workgroup_span: machine.workgroup_span, has_clusters }
    }

    /// The seat of each thread in each placement. There are more than [`MAX_PLACEMENTS`] only if some are missing.
    ///
    /// With `weakest`, a placement is left out if another can do all that it can. Two write-through caches can mirror
    /// one, and two queues allow every order that one does, so within a die the waves sit as far apart as they may.
    /// Two L2s mirror one by writing back at once, which only a third die can tell, so waves share a die only then.
    pub fn placements(&self, test: &Test, weakest: bool) -> Vec<Vec<Seat>> {
        let placer = Placer { seats: self, test, weakest };
        let devices = grouped(0..test.threads.len(), |thread| test.threads[thread].place.device);
        let each_device = devices.iter().zip(0..).map(|(threads, device)| {
            let mut seatings = placer.within(&self.root, threads);
            seatings.iter_mut().flatten().for_each(|(_, seat)| seat.device = device);
            seatings
        });
        let in_order = |mut seating: Seating| {
            seating.sort();
            seating.into_iter().map(|(_, seat)| seat).collect()
        };
        product(each_device).into_iter().map(in_order).collect()
    }
}

impl Node {
    fn new(topology: &Topology, parts: &[Part], seats: Vec<Seat>) -> Self {
        let seat = seats[0];
        let Some((&part, narrower)) = parts.split_last() else {
            return Self { seat, part: Part::SimdPair, children: Vec::new() };
        };
        let mut groups = grouped(seats, |seat| topology.locate(part, seat.compute_unit, seat.simd));
        groups.sort_by_key(|seats| std::cmp::Reverse(seats.len()));
        Self { seat, part, children: groups.into_iter().map(|seats| Self::new(topology, narrower, seats)).collect() }
    }
}

struct Placer<'a> {
    seats: &'a Seats,
    test: &'a Test,
    weakest: bool,
}

impl Placer<'_> {
    fn within(&self, node: &Node, threads: &[usize]) -> Vec<Seating> {
        if node.children.is_empty() {
            return vec![threads.iter().map(|&thread| (thread, node.seat)).collect()];
        }
        let units = grouped(threads.iter().copied(), |thread| self.unit(node.part, thread));
        let most = units.len().min(node.children.len());
        let fewest = if self.weakest && node.part != Part::Die { most } else { 1 };
        let mut partitions = Vec::new();
        partition(&units, &mut Vec::new(), [fewest, most], &mut partitions);
        if self.weakest && partitions.len() <= MAX_PLACEMENTS {
            partitions.retain(|blocks| blocks.len() == most || self.shares_in_private(blocks));
        }
        let seatings = partitions.into_iter().flat_map(|mut blocks| {
            blocks.sort_by_key(|threads| std::cmp::Reverse(threads.len()));
            product(blocks.iter().zip(&node.children).map(|(threads, child)| self.within(child, threads)))
        });
        seatings.take(MAX_PLACEMENTS + 1).collect()
    }

    /// Whether two threads that could be on different dies share a variable on one, while another die uses it too.
    fn shares_in_private(&self, dies: &[Vec<usize>]) -> bool {
        self.test.variables.iter().any(|variable| {
            let users = dies.iter().map(|threads| threads.iter().filter(|thread| variable.users.contains(thread)));
            let units = users.map(|users| grouped(users, |&thread| self.unit(Part::Die, thread)).len());
            let units: Vec<_> = units.filter(|&units| units > 0).collect();
            let abroad =
                variable.coarse && variable.users.iter().any(|user| dies.iter().all(|die| !die.contains(user)));
            (abroad || units.len() > 1) && units.iter().any(|&units| units > 1)
        })
    }

    /// A key that is equal for the threads that must share one `part`.
    fn unit(&self, part: Part, thread: usize) -> (u8, u32) {
        match self.test.threads[thread].place {
            Place { cluster: Some(cluster), .. } if self.seats.has_clusters && part >= Part::ShaderEngine => {
                (1, cluster)
            }
            Place { workgroup, .. } if part >= self.seats.workgroup_span => (0, workgroup),
            _ => (2, thread as u32),
        }
    }
}

/// Adds each way to merge `units` into `blocks` so that there are from `fewest` to `most`, the finest first.
fn partition(units: &[Vec<usize>], blocks: &mut Vec<Vec<usize>>, bounds: [usize; 2], found: &mut Vec<Vec<Vec<usize>>>) {
    let [fewest, most] = bounds;
    if blocks.len() + units.len() < fewest || found.len() > MAX_PLACEMENTS {
        return;
    }
    let Some((unit, rest)) = units.split_first() else { return found.push(blocks.clone()) };
    if blocks.len() < most {
        blocks.push(unit.clone());
        partition(rest, blocks, bounds, found);
        blocks.pop();
    }
    for block in 0..blocks.len() {
        let before = blocks[block].len();
        blocks[block].extend(unit);
        partition(rest, blocks, bounds, found);
        blocks[block].truncate(before);
    }
}

/// Each way to pick one seating from every list.
fn product(lists: impl Iterator<Item = Vec<Seating>>) -> Vec<Seating> {
    lists.fold(vec![Vec::new()], |so_far, list| {
        let joined = so_far.iter().flat_map(|first| list.iter().map(move |second| [&first[..], second].concat()));
        joined.take(MAX_PLACEMENTS + 1).collect()
    })
}

/// `items` with equal keys together, in the order of the keys.
pub fn grouped<T: Copy, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(T) -> K) -> Vec<Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    groups.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Catalog;

    /// How many placements threads in these workgroups have: in all, and the weakest.
    fn count(device: &str, workgroups: &[u32]) -> [usize; 2] {
        let device = Catalog::default().device(device).unwrap();
        let thread = |(number, workgroup)| format!("P{number}@wg {workgroup} (global int* x) {{ *x = 1; }}\n");
        let test =
            format!("OPENCL T\n{}", String::from_iter(workgroups.iter().enumerate().map(thread))).parse().unwrap();
        let seats = Seats::new(&device.topology(), device.machine());
        [false, true].map(|weakest| seats.placements(&test, weakest).len())
    }

    #[test]
    fn placements_are_counted_up_to_symmetry() {
        assert_eq!(count("mi210", &[0, 0]), [1, 1]);
        assert_eq!(count("mi210+tgsplit", &[0, 0]), [2, 1]);
        assert_eq!(count("mi210", &[0, 1, 2]), [5, 1], "the partitions of three");
        assert_eq!(count("mi300x", &[0, 1]), [3, 1], "one compute unit, one die, two dies");
        assert_eq!(count("mi300x", &[0, 1, 2]), [12, 4]);
        assert_eq!(count("rx6900xt", &[0, 0]), [2, 1]);
        assert_eq!(count("rx6900xt", &[0, 1]), [4, 1], "one compute unit, one WGP, one array, two arrays");
        assert_eq!(count("gfx1250", &[0, 0, 0]), [4, 3], "three waves on two queues");
    }

    #[test]
    fn too_many_placements_are_cut_short() {
        assert_eq!(count("mi300x", &Vec::from_iter(0..32)), [MAX_PLACEMENTS + 1; 2]);
    }
}
