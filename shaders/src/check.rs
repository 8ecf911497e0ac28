//! Compares a module's interface with that of the built-in module which it would replace.

use std::collections::HashSet;

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, Decoration, Op},
};

use crate::{
    Bundle, BundleError, Program, Variant,
    bundle::BundleModules,
    interface::{Interface, Slot, Target},
    parse::parse,
    program::every_module,
};

/// The decorations that say where bytes lie and how values pass between stages.
const LAYOUT: [Decoration; 7] = {
    use Decoration::*;
    [Offset, ArrayStride, MatrixStride, RowMajor, Component, Flat, NoPerspective]
};

impl Bundle {
    /// Checks that the renderer can drive every module as it does the built-in one: the entry point, workgroup size,
    /// capabilities, descriptors, push constants and all that they point to, specialisation constants and varyings.
    ///
    /// Types are compared by structure, so stripped and optimised modules pass, and a module may leave out what it
    /// does not read. What the code does is not checked: like linked code, it is trusted to be valid.
    pub fn check(&self) -> Result<(), BundleError> {
        let built_in = Self::built_in();
        for (program, variant) in every_module() {
            let name = || program.module_name(variant);
            let found = self.module(&name()).ok_or_else(|| BundleError::Missing { module: name() })?;
            let expected = built_in.spirv(program, variant);
            if found == expected {
                continue;
            }
            let parse = |words| parse(words).map_err(|reason| BundleError::Malformed { module: name(), reason });
            let (found, expected) = (parse(found)?, parse(expected)?);
            let pair = Pair { found: Interface::new(&found), expected: Interface::new(&expected), material_set: None };
            pair.check(variant).map_err(|difference| BundleError::Mismatch { module: name(), difference })?;
        }
        Ok(())
    }
}

/// Checks a custom material's copy of a program, which may also have the material's textures.
pub(crate) fn check_material_module(program: Program, variant: Variant, spirv: &[u32]) -> Result<(), String> {
    let (found, expected) = (parse(spirv)?, parse(Bundle::built_in().spirv(program, variant))?);
    let material_set = Some(program.sets().len() as u32);
    Pair { found: Interface::new(&found), expected: Interface::new(&expected), material_set }.check(variant)
}

/// Whether every device that is given this variant has the capability.
fn is_allowed(capability: Capability, variant: Variant, in_vertex: bool) -> bool {
    use Capability::*;
    match capability {
        Shader | Int64 | ImageQuery | PhysicalStorageBufferAddresses => true,
        Int64Atomics => variant.int64_atomics,
        ShaderNonUniform | SampledImageArrayNonUniformIndexing => variant.descriptor_indexing,
        // MoltenVK has no subgroups in vertex shaders.
        GroupNonUniform | GroupNonUniformArithmetic | GroupNonUniformBallot | GroupNonUniformShuffle => !in_vertex,
        _ => false,
    }
}

/// Each method returns the first difference, in words.
struct Pair<'a> {
    found: Interface<'a>,
    expected: Interface<'a>,
    material_set: Option<u32>,
}

/// A type of the new module, the built-in type that it must match, and where they are used.
type Types = (u32, u32, String);

