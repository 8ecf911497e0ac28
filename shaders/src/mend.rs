//! Mends two faults in what glslang writes.

use std::collections::HashMap;

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{Decoration, GlslStd450Op, MemoryAccess, Op},
};

/// glslang leaves `NoContraction` off a `precise` `fma`, so Mesa may split it in one shader and fuse it in another.
/// The module does not say which ones were `precise`, so all get it.
pub(crate) fn decorate_fma(module: &mut Module) {
    let is_glsl = |import: &&Instruction| import.operands == [Operand::from("GLSL.std.450")];
    let Some(glsl) = module.ext_inst_imports.iter().find(is_glsl).and_then(|import| import.result_id) else { return };
    let fma = [Operand::IdRef(glsl), Operand::LiteralExtInstInteger(GlslStd450Op::Fma as u32)];
    for instruction in module.functions.iter().flat_map(|function| function.all_inst_iter()) {
        if let Some(id) = instruction.result_id.filter(|_| instruction.operands.starts_with(&fma)) {
            let operands = vec![Operand::IdRef(id), Operand::Decoration(Decoration::NoContraction)];
            let decoration = Instruction::new(Op::Decorate, None, None, operands);
            if !module.annotations.contains(&decoration) {
                module.annotations.push(decoration);
            }
        }
    }
}

/// glslang 11 stores a struct through an address a member at a time, and takes each one's alignment from its offset
/// alone: zero for the first, and too much for others. They get that of their scalars, which every layout has.
pub(crate) fn align_member_stores(module: &mut Module) {
    // Types come after their parts, so one pass finds them all.
    let (mut alignments, mut pointees) = (HashMap::new(), HashMap::new());
    for kind in &module.types_global_values {
        let parts = kind.operands.iter().filter_map(|part| alignments.get(&part.id_ref_any()?).copied());
        let alignment = match (kind.class.opcode, &kind.operands[..]) {
            (Op::TypeInt | Op::TypeFloat, [Operand::LiteralBit32(bits), ..]) => Some(bits / 8),
            (Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct, _) => parts.max(),
            (Op::TypePointer, [_, Operand::IdRef(pointee)]) => {
                pointees.extend(kind.result_id.map(|id| (id, *pointee)));
                Some(8)
            }
            _ => None,
        };
        alignments.extend(kind.result_id.zip(alignment));
    }

    // Nothing else makes glslang start one access chain from another.
    let mut chains = HashMap::new();
    for instruction in module.functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
        match (instruction.class.opcode, &mut instruction.operands[..]) {
            (Op::AccessChain, [Operand::IdRef(base), ..]) => {
                let member = instruction.result_type.filter(|_| chains.contains_key(base));
                let alignment = member.and_then(|pointer| alignments.get(pointees.get(&pointer)?).copied());
                chains.extend(instruction.result_id.map(|id| (id, alignment)));
            }
            (Op::Store, [Operand::IdRef(to), _, Operand::MemoryAccess(access), Operand::LiteralBit32(claimed), ..])
                if access.contains(MemoryAccess::ALIGNED) =>
            {
                *claimed = chains.get(to).copied().flatten().unwrap_or(*claimed);
            }
            _ => {}
        }
    }
}
