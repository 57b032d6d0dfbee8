//! Which functions and variables a kernel can get at.

use crate::ir::{Function, FunctionId, Module, Op, Operand, Value, Variable, VariableId};

/// Everything that a function can call or name, at any depth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    /// The function itself, then what it may call, declarations included. A call through a pointer may call any
    /// function of the module whose address is taken; without one, taking an address does not reach a function.
    pub functions: Vec<FunctionId>,
    /// The variables that those functions name, and those that their initializers name.
    pub variables: Vec<VariableId>,
}

impl Reach {
    /// What `kernel` reaches.
    pub fn of(module: &Module, kernel: FunctionId) -> Self {
        let mut functions = Worklist::new(module.functions.len());
        let mut variables = Worklist::new(module.variables.len());
        let mut calls_pointer = false;
        functions.add(kernel.0);
        while let Some(function) = functions.next() {
            visit_function(&module.functions[function], |reference| match reference {
                Reference::Call(callee) => functions.add(callee.0),
                Reference::Variable(variable) => variables.add(variable.0),
                Reference::PointerCall if !calls_pointer => {
                    calls_pointer = true;
                    address_taken(module).for_each(|callee| functions.add(callee.0));
                }
                _ => {}
            });
        }
        while let Some(variable) = variables.next() {
            visit_initializer(&module.variables[variable], |reference| {
                if let Reference::Variable(variable) = reference {
                    variables.add(variable.0);
                }
            });
        }
        Self {
            functions: functions.found.into_iter().map(FunctionId).collect(),
            variables: variables.found.into_iter().map(VariableId).collect(),
        }
    }
}

/// The queue of a breadth-first search over small numbers.
pub(crate) struct Worklist {
    /// Every number added, once, in order.
    pub found: Vec<u32>,
    is_found: Vec<bool>,
    done: usize,
}

impl Worklist {
    pub fn new(bound: usize) -> Self {
        Self { found: Vec::new(), is_found: vec![false; bound], done: 0 }
    }

    pub fn add(&mut self, number: u32) {
        if !std::mem::replace(&mut self.is_found[number as usize], true) {
            self.found.push(number);
        }
    }

    pub fn contains(&self, number: u32) -> bool {
        self.is_found[number as usize]
    }

    pub fn next(&mut self) -> Option<usize> {
        let number = *self.found.get(self.done)?;
        self.done += 1;
        Some(number as usize)
    }

    /// Takes time for what was found, not for the bound.
    pub fn clear(&mut self) {
        self.found.drain(..).for_each(|number| self.is_found[number as usize] = false);
        self.done = 0;
    }
}

/// How a function or an initializer refers to the rest of its module.
#[derive(Clone, Copy)]
pub(crate) enum Reference {
    Call(FunctionId),
    PointerCall,
    InlineAsm,
    Address(FunctionId),
    Variable(VariableId),
}

pub(crate) fn visit_function(function: &Function, mut visit: impl FnMut(Reference)) {
    for instruction in function.instructions() {
        let mut operands = instruction.op.operands();
        match instruction.op {
            Op::Call { callee: Operand { value: Value::Function(callee), .. }, .. } => {
                operands.next();
                visit(Reference::Call(callee));
            }
            Op::Call { .. } => visit(Reference::PointerCall),
            Op::InlineAsm { .. } => visit(Reference::InlineAsm),
            _ => {}
        }
        operands.for_each(|operand| visit_operand(operand, &mut visit));
    }
}

pub(crate) fn visit_initializer(variable: &Variable, mut visit: impl FnMut(Reference)) {
    variable.initializer.iter().for_each(|operand| visit_operand(operand, &mut visit));
}

fn visit_operand(operand: &Operand, visit: &mut impl FnMut(Reference)) {
    operand.walk(&mut |operand| match operand.value {
        Value::Function(function) => visit(Reference::Address(function)),
        Value::Variable(variable) => visit(Reference::Variable(variable)),
        _ => {}
    });
}

/// The functions that a pointer may lead to. Any kernel of the module may have stored that pointer.
pub(crate) fn address_taken(module: &Module) -> impl Iterator<Item = FunctionId> {
    module.address_taken.get_or_init(|| find_address_taken(module)).iter().copied()
}

fn find_address_taken(module: &Module) -> Vec<FunctionId> {
    let mut taken = Worklist::new(module.functions.len());
    let mut note = |reference| match reference {
        Reference::Address(function) if !module.functions[function.index()].is_kernel => taken.add(function.0),
        _ => {}
    };
    module.functions.iter().for_each(|function| visit_function(function, &mut note));
    let only_keeps_alive = |variable: &Variable| matches!(&*variable.name, "llvm.used" | "llvm.compiler.used");
    for variable in module.variables.iter().filter(|variable| !only_keeps_alive(variable)) {
        visit_initializer(variable, &mut note);
    }
    taken.found.into_iter().map(FunctionId).collect()
}
