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
    let most = counters
        .levels
        .iter()
        .map(|level| level.traffic.read_bytes.max(level.traffic.written_bytes))
        .max()
        .unwrap_or(0);
    let scalar = &counters.scalar_cache;
    html! {
        .scroll { .hierarchy {
            .level {
                b { "waves" }
                span { (count(counters.waves)) " waves" }
                span { (count(counters.instructions.accesses)) " accesses" }
                @if scalar.traffic.reads > 0 { span { (count(scalar.traffic.reads)) " scalar, " (percent(scalar.traffic.hit_rate())) " hits" } }
            }
            @for level in &counters.levels {
                .flow {
                    span { (bytes(level.traffic.read_bytes)) " read" }
                    (arrow("read", share(level.traffic.read_bytes, most)))
                    (arrow("written", share(level.traffic.written_bytes, most)))
                    span { (bytes(level.traffic.written_bytes)) " written" }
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
            @if let Some(rate) = level.traffic.hit_rate() { span { (percent(rate)) " hits" } }
            span { (profile.rate(level)) }
            @if level.traffic.invalidations > 0 { span { (count(level.traffic.invalidations)) " invalidations" } }
            @if level.traffic.write_backs > 0 { span { (count(level.traffic.write_backs)) " write-backs" } }
            span { (percent(busy)) " busy" }
            (bar([("busy", busy)]))
        }
    }
}
