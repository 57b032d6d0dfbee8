//! Binary relations on events, as matrices of bits.

#[derive(Clone)]
pub struct Relation {
    size: usize,
    /// Words in a row.
    width: usize,
    bits: Vec<u64>,
}

impl Relation {
    pub fn empty(size: usize) -> Self {
        let width = size.div_ceil(64);
        Self { size, width, bits: vec![0; size * width] }
    }

    pub fn of(size: usize, related: impl Fn(usize, usize) -> bool) -> Self {
        let mut relation = Self::empty(size);
        pairs(size).filter(|&(a, b)| related(a, b)).for_each(|(a, b)| relation.add(a, b));
        relation
    }

    pub fn add(&mut self, from: usize, to: usize) {
        self.bits[from * self.width + to / 64] |= 1 << (to % 64);
    }

    pub fn has(&self, from: usize, to: usize) -> bool {
        self.bits[from * self.width + to / 64] >> (to % 64) & 1 == 1
    }

    /// A step of this relation followed by one of `next`.
    pub fn then(&self, next: &Self) -> Self {
        let mut composed = Self::empty(self.size);
        for (from, middle) in pairs(self.size).filter(|&(from, middle)| self.has(from, middle)) {
            for word in 0..self.width {
                composed.bits[from * self.width + word] |= next.bits[middle * self.width + word];
            }
        }
        composed
    }

    /// The transitive closure, by Warshall's algorithm.
    pub fn closure(mut self) -> Self {
        for (middle, from) in pairs(self.size) {
            if self.has(from, middle) {
                for word in 0..self.width {
                    self.bits[from * self.width + word] |= self.bits[middle * self.width + word];
                }
            }
        }
        self
    }

    pub fn is_irreflexive(&self) -> bool {
        (0..self.size).all(|event| !self.has(event, event))
    }

    pub fn is_acyclic(&self) -> bool {
        self.clone().closure().is_irreflexive()
    }
}

/// Every ordered pair of numbers below `size`.
pub fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |a| (0..size).map(move |b| (a, b)))
}
