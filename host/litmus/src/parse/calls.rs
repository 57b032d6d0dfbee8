//! OpenCL's atomics, fences and barriers, lowered as clang and the ROCm device libraries lower them.

use wavetank_core::legalizer::Ordering::{self, Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Scope, Spaces};

use super::{Parser, Result};
use crate::code::{Access, Expected, Expression, Statement, Update};
use crate::spelling::{LLVM_SCOPES, LLVM_UPDATES, OPENCL_ORDERS, OPENCL_SCOPES, UPDATES, opencl_is_one_as};
use crate::{Aside, Note};

const BOTH_SPACES: Spaces = Spaces::GLOBAL.union(Spaces::LDS);

/// Where an atomic function gets its memory order.
#[derive(Clone, Copy)]
enum Order {
    Arguments,
    Implied(Ordering),
}

impl Parser<'_> {
    /// The function named next: lower case and without `_explicit`.
    fn function(&self) -> (String, Order) {
        let name = self.peek().to_ascii_lowercase();
        match name.strip_suffix("_explicit") {
            Some(stem) => (stem.to_owned(), Order::Arguments),
            None => (name, Order::Implied(SequentiallyConsistent)),
        }
    }

    /// Reads a call of a function that returns nothing, if one comes next.
    pub(super) fn void_call(&mut self, block: &mut Vec<Statement>) -> Result<bool> {
        if self.token(1).text != "(" {
            return Ok(false);
        }
        let (line, (name, order)) = (Aside(self.line()), self.function());
        let mut fence = |op: MemoryOp| block.extend((op.ordering != Monotonic).then_some(Statement::Fence(op, line)));
        self.at += 2;
        match &*name {
            "atomic_work_item_fence" => {
                let flags = self.fence_flags()?;
                let mut op = fence_of(flags, self.order_argument()?);
                self.expect(",")?;
                self.scope(&mut op)?;
                fence(op);
            }
            "mem_fence" => fence(fence_of(self.fence_flags()?, AcquireRelease)),
            "read_mem_fence" => fence(fence_of(self.fence_flags()?, Acquire)),
            "write_mem_fence" => fence(fence_of(self.fence_flags()?, Release)),
            "barrier" | "work_group_barrier" => self.barrier(block, line)?,
            "atomic_store" | "atomic_flag_clear" | "atomic_init" => {
                let mut access = self.pointer()?;
                let value = if name == "atomic_flag_clear" { Expression::Constant(0) } else { self.argument()? };
                access.op.kind = OpKind::Store;
                if name != "atomic_init" {
                    self.make_atomic(&mut access, OpKind::Store, order)?;
                }
                block.push(Statement::Store(access, value));
            }
            _ => {
                self.at -= 2;
                return Ok(false);
            }
        }
        self.expect(")")?;
        Ok(true)
    }

    fn barrier(&mut self, block: &mut Vec<Statement>, line: Aside<u32>) -> Result<()> {
        let flags = self.fence_flags()?;
        let mut op = fence_of(flags, SequentiallyConsistent);
        if self.eat(",") {
            self.scope(&mut op)?;
        }
        let fence = |half| {
            let op = if flags.contains(BOTH_SPACES) { op } else { MemoryOp { ordering: half, ..op } };
            (!flags.is_empty()).then_some(Statement::Fence(op, line))
        };
        block.extend([fence(Release), Some(Statement::Barrier(line)), fence(Acquire)].into_iter().flatten());
        Ok(())
    }

    /// A call of a function that returns a value.
    pub(super) fn call(&mut self) -> Result<Expression> {
        let (name, order) = self.function();
        self.at += 2;
        let stem = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")).unwrap_or_default();
        let relaxed = Order::Implied(Monotonic);
        let value = match stem {
            "load" => {
                let mut access = self.pointer()?;
                self.make_atomic(&mut access, OpKind::Load, order)?;
                Expression::Load(access.into())
            }
            "compare_exchange_strong" | "compare_exchange_weak" => {
                self.compare_exchange(Self::expected_place, order)?
            }
            "cmpxchg" => self.compare_exchange(|parser| parser.expression().map(Expected::Value), relaxed)?,
            "flag_test_and_set" => self.rmw(Update::Exchange, Some(1), order)?,
            "inc" => self.rmw(Update::Add, Some(1), relaxed)?,
            "dec" => self.rmw(Update::Subtract, Some(1), relaxed)?,
            _ => match (UPDATES.meaning(stem), LLVM_UPDATES.meaning(stem)) {
                (Some(update), _) => self.rmw(update, None, order)?,
                (_, Some(update)) => self.rmw(update, None, relaxed)?,
                _ => return Err(self.error(format!("`{name}` is not a known function, or gives no value"))),
            },
        };
        self.expect(")")?;
        Ok(value)
    }

    fn rmw(&mut self, update: Update, implied_operand: Option<i32>, order: Order) -> Result<Expression> {
        let mut access = self.pointer()?;
        let operand = implied_operand.map_or_else(|| self.argument(), |operand| Ok(Expression::Constant(operand)))?;
        self.make_atomic(&mut access, OpKind::Rmw, order)?;
        Ok(Expression::Rmw(update, access.into(), operand.into()))
    }

    fn compare_exchange(&mut self, expected: fn(&mut Self) -> Result<Expected>, order: Order) -> Result<Expression> {
        let mut access = self.pointer()?;
        self.expect(",")?;
        let (expected, desired) = (expected(self)?, self.argument()?);
        self.make_atomic(&mut access, OpKind::CompareExchange, order)?;
        Ok(Expression::CompareExchange(access.into(), expected.into(), desired.into()))
    }

    fn expected_place(&mut self) -> Result<Expected> {
        if self.token(2).text != "[" && self.eat("&") {
            self.known_register().map(Expected::Register)
        } else {
            self.pointer().map(Expected::Memory)
        }
    }

    fn argument(&mut self) -> Result<Expression> {
        self.expect(",")?;
        self.expression()
    }

    fn order_argument(&mut self) -> Result<Ordering> {
        self.expect(",")?;
        self.eat_with(|text| OPENCL_ORDERS.meaning(text)).ok_or_else(|| self.expected("a `memory_order_...`"))
    }

    /// Reads the orders and the scope that end an atomic's arguments.
    fn make_atomic(&mut self, access: &mut Access, kind: OpKind, order: Order) -> Result<()> {
        let mut op = MemoryOp { scope: Scope::Agent, ..MemoryOp::plain(kind, access.op.spaces) };
        op.ordering = self.ordering(kind, order)?;
        if kind == OpKind::CompareExchange {
            op.failure = self.ordering(OpKind::Load, order)?;
        }
        op.hints.set(Hints::ONE_ADDRESS_SPACE, opencl_is_one_as(op));
        if matches!(order, Order::Arguments) && self.eat(",") {
            self.scope(&mut op)?;
        }
        access.op = op;
        Ok(())
    }

    fn ordering(&mut self, kind: OpKind, order: Order) -> Result<Ordering> {
        let ordering = match order {
            Order::Arguments => self.order_argument()?,
            Order::Implied(ordering) => ordering,
        };
        if let (OpKind::Load, Release | AcquireRelease) | (OpKind::Store, Acquire | AcquireRelease) = (kind, ordering) {
            self.note(Note::OrderDropped { line: self.line() });
            return Ok(Monotonic);
        }
        Ok(ordering)
    }

    /// One of OpenCL's scopes, or LLVM's `syncscope("...")`.
    fn scope(&mut self, op: &mut MemoryOp) -> Result<()> {
        if self.eat("syncscope") {
            self.expect("(")?;
            let (scope, one_as) =
                self.eat_with(llvm_scope).ok_or_else(|| self.expected("a scope such as \"agent\""))?;
            op.scope = scope;
            op.hints.set(Hints::ONE_ADDRESS_SPACE, one_as);
            return self.expect(")");
        }
        op.scope = if !self.eat("memory_scope_work_item") {
            self.eat_with(|text| OPENCL_SCOPES.meaning(text)).ok_or_else(|| self.expected("a `memory_scope_...`"))?
        } else if op.kind == OpKind::Fence {
            Scope::SingleThread
        } else {
            self.note(Note::WorkItemScope { line: self.line() });
            Scope::System
        };
        Ok(())
    }

    /// `CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE` and the like, with images as [`Spaces::OTHER`].
    fn fence_flags(&mut self) -> Result<Spaces> {
        let mut flags = Spaces::empty();
        let mut brackets = 0;
        while self.eat("(") {
            brackets += 1;
        }
        loop {
            let flag = self.eat_with(|text| match &*text.to_ascii_uppercase() {
                "CLK_GLOBAL_MEM_FENCE" => Some(Spaces::GLOBAL),
                "CLK_LOCAL_MEM_FENCE" => Some(Spaces::LDS),
                "CLK_IMAGE_MEM_FENCE" => Some(Spaces::OTHER),
                "0" => Some(Spaces::empty()),
                _ => None,
            });
            flags |= flag.ok_or_else(|| self.expected("`CLK_GLOBAL_MEM_FENCE`, `CLK_LOCAL_MEM_FENCE` or 0"))?;
            if !self.eat("|") {
                return (0..brackets).try_for_each(|_| self.expect(")")).map(|()| flags);
            }
        }
    }
}

/// A workgroup fence, tagged if its flags name just one of the two spaces.
fn fence_of(flags: Spaces, ordering: Ordering) -> MemoryOp {
    let named = flags & BOTH_SPACES;
    let spaces = if named.is_empty() || named == BOTH_SPACES { Spaces::ORDERABLE } else { named };
    MemoryOp { ordering, scope: Scope::Workgroup, ..MemoryOp::plain(OpKind::Fence, spaces) }
}

/// The scope in `"agent-one-as"`, and whether it is a `-one-as` one.
fn llvm_scope(quoted: &str) -> Option<(Scope, bool)> {
    let name = quoted.strip_prefix('"')?.strip_suffix('"')?.to_ascii_lowercase();
    let stem = name.strip_suffix("-one-as").or(name.strip_suffix("one-as"));
    Some((LLVM_SCOPES.meaning(stem.unwrap_or(&name))?, stem.is_some()))
}
