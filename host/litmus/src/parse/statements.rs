//! A thread's statements and registers.

use wavetank_core::legalizer::{OpKind, Ordering};

use super::declarations::Preset;
use super::{MAX_ITEMS, Parser, Result, is_name};
use crate::code::{Expression, Statement};

/// Where in a thread's code the parser is.
#[derive(Default)]
pub struct Context<'a> {
    pub thread: usize,
    loops: usize,
    /// Registers declared in the blocks that are still open.
    declared: Vec<usize>,
    labels: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    /// Reads a thread's body, and returns the labels of its barriers.
    pub(super) fn thread_body(&mut self, thread: usize, presets: &[Preset]) -> Result<Vec<&'a str>> {
        self.code = Context { thread, ..Context::default() };
        let mut body = Vec::new();
        for preset in presets.iter().filter(|preset| preset.thread == thread) {
            let register = self.register(preset.register)?;
            body.push(Statement::Evaluate(Expression::Assign(register, Expression::Constant(preset.value).into())));
        }
        body.extend(self.block()?);
        self.test.threads[thread].body = body;
        Ok(std::mem::take(&mut self.code.labels))
    }

    /// The register of this name, made if it is new: herd lets code assign without declaring.
    pub(super) fn register(&mut self, name: &str) -> Result<usize> {
        let thread = self.code.thread;
        if let Some(register) = self.find_register(thread, name) {
            return Ok(register);
        }
        let register = self.test.threads[thread].registers.len();
        if self.find_parameter(thread, name).is_some() {
            return Err(self.error(format!("`{name}` is a pointer; write `*{name}` for what it points at")));
        } else if register == MAX_ITEMS {
            return Err(self.error(format!("a thread has at most {MAX_ITEMS} registers")));
        }
        self.test.threads[thread].registers.push(name.to_owned());
        Ok(register)
    }

    /// Statements in braces, or a single one.
    fn block(&mut self) -> Result<Vec<Statement>> {
        self.nested(|parser| {
            let outer = parser.code.declared.len();
            let mut block = Vec::new();
            if parser.eat("{") {
                while !parser.eat("}") {
                    parser.statement(&mut block)?;
                }
            } else {
                parser.statement(&mut block)?;
            }
            parser.code.declared.truncate(outer);
            Ok(block)
        })
    }

    fn statement(&mut self, block: &mut Vec<Statement>) -> Result<()> {
        if is_name(self.peek()) && self.token(1).text == ":" {
            if self.token(2).text.to_ascii_lowercase().ends_with("barrier") {
                self.code.labels.push(self.peek());
            }
            self.at += 2;
        }
        match &*self.peek().to_ascii_lowercase() {
            "{" => block.extend(self.block()?),
            "if" => {
                self.at += 1;
                let (condition, then) = (self.bracketed()?, self.block()?);
                let otherwise = if self.eat("else") { self.block()? } else { Vec::new() };
                block.push(Statement::If(condition, then, otherwise));
            }
            "while" => {
                self.at += 1;
                let mut body = leave_unless(self.bracketed()?);
                body.extend(self.loop_body()?);
                block.push(Statement::Loop(body));
            }
            "do" => {
                self.at += 1;
                let mut body = self.loop_body()?;
                self.expect("while")?;
                body.extend(leave_unless(self.bracketed()?));
                self.expect(";")?;
                block.push(Statement::Loop(body));
            }
            "for" => self.for_loop(block)?,
            "break" => {
                self.at += 1;
                self.expect(";")?;
                if self.code.loops == 0 {
                    return Err(self.error("`break` is outside any loop"));
                }
                block.push(Statement::Break);
            }
            jump @ ("continue" | "goto" | "return" | "switch") => {
                self.at += 1;
                return Err(self.error(format!("`{jump}` is not supported; use `if`, a loop or `break`")));
            }
            _ => self.simple_statement(block, ";")?,
        }
        Ok(())
    }

    fn for_loop(&mut self, block: &mut Vec<Statement>) -> Result<()> {
        let outer = self.code.declared.len();
        self.expect("for")?;
        self.expect("(")?;
        self.simple_statement(block, ";")?;
        let mut body = if self.peek() == ";" { Vec::new() } else { leave_unless(self.expression()?) };
        self.expect(";")?;
        let mut step = Vec::new();
        self.simple_statement(&mut step, ")")?;
        body.extend(self.loop_body()?);
        body.extend(step);
        block.push(Statement::Loop(body));
        self.code.declared.truncate(outer);
        Ok(())
    }

    fn loop_body(&mut self) -> Result<Vec<Statement>> {
        self.code.loops += 1;
        let body = self.block();
        self.code.loops -= 1;
        body
    }

    fn bracketed(&mut self) -> Result<Expression> {
        self.expect("(")?;
        let value = self.expression()?;
        self.expect(")")?;
        Ok(value)
    }

    /// A declaration, a store, a call, an expression or nothing, and the token that ends it.
    fn simple_statement(&mut self, block: &mut Vec<Statement>, end: &str) -> Result<()> {
        if self.peek() == "(" && self.token(1).text == "void" {
            self.at += 2;
            self.expect(")")?;
        }
        if self.qualifiers()?.is_some() {
            self.declarations(block)?;
        } else if self.peek() != end && !self.void_call(block)? {
            block.push(self.store_or_expression()?);
        }
        self.expect(end)
    }

    fn declarations(&mut self, block: &mut Vec<Statement>) -> Result<()> {
        loop {
            if self.eat("*") {
                return Err(self.error("only parameters can be pointers; write `x + i` or `&x[i]` where it is used"));
            }
            let name = self.name()?;
            let register = self.register(name)?;
            if self.code.declared.contains(&register) {
                return Err(self.error(format!("`{name}` is already declared")));
            }
            self.code.declared.push(register);
            if self.eat("=") {
                block.push(Statement::Evaluate(Expression::Assign(register, self.expression()?.into())));
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn store_or_expression(&mut self) -> Result<Statement> {
        if self.peek() == "*" && ["++", "--"].contains(&self.token(2).text) {
            return Err(self.error("`*x++` moves the pointer, which is not supported; write `*x += 1`"));
        }
        let target = self.expression()?;
        if let Expression::Load(access) = &target
            && access.op.ordering == Ordering::NotAtomic
            && let Some(value) = self.assigned_value(&target)?
        {
            let mut access = (**access).clone();
            access.op.kind = OpKind::Store;
            if matches!(&value, Expression::Binary(_, operands) if operands[0] == target) && !is_simple(&access.index) {
                return Err(self.error("put this index in a register first"));
            }
            return Ok(Statement::Store(access, value));
        }
        Ok(Statement::Evaluate(match &target {
            // Nothing reads the old value of this `r++`.
            Expression::Binary(_, operands)
                if matches!(**operands, [Expression::Assign(..), Expression::Constant(_)]) =>
            {
                operands[0].clone()
            }
            _ => target,
        }))
    }
}

/// Whether evaluating it twice, as `x[i] += 1` does, is the same as once.
fn is_simple(index: &Expression) -> bool {
    match index {
        Expression::Constant(_) | Expression::Register(_) => true,
        Expression::Binary(_, operands) => operands.iter().all(is_simple),
        _ => false,
    }
}

fn leave_unless(condition: Expression) -> Vec<Statement> {
    match condition {
        Expression::Constant(1) => Vec::new(),
        _ => vec![Statement::If(condition, Vec::new(), vec![Statement::Break])],
    }
}
