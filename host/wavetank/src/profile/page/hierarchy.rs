//! The caches and memory, with the bytes that flow between them.

use maud::{Markup, html};

use super::bar;
use crate::profile::Profile;
use crate::profile::words::{bytes, count, percent, share};
use crate::sim::LevelCounters;

/// The thickness of the arrow with the most bytes, in pixels.
const THICKEST: f64 = 14.0;

pub fn draw(profile: &Profile) -> Markup {
    let counters = &profile.summary.counters;
    let most = counters.levels.iter().map(|level| level.read_bytes.max(level.written_bytes)).max().unwrap_or(0);
    let scalar = &counters.scalar_cache;
    html! {
        .scroll { .hierarchy {
            .level {
                b { "waves" }
                span { (count(counters.waves)) " waves" }
                span { (count(counters.instructions.accesses)) " accesses" }
                @if scalar.reads > 0 { span { (count(scalar.reads)) " scalar, " (percent(scalar.hit_rate())) " hits" } }
            }
            @for level in &counters.levels {
                .flow {
                    span { (bytes(level.read_bytes)) " read" }
                    (arrow("read", share(level.read_bytes, most)))
                    (arrow("written", share(level.written_bytes, most)))
                    span { (bytes(level.written_bytes)) " written" }
                }
                (cache(profile, level))
            }
        } }
    }
}

fn arrow(class: &str, share: f64) -> Markup {
    html! { div class={ "arrow " (class) @if share == 0.0 { " idle" } } style=(format!("height:{:.1}px", 1.0 + THICKEST * share)) {} }
}

fn cache(profile: &Profile, level: &LevelCounters) -> Markup {
    let busy = profile.loads.iter().find(|load| load.resource == level.name).map_or(0.0, |load| load.busy);
    html! {
        .level data-level=(level.name) {
            b { (level.name) }
            @if let Some(rate) = level.hit_rate() { span { (percent(rate)) " hits" } }
            span { (profile.rate(level)) }
            @if level.invalidations > 0 { span { (count(level.invalidations)) " invalidations" } }
            @if level.write_backs > 0 { span { (count(level.write_backs)) " write-backs" } }
            span { (percent(busy)) " busy" }
            (bar([("busy", busy)]))
        }
    }
}
