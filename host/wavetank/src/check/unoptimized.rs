//! What only unoptimised code shows.
//!
//! An optimiser may assume that there is no fault. It gives an uninitialized variable whatever value suits it, drops an
//! access that is out of bounds or a loop that polls a plain flag, and moves a racing read to where no barrier can go.

use std::collections::HashSet;
use std::time::Instant;

use wavetank_core::kernel::Segment;
use wavetank_detect::Usage;
use wavetank_frontend::Reach;
use wavetank_frontend::ir::Op;

use super::diagnosis::Case;
use super::subject::Subject;
use super::{CheckOptions, Diagnosis, Verdict, mend};
use crate::report::Kind;
use crate::sim::{DeviceMemory, Dispatch, Program};
use crate::{Result, interrupt};

const HIDDEN: &str = "the optimiser hides this; `check -O0` shows it";

impl Verdict {
    /// Takes in the same launch compiled without optimisation: the faults that the optimiser hid, and its fixes for
    /// the races that have none.
    pub fn add_unoptimized(
        &mut self,
        program: &Program,
        dispatch: &Dispatch,
        memory: &DeviceMemory,
        options: &CheckOptions<'_>,
    ) -> Result<()> {
        let (start, mut subject) = (Instant::now(), Subject::new(dispatch, memory, options)?);
        subject.calibrate(self.steps);
        let mut cases = Case::distinct(subject.hidden_variables(program)?);
        let inspection = subject.inspect(program, 0)?;
        let found = Case::distinct(subject.cases(program, &inspection));
        let mut hidden = Vec::from_iter(found.iter().filter(|case| self.lacks(case)).cloned());
        hidden.iter_mut().for_each(|case| case.diagnosis.finding.notes.push(HIDDEN.into()));
        Case::gather(&mut cases, hidden);
        cases.retain(|case| self.diagnoses.iter().all(|known| known.key != case.diagnosis.key));
        // What the optimised run allowed is likely to have been met again.
        self.tried.allowed = self.tried.allowed.max(cases.extract_if(.., |case| options.allows(case)).count());
        self.diagnoses.extend(cases.into_iter().map(|case| case.diagnosis));
        subject.calibrate(inspection.steps);
        self.borrow_fixes(&mut subject, program, found)?;
        interrupt::refuse_if_requested()?;
        self.tried.unoptimized = true;
        self.seconds += start.elapsed().as_secs_f64();
        Ok(())
    }

    /// Whether a fault of the unoptimised code is news. One fault may show on other lines there, or as another kind,
    /// so most count only if nothing else was found. Running out of stack or LDS, or hanging, may be due to `-O0`.
    fn lacks(&self, case: &Case) -> bool {
        match case.diagnosis.finding.kind {
            Kind::OutOfBounds => self.diagnoses.iter().all(|known| known.finding.kind != Kind::OutOfBounds),
            Kind::Race | Kind::LdsRace | Kind::BarrierDivergence => {
                self.diagnoses.is_empty() && self.tried.allowed == 0
            }
            _ => false,
        }
    }

    fn borrow_fixes(&mut self, subject: &mut Subject<'_>, program: &Program, mut cases: Vec<Case>) -> Result<()> {
        let lacks_fix =
            |it: &Diagnosis| matches!(it.finding.kind, Kind::Race | Kind::LdsRace) && it.finding.help.is_none();
        if !self.diagnoses.iter().any(lacks_fix) {
            return Ok(());
        }
        let known: HashSet<_> =
            cases.iter().map(|case| &case.diagnosis).chain(&self.diagnoses).map(|it| it.key.clone()).collect();
        cases.retain(|case| self.diagnoses.iter().any(|ours| ours.key == case.diagnosis.key && lacks_fix(ours)));
        mend::suggest(subject, program, &mut cases, &known, &subject.interleavings())?;
        for Diagnosis { key, finding, .. } in
            cases.into_iter().filter(|case| !case.fix.is_empty()).map(|case| case.diagnosis)
        {
            if let Some(ours) = self.diagnoses.iter_mut().find(|ours| ours.key == key) {
                ours.finding.notes.retain(|note| note == HIDDEN);
                ours.finding.notes.extend(finding.notes);
                ours.finding.help = finding.help;
            }
        }
        Ok(())
    }
}

impl Subject<'_> {
    /// The uninitialized private variables that `program` hides by keeping them in registers.
    pub fn hidden_variables(&mut self, program: &Program) -> Result<Vec<Case>> {
        let private = |program: &Program| program.kernel().needs.private_bytes;
        let module = &program.source().module;
        let functions = Reach::of(module, program.function()).functions;
        let mut code = functions.iter().flat_map(|function| module.functions[function.index()].instructions());
        if !code.any(|instruction| matches!(instruction.op, Op::Alloca { .. })) {
            return Ok(Vec::new());
        }
        let literal = program.unoptimized()?;
        if private(&literal) <= private(program) {
            return Ok(Vec::new());
        }
        let mut inspection = self.detect(&literal, 0, &Usage::default())?;
        if let Some(evidence) = &mut inspection.evidence {
            evidence.undefined.retain(|found| found.segment != Segment::Group);
        }
        let mut cases = self.cases(&literal, &inspection);
        cases.retain(|case| case.diagnosis.finding.kind == Kind::Uninitialized);
        Ok(cases)
    }
}
