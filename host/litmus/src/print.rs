//! Writes a test as text that parses to an equal test.

use std::fmt::{self, Display, Formatter};

use wavetank_core::legalizer::{MemoryOp, Ordering, Spaces};

use crate::code::{Access, Expected, Expression, Statement};
use crate::condition::{Location, Proposition, Quantifier, address_of};
use crate::spelling::{self, OPENCL_ORDERS, OPENCL_SCOPES, OPERATORS, UPDATES, is_one_as, opencl_is_one_as};
use crate::{Parameter, Place, Test, Thread};

impl Display for Test {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "OPENCL {}\n{{", self.name)?;
        for variable in &self.variables {
            match variable.initial[..] {
                [value] => write!(f, " {} = {value};", variable.name)?,
                ref values => write!(f, " {}[{}] = {{{}}};", variable.name, values.len(), join(values, ", "))?,
            }
        }
        writeln!(f, " }}")?;
        for (number, thread) in self.threads.iter().enumerate() {
            let printer = ThreadPrinter { test: self, thread };
            let parameters = join(thread.parameters.iter().map(|parameter| printer.parameter(parameter)), ", ");
            writeln!(f, "\nP{number}@{} ({parameters}) {{", thread.place)?;
            if !thread.registers.is_empty() {
                writeln!(f, "  int {};", thread.registers.join(", "))?;
            }
            printer.block(f, &thread.body, "  ")?;
            writeln!(f, "}}")?;
        }
        writeln!(f)?;
        if !self.listed.is_empty() {
            writeln!(f, "locations [{}]", join(self.listed.iter().map(|&location| self.name_of(location)), "; "))?;
        }
        if let Some(filter) = &self.filter {
            writeln!(f, "filter ({})", self.proposition_text(filter))?;
        }
        writeln!(f, "{}", self.condition_text())
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let levels =
            [("sg", self.wave), ("wg", Some(self.workgroup)), ("cl", self.cluster), ("dev", Some(self.device))];
        f.write_str(&join(levels.iter().filter_map(|&(level, number)| Some(format!("{level} {}", number?))), ", "))
    }
}

impl Test {
    /// A location as herd7 prints it: `0:r0`, `[x]` or `x[1]`.
    pub fn name_of(&self, location: Location) -> String {
        match location {
            Location::Register { thread, register } => format!("{thread}:{}", self.threads[thread].registers[register]),
            Location::Address { thread, variable } => format!("{thread}:{}", self.variables[variable].name),
            Location::Memory { variable, index } => match &self.variables[variable] {
                scalar if scalar.initial.len() == 1 => format!("[{}]", scalar.name),
                array => format!("{}[{index}]", array.name),
            },
        }
    }

    /// The final condition with its quantifier.
    pub fn condition_text(&self) -> String {
        let quantifier = match self.quantifier {
            Quantifier::Exists => "exists",
            Quantifier::NotExists => "~exists",
            Quantifier::ForAll => "forall",
        };
        format!("{quantifier} ({})", self.proposition_text(&self.condition))
    }

    /// `location=value`, with an address given by its variable's name.
    pub(crate) fn binding_text(&self, location: Location, value: i32) -> String {
        let mut variables = 0..self.variables.len();
        match (location, variables.find(|&variable| address_of(variable) == value)) {
            (Location::Address { .. }, Some(to)) => format!("{}={}", self.name_of(location), self.variables[to].name),
            _ => format!("{}={value}", self.name_of(location)),
        }
    }

    fn proposition_text(&self, proposition: &Proposition) -> String {
        let part = |part: &Proposition| match (proposition, part) {
            (Proposition::Any(_), Proposition::All(_)) => self.proposition_text(part),
            (_, Proposition::All(_) | Proposition::Any(_)) => format!("({})", self.proposition_text(part)),
            _ => self.proposition_text(part),
        };
        match proposition {
            Proposition::Constant(truth) => truth.to_string(),
            Proposition::Is(location, value) => self.binding_text(*location, *value),
            Proposition::Same(left, right) => format!("{}={}", self.name_of(*left), self.name_of(*right)),
            Proposition::Not(inner) => format!("not ({})", self.proposition_text(inner)),
            Proposition::All(parts) => join(parts.iter().map(part), " /\\ "),
            Proposition::Any(parts) => join(parts.iter().map(part), " \\/ "),
        }
    }
}

pub(crate) fn join(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The statement for a fence.
pub(crate) fn fence(op: MemoryOp) -> String {
    let flags = match op.spaces {
        Spaces::GLOBAL => "CLK_GLOBAL_MEM_FENCE",
        Spaces::LDS => "CLK_LOCAL_MEM_FENCE",
        _ => "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE",
    };
    format!("atomic_work_item_fence({flags}, {});", order_and_scope(op))
}

/// The orders and scope that end a call, in OpenCL's words where it has some.
pub(crate) fn order_and_scope(op: MemoryOp) -> String {
    let orders = join([op.ordering, op.failure].into_iter().filter_map(|order| OPENCL_ORDERS.find(order)), ", ");
    match OPENCL_SCOPES.find(op.scope) {
        Some(scope) if is_one_as(op) == opencl_is_one_as(op) => format!("{orders}, {scope}"),
        _ => format!("{orders}, {}", spelling::syncscope(op.scope, is_one_as(op))),
    }
}

struct ThreadPrinter<'a> {
    test: &'a Test,
    thread: &'a Thread,
}

