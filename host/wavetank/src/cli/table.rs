//! Text in aligned columns.

use std::fmt::{self, Display};

/// Rows of cells, with lines between them that ignore the columns.
#[derive(Default)]
pub struct Table {
    /// Every cell and line, back to back.
    text: String,
    /// Where each cell ends in `text`, and whether it ends its row.
    cells: Vec<(usize, bool)>,
    widths: Vec<usize>,
}

impl Table {
    /// Adds a row. Its last cell may be of any length without widening its column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut cells = cells.into_iter().enumerate().peekable();
        while let Some((column, cell)) = cells.next() {
            let last = cells.peek().is_none();
            self.text.push_str(cell.as_ref());
            self.cells.push((self.text.len(), last));
            if !last {
                self.widths.resize(self.widths.len().max(column + 1), 0);
                self.widths[column] = self.widths[column].max(cell.as_ref().chars().count());
            }
        }
    }

    /// Adds a line that ignores the columns.
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.row([text]);
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const GAP: usize = 3;
        let (mut start, mut column, mut padding) = (0, 0, 0);
        for &(end, last) in &self.cells {
            let cell = &self.text[start..end];
            if !cell.is_empty() {
                f.write_str(&" ".repeat(std::mem::take(&mut padding)))?;
                f.write_str(cell)?;
            }
            if last {
                f.write_str("\n")?;
                (column, padding) = (0, 0);
            } else {
                padding += self.widths[column] - cell.chars().count() + GAP;
                column += 1;
            }
            start = end;
        }
        Ok(())
    }
}
