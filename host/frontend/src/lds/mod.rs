//! Where a kernel's LDS variables lie, as LLVM 22 places them. `docs/lds.md` has the rules in words.

mod pack;
mod uses;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::Error;
use crate::ir::{FunctionId, Module, Value, VariableId};
use uses::UseGraph;

/// The LDS of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LdsLayout {
    /// The kernel's `group_segment_fixed_size`, which is also where dynamic LDS starts.
    pub fixed_size: u32,
    /// Every variable that has room there, by rising offset. The dynamic ones come last.
    pub variables: Vec<LdsVariable>,
}

/// One variable's place in a kernel's LDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LdsVariable {
    /// The variable.
    pub id: VariableId,
    /// Its address.
    pub offset: u32,
    /// Its bytes; 0 if it is dynamic.
    pub size: u32,
}

impl LdsLayout {
    /// The layout for `kernel`. It depends on the whole module, so the first call lays out every kernel.
    ///
    /// # Errors
    /// If one of its variables has an initial value or no size, or if they take 4 GiB or more.
    pub fn of(module: &Module, kernel: FunctionId) -> Result<Self, Error> {
        let layouts = module.lds_layouts.get_or_init(|| {
            let mut planner = LdsPlanner::new(module);
            kernels(module).map(|kernel| (kernel, planner.layout(kernel))).collect()
        });
        layouts.get(&kernel).cloned().unwrap_or_else(|| LdsPlanner::new(module).layout(kernel))
    }
}

/// Lays out the kernels of a module, which it reads only once.
struct LdsPlanner<'a> {
    module: &'a Module,
    graph: UseGraph<'a>,
    /// The variables that several kernels keep at the same addresses, so that shared functions need no look-up.
    module_block: Vec<VariableId>,
    /// The kernels that start with those variables.
    module_block_kernels: Vec<FunctionId>,
}

impl<'a> LdsPlanner<'a> {
    /// Finds out which kernels of `module` share which variables.
    fn new(module: &'a Module) -> Self {
        let mut graph = UseGraph::new(module);
        let mut callers: FxHashMap<VariableId, Vec<FunctionId>> = FxHashMap::default();
        for kernel in kernels(module) {
            for variable in graph.uses(kernel).through_calls {
                callers.entry(variable).or_default().push(kernel);
            }
        }
        let root = callers.iter().filter(|(_, kernels)| kernels.len() > 1).max_by_key(|&(&id, kernels)| {
            (kernels.len(), Reverse(size(module, id)), &module.variables[id.index()].name)
        });
        let module_block_kernels = root.map(|(_, kernels)| kernels.clone()).unwrap_or_default();
        callers.retain(|&id, kernels| *kernels == module_block_kernels && size(module, id) > 0);
        let mut module_block: Vec<_> = callers.into_keys().collect();
        module_block.sort_unstable();
        Self { module, graph, module_block, module_block_kernels }
    }

    fn layout(&mut self, kernel: FunctionId) -> Result<LdsLayout, Error> {
        let module = self.module;
        let uses = self.graph.uses(kernel);
        let mut used = [uses.own, uses.through_calls].concat();
        used.sort_unstable();
        used.dedup();
        used.iter().try_for_each(|&id| check(module, id))?;
        let shared =
            if self.module_block_kernels.binary_search(&kernel).is_ok() { &self.module_block[..] } else { &[] };
        used.retain(|id| shared.binary_search(id).is_err());
        let (dynamic, own): (Vec<_>, Vec<_>) = used.into_iter().partition(|&id| size(module, id) == 0);

        let mut placed = Vec::new();
        let end = pack::place_block(module, shared, 0, &mut placed);
        let end = pack::place_block(module, &own, end, &mut placed);
        let end = end.next_multiple_of(dynamic.iter().map(|&id| pack::alignment(module, id)).max().unwrap_or(1));
        placed.extend(dynamic.into_iter().map(|id| (id, end)));

        let fixed_size = u32::try_from(end).map_err(|_| Error {
            line: module.functions[kernel.index()].line,
            location: None,
            message: "this kernel's LDS variables take 4 GiB or more".into(),
        })?;
        let variable = |(id, offset)| LdsVariable { id, offset: offset as u32, size: size(module, id) as u32 };
        Ok(LdsLayout { fixed_size, variables: placed.into_iter().map(variable).collect() })
    }
}

fn kernels(module: &Module) -> impl Iterator<Item = FunctionId> {
    (0..).map(FunctionId).zip(&module.functions).filter(|(_, function)| function.is_kernel).map(|(id, _)| id)
}

/// Wide enough that sums of sizes cannot overflow.
type Bytes = u128;

fn size(module: &Module, id: VariableId) -> Bytes {
    module.types.size(module.variables[id.index()].ty).into()
}

fn check(module: &Module, id: VariableId) -> Result<(), Error> {
    let variable = &module.variables[id.index()];
    let problem = if variable.initializer.as_ref().is_some_and(|initial| initial.value != Value::Undefined) {
        "has an initial value, which LDS cannot have; write `poison`".into()
    } else if !module.types.is_sized(variable.ty) {
        format!("has the unsupported type `{}`", module.types.display(variable.ty))
    } else {
        return Ok(());
    };
    let message = format!("the LDS variable `@{}` {problem}", variable.name.escape_debug());
    Err(Error { line: variable.line, location: None, message })
}
