//! What `precise` needs on MoltenVK.
//!
//! Metal's fast math ignores `precise`, so a module that uses it asks for safe math. That leaves Metal one liberty: to
//! fuse a product with a sum in the same statement. SPIRV-Cross makes each decorated operation a call that is never
//! optimised, so only those that prevent such fusing keep their decoration.

use std::collections::HashSet;

use spirv::{Capability, Decoration, ExecutionMode, Op};

use crate::resource::spirv::{Instruction, Mode, Module};

/// MoltenVK compiles a module that has this with safe math.
const SAFE_MATH: Mode = Mode {
    mode: ExecutionMode::SignedZeroInfNanPreserve,
    operands: &[32],
    extension: "SPV_KHR_float_controls",
    capability: Some(Capability::SignedZeroInfNanPreserve),
};

/// A module as MoltenVK is given it, so that its translation to Metal can be tested.
pub fn for_moltenvk(spirv: &[u32]) -> Vec<u32> {
    let Some(mut module) = Module::read(spirv) else { return spirv.to_vec() };
    let mode = prepare(&mut module);
    module.with_modes(mode.as_slice())
}

/// Drops the decorations that safe math makes needless, and returns the mode to add if the module had any.
pub(crate) fn prepare(module: &mut Module) -> Option<&'static Mode> {
    let precise: HashSet<u32> = module.decorated(Decoration::NoContraction).collect();
    let mut products = HashSet::new();
    let mut needless = HashSet::new();
    // A definition comes before its uses.
    for instruction in &module.instructions {
        match (instruction.op(), instruction.operands()) {
            (Some(Op::FMul | Op::VectorTimesScalar), &[_, id, ..]) => {
                products.insert(id);
                needless.insert(id);
            }
            (Some(Op::FNegate), &[_, id, operand]) if products.contains(&operand) => {
                products.insert(id);
                needless.remove(&operand);
            }
            (Some(Op::FAdd | Op::FSub), &[_, id, left, right]) => {
                if !products.contains(&left) && !products.contains(&right) {
                    needless.insert(id);
                } else if !precise.contains(&id) {
                    // The sum will not keep them apart, so the products must.
                    needless.remove(&left);
                    needless.remove(&right);
                }
            }
            _ => {}
        }
    }
    let is_needless = |it: &Instruction| match (it.op(), it.operands()) {
        (Some(Op::Decorate), &[id, said]) => said == Decoration::NoContraction as u32 && needless.contains(&id),
        _ => false,
    };
    module.instructions.retain(|it| !is_needless(it));
    (!precise.is_empty()).then_some(&SAFE_MATH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::spirv::tests::assemble;

    /// Which of the `precise` ids are still decorated. Operands from 90 are loads.
    fn kept(precise: &[u32], code: &[(Op, &[u32])]) -> Vec<u32> {
        let decorations: Vec<_> = precise.iter().map(|&id| [id, Decoration::NoContraction as u32]).collect();
        let all: Vec<_> = decorations.iter().map(|it| (Op::Decorate, &it[..])).chain(code.iter().copied()).collect();
        Module::read(&for_moltenvk(&assemble(&all))).unwrap().decorated(Decoration::NoContraction).collect()
    }

    #[test]
    fn only_what_keeps_a_product_from_a_sum_stays_decorated() {
        let (first, second) = ((Op::FMul, &[0, 1, 90, 91][..]), (Op::FMul, &[0, 2, 92, 93][..]));
        let difference = [first, second, (Op::FSub, &[0, 3, 1, 2])];
        assert_eq!(kept(&[1, 2, 3], &difference), [3]);
        assert_eq!(kept(&[1, 2], &difference), [1, 2]);
        assert_eq!(kept(&[1, 2], &[(Op::VectorTimesScalar, &[0, 1, 90, 91]), (Op::FAdd, &[0, 2, 92, 1])]), [2]);
        assert_eq!(kept(&[1], &[first, (Op::FNegate, &[0, 2, 1]), (Op::FAdd, &[0, 3, 2, 92])]), [1]);
        assert_eq!(kept(&[1, 2], &[(Op::FAdd, &[0, 1, 90, 91]), (Op::FMul, &[0, 2, 1, 92])]), [0; 0]);
    }
}
