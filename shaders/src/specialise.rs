//! Gives a module's specialisation constants their values, and takes out the calls that those rule out.
//!
//! A driver would do both, but Mesa first inlines every call, even when its cache has the machine code. Most of a
//! pipeline's compile time then goes to features that it does not have.

use std::collections::{HashMap, HashSet};

use rspirv::{
    binary::Assemble,
    dr::{Function, Instruction, Module, Operand},
    spirv::{Decoration, Op, Word},
};

use crate::parse::parse;

/// The scalars whose values are known, by id. A boolean is 0 or 1.
type Known = HashMap<Word, u32>;
/// From one block to another, by their labels.
type Edge = (Word, Word);

/// Whether a module has a specialisation constant with this `constant_id`.
pub fn has_constant(spirv: &[u32], constant_id: u32) -> bool {
    let decoration = [4 << 16 | Op::Decorate as u32, Decoration::SpecId as u32, constant_id];
    spirv.windows(4).any(|words| [words[0], words[2], words[3]] == decoration)
}

/// Each constant is a `constant_id` and a value. Branches stay, so that the structure of control flow needs no mending.
pub fn specialised(spirv: &[u32], constants: &[(u32, u32)]) -> Result<Vec<u32>, String> {
    let mut module = parse(spirv)?;
    let kinds = plain_types(&module);
    let mut known = settle_constants(&mut module, constants, &kinds);
    for function in &mut module.functions {
        let live: HashSet<_> = live_edges(function, &mut known).into_iter().map(|(_, to)| to).collect();
        for block in function.blocks.iter_mut().skip(1) {
            if !block.label_id().is_some_and(|label| live.contains(&label)) {
                block.instructions.retain_mut(|instruction| stays_in_dead_block(instruction, &kinds));
            }
        }
    }
    drop_uncalled_functions(&mut module);
    Ok(module.assemble())
}

fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// The opcodes of void, of vectors, and of the scalars that fit a word, by id.
fn plain_types(module: &Module) -> HashMap<Word, Op> {
    let is_plain = |kind: &&Instruction| match kind.class.opcode {
        Op::TypeInt | Op::TypeFloat => kind.operands.first() == Some(&Operand::LiteralBit32(32)),
        op => matches!(op, Op::TypeVoid | Op::TypeBool | Op::TypeVector),
    };
    module.types_global_values.iter().filter(is_plain).filter_map(|it| Some((it.result_id?, it.class.opcode))).collect()
}

/// Makes plain constants of all that it can. The driver works out any others from those.
fn settle_constants(module: &mut Module, constants: &[(u32, u32)], kinds: &HashMap<Word, Op>) -> Known {
    let spec_id = |annotation: &Instruction| match annotation.operands[..] {
        [Operand::IdRef(id), Operand::Decoration(Decoration::SpecId), Operand::LiteralBit32(index)] => {
            Some((id, index))
        }
        _ => None,
    };
    let spec_ids: HashMap<_, _> = module.annotations.iter().filter_map(spec_id).collect();
    let mut known = Known::new();
    for instruction in &mut module.types_global_values {
        let kind = instruction.result_type.and_then(|id| kinds.get(&id));
        let Some((id, &kind)) = instruction.result_id.zip(kind) else { continue };
        let given = spec_ids.get(&id).and_then(|&index| constants.iter().find(|it| it.0 == index)).map(|it| it.1);
        let value = match (instruction.class.opcode, instruction.operands.first()) {
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => Some(given.unwrap_or(0).min(1)),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Some(given.unwrap_or(1).min(1)),
            (Op::Constant | Op::SpecConstant, Some(&Operand::LiteralBit32(value))) => given.or(Some(value)),
            (Op::SpecConstantOp, Some(&Operand::LiteralSpecConstantOpInteger(op))) => fold(op, instruction, &known),
            _ => None,
        };
        let Some(value) = value else { continue };
        let (op, operands) = match (kind, value) {
            (Op::TypeBool, 0) => (Op::ConstantFalse, Vec::new()),
            (Op::TypeBool, _) => (Op::ConstantTrue, Vec::new()),
            _ => (Op::Constant, vec![Operand::LiteralBit32(value)]),
        };
        *instruction = Instruction::new(op, instruction.result_type, Some(id), operands);
        known.insert(id, value);
    }
    module.annotations.retain(|annotation| !spec_id(annotation).is_some_and(|(id, _)| known.contains_key(&id)));
    known
}

