//! Assembles one function in SSA form.

use crate::print::join;

/// An index into the function's instructions and blocks, which share one numbering.
pub type Id = usize;

/// An `i32` or a pointer.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A constant or a name, as an operand spells it.
    Ready(String),
    /// The old value in the result of this `cmpxchg`. Taking it out would wait for it, so that is put off.
    Old(String),
    /// Likewise, whether it exchanged.
    Exchanged(String),
}

impl Value {
    pub fn constant(value: i32) -> Self {
        Self::Ready(value.to_string())
    }
}

#[derive(Default)]
pub struct Builder {
    lines: Vec<String>,
    names: usize,
    /// The block being written.
    pub block: Id,
}

impl Builder {
    pub fn fresh(&mut self) -> Id {
        self.names += 1;
        self.names
    }

    pub fn effect(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    /// Adds an instruction, and returns the name of its result.
    pub fn value(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.fresh());
        self.effect(format!("{name} = {instruction}"));
        name
    }

    pub fn operand(&mut self, value: &Value) -> String {
        match value {
            Value::Ready(text) => text.clone(),
            Value::Old(pair) => self.value(format!("extractvalue {{ i32, i1 }} {pair}, 0")),
            Value::Exchanged(_) => {
                let bit = self.truth(value);
                self.value(format!("zext i1 {bit} to i32"))
            }
        }
    }

    /// The `i1` that says whether a value is other than zero.
    pub fn truth(&mut self, value: &Value) -> String {
        if let Value::Exchanged(pair) = value {
            return self.value(format!("extractvalue {{ i32, i1 }} {pair}, 1"));
        }
        let operand = self.operand(value);
        self.value(format!("icmp ne i32 {operand}, 0"))
    }

    pub fn start(&mut self, block: Id) {
        self.block = block;
        self.lines.push(format!("b{block}:"));
    }

    pub fn jump(&mut self, to: Id) {
        self.effect(format!("br label %b{to}"));
    }

    /// Ends the block with a branch, and returns the blocks for true and for false.
    pub fn fork(&mut self, bit: &str) -> [Id; 2] {
        let [then, otherwise] = [self.fresh(), self.fresh()];
        self.effect(format!("br i1 {bit}, label %b{then}, label %b{otherwise}"));
        [then, otherwise]
    }

    /// Adds a phi, whose position [`Self::extend_phi`] takes.
    pub fn phi(&mut self, incoming: impl Iterator<Item = (String, Id)>) -> (Value, usize) {
        let name = self.value(format!("phi i32 {}", join(incoming.map(|(value, from)| edge(&value, from)), ", ")));
        (Value::Ready(name), self.lines.len() - 1)
    }

    /// Gives a phi a value for the edge from the current block.
    pub fn extend_phi(&mut self, position: usize, value: &str) {
        self.lines[position] += &format!(", {}", edge(value, self.block));
    }

    pub fn finish(self) -> String {
        self.lines.join("\n")
    }
}

fn edge(value: &str, from: Id) -> String {
    format!("[ {value}, %b{from} ]")
}
