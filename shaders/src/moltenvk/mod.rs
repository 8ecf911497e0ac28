//! Whether a shader would run on MoltenVK, as far as that can be told without a Mac.

mod spirv_cross;

use std::collections::{HashMap, HashSet};

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Capability, Op, StorageClass},
};

use crate::{
    MaterialShader,
    interface::{Interface, Slot, number as literal},
    parse::parse,
    program::every_module,
};

// The limits of MoltenVK 1.4.1 on an M1.
const MOST_INVOCATIONS: u64 = 1024;
const MOST_SHARED_BYTES: u64 = 32 << 10;
const MOST_IN_A_SET: u64 = 1211;

/// Why a module would not run.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is damaged, or needs what MoltenVK lacks.
    #[error("MoltenVK could not run this module: {0}")]
    Unsupported(String),
    /// The translator could not be run.
    #[error("cannot run spirv-cross: {0}")]
    NoTranslator(String),
    /// The translator refused it.
    #[error("spirv-cross could not translate this module to Metal: {0}")]
    Untranslatable(String),
}

/// Checks a module's capabilities, built-ins, workgroup size, shared memory and descriptors against an M1's, and that
/// it copies no struct in the way that loses its pointers there.
pub fn check(spirv: &[u32]) -> Result<(), Error> {
    let module = parse(spirv).map_err(Error::Unsupported)?;
    let interface = Interface::new(&module);
    [check_features, check_limits, check_copies].iter().try_for_each(|it| it(&interface)).map_err(Error::Unsupported)
}

/// Translates a module to Metal with SPIRV-Cross and MoltenVK's options. The `spirv-cross` feature builds a current
/// translator in; without it, the program of that name must be on the path.
pub fn translate(spirv: &[u32]) -> Result<String, Error> {
    // SPIRV-Cross trusts its input.
    parse(spirv).map_err(Error::Untranslatable)?;
    spirv_cross::to_metal(spirv)
}

/// [Checks](check) and [translates](translate) each module of a custom material that MoltenVK would be given.
pub fn check_material(shader: &MaterialShader) -> Result<(), Error> {
    let baseline = every_module().filter(|(_, variant)| !variant.int64_atomics);
    let mut modules = baseline.filter_map(|(program, variant)| shader.spirv(program, variant));
    modules.try_for_each(|spirv| check(spirv).and_then(|()| translate(spirv).map(drop)))
}

/// Those that an M1 has, and that Dapple enables.
fn is_offered(capability: Capability, in_vertex: bool) -> bool {
    use Capability::*;
    match capability {
        Matrix | Shader | Int64 | ImageQuery | DerivativeControl | PhysicalStorageBufferAddresses => true,
        ClipDistance | StorageImageExtendedFormats | DemoteToHelperInvocation => true,
        ShaderNonUniform | SampledImageArrayDynamicIndexing | SampledImageArrayNonUniformIndexing => true,
        GroupNonUniform | GroupNonUniformArithmetic | GroupNonUniformBallot | GroupNonUniformShuffle => !in_vertex,
        _ => false,
    }
}

fn check_features(interface: &Interface) -> Result<(), String> {
    let in_vertex = interface.is_vertex_shader();
    let declared = interface.module.capabilities.iter().chain(&interface.module.annotations);
    declared.flat_map(|instruction| &instruction.operands).try_for_each(|operand| match *operand {
        Operand::Capability(it) if !is_offered(it, in_vertex) => Err(format!("it needs the capability {it:?}")),
        Operand::BuiltIn(it @ (BuiltIn::DrawIndex | BuiltIn::PrimitiveId)) => Err(format!("it reads {it:?}")),
        _ => Ok(()),
    })
}

/// SPIRV-Cross translates `OpCopyLogical` member by member, and silently leaves out the pointers.
fn check_copies(interface: &Interface) -> Result<(), String> {
    // Types come after their parts, so one pass finds all that hold a pointer.
    let mut holders = HashSet::new();
    for kind in &interface.module.types_global_values {
        let mut parts = kind.operands.iter().filter_map(Operand::id_ref_any);
        holders.extend(match kind.class.opcode {
            Op::TypeForwardPointer => parts.next(),
            Op::TypePointer => kind.result_id,
            Op::TypeStruct | Op::TypeArray if parts.any(|part| holders.contains(&part)) => kind.result_id,
            _ => None,
        });
    }
    let copies = interface.module.all_inst_iter().filter(|instruction| instruction.class.opcode == Op::CopyLogical);
    let Some(copied) = copies.filter_map(|copy| copy.result_type).find(|kind| holders.contains(kind)) else {
        return Ok(());
    };
    let name = interface.names.get(&(copied, None)).copied().unwrap_or("a type");
    Err(format!("it copies {name} with OpCopyLogical, which would lose its pointers; compile it as SPIR-V 1.3"))
}

