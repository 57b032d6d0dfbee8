//! Profiles as one HTML page, which runs no script and loads nothing. `maud` escapes all text.

mod banks;
mod hierarchy;
mod listing;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Profile;
use super::words::{self, percent};
use crate::report::Quotes;

/// The page of `kernel`, with a section for each of `profiles`.
pub fn page(kernel: &str, profiles: &[Profile], sources: &Quotes) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (kernel) " - wavetank profile" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { code { (kernel) } small { "wavetank profile" } }
                @if profiles.len() > 1 { (comparison(profiles)) }
                @for (index, profile) in profiles.iter().enumerate() { (section(index, profile, sources)) }
            }
        }
    };
    page.into_string()
}

fn comparison(profiles: &[Profile]) -> Markup {
    html! {
        .scroll { table #comparison {
            tr { th {} @for (index, profile) in profiles.iter().enumerate() {
                th { a href={ "#device-" (index) } { (profile.device) } }
            } }
            @for row in &words::comparison(profiles)[1..] {
                tr { th { (row[0]) } @for cell in &row[1..] { td { (cell) } } }
            }
        } }
    }
}

fn section(index: usize, profile: &Profile, sources: &Quotes) -> Markup {
    let conflicts = profile.worst(|counters| counters.lds_conflict_cycles);
    html! {
        section id={ "device-" (index) } {
            h2 { (profile.device) }
            .overview {
                table.facts { @for (label, fact) in profile.facts() { tr { th { (label) } td { (fact) } } } }
                table.loads { @for load in &profile.loads {
                    tr { th { (load.resource) } td { (bar([("busy", load.busy)])) } td.number { (percent(load.busy)) } }
                } }
            }
            h3 { "Memory hierarchy" }
            (hierarchy::draw(profile))
            h3 { "Source" }
            (listing::annotate(index, profile, sources))
            @if !conflicts.is_empty() {
                h3 { "Bank conflicts" }
                p.note {
                    "One wave's worst access on each line. The lanes of a phase are served together, and each bank "
                    "serves one word in a cycle, so a phase takes as long as its tallest stack. A square is a word, "
                    "with the first lane that wants it."
                }
                @for line in conflicts { (banks::draw(index, line, sources)) }
            }
        }
    }
}

/// A bar made of parts, each with its class and its share of the whole width.
fn bar<'a>(parts: impl IntoIterator<Item = (&'a str, f64)>) -> Markup {
    html! {
        .bar { @for (class, share) in parts.into_iter().filter(|&(_, share)| share > 0.0) {
            span class=(class) style=(format!("width:{:.2}%", share * 100.0)) {}
        } }
    }
}
