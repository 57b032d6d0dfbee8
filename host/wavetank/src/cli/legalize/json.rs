//! The listing as JSON, written straight from the entries so that a large one is never held twice.

use serde::{Serialize, Serializer};
use wavetank::device::FunctionListing;

use super::Column;
use crate::cli::skipped::Skipped;

pub fn one<'a>(column: &'a Column) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Json<'a, F, O> {
        device: &'a str,
        processor: &'a str,
        generation: &'a str,
        functions: F,
        operations: O,
    }

    #[derive(Serialize)]
    struct Operation<'a> {
        function: &'a str,
        file: String,
        line: u32,
        operation: &'a str,
        steps: &'a [String],
    }

    let Column { device, source, listing } = column;
    let name = |function: &FunctionListing| source.module.functions[function.function.index()].name.as_str();
    let steps = |function: &'a FunctionListing| List(function.entries.iter().flat_map(|entry| &entry.expansion.steps));
    let operations = listing.functions.iter().flat_map(move |function| {
        function.entries.iter().map(move |entry| {
            let place = source.place(entry.line, entry.location);
            Operation {
                function: name(function),
                file: place.file.to_string_lossy().into_owned(),
                line: place.line,
                operation: &entry.expansion.operation,
                steps: &entry.expansion.steps,
            }
        })
    });
    Json {
        device: device.name(),
        processor: device.processor(),
        generation: device.generation().plugin.name(),
        functions: Map(listing.functions.iter().map(move |function| (name(function), steps(function)))),
        operations: List(operations),
    }
}

pub fn several<'a>(columns: &'a [Column], skipped: &'a Skipped) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Json<D, S> {
        devices: D,
        skipped: S,
    }

    Json {
        devices: Map(columns.iter().map(|column| (column.device.name(), one(column)))),
        skipped: Map(skipped.0.iter().map(|(device, reason)| (device, reason))),
    }
}

struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

struct Map<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Map<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}
