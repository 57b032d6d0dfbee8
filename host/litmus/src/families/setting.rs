//! The ways to fill in a shape, and the text that results.

use std::collections::BTreeSet;

use wavetank_core::legalizer::Ordering::{self, Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Scope, Spaces};

use super::shapes::{Seat, Shape, Step};
use super::{Coarse, Features};
use crate::Place;
use crate::print::{fence, join, order_and_scope};
use crate::spelling::LLVM_SCOPES;

/// How releases and acquires are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Not at all.
    Relaxed,
    /// On the accesses, with plain scopes, as HIP does.
    Access,
    /// The same with `-one-as` scopes, as OpenCL does.
    AccessOneAs,
    /// With every atomic access seq_cst.
    SeqCst,
    /// As fences beside relaxed accesses.
    Fence,
    /// The same with `-one-as` scopes.
    FenceOneAs,
    /// The same with tags for no more address spaces than needed.
    Tagged,
    /// As acq_rel fences.
    FullFence,
    /// As seq_cst fences.
    SeqCstFence,
    /// Releases on the accesses, acquires as fences.
    AccessToFence,
    /// The other way round.
    FenceToAccess,
}

/// A scope, and the narrowest scope that holds two different seats.
const REACHES: [(Scope, Scope); 8] = [
    (Scope::Workgroup, Scope::Workgroup),
    (Scope::Cluster, Scope::Workgroup),
    (Scope::Cluster, Scope::Cluster),
    (Scope::Agent, Scope::Workgroup),
    (Scope::Agent, Scope::Agent),
    (Scope::System, Scope::Workgroup),
    (Scope::System, Scope::Agent),
    (Scope::System, Scope::System),
];

/// Where data and flags live.
const SPACES: [(Spaces, Spaces); 4] = [
    (Spaces::GLOBAL, Spaces::GLOBAL),
    (Spaces::GLOBAL, Spaces::LDS),
    (Spaces::LDS, Spaces::GLOBAL),
    (Spaces::LDS, Spaces::LDS),
];

/// The variables that are no flags.
const DATA: [&str; 2] = ["x", "z"];

#[derive(Clone, Copy)]
pub struct Setting {
    form: Form,
    scope: Scope,
    distance: Scope,
    data: Spaces,
    flag: Spaces,
    flat: bool,
    coarse: Coarse,
}

enum Line {
    Code(String),
    Fence(MemoryOp),
}

impl Setting {
    /// The settings worth trying for a shape.
    pub fn all(shape: &Shape, features: Features) -> Vec<Self> {
        let mut settings = Vec::new();
        for &form in shape.forms {
            for (scope, distance) in REACHES {
                for (data, flag) in SPACES {
                    let plain = Self { form, scope, distance, data, flag, flat: false, coarse: Coarse::Nothing };
                    settings.extend([plain, Self { flat: true, ..plain }]);
                    let shares_coarse = distance == Scope::System && !plain.uses_lds() && suits(features.coarse, shape);
                    settings.extend(shares_coarse.then_some(Self { coarse: features.coarse, ..plain }));
                }
            }
        }
        settings.retain(|setting| setting.fits(features) && setting.adds_to(shape));
        settings
    }

    fn uses_lds(self) -> bool {
        (self.data | self.flag).contains(Spaces::LDS)
    }

    fn fits(self, features: Features) -> bool {
        (features.lds || !self.uses_lds())
            && (features.flat || !self.flat)
            && (features.clusters || self.scope != Scope::Cluster)
    }

    /// Whether it can show something that a simpler setting or shape does not.
    fn adds_to(self, shape: &Shape) -> bool {
        let (tight, together) = (self.scope == self.distance, self.distance == Scope::Workgroup);
        let one_workgroup = shape.threads.iter().all(|&(seat, _)| seat == Seat::Home);
        let spans_workgroups = has_siblings(shape) && !one_workgroup;
        let placement = match shape.threads.len() {
            _ if one_workgroup => together && tight,
            _ if spans_workgroups => !together,
            // A scope wider than it need be has its own bits and waits, which the main shapes try.
            2 => tight || !together || shape.flat || self.scope == Scope::Agent,
            _ => tight,
        };
        let lds = !self.uses_lds() || spans_workgroups || tight || shape.flat;
        let main_form =
            matches!(self.form, Form::Relaxed | Form::Access | Form::AccessOneAs | Form::Fence | Form::SeqCst);
        let flat = !self.flat || shape.flat && main_form && (tight || !together || self.flag == Spaces::LDS);
        placement && lds && flat
    }

