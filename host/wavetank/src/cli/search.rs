//! What `litmus` and `audit` share: the options of a search, and how a trace is shown.

use std::num::NonZeroUsize;

use clap::Args;
use wavetank::Result;
use wavetank::explore::{Search, Trace};

use super::share::{Shard, use_threads};
use super::table::Table;

#[derive(Args)]
pub struct SearchOptions {
    /// Do only the Ith of N equal parts of the work
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE, hide_default_value = true)]
    pub shard: Shard,
    /// Give up on a test after this many states
    #[arg(long, value_name = "N", default_value_t = Search::default().max_states)]
    max_states: u32,
    /// Host threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl SearchOptions {
    /// Starts the threads, and says how they are to search.
    pub fn start(&self) -> Result<Search> {
        use_threads(self.threads)?;
        Ok(Search { max_states: self.max_states, ..Search::default() })
    }
}

/// Where each thread runs, then a row for each step. A cache's column is blank while it stays the same.
pub fn trace_text(trace: &Trace) -> String {
    let mut table = Table::default();
    trace.seats.iter().enumerate().for_each(|(thread, seat)| table.line(format!("P{thread} runs on {seat}")));
    table.line("");
    table.row(["who", "line", "step"].into_iter().chain(trace.stores.iter().map(String::as_str)));
    let mut before: &[String] = &[];
    for step in &trace.steps {
        let who = step.thread.map(|thread| format!("P{thread}")).unwrap_or_default();
        let line = step.line.map(|line| line.to_string()).unwrap_or_default();
        let held = step.held.iter().enumerate().map(|(column, held)| match held.as_str() {
            _ if before.get(column) == Some(held) => "",
            "" => "-",
            held => held,
        });
        table.row([&who, &line, &step.action].map(String::as_str).into_iter().chain(held));
        before = &step.held;
    }
    table.to_string()
}

/// `text`, moved to the right.
pub fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") }).collect()
}
