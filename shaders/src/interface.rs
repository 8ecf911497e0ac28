//! What a parsed module shows to the renderer and to other stages.

use std::{collections::HashMap, fmt};

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass},
};

/// A place where a module meets the outside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    PushConstants,
    Descriptor { set: u32, binding: u32 },
    Constant(u32),
    Input(u32),
    Output(u32),
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PushConstants => write!(formatter, "the push constants"),
            Self::Descriptor { set, binding } => write!(formatter, "set {set} binding {binding}"),
            Self::Constant(id) => write!(formatter, "specialisation constant {id}"),
            Self::Input(location) => write!(formatter, "input {location}"),
            Self::Output(location) => write!(formatter, "output {location}"),
        }
    }
}

/// An id, or one member of a struct.
pub(crate) type Target = (u32, Option<u32>);

/// A module, indexed.
pub(crate) struct Interface<'a> {
    pub module: &'a Module,
    pub globals: HashMap<u32, &'a Instruction>,
    /// Empty in a stripped module.
    pub names: HashMap<Target, &'a str>,
    decorations: HashMap<(Target, Decoration), &'a [Operand]>,
}

impl<'a> Interface<'a> {
    pub fn new(module: &'a Module) -> Self {
        let globals = module.types_global_values.iter().filter_map(|it| Some((it.result_id?, it))).collect();
        let (mut names, mut decorations) = (HashMap::new(), HashMap::new());
        for instruction in module.debug_names.iter().chain(&module.annotations) {
            let (target, said) = match &instruction.operands[..] {
                [Operand::IdRef(id), Operand::LiteralBit32(member), said @ ..] => ((*id, Some(*member)), said),
                [Operand::IdRef(id), said @ ..] => ((*id, None), said),
                _ => continue,
            };
            if let [Operand::LiteralString(name)] = said {
                names.insert(target, name.as_str());
            } else if let [Operand::Decoration(decoration), values @ ..] = said {
                decorations.insert((target, *decoration), values);
            }
        }
        Self { module, globals, names, decorations }
    }

    /// A decoration's number, or zero if it takes none.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration)).map(|values| values.first().and_then(number).unwrap_or(0))
    }

    /// The stage and name of each entry point.
    pub fn entry_points(&self) -> Vec<(ExecutionModel, &'a str)> {
        let describe = |instruction: &'a Instruction| match &instruction.operands[..] {
            [Operand::ExecutionModel(stage), _, Operand::LiteralString(name), ..] => Some((*stage, name.as_str())),
            _ => None,
        };
        self.module.entry_points.iter().filter_map(describe).collect()
    }

    pub fn is_vertex_shader(&self) -> bool {
        self.entry_points().iter().any(|(stage, _)| *stage == ExecutionModel::Vertex)
    }

    /// `None` if it has none, or one that specialisation could change.
    pub fn workgroup_size(&self) -> Option<Vec<u32>> {
        let constant = |operand: &Operand| {
            let definition = self.globals.get(&operand.id_ref_any()?).filter(|it| it.class.opcode == Op::Constant)?;
            number(definition.operands.first()?)
        };
        // A constant with this decoration overrides the execution mode.
        let overrides = |id: &u32| {
            let built_in = self.decorations.get(&((*id, None), Decoration::BuiltIn));
            built_in.is_some_and(|values| *values == [Operand::BuiltIn(BuiltIn::WorkgroupSize)])
        };
        if let Some(size) =
            self.module.types_global_values.iter().find(|it| it.result_id.as_ref().is_some_and(overrides))
        {
            return size.operands.iter().map(constant).collect();
        }
        self.module.execution_modes.iter().find_map(|instruction| match &instruction.operands[..] {
            [_, Operand::ExecutionMode(ExecutionMode::LocalSize), size @ ..] => size.iter().map(number).collect(),
            [_, Operand::ExecutionMode(ExecutionMode::LocalSizeId), size @ ..] => size.iter().map(constant).collect(),
            _ => None,
        })
    }

    /// Each slot, with the id that fills it and that id's type.
    pub fn slots(&self) -> Vec<(Slot, u32, u32)> {
        let slot = |instruction: &Instruction| {
            let id = instruction.result_id?;
            let decorated = |decoration| self.decoration((id, None), decoration);
            let slot = match (instruction.class.opcode, instruction.operands.first()) {
                (Op::Variable, Some(Operand::StorageClass(class))) => match class {
                    StorageClass::PushConstant => Slot::PushConstants,
                    // Those without a location are built-ins.
                    StorageClass::Input => Slot::Input(decorated(Decoration::Location)?),
                    StorageClass::Output => Slot::Output(decorated(Decoration::Location)?),
                    StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer => {
                        Slot::Descriptor {
                            set: decorated(Decoration::DescriptorSet).unwrap_or(u32::MAX),
                            binding: decorated(Decoration::Binding).unwrap_or(u32::MAX),
                        }
                    }
                    _ => return None,
                },
                _ => Slot::Constant(decorated(Decoration::SpecId)?),
            };
            Some((slot, id, instruction.result_type?))
        };
        self.module.types_global_values.iter().filter_map(slot).collect()
    }

    /// The named structs that have a layout in memory.
    pub fn laid_out_structs(&self) -> impl Iterator<Item = (&'a str, u32)> {
        let ids = self.module.types_global_values.iter().filter_map(|instruction| instruction.result_id);
        ids.filter(|id| self.decoration((*id, Some(0)), Decoration::Offset).is_some())
            .filter_map(|id| Some((*self.names.get(&(id, None))?, id)))
    }

    /// Whether any code or constant expression reads `id`.
    pub fn uses(&self, id: u32) -> bool {
        let code = self.module.functions.iter().flat_map(|function| function.all_inst_iter());
        code.chain(&self.module.types_global_values)
            .any(|instruction| instruction.operands.contains(&Operand::IdRef(id)))
    }
}

pub(crate) fn number(operand: &Operand) -> Option<u32> {
    if let Operand::LiteralBit32(number) = operand { Some(*number) } else { None }
}
