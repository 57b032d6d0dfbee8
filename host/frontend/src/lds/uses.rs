//! Which LDS variables each kernel uses.

use crate::ir::{AddressSpace, FunctionId, Module, VariableId};
use crate::reach::{Reference, Worklist, address_taken, visit_function, visit_initializer};

pub struct Uses {
    /// The variables that the kernel's own instructions name.
    pub own: Vec<VariableId>,
    /// Those of the functions that it may call.
    pub through_calls: Vec<VariableId>,
}

/// Who refers to whom, cut down to the paths that end at an LDS variable. The nodes are the variables, then the
/// functions, then one for code that the compiler cannot see, which may call any function whose address is taken.
pub struct UseGraph<'a> {
    module: &'a Module,
    edges: Vec<Vec<u32>>,
    search: Worklist,
}

impl<'a> UseGraph<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut edges = references(module);
        let mut sources = vec![Vec::new(); edges.len()];
        for (source, targets) in (0..).zip(&edges) {
            targets.iter().for_each(|&target| sources[target as usize].push(source));
        }
        let mut search = Worklist::new(edges.len());
        (0..edges.len() as u32).filter(|&node| is_lds(module, node)).for_each(|node| search.add(node));
        spread(&mut search, &sources);
        edges.iter_mut().for_each(|targets| targets.retain(|&target| search.contains(target)));
        Self { module, edges, search }
    }

    pub fn uses(&mut self, kernel: FunctionId) -> Uses {
        let variables = self.module.variables.len();
        let [own, through_calls] = [false, true].map(|calls| {
            self.search.clear();
            let first_steps = self.edges[variables + kernel.index()].iter();
            first_steps.filter(|&&node| (node as usize >= variables) == calls).for_each(|&node| self.search.add(node));
            spread(&mut self.search, &self.edges);
            self.search.found.iter().copied().filter(|&node| is_lds(self.module, node)).map(VariableId).collect()
        });
        Uses { own, through_calls }
    }
}

fn is_lds(module: &Module, node: u32) -> bool {
    module.variables.get(node as usize).is_some_and(|variable| variable.space == AddressSpace::LDS)
}

fn spread(search: &mut Worklist, edges: &[Vec<u32>]) {
    while let Some(node) = search.next() {
        edges[node].iter().for_each(|&target| search.add(target));
    }
}

/// What each node refers to.
fn references(module: &Module) -> Vec<Vec<u32>> {
    let function_node = |function: FunctionId| module.variables.len() as u32 + function.0;
    let unseen_code = function_node(FunctionId(module.functions.len() as u32));
    let node = |reference| match reference {
        Reference::Variable(variable) => Some(variable.0),
        Reference::Call(callee) => Some(function_node(callee)),
        Reference::PointerCall | Reference::InlineAsm => Some(unseen_code),
        Reference::Address(_) => None,
    };
    let mut edges = vec![Vec::new(); unseen_code as usize];
    let (of_variables, of_functions) = edges.split_at_mut(module.variables.len());
    for (variable, targets) in module.variables.iter().zip(of_variables) {
        visit_initializer(variable, |reference| targets.extend(node(reference)));
    }
    for (function, targets) in module.functions.iter().zip(of_functions) {
        visit_function(function, |reference| targets.extend(node(reference)));
        if function.blocks.is_empty() && !function.name.starts_with("llvm.") {
            targets.push(unseen_code);
        }
        targets.sort_unstable();
        targets.dedup();
    }
    edges.push(address_taken(module).map(function_node).collect());
    edges
}
