//! Parses any words as SPIR-V, without panicking.

use std::collections::HashSet;

use rspirv::{
    dr::{Module, Operand},
    spirv::{MAGIC_NUMBER, Op},
};

const HEADER_WORDS: usize = 5;
/// SPIR-V 1.6, the newest that Vulkan 1.3 takes.
const NEWEST_VERSION: u32 = 0x0001_0600;

/// The module, or what is wrong with it.
pub(crate) fn parse(words: &[u32]) -> Result<Module, String> {
    let Some((&[MAGIC_NUMBER, version, _, bound, _], body)) = words.split_first_chunk::<HEADER_WORDS>() else {
        return Err("it has no SPIR-V header".into());
    };
    if !(0x0001_0000..=NEWEST_VERSION).contains(&version) {
        return Err(format!("its version, {version:#x}, is not from 1.0 to 1.6"));
    }
    screen(body)?;
    let module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    check_ids(&module, bound)?;
    Ok(module)
}

/// Refuses what rspirv panics on: an instruction that runs past the end, and certain opcodes in `OpSpecConstantOp`.
fn screen(mut body: &[u32]) -> Result<(), String> {
    let is = |word: u32, op: Op| word & 0xffff == op as u32;
    while let Some(&first) = body.first() {
        let split = body.split_at_checked((first >> 16) as usize).filter(|(instruction, _)| !instruction.is_empty());
        let (instruction, rest) = split.ok_or("an instruction is empty or cut short")?;
        let never_nested = [Op::Constant, Op::SpecConstant, Op::SpecConstantOp, Op::Switch];
        if is(first, Op::SpecConstantOp)
            && instruction.get(3).is_some_and(|&inner| never_nested.into_iter().any(|op| is(inner, op)))
        {
            return Err("an OpSpecConstantOp holds an opcode that it cannot".into());
        }
        body = rest;
    }
    Ok(())
}

/// Catches a file that was cut between two instructions, among other damage.
fn check_ids(module: &Module, bound: u32) -> Result<(), String> {
    let mut defined = HashSet::new();
    for id in module.all_inst_iter().filter_map(|instruction| instruction.result_id) {
        if !(1..bound).contains(&id) || !defined.insert(id) {
            return Err(format!("%{id} is defined twice or out of bounds"));
        }
    }
    let mut used = module.all_inst_iter().flat_map(|instruction| {
        instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type)
    });
    used.find(|id| !defined.contains(id)).map_or(Ok(()), |id| Err(format!("%{id} is used and never defined")))
}
