//! Unfolds a thread into its straight-line paths.

use std::ops::Range;

use wavetank_core::legalizer::{MemoryOp, OpKind, Spaces};

use super::terms::{Steps, Term, TermId, Value};
use super::{Budget, CutShort};
use crate::code::{Access, Assigns, Expected, Expression, Operator, Statement};
use crate::{Test, rules};

/// Rounds after which a loop is left even though no read decides its course.
const FIXED_ROUNDS: usize = 256;
const MAX_PATHS: usize = 4096;
const MAX_TERMS: usize = 4096;
const MAX_EXPRESSIONS: usize = 1 << 16;

/// One way through a thread's code.
#[derive(Default)]
pub struct Path {
    pub steps: Vec<Step>,
    pub terms: Vec<Term>,
    /// The branches taken: a term, and whether it must be other than zero.
    pub assumptions: Vec<(TermId, bool)>,
    pub registers: Vec<Value>,
    /// How many barriers it passed.
    pub barriers: usize,
    pub end: End,
}

impl Path {
    /// Whether it stops of its own accord before the thread's end, so that siblings wait for it at their next barrier.
    pub fn stops_short(&self) -> bool {
        !matches!(self.end, End::Finished | End::AtBarrier)
    }
}

/// One memory operation on a path.
pub struct Step {
    pub op: MemoryOp,
    /// A variable and an index.
    pub element: Option<(usize, usize)>,
    pub read: Option<TermId>,
    pub written: Option<TermId>,
    pub depends_on: Steps,
    pub line: u32,
}

#[derive(Default)]
pub enum End {
    #[default]
    Finished,
    /// Held by a sibling that did not finish.
    AtBarrier,
    /// Still in a loop, after these rounds.
    InLoop(Vec<Round>),
    /// At this line.
    OutOfBounds(u32),
    TooLong,
}

/// What one round of a loop did.
pub struct Round {
    pub steps: Range<usize>,
    /// Each register that it set, before and after.
    pub registers: Vec<(TermId, TermId)>,
}

/// Why the walk left some code early.
enum Exit {
    Break,
    Stop(End),
}

type Walk<T> = Result<T, Exit>;

/// The paths on which no loop goes round more than `rounds` times at a read's behest.
pub fn unfold(test: &Test, thread: usize, rounds: usize, budget: &mut Budget) -> Result<Vec<Path>, CutShort> {
    let thread = &test.threads[thread];
    let (mut paths, mut choices) = (Vec::new(), Vec::new());
    loop {
        let mut walker = Walker {
            test,
            rounds,
            choices,
            chosen: 0,
            control: 0,
            loops: 0,
            fuel: MAX_EXPRESSIONS,
            path: Path::default(),
        };
        walker.path.registers = vec![walker.constant(0); thread.registers.len()];
        if let Err(Exit::Stop(end)) = walker.block(&thread.body) {
            walker.path.end = end;
        }
        budget.spend(MAX_EXPRESSIONS - walker.fuel)?;
        if matches!(walker.path.end, End::TooLong) || paths.len() == MAX_PATHS {
            return Err(CutShort::TooLarge);
        }
        paths.push(walker.path);
        choices = walker.choices;
        let Some(last_open) = choices.iter().rposition(|&choice| !choice) else { return Ok(paths) };
        choices.truncate(last_open);
        choices.push(true);
    }
}

/// Walks one path: it repeats `choices`, then takes the first way at each fork.
struct Walker<'a> {
    test: &'a Test,
    rounds: usize,
    choices: Vec<bool>,
    chosen: usize,
    /// The reads that decided that this code runs.
    control: Steps,
    loops: usize,
    /// How many more expressions and rounds it may take.
    fuel: usize,
    path: Path,
}

