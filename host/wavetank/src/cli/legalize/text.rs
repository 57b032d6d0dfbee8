//! The listing as a table with a column for each device.

use rustc_hash::FxHashMap;
use wavetank::device::{Expansion, FunctionListing, spelling};
use wavetank::report::{Place, Quotes, abridged};

use super::Column;
use crate::cli::table::Table;

/// A quoted line is cut to this many characters.
const QUOTE: usize = 100;

/// One operation, on every device that has it. Source is compiled for each device, so their operations may differ.
struct Row<'a> {
    place: Place,
    operation: &'a str,
    cells: Vec<Option<&'a Expansion>>,
}

pub fn side_by_side(columns: &[Column]) -> Table {
    let mut table = Table::default();
    let mut quotes = Quotes::default();
    let mut empty = true;
    for (name, versions) in functions(columns) {
        let rows = aligned(columns, &versions);
        if rows.is_empty() {
            continue;
        }
        if !std::mem::take(&mut empty) {
            table.line("");
        }
        let groups = alike(&versions, &rows);
        table.line(format!("{name}:"));
        let names = groups.iter().map(|group| group.iter().map(|&index| columns[index].device.name()).collect());
        stack(&mut table, "", &names.collect::<Vec<Vec<_>>>());
        let modes = groups.iter().filter_map(|group| versions[group[0]]).map(|version| spelling::mode(version.mode));
        table.row([String::new()].into_iter().chain(modes.map(|mode| format!("({mode})"))));

        for (index, row) in rows.iter().enumerate() {
            let Place { file, line, .. } = &row.place;
            if index == 0 || (&rows[index - 1].place.file, rows[index - 1].place.line) != (file, *line) {
                quotes.add(file);
                let quote = abridged(quotes.text(&row.place), QUOTE);
                table.line(format!("  {}  {quote}", Place::new(file, *line, 0)).trim_end());
            }
            let cells = groups.iter().map(|group| match row.cells[group[0]] {
                None => vec!["(absent)"],
                Some(expansion) if expansion.steps.is_empty() => vec!["(nothing)"],
                Some(expansion) => expansion.steps.iter().map(String::as_str).collect(),
            });
            stack(&mut table, &format!("    {}", row.operation), &cells.collect::<Vec<_>>());
        }
    }
    if empty {
        table.line("no memory operations");
    }
    table
}

/// Adds rows that show each of `cells` from top to bottom.
fn stack(table: &mut Table, label: &str, cells: &[Vec<&str>]) {
    for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
        let texts = cells.iter().map(|cell| cell.get(line).copied().unwrap_or_default());
        table.row([if line == 0 { label } else { "" }].into_iter().chain(texts));
    }
}

/// Each function's name, with its listing in each column.
fn functions<'a>(columns: &'a [Column]) -> Vec<(String, Vec<Option<&'a FunctionListing>>)> {
    let mut positions = FxHashMap::default();
    let mut functions = Vec::new();
    for (index, Column { source, listing, .. }) in columns.iter().enumerate() {
        for listed in &listing.functions {
            let symbol = source.module.functions[listed.function.index()].name.as_str();
            let position = *positions.entry(symbol).or_insert_with(|| {
                functions.push((source.name(listed.function).into_owned(), vec![None; columns.len()]));
                functions.len() - 1
            });
            functions[position].1[index] = Some(listed);
        }
    }
    functions
}

/// Pairs up the operations that have the same place and wording. One without a partner follows its predecessor.
fn aligned<'a>(columns: &[Column], versions: &[Option<&'a FunctionListing>]) -> Vec<Row<'a>> {
    let mut rows: Vec<Row> = Vec::new();
    for (index, version) in versions.iter().enumerate() {
        let mut unpaired: FxHashMap<(&Place, &str), Vec<usize>> = FxHashMap::default();
        for (position, row) in rows.iter().enumerate().rev() {
            unpaired.entry((&row.place, row.operation)).or_default().push(position);
        }
        let mut paired = Vec::new();
        let mut added = Vec::new();
        for entry in version.iter().flat_map(|version| &version.entries) {
            let place = columns[index].source.place(entry.line, entry.location);
            let operation = entry.expansion.operation.as_str();
            let partners = unpaired.get(&(&place, operation)).map_or(&[][..], Vec::as_slice);
            match partners.last().copied() {
                Some(position) => {
                    unpaired.entry((&rows[position].place, operation)).or_default().pop();
                    paired.push((position, &*entry.expansion));
                }
                None => {
                    let mut cells = vec![None; columns.len()];
                    cells[index] = Some(&*entry.expansion);
                    added.push((paired.last().map(|&(position, _)| position), Row { place, operation, cells }));
                }
            }
        }
        for (position, expansion) in paired {
            rows[position].cells[index] = Some(expansion);
        }
        if !added.is_empty() {
            added.splice(..0, (0..).map(Some).zip(rows));
            added.sort_by_key(|&(position, _)| position);
            rows = added.into_iter().map(|(_, row)| row).collect();
        }
    }
    rows
}

/// Groups the columns that have the function and agree on all of it.
fn alike(versions: &[Option<&FunctionListing>], rows: &[Row]) -> Vec<Vec<usize>> {
    let mode = |index: usize| versions[index].map(|version| version.mode);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in (0..versions.len()).filter(|&index| versions[index].is_some()) {
        let agrees =
            |other: usize| mode(other) == mode(index) && rows.iter().all(|row| row.cells[other] == row.cells[index]);
        match groups.iter_mut().find(|group| agrees(group[0])) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}