fn check_limits(interface: &Interface) -> Result<(), String> {
    let within = |what: &str, used: u64, most: u64| {
        if used <= most { Ok(()) } else { Err(format!("it has {used} {what}, and the limit is {most}")) }
    };
    let sides = interface.workgroup_size().unwrap_or_default();
    within("invocations", sides.into_iter().map(u64::from).fold(1, u64::saturating_mul), MOST_INVOCATIONS)?;

    // Types come after their parts, so one pass finds every size.
    let (mut sizes, mut shared) = (HashMap::new(), 0u64);
    for instruction in &interface.module.types_global_values {
        let (Some(id), size) = (instruction.result_id, size_in_metal(interface, &sizes, instruction)) else { continue };
        sizes.insert(id, size);
        if instruction.class.opcode == Op::Variable
            && instruction.operands.first() == Some(&Operand::StorageClass(StorageClass::Workgroup))
        {
            let held = instruction.result_type.and_then(|pointer| pointee(interface, pointer)?.result_id);
            shared = shared.saturating_add(held.and_then(|held| sizes.get(&held)).map_or(0, |size| size.bytes));
        }
    }
    within("bytes of shared memory", shared, MOST_SHARED_BYTES)?;

    let mut sets = HashMap::new();
    for (slot, _, pointer) in interface.slots() {
        let (Slot::Descriptor { set, .. }, Some(held)) = (slot, pointee(interface, pointer)) else { continue };
        let count = match held.class.opcode {
            Op::TypeRuntimeArray => return Err(format!("{slot} is an array without a size")),
            Op::TypeArray => length(interface, held),
            _ => 1,
        };
        let total = sets.entry(set).or_insert(0);
        *total += count;
        within(&format!("descriptors in set {set}"), *total, MOST_IN_A_SET)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Size {
    bytes: u64,
    alignment: u64,
}

/// Metal pads three components to four, and aligns a vector to its size.
fn size_in_metal(interface: &Interface, sizes: &HashMap<u32, Size>, kind: &Instruction) -> Size {
    let aligned = |bytes: u64| Size { bytes, alignment: bytes.max(1) };
    let mut parts = kind.operands.iter().filter_map(|part| sizes.get(&part.id_ref_any()?).copied());
    let number = u64::from(kind.operands.iter().find_map(literal).unwrap_or(0));
    let repeat =
        |part: Option<Size>, times| part.map_or(aligned(0), |it| Size { bytes: it.bytes.saturating_mul(times), ..it });
    let pad = |bytes: u64, alignment| bytes.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
    match kind.class.opcode {
        Op::TypeInt | Op::TypeFloat => aligned(number / 8),
        Op::TypePointer => aligned(8),
        Op::TypeVector => aligned(repeat(parts.next(), number.next_power_of_two()).bytes),
        Op::TypeMatrix => repeat(parts.next(), number),
        Op::TypeArray => repeat(parts.next(), length(interface, kind)),
        Op::TypeStruct => {
            let packed = parts.fold(aligned(0), |so_far, part| Size {
                bytes: pad(so_far.bytes, part.alignment).saturating_add(part.bytes),
                alignment: so_far.alignment.max(part.alignment),
            });
            Size { bytes: pad(packed.bytes, packed.alignment), ..packed }
        }
        _ => aligned(4),
    }
}

fn pointee<'a>(interface: &Interface<'a>, pointer: u32) -> Option<&'a Instruction> {
    interface.globals.get(&interface.globals.get(&pointer)?.operands.get(1)?.id_ref_any()?).copied()
}

/// Of an array. A specialisation constant counts as its default.
fn length(interface: &Interface, array: &Instruction) -> u64 {
    let constant = array.operands.get(1).and_then(|length| interface.globals.get(&length.id_ref_any()?));
    constant.and_then(|constant| literal(constant.operands.first()?)).map_or(1, u64::from)
}