impl Walker<'_> {
    fn choose(&mut self) -> bool {
        if self.chosen == self.choices.len() {
            self.choices.push(false);
        }
        self.chosen += 1;
        self.choices[self.chosen - 1]
    }

    fn burn(&mut self) -> Walk<()> {
        if self.fuel == 0 || self.path.terms.len() > MAX_TERMS {
            return Err(Exit::Stop(End::TooLong));
        }
        self.fuel -= 1;
        Ok(())
    }

    fn known(&self, term: TermId) -> Option<i32> {
        if let Term::Constant(value) = self.path.terms[term] { Some(value) } else { None }
    }

    fn value(&mut self, term: Term, depends_on: Steps) -> Value {
        let folded = term.value(|operand| self.known(operand), |_| None).map_or(term, Term::Constant);
        self.path.terms.push(folded);
        Value { term: self.path.terms.len() - 1, depends_on }
    }

    fn constant(&mut self, value: i32) -> Value {
        self.value(Term::Constant(value), 0)
    }

    fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.value(Term::Binary(operator, left.term, right.term), left.depends_on | right.depends_on)
    }

    /// Whether `condition` is other than zero on this path.
    fn assume(&mut self, condition: Value) -> bool {
        self.known(condition.term).map(|value| value != 0).unwrap_or_else(|| {
            let holds = self.choose();
            self.path.assumptions.push((condition.term, holds));
            holds
        })
    }

    fn block(&mut self, block: &[Statement]) -> Walk<()> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Walk<()> {
        match statement {
            Statement::Evaluate(expression) => self.evaluate(expression).map(drop),
            Statement::Store(access, value) => {
                let (target, value) = (self.locate(access)?, self.evaluate(value)?);
                self.store(target, value)
            }
            Statement::Fence(op, line) => self.push(Step::bare(*op, line.0)),
            Statement::Barrier(line) => {
                if self.choose() {
                    return Err(Exit::Stop(End::AtBarrier));
                }
                self.path.barriers += 1;
                self.push(Step::bare(MemoryOp::plain(OpKind::Barrier, Spaces::empty()), line.0))
            }
            Statement::If(condition, then, otherwise) => {
                let condition = self.evaluate(condition)?;
                self.branch(condition, [&then[..], otherwise], |walker, block| walker.block(block))
            }
            Statement::Loop(body) => self.repeat(body),
            Statement::Break => Err(Exit::Break),
        }
    }

    /// Runs one of two sides. Whatever either might set depends on the condition.
    fn branch<C: Assigns + ?Sized, T>(
        &mut self,
        condition: Value,
        sides: [&C; 2],
        run: impl FnOnce(&mut Self, &C) -> Walk<T>,
    ) -> Walk<T> {
        let (outer, taken) = (self.control, self.assume(condition));
        self.control |= condition.depends_on;
        if condition.depends_on != 0 {
            for register in sides.iter().flat_map(|side| side.assigned()) {
                self.path.registers[register].depends_on |= condition.depends_on;
            }
        }
        let result = run(self, sides[usize::from(!taken)])?;
        // A branch in a loop may decide whether the loop ends, and so whether anything after it runs.
        if self.loops == 0 && self.control == outer | condition.depends_on {
            self.control = outer;
        }
        Ok(result)
    }

    fn repeat(&mut self, body: &[Statement]) -> Walk<()> {
        let assigned = body.assigned();
        let (mut rounds, mut forked_rounds) = (Vec::new(), 0);
        self.loops += 1;
        loop {
            self.burn()?;
            let (start, before, assumed) =
                (self.path.steps.len(), self.path.registers.clone(), self.path.assumptions.len());
            match self.block(body) {
                Err(Exit::Break) => break,
                other => other?,
            }
            let registers =
                assigned.iter().map(|&register| (before[register].term, self.path.registers[register].term));
            rounds.push(Round { steps: start..self.path.steps.len(), registers: registers.collect() });
            forked_rounds += usize::from(self.path.assumptions.len() > assumed);
            if forked_rounds == self.rounds || rounds.len() == FIXED_ROUNDS {
                return Err(Exit::Stop(End::InLoop(rounds)));
            }
        }
        self.loops -= 1;
        Ok(())
    }

    fn evaluate(&mut self, expression: &Expression) -> Walk<Value> {
        self.burn()?;
        Ok(match expression {
            Expression::Constant(value) => self.constant(*value),
            Expression::Register(register) => self.path.registers[*register],
            Expression::Assign(register, value) => {
                let value = self.evaluate(value)?;
                self.assign(*register, value)
            }
            Expression::Binary(operator, operands) => {
                let (left, right) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
                self.binary(*operator, left, right)
            }
            Expression::Choose(parts) => {
                let condition = self.evaluate(&parts[0])?;
                let value = self.branch(condition, [&parts[1], &parts[2]], Self::evaluate)?;
                Value { depends_on: value.depends_on | condition.depends_on, ..value }
            }
            Expression::Load(access) => {
                let source = self.locate(access)?;
                self.load(source)?
            }
            Expression::Rmw(update, access, operand) => {
                let (target, operand) = (self.locate(access)?, self.evaluate(operand)?);
                let old = self.load(target)?;
                let new = self.value(Term::Update(*update, old.term, operand.term), operand.depends_on);
                self.last_step().write(new);
                old
            }
            Expression::CompareExchange(access, expected, desired) => {
                self.compare_exchange(access, expected, desired)?
            }
        })
    }

    fn compare_exchange(&mut self, access: &Access, expected: &Expected, desired: &Expression) -> Walk<Value> {
        let target = self.locate(access)?;
        let (wanted, home) = match expected {
            Expected::Register(register) => (self.path.registers[*register], None),
            Expected::Value(value) => (self.evaluate(value)?, None),
            Expected::Memory(place) => {
                let home = self.locate(place)?;
                (self.load(home)?, Some(home))
            }
        };
        let desired = self.evaluate(desired)?;
        let old = self.load(target)?;
        self.last_step().depends_on |= wanted.depends_on;
        let equal = self.binary(Operator::Equal, old, wanted);
        let exchanged = self.assume(equal);
        if exchanged {
            self.last_step().write(desired);
        } else {
            self.last_step().op = rules::failed(access.op);
            home.map_or(Ok(()), |home| self.store(home, old))?;
        }
        if let Expected::Register(register) = expected {
            self.assign(*register, old);
        }
        let success = self.value(Term::Constant(exchanged.into()), equal.depends_on);
        Ok(if matches!(expected, Expected::Value(_)) { old } else { success })
    }

    fn assign(&mut self, register: usize, value: Value) -> Value {
        self.path.registers[register] = Value { depends_on: value.depends_on | self.control, ..value };
        self.path.registers[register]
    }

    /// Forks on which element an access names.
    fn locate<'a>(&mut self, access: &'a Access) -> Walk<Target<'a>> {
        let index = self.evaluate(&access.index)?;
        let length = self.test.variables[access.variable].initial.len();
        let element = match self.known(index.term) {
            Some(known) => usize::try_from(known).ok().filter(|&element| element < length),
            None => (0..length).find(|&element| {
                let candidate = self.constant(element as i32);
                let equal = self.binary(Operator::Equal, index, candidate);
                self.assume(equal)
            }),
        };
        let element = element.ok_or(Exit::Stop(End::OutOfBounds(access.line.0)))?;
        Ok(Target { access, element, depends_on: index.depends_on })
    }

    fn load(&mut self, source: Target) -> Walk<Value> {
        self.push(source.step())?;
        let step = self.path.steps.len() - 1;
        let value = self.value(Term::Read(step), 1 << step);
        self.last_step().read = Some(value.term);
        Ok(value)
    }

    fn store(&mut self, target: Target, value: Value) -> Walk<()> {
        let mut step = target.step();
        step.op.kind = OpKind::Store;
        step.write(value);
        self.push(step)
    }

    fn push(&mut self, step: Step) -> Walk<()> {
        if self.path.steps.len() == Steps::BITS as usize {
            return Err(Exit::Stop(End::TooLong));
        }
        self.path.steps.push(Step { depends_on: step.depends_on | self.control, ..step });
        Ok(())
    }

    fn last_step(&mut self) -> &mut Step {
        self.path.steps.last_mut().expect("a step was just pushed")
    }
}

/// An access whose element is settled.
#[derive(Clone, Copy)]
struct Target<'a> {
    access: &'a Access,
    element: usize,
    depends_on: Steps,
}

impl Target<'_> {
    fn step(self) -> Step {
        let Self { access, element, depends_on } = self;
        Step { element: Some((access.variable, element)), depends_on, ..Step::bare(access.op, access.line.0) }
    }
}

impl Step {
    fn bare(op: MemoryOp, line: u32) -> Self {
        Self { op, element: None, read: None, written: None, depends_on: 0, line }
    }

    fn write(&mut self, value: Value) {
        self.written = Some(value.term);
        self.depends_on |= value.depends_on;
    }
}
