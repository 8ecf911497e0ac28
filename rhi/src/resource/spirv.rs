//! Reads and amends SPIR-V a word at a time, so that instructions which it does not know pass through unchanged.

use std::collections::HashSet;

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, MAGIC_NUMBER, Op};

const HEADER_WORDS: usize = 5;

/// The words of one instruction, of which there is at least one.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a>(&'a [u32]);

impl<'a> Instruction<'a> {
    pub fn op(self) -> Option<Op> {
        Op::from_u32(self.0[0] & 0xffff)
    }

    /// Its result type and its id come first, where it has them.
    pub fn operands(self) -> &'a [u32] {
        &self.0[1..]
    }
}

/// An execution mode, with what a module must declare in order to use it.
pub(crate) struct Mode {
    pub mode: ExecutionMode,
    pub operands: &'static [u32],
    pub extension: &'static str,
    pub capability: Option<Capability>,
}

pub(crate) struct Module<'a> {
    header: &'a [u32],
    pub instructions: Vec<Instruction<'a>>,
}

impl<'a> Module<'a> {
    /// `None` unless the words are a header and whole instructions.
    pub fn read(words: &'a [u32]) -> Option<Self> {
        let (header, mut body) = words.split_at_checked(HEADER_WORDS)?;
        let mut instructions = Vec::new();
        while let Some(&first) = body.first() {
            let (instruction, rest) = body.split_at_checked((first >> 16) as usize).filter(|_| first >> 16 > 0)?;
            instructions.push(Instruction(instruction));
            body = rest;
        }
        (header[0] == MAGIC_NUMBER && !instructions.is_empty()).then_some(Self { header, instructions })
    }

    /// The operands of each instruction of one kind.
    pub fn all(&self, op: Op) -> impl Iterator<Item = &'a [u32]> {
        self.instructions.iter().filter(move |it| it.op() == Some(op)).map(|it| it.operands())
    }

    /// The ids that have a decoration.
    pub fn decorated(&self, decoration: Decoration) -> impl Iterator<Item = u32> {
        self.all(Op::Decorate).filter(move |it| it.get(1) == Some(&(decoration as u32))).map(|it| it[0])
    }

    pub fn uses_subgroups(&self) -> bool {
        let kinds = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
        self.all(Op::Capability).flatten().any(|capability| kinds.contains(capability))
    }

    /// `None` if it has none, or one that specialisation could change.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        let definition = |op, id: u32| self.all(op).find(|it| it.get(1) == Some(&id))?.get(2..);
        let constants = |ids: &[u32]| {
            let [x, y, z] = <[u32; 3]>::try_from(ids).ok()?.map(|id| definition(Op::Constant, id)?.first().copied());
            Some([x?, y?, z?])
        };
        // A constant with this decoration overrides the execution mode.
        let built_in = [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32];
        if let Some(decoration) = self.all(Op::Decorate).find(|it| it.get(1..) == Some(&built_in)) {
            return constants(definition(Op::ConstantComposite, decoration[0])?);
        }
        let literal = self.mode(Op::ExecutionMode, ExecutionMode::LocalSize).and_then(|size| size.try_into().ok());
        literal.or_else(|| constants(self.mode(Op::ExecutionModeId, ExecutionMode::LocalSizeId)?))
    }

    /// The operands of an execution mode that it has.
    pub fn mode(&self, op: Op, mode: ExecutionMode) -> Option<&'a [u32]> {
        self.all(op).find(|it| it.get(1) == Some(&(mode as u32)))?.get(2..)
    }

    /// Whether branches join only at loop headers, continue targets and merge blocks, as glslang's do.
    pub fn joins_only_where_declared(&self) -> bool {
        let mut block = 0;
        let mut declared = HashSet::new();
        let mut targets = Vec::new();
        for instruction in &self.instructions {
            match (instruction.op(), instruction.operands()) {
                (Some(Op::Label), &[id]) => block = id,
                (Some(Op::LoopMerge), &[merge, next, ..]) => declared.extend([block, merge, next]),
                (Some(Op::SelectionMerge), &[merge, ..]) => declared.extend([merge]),
                (Some(Op::Branch), &[target]) => targets.push(target),
                (Some(Op::BranchConditional), &[_, yes, no, ..]) if yes == no => return false,
                (Some(Op::BranchConditional), &[_, yes, no, ..]) => targets.extend([yes, no]),
                _ => {}
            }
        }
        let mut reached = HashSet::new();
        targets.into_iter().all(|target| declared.contains(&target) || reached.insert(target))
    }

    /// Its words, with each of the modes that it lacks added to every entry point.
    pub fn with_modes(&self, modes: &[&Mode]) -> Vec<u32> {
        let lacking = || modes.iter().filter(|it| self.mode(Op::ExecutionMode, it.mode).is_none());
        let last = |op| self.instructions.iter().rposition(|it| it.op() == Some(op));
        let last_capability = last(Op::Capability);
        let last_entry_point = last(Op::EntryPoint);
        let mut words = self.header.to_vec();
        for (index, instruction) in self.instructions.iter().enumerate() {
            words.extend(instruction.0);
            if Some(index) == last_capability {
                lacking().filter_map(|it| it.capability).for_each(|it| emit(&mut words, Op::Capability, &[it as u32]));
                lacking().for_each(|it| emit(&mut words, Op::Extension, &literal_string(it.extension)));
            } else if Some(index) == last_entry_point {
                for &function in self.all(Op::EntryPoint).filter_map(|it| it.get(1)) {
                    for Mode { mode, operands, .. } in lacking() {
                        emit(&mut words, Op::ExecutionMode, &[&[function, *mode as u32], *operands].concat());
                    }
                }
            }
        }
        words
    }
}

fn emit(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

/// Four bytes to a word, ending in at least one zero.
fn literal_string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn assemble(instructions: &[(Op, &[u32])]) -> Vec<u32> {
        let mut words = vec![MAGIC_NUMBER, 0x0001_0300, 0, 100, 0];
        instructions.iter().for_each(|&(op, operands)| emit(&mut words, op, operands));
        words
    }

    #[test]
    fn branches_that_join_where_nothing_says_so_are_found() {
        let is_orderly = |yes, no, merge| {
            let words = assemble(&[
                (Op::SelectionMerge, &[merge, 0]),
                (Op::BranchConditional, &[1, yes, no]),
                (Op::Label, &[10]),
                (Op::Branch, &[11]),
            ]);
            Module::read(&words).unwrap().joins_only_where_declared()
        };
        assert_eq!([is_orderly(10, 11, 11), is_orderly(10, 11, 12), is_orderly(11, 11, 11)], [true, false, false]);
    }

    #[test]
    fn a_module_that_is_cut_within_an_instruction_is_not_read() {
        let words = assemble(&[(Op::Capability, &[1]), (Op::Decorate, &[1, 2])]);
        let whole: Vec<_> = (0..=words.len()).filter(|&end| Module::read(&words[..end]).is_some()).collect();
        assert_eq!(whole, [7, 10]);
    }
}
