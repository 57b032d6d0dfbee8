//! The devices of a list that cannot do what a command asks. That is an error only if none can.

use serde_json::{Value, json};
use wavetank::{Error, Result};

use super::Console;

/// Each device's name, with the reason.
#[derive(Default)]
pub struct Skipped(pub Vec<(String, Error)>);

impl Skipped {
    /// What a device gave; or if that is an error, nothing, and the device is skipped.
    pub fn unless<T>(&mut self, device: &str, result: Result<T>) -> Option<T> {
        result.map_err(|reason| self.0.push((device.into(), reason))).ok()
    }

    /// Warns of each. If they are all of the `asked` devices, fails with the first reason instead.
    pub fn report(&self, asked: usize, console: &Console) -> Result<()> {
        if let Some((_, reason)) = self.0.first().filter(|_| self.0.len() == asked) {
            return Err(reason.clone());
        }
        for (device, reason) in &self.0 {
            console.warn(format!("{device} is skipped: {}", Error { transcript: None, help: None, ..reason.clone() }));
        }
        Ok(())
    }

    pub fn json(&self) -> Value {
        self.0.iter().map(|(device, error)| json!({ "device": device, "error": error })).collect()
    }
}