    pub fn text(self, shape: &Shape) -> String {
        let mut text = format!("OPENCL {}\n", self.name(shape));
        for (number, &(seat, steps)) in shape.threads.iter().enumerate() {
            let lines: Vec<_> = steps.iter().flat_map(|&step| self.lines(step, shape)).collect();
            let code = join(self.merge_fences(lines).iter().map(Line::text), "\n");
            let words: BTreeSet<_> = words(&code).collect();
            let variables = words.iter().filter(|word| ["x", "y", "z", "f", "g"].contains(word));
            let parameters = join(variables.map(|name| self.parameter(name, shape)), ", ");
            let registers = words.iter().filter(|word| ["r0", "r1", "r2"].contains(word));
            let registers = join(registers.map(|name| format!("int {name};")), " ");
            text += &format!("P{number}@{} ({parameters}) {{\n{registers}\n{code}\n}}\n", self.place(seat));
        }
        text + &format!("exists ({})\n", shape.weak)
    }

    fn name(self, shape: &Shape) -> String {
        let form = match self.form {
            Form::Relaxed => "relaxed",
            Form::Access => "access",
            Form::AccessOneAs => "access-one-as",
            Form::SeqCst => "seq-cst",
            Form::Fence => "fence",
            Form::FenceOneAs => "fence-one-as",
            Form::Tagged => "fence-tagged",
            Form::FullFence => "fence-acq-rel",
            Form::SeqCstFence => "fence-seq-cst",
            Form::AccessToFence => "access-to-fence",
            Form::FenceToAccess => "fence-to-access",
        };
        let placement = match self.distance {
            Scope::System => "other-device",
            Scope::Agent => "other-workgroup",
            Scope::Cluster => "same-cluster",
            _ => "same-workgroup",
        };
        let [data, flag] = [self.data, self.flag].map(|space| if space == Spaces::LDS { "lds" } else { "global" });
        let spaces = if data == flag { data.to_owned() } else { format!("{data}-data-{flag}-flag") };
        let flat = if self.flat { "flat-" } else { "" };
        let coarse = if self.coarse == Coarse::Nothing { "" } else { "coarse-" };
        format!("{}+{form}+{}+{placement}+{flat}{coarse}{spaces}", shape.name, LLVM_SCOPES.name(self.scope))
    }

    fn place(self, seat: Seat) -> Place {
        let number = seat as u32;
        match self.distance {
            Scope::System => Place { device: number.min(1), workgroup: number.saturating_sub(1), ..Place::default() },
            Scope::Agent => Place { workgroup: number, ..Place::default() },
            Scope::Cluster => Place { cluster: Some(0), workgroup: number, ..Place::default() },
            _ => Place::default(),
        }
    }

    /// In a shape with a flag between siblings, only that one follows the setting: the others must reach further.
    fn space(self, variable: &str, shape: &Shape) -> Spaces {
        match variable {
            "g" => self.flag,
            "f" | "y" if !has_siblings(shape) => self.flag,
            _ => self.data,
        }
    }

    fn parameter(self, name: &str, shape: &Shape) -> String {
        let space = if self.space(name, shape) == Spaces::LDS { "local" } else { "global" };
        let coarse = self.coarse == Coarse::Everything || self.coarse == Coarse::Data && DATA.contains(&name);
        let (flat, coarse) = (if self.flat { "generic " } else { "" }, if coarse { "coarse_grained " } else { "" });
        format!("{flat}{coarse}{space} int* {name}")
    }

