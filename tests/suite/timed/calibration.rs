//! Timed mode against published measurements.

use super::number;
use crate::support::wavetank;

#[test]
fn the_quick_points_are_as_close_as_the_manual_promises() {
    let report = wavetank(["calibrate", "--quick", "--json"]).success().json();
    let error = |title: &str, kind: &str| {
        let table = report["tables"]
            .as_array()
            .unwrap()
            .iter()
            .find(|table| table["title"].as_str().unwrap().starts_with(title));
        number(&table.unwrap()[kind])
    };
    assert_eq!([error("LDS counters", "worst_error"), error("Requests", "worst_error")], [0.0; 2]);
    assert!(error("Latency plateaus", "worst_error") <= 0.05);
    assert!(error("Bandwidth", "median_error") <= 0.15);
    assert!(error("MI300A kernels", "median_error") <= 0.17);
}

#[test]
fn a_device_with_no_measurement_is_refused() {
    wavetank(["calibrate", "-d", "vega64"]).refused(&["no published measurement is of vega64"]);
}
