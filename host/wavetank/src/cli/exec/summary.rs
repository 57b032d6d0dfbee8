//! What the processes of a program have reported, and the verdict on the run.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;
use wavetank::Result;
use wavetank::report::counted;
use wavetank::runtime::{Record, Report, Settings, Severity};

use super::{Console, Status};

#[derive(Default)]
pub struct Summary {
    causes: HashSet<String>,
    reports: Vec<Report>,
    launched: bool,
    /// The kernel of each process that is in a long launch.
    running: BTreeMap<u32, String>,
}

impl Summary {
    /// Takes in a record, and shows it if its cause is new.
    pub fn add(&mut self, record: Record, console: &Console) {
        match record {
            Record::Launched => self.launched = true,
            Record::Running(process, Some(kernel)) => _ = self.running.insert(process, kernel),
            Record::Running(process, None) => _ = self.running.remove(&process),
            Record::Report(report) if self.causes.insert(report.cause.clone()) => {
                if !console.json {
                    console.report(&report);
                }
                self.reports.push(report);
            }
            Record::Report(_) => {}
        }
    }

    /// Says how the run went, given how many launches were `picked` and `saved`, and returns the exit status.
    pub fn finish(
        self,
        settings: &Settings,
        [picked, saved]: [u64; 2],
        program_status: i32,
        console: &Console,
    ) -> Result<i32> {
        let of = |severity| Vec::from_iter(self.reports.iter().filter(|it| it.severity == severity).map(|it| &it.data));
        let [findings, limits, mut errors, declined, warnings] =
            [Severity::Fault, Severity::Incomplete, Severity::Error, Severity::Declined, Severity::Warning].map(of);
        let status = match program_status {
            _ if !findings.is_empty() => Status::Fault as i32,
            0 if !errors.is_empty() => Status::BadInput as i32,
            0 if !limits.is_empty() => Status::Incomplete as i32,
            own => own,
        };
        errors.extend(declined);
        for kernel in self.running.values() {
            console.warn(format!("a launch of `{kernel}` had not ended; --max-steps stops it and says where it is"));
        }
        let examines = settings.check || settings.capture.is_some();
        if examines && !self.launched {
            console.warn("the program launched no kernel on wavetank's device");
        } else if examines && picked == 0 {
            console.warn("the program launched no kernel that --kernel matches");
        }
        if console.json {
            console.print_json(&json!({
                "device": settings.device,
                "status": program_status,
                "checked": if settings.check { picked } else { 0 },
                "captured": saved,
                "findings": findings,
                "limits": limits,
                "errors": errors,
                "warnings": warnings,
            }))?;
        } else if examines || self.reports.len() > warnings.len() {
            let [checked, saved] = [picked, saved].map(|count| counted(count, "launch"));
            let parts = [
                settings.check.then(|| format!("checked {checked} on {}", settings.device)),
                settings.capture.as_ref().map(|folder| format!("saved {saved} in {}", folder.display())),
                Some(counted(findings.len(), "finding")),
                (!limits.is_empty()).then(|| format!("{} before an answer", counted(limits.len(), "limit"))),
                (!errors.is_empty()).then(|| counted(errors.len(), "error")),
            ];
            console.remark(format!("wavetank: {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; ")));
        }
        Ok(status)
    }
}