impl ThreadPrinter<'_> {
    fn parameter(&self, parameter: &Parameter) -> String {
        let variable = &self.test.variables[parameter.variable];
        let volatile = if parameter.volatile { "volatile " } else { "" };
        let generic = if parameter.flat { "generic " } else { "" };
        let space = if variable.space == Spaces::LDS { "local" } else { "global" };
        let coarse = if variable.coarse { "coarse_grained " } else { "" };
        format!("{volatile}{generic}{coarse}{space} int* {}", variable.name)
    }

    fn block(&self, f: &mut Formatter, block: &[Statement], indent: &str) -> fmt::Result {
        let inner = format!("{indent}  ");
        for statement in block {
            f.write_str(indent)?;
            match statement {
                Statement::Evaluate(value) => writeln!(f, "{};", self.text(value))?,
                Statement::Store(access, value) if access.op.ordering == Ordering::NotAtomic => {
                    writeln!(f, "{} = {};", self.element(access), self.text(value))?;
                }
                Statement::Store(access, value) => {
                    writeln!(f, "{};", self.atomic("store", access, &[self.text(value)]))?
                }
                Statement::Fence(op, _) => writeln!(f, "{}", fence(*op))?,
                Statement::Barrier(_) => writeln!(f, "barrier(0);")?,
                Statement::Break => writeln!(f, "break;")?,
                Statement::If(condition, then, otherwise) => {
                    writeln!(f, "if ({}) {{", self.text(condition))?;
                    self.block(f, then, &inner)?;
                    if !otherwise.is_empty() {
                        writeln!(f, "{indent}}} else {{")?;
                        self.block(f, otherwise, &inner)?;
                    }
                    writeln!(f, "{indent}}}")?;
                }
                Statement::Loop(body) => {
                    let (condition, body) = while_form(body);
                    writeln!(f, "while ({}) {{", self.text(condition))?;
                    self.block(f, body, &inner)?;
                    writeln!(f, "{indent}}}")?;
                }
            }
        }
        Ok(())
    }

    fn text(&self, expression: &Expression) -> String {
        let register = |register: &usize| &self.thread.registers[*register];
        match expression {
            Expression::Constant(value) => value.to_string(),
            Expression::Register(source) => register(source).clone(),
            Expression::Assign(target, value) => format!("{} = {}", register(target), self.text(value)),
            Expression::Binary(operator, operands) => {
                let binds = spelling::precedence(*operator);
                let (left, right) = (self.operand(&operands[0], binds), self.operand(&operands[1], binds + 1));
                format!("{left} {} {right}", OPERATORS.name(*operator))
            }
            Expression::Choose(parts) => {
                format!("{} ? {} : {}", self.operand(&parts[0], 1), self.text(&parts[1]), self.text(&parts[2]))
            }
            Expression::Load(access) if access.op.ordering == Ordering::NotAtomic => self.element(access),
            Expression::Load(access) => self.atomic("load", access, &[]),
            Expression::Rmw(update, access, value) => self.atomic(UPDATES.name(*update), access, &[self.text(value)]),
            Expression::CompareExchange(access, expected, desired) => {
                let desired = self.text(desired);
                let expected = match &**expected {
                    Expected::Register(target) => format!("&{}", register(target)),
                    Expected::Memory(place) => self.pointer(place),
                    Expected::Value(value) => {
                        return format!("atomic_cmpxchg({}, {}, {desired})", self.pointer(access), self.text(value));
                    }
                };
                self.atomic("compare_exchange_strong", access, &[expected, desired])
            }
        }
    }

    /// An expression, in brackets unless it binds at least this tightly.
    fn operand(&self, expression: &Expression, loosest: u8) -> String {
        let bare = match expression {
            Expression::Binary(operator, _) => spelling::precedence(*operator) >= loosest,
            other => !matches!(other, Expression::Assign(..) | Expression::Choose(_)),
        };
        if bare { self.text(expression) } else { format!("({})", self.text(expression)) }
    }

    fn atomic(&self, function: &str, access: &Access, operands: &[String]) -> String {
        let arguments = [&[self.pointer(access)], operands, &[order_and_scope(access.op)]].concat();
        format!("atomic_{function}_explicit({})", arguments.join(", "))
    }

    fn element(&self, access: &Access) -> String {
        let name = &self.test.variables[access.variable].name;
        match &access.index {
            Expression::Constant(0) => format!("*{name}"),
            index => format!("{name}[{}]", self.text(index)),
        }
    }

    fn pointer(&self, access: &Access) -> String {
        let element = self.element(access);
        element.strip_prefix('*').map_or_else(|| format!("&{element}"), str::to_owned)
    }
}

/// The condition and body of the `while` that parses to this loop.
fn while_form(body: &[Statement]) -> (&Expression, &[Statement]) {
    const ALWAYS: &Expression = &Expression::Constant(1);
    match body {
        [Statement::If(condition, then, otherwise), rest @ ..]
            if then.is_empty() && otherwise == &[Statement::Break] && condition != ALWAYS =>
        {
            (condition, rest)
        }
        _ => (ALWAYS, body),
    }
}
