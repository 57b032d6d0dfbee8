//! C's expressions and pointers.

use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Spaces};

use super::{Parser, Result, is_name};
use crate::Aside;
use crate::code::Expression::{self, Constant};
use crate::code::{Access, Operator};
use crate::spelling::{OPERATORS, precedence};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            if is_name(parser.peek()) && parser.token(1).text == "=" {
                let name = parser.name()?;
                parser.register(name)?;
                parser.at -= 1;
            }
            let left = parser.binary(1)?;
            if let Expression::Register(register) = left
                && let Some(value) = parser.assigned_value(&left)?
            {
                return Ok(Expression::Assign(register, value.into()));
            }
            if !parser.eat("?") {
                return Ok(left);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Ok(choose(left, then, parser.expression()?))
        })
    }

    /// What `= v`, `+= v` and the like make of `target`, if one of them comes next.
    pub(super) fn assigned_value(&mut self, target: &Expression) -> Result<Option<Expression>> {
        if self.eat("=") {
            return self.expression().map(Some);
        }
        let (operator, operand) = if let Some(operator) = self.step() {
            (operator, Constant(1))
        } else if let Some(operator) = self.eat_with(|text| OPERATORS.meaning(text.strip_suffix('=')?)) {
            (operator, self.expression()?)
        } else {
            return Ok(None);
        };
        self.combine(operator, target.clone(), operand).map(Some)
    }

    /// `++` or `--`.
    fn step(&mut self) -> Option<Operator> {
        self.eat_with(|text| ["++", "--"].contains(&text).then(|| OPERATORS.meaning(&text[1..]))?)
    }

    /// Operands joined by operators that bind at least this tightly.
    fn binary(&mut self, loosest: u8) -> Result<Expression> {
        let outer = self.nesting;
        let mut left = self.unary()?;
        loop {
            let operator = OPERATORS.meaning(self.peek());
            let binds = match self.peek() {
                "||" => 1,
                "&&" => 2,
                _ => operator.map_or(0, precedence),
            };
            if binds < loosest {
                self.nesting = outer;
                return Ok(left);
            }
            self.at += 1;
            self.deepen()?;
            let right = self.binary(binds + 1)?;
            left = match operator {
                Some(operator) => self.combine(operator, left, right)?,
                None if binds == 1 => choose(left, Constant(1), binary(Operator::NotEqual, right, Constant(0))),
                None => choose(left, binary(Operator::NotEqual, right, Constant(0)), Constant(0)),
            };
        }
    }

    fn combine(&self, operator: Operator, left: Expression, right: Expression) -> Result<Expression> {
        if matches!(operator, Operator::Divide | Operator::Remainder) && !matches!(right, Constant(1..)) {
            return Err(self.error("a divisor must be a positive constant"));
        }
        Ok(binary(operator, left, right))
    }

    fn unary(&mut self) -> Result<Expression> {
        let operand = |parser: &mut Self| parser.nested(Self::unary);
        if self.eat("-") {
            Ok(binary(Operator::Subtract, Constant(0), operand(self)?))
        } else if self.eat("!") {
            Ok(binary(Operator::Equal, operand(self)?, Constant(0)))
        } else if self.eat("~") {
            Ok(binary(Operator::Xor, operand(self)?, Constant(-1)))
        } else if self.eat("+") {
            operand(self)
        } else if let Some(operator) = self.step() {
            Ok(step(self.known_register()?, operator))
        } else if self.eat("*") {
            let access = self.pointer_operand()?;
            self.plain_load(access)
        } else if self.eat("(") {
            let is_cast = self.qualifiers()?.is_some();
            let value = if is_cast { None } else { Some(self.expression()?) };
            self.expect(")")?;
            value.map_or_else(|| operand(self), Ok)
        } else {
            self.primary()
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        let text = self.peek();
        if text.starts_with(|c: char| c.is_ascii_digit()) || ["true", "false"].contains(&text) {
            self.integer().map(Constant)
        } else if !is_name(text) {
            Err(self.expected("an expression"))
        } else if self.token(1).text == "(" {
            self.call()
        } else if self.token(1).text == "[" {
            let access = self.element()?;
            self.plain_load(access)
        } else {
            let register = self.known_register()?;
            // `r++` is the value before the step.
            Ok(match self.step() {
                Some(Operator::Add) => binary(Operator::Subtract, step(register, Operator::Add), Constant(1)),
                Some(operator) => binary(Operator::Add, step(register, operator), Constant(1)),
                None => Expression::Register(register),
            })
        }
    }

    pub(super) fn known_register(&mut self) -> Result<usize> {
        let (name, thread) = (self.name()?, self.code.thread);
        if self.find_register(thread, name).is_none() && self.find_parameter(thread, name).is_none() {
            return Err(self.error(format!("`{name}` is not a register or parameter of P{thread}")));
        }
        self.register(name)
    }

    fn plain_load(&self, access: Access) -> Result<Expression> {
        Ok(Expression::Load(self.in_bounds(access)?.into()))
    }

    /// A pointer, as the plain load of what it points at.
    pub(super) fn pointer(&mut self) -> Result<Access> {
        let access = self.pointer_sum()?;
        self.in_bounds(access)
    }

    /// `x + i - 1`.
    fn pointer_sum(&mut self) -> Result<Access> {
        self.nested(|parser| {
            let mut access = parser.pointer_operand()?;
            while let Some(operator @ (Operator::Add | Operator::Subtract)) = OPERATORS.meaning(parser.peek()) {
                parser.at += 1;
                parser.deepen()?;
                let offset = parser.binary(precedence(Operator::Multiply))?;
                access.index = match (operator, access.index) {
                    (Operator::Add, Constant(0)) => offset,
                    (_, index) => binary(operator, index, offset),
                };
            }
            Ok(access)
        })
    }

    /// `x`, `&x[i]`, `(x + i)`, or a cast of one.
    fn pointer_operand(&mut self) -> Result<Access> {
        if self.eat("&") {
            self.element()
        } else if !self.eat("(") {
            self.parameter()
        } else if let Some(qualifiers) = self.qualifiers()? {
            self.expect("*")?;
            self.expect(")")?;
            if qualifiers.volatile || qualifiers.flat {
                return Err(self.error("put `volatile` or `generic` on the parameter, not in a cast"));
            }
            self.nested(Self::pointer_operand)
        } else {
            let access = self.pointer_sum()?;
            self.expect(")")?;
            Ok(access)
        }
    }

    /// `x[i]`.
    fn element(&mut self) -> Result<Access> {
        let mut access = self.parameter()?;
        self.expect("[")?;
        access.index = self.expression()?;
        self.expect("]")?;
        Ok(access)
    }

    fn parameter(&mut self) -> Result<Access> {
        let (line, name, thread) = (self.line(), self.name()?, self.code.thread);
        let Some(parameter) = self.find_parameter(thread, name) else {
            return Err(self.error(format!("`{name}` is not a parameter of P{thread}")));
        };
        let spaces = if parameter.flat { Spaces::FLAT } else { self.test.variables[parameter.variable].space };
        let mut op = MemoryOp::plain(OpKind::Load, spaces);
        op.hints.set(Hints::VOLATILE, parameter.volatile);
        Ok(Access { op, variable: parameter.variable, index: Constant(0), line: Aside(line) })
    }

    fn in_bounds(&self, access: Access) -> Result<Access> {
        let variable = &self.test.variables[access.variable];
        let (name, length) = (&variable.name, variable.initial.len() as i32);
        match access.index {
            Constant(index) if !(0..length).contains(&index) => {
                Err(self.error(format!("`{name}` has no element {index}: its length in the initial state is {length}")))
            }
            _ => Ok(access),
        }
    }
}

pub fn binary(operator: Operator, left: Expression, right: Expression) -> Expression {
    match (left, right) {
        (Constant(left), Constant(right)) => Constant(operator.apply(left, right)),
        (left, right) => Expression::Binary(operator, [left, right].into()),
    }
}

fn choose(condition: Expression, then: Expression, otherwise: Expression) -> Expression {
    Expression::Choose([condition, then, otherwise].into())
}

fn step(register: usize, operator: Operator) -> Expression {
    Expression::Assign(register, binary(operator, Expression::Register(register), Constant(1)).into())
}