    fn lines(self, step: Step, shape: &Shape) -> Vec<Line> {
        let (code, ordering) = match step {
            Step::Code(code) => (code, Monotonic),
            Step::Release(code) => (code, Release),
            Step::Acquire(code) => (code, Acquire),
            Step::AcquireRelease(code) => (code, AcquireRelease),
            Step::Gap if self.form == Form::SeqCstFence => return vec![self.fence(Release, self.scope, self.data)],
            Step::Gap => return Vec::new(),
            Step::Sync => {
                let [release, acquire] = [Release, Acquire].map(|half| self.fence(half, Scope::Workgroup, self.data));
                return vec![release, Line::Code("barrier(0);".to_owned()), acquire];
            }
        };
        let (scope, flag) = if names(code, "g") { (Scope::Workgroup, "g") } else { (self.scope, "f") };
        let on_access = match self.form {
            Form::Access | Form::AccessOneAs => ordering,
            Form::SeqCst => SequentiallyConsistent,
            Form::AccessToFence if ordering.releases() => Release,
            Form::FenceToAccess if ordering.acquires() => Acquire,
            _ => Monotonic,
        };
        let mut op = self.op(OpKind::Rmw, on_access, scope);
        if code.contains("compare_exchange") {
            op.failure = if on_access == Release { Monotonic } else { on_access };
        }
        let before = (ordering.releases() && !on_access.releases()).then(|| self.fence(Release, scope, self.data));
        let acquired = self.data | self.space(flag, shape);
        let after = (ordering.acquires() && !on_access.acquires()).then(|| self.fence(Acquire, scope, acquired));
        [before, Some(Line::Code(code.replace('$', &order_and_scope(op)))), after].into_iter().flatten().collect()
    }

    fn op(self, kind: OpKind, ordering: Ordering, scope: Scope) -> MemoryOp {
        let mut op = MemoryOp { ordering, scope, ..MemoryOp::plain(kind, Spaces::ORDERABLE) };
        op.hints.set(Hints::ONE_ADDRESS_SPACE, matches!(self.form, Form::AccessOneAs | Form::FenceOneAs));
        op
    }

    /// A fence that has at least this ordering and orders at least these spaces.
    fn fence(self, ordering: Ordering, scope: Scope, spaces: Spaces) -> Line {
        let op = self.op(OpKind::Fence, ordering, scope);
        Line::Fence(match self.form {
            Form::Tagged => MemoryOp { spaces, ..op },
            Form::FullFence => MemoryOp { ordering: AcquireRelease, ..op },
            Form::SeqCstFence => MemoryOp { ordering: SequentiallyConsistent, ..op },
            _ => op,
        })
    }

    /// Of two acq_rel fences in a row, the wider does the work of both.
    fn merge_fences(self, mut lines: Vec<Line>) -> Vec<Line> {
        lines.dedup_by(|second, first| match (first, second) {
            (Line::Fence(first), Line::Fence(second)) if self.form == Form::FullFence => {
                first.scope = first.scope.max(second.scope);
                true
            }
            _ => false,
        });
        lines
    }
}

impl Line {
    fn text(&self) -> String {
        match self {
            Self::Code(code) => code.clone(),
            Self::Fence(op) => fence(*op),
        }
    }
}

/// Whether the shape has something that may be coarse-grained, and all of its data may.
fn suits(coarse: Coarse, shape: &Shape) -> bool {
    let steps = shape.threads.iter().flat_map(|&(_, steps)| steps);
    let mut code =
        steps.filter_map(|step| step.code()).filter(|code| DATA.iter().any(|name| names(code, name))).peekable();
    match coarse {
        Coarse::Nothing => false,
        Coarse::Data => code.peek().is_some() && code.all(|code| !code.contains("atomic")),
        Coarse::Everything => true,
    }
}

fn has_siblings(shape: &Shape) -> bool {
    let seats = || shape.threads.iter().map(|&(seat, _)| seat);
    // IRIW pairs its threads only to stay small.
    shape.threads.len() < 4 && seats().any(|seat| seats().filter(|&other| other == seat).count() > 1)
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

fn names(code: &str, variable: &str) -> bool {
    words(code).any(|word| word == variable)
}
