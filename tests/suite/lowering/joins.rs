//! Random graphs of blocks that mostly copy variables, which is what makes values share registers. The reference
//! follows the graph one work-item at a time.

use std::fmt::Write;

use fastrand::Rng;

use super::{kernel, module, opt, output, program, source, words};

const VARIABLES: usize = 4;
/// How many edges a work-item may take backwards.
const FUEL: u32 = 6;
const ITEMS: u32 = 130;

/// Sets a variable to a constant, to which another variable may be added.
struct Statement {
    to: usize,
    from: Option<usize>,
    addend: u32,
}

/// Goes to its first target if a bit is set, unless that target is an earlier block and the fuel has run out.
struct Block {
    statements: Vec<Statement>,
    /// Whether it stores, which keeps it from being turned into selects.
    stores: bool,
    /// The variable, or else the work-item's id, and the bit of it.
    test: (Option<usize>, u32),
    targets: [usize; 2],
}

/// The block after the last is the end.
fn blocks(rng: &mut Rng) -> Vec<Block> {
    let count = rng.usize(2..12);
    let variable = |rng: &mut Rng| (rng.u8(..4) > 0).then(|| rng.usize(..VARIABLES));
    let block = |number: usize| {
        let mut statement = || Statement { to: rng.usize(..VARIABLES), from: variable(rng), addend: rng.u32(..3) * 37 };
        let mut statements = vec![statement(), statement()];
        statements.truncate(rng.usize(..3));
        let first = if rng.u8(..5) == 0 { rng.usize(..=number) } else { rng.usize(number + 1..=count) };
        let second = (number + rng.usize(1..3)).min(count);
        Block { statements, stores: rng.u8(..4) > 0, test: (variable(rng), rng.u32(..7)), targets: [first, second] }
    };
    (0..count).map(block).collect()
}

/// Half of the variables start out the same in every work-item.
fn start(id: u32) -> [u32; VARIABLES] {
    [id, id * 5, 3, 12]
}

fn reference(blocks: &[Block], id: u32) -> [u32; VARIABLES] {
    let (mut values, mut at, mut fuel) = (start(id), 0, FUEL);
    while let Some(Block { statements, test: (tested, bit), targets, .. }) = blocks.get(at) {
        for &Statement { to, from, addend } in statements {
            values[to] = from.map_or(0, |from| values[from]) + addend;
        }
        let mut takes_first = tested.map_or(id, |tested| values[tested]) >> bit & 1 == 1;
        if targets[0] <= at {
            takes_first &= fuel > 0;
            fuel = fuel.saturating_sub(1);
        }
        at = targets[usize::from(!takes_first)];
    }
    values
}

fn body(blocks: &[Block]) -> Result<String, std::fmt::Error> {
    let mut text =
        "%own = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id\n%five = mul i32 %id, 5\n".to_string();
    for (name, value) in [("0", "%id"), ("1", "%five"), ("2", "3"), ("3", "12"), ("fuel", &FUEL.to_string())] {
        writeln!(text, "%v{name} = alloca i32, addrspace(5)\nstore i32 {value}, ptr addrspace(5) %v{name}")?;
    }
    writeln!(text, "br label %b0")?;
    let read = |from: Option<usize>, otherwise| match from {
        Some(from) => format!("load i32, ptr addrspace(5) %v{from}"),
        None => format!("add i32 {otherwise}, 0"),
    };
    for (at, Block { statements, stores, test: (tested, bit), targets: [first, second] }) in blocks.iter().enumerate() {
        writeln!(text, "b{at}:")?;
        for (place, Statement { to, from, addend }) in statements.iter().enumerate() {
            writeln!(text, "%r{at}.{place} = {}\n%s{at}.{place} = add i32 %r{at}.{place}, {addend}", read(*from, "0"))?;
            writeln!(text, "store i32 %s{at}.{place}, ptr addrspace(5) %v{to}")?;
        }
        if *stores {
            writeln!(text, "store volatile i32 0, ptr addrspace(1) %own")?;
        }
        writeln!(text, "%t{at} = {}\n%m{at} = lshr i32 %t{at}, {bit}", read(*tested, "%id"))?;
        writeln!(text, "%set{at} = trunc i32 %m{at} to i1")?;
        if *first <= at {
            writeln!(text, "%f{at} = load i32, ptr addrspace(5) %vfuel\n%left{at} = icmp sgt i32 %f{at}, 0")?;
            writeln!(text, "%g{at} = sub i32 %f{at}, 1\nstore i32 %g{at}, ptr addrspace(5) %vfuel")?;
        }
        let may = if *first <= at { format!("%left{at}") } else { "true".into() };
        writeln!(text, "%c{at} = and i1 %set{at}, {may}\nbr i1 %c{at}, label %b{first}, label %b{second}")?;
    }
    writeln!(text, "b{}:", blocks.len())?;
    for number in 0..VARIABLES {
        writeln!(text, "%e{number} = {}", read(Some(number), ""))?;
        writeln!(text, "%o{number} = getelementptr i32, ptr addrspace(1) %own, i32 {number}")?;
        writeln!(text, "store i32 %e{number}, ptr addrspace(1) %o{number}")?;
    }
    Ok(text)
}

/// `WAVETANK_SEEDS=100` tries more.
#[test]
fn values_reach_every_join() {
    for seed in 0..std::env::var("WAVETANK_SEEDS").map_or(1, |seeds| seeds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let graphs: Vec<_> = (0..300).map(|_| blocks(&mut rng)).collect();
        let kernels =
            graphs.iter().enumerate().map(|(number, graph)| kernel(&format!("k{number}"), &body(graph).unwrap()));
        let text = module(&kernels.collect::<String>());
        // Phis from the lowering's own promotion, and from LLVM's.
        for source in [source(&text), source(&opt("sroa,instsimplify", &text))] {
            for (number, graph) in graphs.iter().enumerate() {
                let (program, items) =
                    (program(&source, &format!("k{number}"), "mi300x"), rng.choice([64, ITEMS]).unwrap());
                let got = words(&output(&program, [items as usize; 2], &[0], 4 * VARIABLES * items as usize));
                let expected: Vec<_> = (0..items).flat_map(|id| reference(graph, id)).collect();
                assert!(got == expected, "seed {seed}, {items} work-items:\n{}", body(graph).unwrap());
            }
        }
    }
}