impl Pair<'_> {
    fn check(&self, variant: Variant) -> Result<(), String> {
        let Self { found, expected, .. } = self;
        same("the entry points", found.entry_points(), expected.entry_points())?;
        let size = |interface: &Interface| interface.workgroup_size().unwrap_or_default();
        same("the workgroup size", size(found), size(expected))?;
        for instruction in &found.module.capabilities {
            if let [Operand::Capability(capability)] = instruction.operands[..]
                && !is_allowed(capability, variant, found.is_vertex_shader())
            {
                return Err(format!("it needs the capability {capability:?}, which its variant may not use"));
            }
        }

        let mut types = self.match_slots()?;
        // A struct that is reached only by casting an address can be found only by its name.
        for (name, id) in expected.laid_out_structs() {
            let namesakes = found.laid_out_structs().filter(|(other, _)| *other == name);
            types.extend(namesakes.map(|(_, other)| (other, id, name.to_owned())));
        }
        // A list and not recursion, since types may be cyclic or very deep.
        let mut seen = HashSet::new();
        while let Some((found, expected, place)) = types.pop() {
            if seen.insert((found, expected)) {
                types.extend(self.compare_types(found, expected, &place)?);
            }
        }
        Ok(())
    }

    fn match_slots(&self) -> Result<Vec<Types>, String> {
        let (found, expected) = (self.found.slots(), self.expected.slots());
        for &(slot, id, _) in &expected {
            // The next stage reads every output, and the renderer tells pipelines apart by their constants.
            let is_needed =
                matches!(slot, Slot::Output(_)) || matches!(slot, Slot::Constant(_)) && self.expected.uses(id);
            if is_needed && !found.iter().any(|(other, ..)| *other == slot) {
                return Err(format!("it lacks {slot}"));
            }
        }
        let pair = |&(slot, id, kind): &(Slot, u32, u32)| {
            let twin = expected.iter().find(|(other, ..)| *other == slot);
            let &(_, twin, twin_kind) = twin.ok_or_else(|| format!("it has {slot}, which the renderer does not"))?;
            self.compare_layout((id, None), (twin, None), &slot.to_string())?;
            Ok((kind, twin_kind, slot.to_string()))
        };
        let is_the_materials =
            |slot| matches!(slot, Slot::Descriptor { set, binding: 0 | 1 } if Some(set) == self.material_set);
        found.iter().filter(|(slot, ..)| !is_the_materials(*slot)).map(pair).collect()
    }

    /// Compares one level of two types, or of two array lengths, and returns their parts.
    fn compare_types(&self, id: u32, twin: u32, place: &str) -> Result<Vec<Types>, String> {
        let (Some(found), Some(expected)) = (self.found.globals.get(&id), self.expected.globals.get(&twin)) else {
            return Err(format!("{place} has no type"));
        };
        let is_struct = expected.class.opcode == Op::TypeStruct;
        let place = self.expected.names.get(&(twin, None)).filter(|_| is_struct).copied().unwrap_or(place);
        let (shape, twin_shape) = (shape(found), shape(expected));
        if shape != twin_shape {
            return Err(format!("{place} has {shape} where the renderer has {twin_shape}"));
        }
        self.compare_layout((id, None), (twin, None), place)?;

        let mut parts = Vec::new();
        for (index, (part, twin_part)) in (0..).zip(found.operands.iter().zip(&expected.operands)) {
            let (Operand::IdRef(part), Operand::IdRef(twin_part)) = (part, twin_part) else { continue };
            let place = if is_struct { self.compare_members(id, twin, index, place)? } else { place.to_owned() };
            parts.push((*part, *twin_part, place));
        }
        Ok(parts)
    }

    /// Returns the member's name, for messages.
    fn compare_members(&self, id: u32, twin: u32, index: u32, owner: &str) -> Result<String, String> {
        let twin_name = |index| self.expected.names.get(&(twin, Some(index))).copied();
        let place = twin_name(index).map_or_else(|| format!("{owner}.{index}"), |name| format!("{owner}.{name}"));
        // Two fields of one type that have changed places differ only in their names.
        if let Some(&name) = self.found.names.get(&(id, Some(index)))
            && twin_name(index) != Some(name)
            && (0..).map_while(twin_name).any(|other| other == name)
        {
            return Err(format!("{name} is in the place of {place}"));
        }
        self.compare_layout((id, Some(index)), (twin, Some(index)), &place)?;
        Ok(place)
    }

    fn compare_layout(&self, target: Target, twin: Target, place: &str) -> Result<(), String> {
        for decoration in LAYOUT {
            let values = [self.found.decoration(target, decoration), self.expected.decoration(twin, decoration)];
            if values[0] != values[1] {
                let [found, expected] = values.map(|value| match (value, decoration) {
                    (None, _) => format!("no {decoration:?}"),
                    (_, Decoration::RowMajor | Decoration::Flat | Decoration::NoPerspective) => {
                        format!("{decoration:?}")
                    }
                    (Some(value), _) => format!("{decoration:?} {value}"),
                });
                return Err(format!("{place} has {found} where the renderer has {expected}"));
            }
        }
        Ok(())
    }
}

/// All of a type or constant but the ids of its parts, which differ between modules.
fn shape(instruction: &Instruction) -> String {
    if instruction.class.opcode == Op::TypeStruct {
        return format!("a struct of {} fields", instruction.operands.len());
    }
    let operands = instruction.operands.iter();
    let operands = operands.map(|operand| operand.id_ref_any().map_or_else(|| format!(" {operand}"), |_| " _".into()));
    format!("Op{}{}", instruction.class.opname, operands.collect::<String>())
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, expected: T) -> Result<(), String> {
    if found == expected { Ok(()) } else { Err(format!("{what} must be {expected:?}, not {found:?}")) }
}