/// Only the operations that the shaders derive constants and conditions with.
fn fold(op: Op, instruction: &Instruction, known: &Known) -> Option<u32> {
    let mut operands = ids(instruction).map(|id| known.get(&id).copied());
    Some(match (op, operands.next()?, operands.next().flatten()) {
        (Op::LogicalNot, Some(a), _) => u32::from(a == 0),
        (Op::LogicalAnd, Some(0), _) | (Op::LogicalAnd, _, Some(0)) => 0,
        (Op::LogicalOr, Some(1), _) | (Op::LogicalOr, _, Some(1)) => 1,
        (Op::LogicalAnd | Op::BitwiseAnd, Some(a), Some(b)) => a & b,
        (Op::LogicalOr | Op::BitwiseOr, Some(a), Some(b)) => a | b,
        (Op::IEqual, Some(a), Some(b)) => u32::from(a == b),
        (Op::INotEqual, Some(a), Some(b)) => u32::from(a != b),
        (Op::UGreaterThanEqual, Some(a), Some(b)) => u32::from(a >= b),
        (Op::IMul, Some(a), Some(b)) => a.wrapping_mul(b),
        (Op::Select, Some(0), _) => operands.next()??,
        (Op::Select, Some(_), chosen) => chosen?,
        _ => return None,
    })
}

/// The edges that may be taken. `&&` and `||` are branches that meet in a phi, so each edge that is ruled out may settle
/// another condition.
fn live_edges(function: &Function, known: &mut Known) -> HashSet<Edge> {
    let mut edges = edges_from_entry(function, known);
    loop {
        let settled = known.len();
        for block in &function.blocks {
            for instruction in &block.instructions {
                let value = match instruction.class.opcode {
                    Op::Phi => block.label_id().and_then(|label| fold_phi(instruction, label, &edges, known)),
                    op => fold(op, instruction, known),
                };
                known.extend(instruction.result_id.zip(value));
            }
        }
        if known.len() == settled {
            return edges;
        }
        edges = edges_from_entry(function, known);
    }
}

fn fold_phi(phi: &Instruction, label: Word, edges: &HashSet<Edge>, known: &Known) -> Option<u32> {
    let pairs = ids(phi).step_by(2).zip(ids(phi).skip(1).step_by(2));
    let mut values = pairs.filter(|&(_, from)| edges.contains(&(from, label))).map(|(id, _)| known.get(&id).copied());
    let first = values.next()?;
    first.filter(|_| values.all(|value| value == first))
}

fn edges_from_entry(function: &Function, known: &Known) -> HashSet<Edge> {
    let mut unvisited: HashMap<_, _> =
        function.blocks.iter().filter_map(|block| Some((block.label_id()?, block.instructions.last()?))).collect();
    let mut reached = Vec::from_iter(function.blocks.first().and_then(|entry| entry.label_id()));
    let mut edges = HashSet::new();
    while let Some(from) = reached.pop() {
        let Some(branch) = unvisited.remove(&from) else { continue };
        let operands: Vec<_> = ids(branch).collect();
        let targets = match (branch.class.opcode, &operands[..]) {
            (Op::BranchConditional, [condition, if_true, if_false]) if known.contains_key(condition) => {
                std::slice::from_ref(if known[condition] == 0 { if_false } else { if_true })
            }
            (Op::BranchConditional | Op::Switch, [_, targets @ ..]) | (Op::Branch, targets) => targets,
            _ => &[],
        };
        edges.extend(targets.iter().map(|&to| (from, to)));
        reached.extend(targets);
    }
    edges
}

/// A call goes, and leaves an undefined value if it had one. So does a load, which may be of what a call wrote. Those of
/// structs and pointers stay, since SPIRV-Cross would make Metal constants of them.
fn stays_in_dead_block(instruction: &mut Instruction, kinds: &HashMap<Word, Op>) -> bool {
    let result = instruction.result_type.filter(|_| matches!(instruction.class.opcode, Op::FunctionCall | Op::Load));
    match result.and_then(|id| kinds.get(&id)) {
        Some(Op::TypeVoid) => return false,
        Some(_) => {
            *instruction = Instruction::new(Op::Undef, result, instruction.result_id, Vec::new());
        }
        None => {}
    }
    true
}

fn drop_uncalled_functions(module: &mut Module) {
    let mut uncalled: HashMap<_, _> = module.functions.iter().filter_map(|it| Some((it.def_id()?, it))).collect();
    let mut called: Vec<_> = module.entry_points.iter().filter_map(|entry| ids(entry).next()).collect();
    while let Some(id) = called.pop() {
        let instructions = uncalled.remove(&id).into_iter().flat_map(Function::all_inst_iter);
        called.extend(instructions.filter(|it| it.class.opcode == Op::FunctionCall).filter_map(|it| ids(it).next()));
    }
    let uncalled: HashSet<_> = uncalled.into_keys().collect();
    module.functions.retain(|function| !function.def_id().is_some_and(|id| uncalled.contains(&id)));

    let defined: HashSet<_> = module.all_inst_iter().filter_map(|instruction| instruction.result_id).collect();
    for notes in [&mut module.debug_names, &mut module.annotations] {
        notes.retain(|note| ids(note).all(|id| defined.contains(&id)));
    }
}
