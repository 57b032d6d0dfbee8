//! Shadow memory: a number for each word, or for each half or byte where accesses split words.

use std::ops::Range;

/// The bytes that are shadowed, and split, together.
const PAGE: u64 = 256;
const WORD: u64 = 4;

/// The cells of a run of bytes that starts at 0. All start as zero, and untouched pages have none.
pub struct Cells {
    pages: Vec<Option<Box<[u32]>>>,
    count: usize,
}

impl Cells {
    pub fn new(bytes: u64) -> Self {
        Self { pages: vec![None; bytes.div_ceil(PAGE) as usize], count: 0 }
    }

    /// What it costs to look at every cell.
    pub fn extent(&self) -> usize {
        self.count + self.pages.len()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.pages.iter_mut().flatten().flat_map(|page| page.iter_mut())
    }

    pub fn clear(&mut self) {
        self.pages.iter_mut().flatten().for_each(|page| page.fill(0));
    }

    /// Replaces each cell of `bytes` by what `change` makes of it and of the bytes that it stands for.
    #[inline(always)]
    pub fn update(&mut self, bytes: Range<u64>, mut change: impl FnMut(u32, Range<u64>) -> u32) {
        let mut start = bytes.start;
        // One word of a page of words is what scattered lanes nearly always ask for.
        if bytes.end - start == WORD
            && start.is_multiple_of(WORD)
            && let Some(page) = &mut self.pages[(start / PAGE) as usize]
            && let Ok(page) = <&mut [u32; (PAGE / WORD) as usize]>::try_from(&mut **page)
        {
            let cell = &mut page[(start % PAGE / WORD) as usize];
            *cell = change(*cell, bytes);
            return;
        }
        while start < bytes.end {
            let end = bytes.end.min((start / PAGE + 1) * PAGE);
            let needed = (PAGE >> (start | end | WORD).trailing_zeros()) as usize;
            let page = match &mut self.pages[(start / PAGE) as usize] {
                Some(page) if page.len() >= needed => page,
                page => refine(page, needed, &mut self.count),
            };
            let shift = PAGE.trailing_zeros() - page.len().trailing_zeros();
            for cell in &mut page[((start % PAGE) >> shift) as usize..][..((end - start) >> shift) as usize] {
                *cell = change(*cell, start..start + (1 << shift));
                start += 1 << shift;
            }
        }
    }
}

#[cold]
fn refine<'a>(page: &'a mut Option<Box<[u32]>>, cells: usize, count: &mut usize) -> &'a mut Box<[u32]> {
    let old = page.take().unwrap_or_default();
    *count += cells - old.len();
    page.insert(match old.len() {
        0 => vec![0; cells].into(),
        coarse => (0..cells).map(|index| old[index / (cells / coarse)]).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_behave_as_one_for_each_byte() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut cells, mut bytes) = (Cells::new(2000), [0; 2000]);
        for value in 1..500 {
            let grain = if value < 200 { 4 } else { 1 << rng.u32(..3) };
            let start = rng.u64(..1600 / grain) * grain;
            let range = start..start + rng.u64(1..100) * grain;
            let mut next = start;
            cells.update(range.clone(), |old, covered| {
                assert_eq!(std::mem::replace(&mut next, covered.end), covered.start);
                covered.for_each(|byte| assert_eq!(std::mem::replace(&mut bytes[byte as usize], value), old));
                value
            });
            assert_eq!(next, range.end);
        }
    }
}
