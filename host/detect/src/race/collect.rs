//! Keeping histories in proportion to the memory that they describe.

use super::cells::Cells;
use super::history::{Histories, History};

/// The records that a list keeps when there is no room for all.
const SHORT_LIST: usize = 2;

impl Histories {
    /// Throws away what none of `shadows` refers to, if enough may have piled up. `allowance` is the number of
    /// records that is always affordable. Returns whether records that still mattered had to go too.
    pub fn collect<'a>(&mut self, allowance: usize, shadows: impl Iterator<Item = &'a mut Cells>) -> bool {
        if self.records.len() < self.collect_at.max(allowance / 2) {
            return false;
        }
        let mut shadows: Vec<_> = shadows.collect();
        let cells: usize = shadows.iter().map(|cells| cells.extent()).sum();
        self.compact(&mut shadows, usize::MAX);
        let before = self.records.len();
        if before > allowance + cells / 4 {
            self.compact(&mut shadows, SHORT_LIST);
        }
        self.collect_at = self.records.len() * 3 / 2 + cells / 16;
        self.records.len() < before
    }

    /// Copies what is in use, but for the records that come after the first `longest` in every list.
    fn compact(&mut self, shadows: &mut [&mut Cells], longest: usize) {
        let old = std::mem::take(self);
        let (mut histories, mut records) = (vec![0; old.histories.len()], vec![0; old.records.len()]);
        let mut uncopied = Vec::new();
        for cell in shadows.iter_mut().flat_map(|cells| cells.iter_mut()).filter(|cell| **cell != 0) {
            if histories[*cell as usize] == 0 {
                let history = old.histories[*cell as usize];
                let lists = history.lists.map(|mut next| {
                    while next != 0 && records[next as usize] == 0 && uncopied.len() < longest {
                        uncopied.push(next as usize);
                        next = old.records[next as usize].next;
                    }
                    uncopied.drain(..).rfold(records[next as usize], |rest, index| {
                        records[index] = self.link(old.records[index], rest);
                        records[index]
                    })
                });
                histories[*cell as usize] = self.add(History { lists, ..history });
            }
            *cell = histories[*cell as usize];
        }
    }
}
