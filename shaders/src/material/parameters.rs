//! A material's `Parameters`, as its SPIR-V lays them out.

use std::{collections::HashMap, fmt};

use rspirv::{
    dr::Operand,
    spirv::{Decoration, Op},
};

use crate::{interface::Interface, limits::PARAMETER_BYTES, parse::parse};

/// The block that the compiler declares around a material's struct.
pub(super) const BLOCK: &str = "hook_Block";
/// What the compiler puts before names, and reflection takes off again.
pub(super) const PREFIXES: [&str; 2] = ["api_", "user_"];
const DEEPEST_NESTING: u32 = 16;

/// One value among a custom material's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// As GLSL would name it after `parameters.`.
    pub name: String,
    /// In bytes. The layout is scalar, so there is no padding.
    pub offset: usize,
    /// Its type.
    pub kind: ParameterKind,
}

/// A parameter's type. It displays as in GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A `float`, or a `vec` of this many.
    Float(u8),
    /// An `int`, or an `ivec`.
    Int(u8),
    /// A `uint`, a `bool`, or a vector of them.
    Uint(u8),
    /// Columns, and rows.
    Matrix(u8, u8),
}

impl ParameterKind {
    /// Its size.
    pub fn bytes(self) -> usize {
        4 * match self {
            Self::Float(count) | Self::Int(count) | Self::Uint(count) => usize::from(count),
            Self::Matrix(columns, rows) => usize::from(columns) * usize::from(rows),
        }
    }
}

impl fmt::Display for ParameterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Float(1) => write!(f, "float"),
            Self::Int(1) => write!(f, "int"),
            Self::Uint(1) => write!(f, "uint"),
            Self::Float(count) => write!(f, "vec{count}"),
            Self::Int(count) => write!(f, "ivec{count}"),
            Self::Uint(count) => write!(f, "uvec{count}"),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{rows}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
        }
    }
}

#[derive(Default)]
pub(super) struct Block {
    pub fields: Vec<Parameter>,
    pub by_name: HashMap<String, usize>,
}

pub(super) fn reflect(spirv: &[u32]) -> Result<Block, String> {
    let module = parse(spirv)?;
    let (interface, mut block) = (Interface::new(&module), Block::default());
    let holder = interface.laid_out_structs().find(|(name, _)| *name == BLOCK).map(|(_, id)| id);
    if let Some(&[Operand::IdRef(own)]) = holder.and_then(|id| Some(&interface.globals.get(&id)?.operands[..])) {
        block.add(&interface, own, String::new(), 0)?;
    }
    Ok(block)
}

impl Block {
    pub(super) fn end(&self) -> usize {
        self.fields.last().map_or(0, |last| last.offset + last.kind.bytes())
    }

    fn add(&mut self, interface: &Interface, id: u32, name: String, depth: u32) -> Result<(), String> {
        let unsupported =
            || format!("the parameter {name} must be made of float, int, uint or bool, in arrays of a plain size");
        let definition = interface.globals.get(&id).filter(|_| depth < DEEPEST_NESTING).ok_or_else(unsupported)?;
        match (definition.class.opcode, &definition.operands[..]) {
            (Op::TypeStruct, members @ [_, ..]) => (0..).zip(members).try_for_each(|(index, member)| {
                let own = interface.names.get(&(id, Some(index))).ok_or_else(unsupported)?;
                let own = PREFIXES.iter().find_map(|prefix| own.strip_prefix(prefix)).unwrap_or(own);
                let path = if name.is_empty() { own.to_owned() } else { format!("{name}.{own}") };
                self.add(interface, member.id_ref_any().ok_or_else(unsupported)?, path, depth + 1)
            }),
            (Op::TypeArray, &[Operand::IdRef(item), Operand::IdRef(length)]) => {
                let start = self.end();
                let Some(&[Operand::LiteralBit32(length @ 1..)]) =
                    interface.globals.get(&length).map(|it| &it.operands[..])
                else {
                    return Err(unsupported());
                };
                (0..length).try_for_each(|index| self.add(interface, item, format!("{name}[{index}]"), depth + 1))?;
                let stride = interface.decoration((id, None), Decoration::ArrayStride).unwrap_or(0);
                if self.end() - start == stride as usize * length as usize { Ok(()) } else { Err(unsupported()) }
            }
            _ => {
                let (kind, offset) = (kind_of(interface, id).ok_or_else(unsupported)?, self.end());
                if offset + kind.bytes() > PARAMETER_BYTES as usize {
                    return Err(format!("its parameters take more than {PARAMETER_BYTES} bytes"));
                }
                self.by_name.insert(name.clone(), self.fields.len());
                self.fields.push(Parameter { name, offset, kind });
                Ok(())
            }
        }
    }
}

fn kind_of(interface: &Interface, id: u32) -> Option<ParameterKind> {
    use Operand::{IdRef, LiteralBit32 as Number};
    let unwrap = |id: u32, container: Op| match interface.globals.get(&id) {
        Some(it) if it.class.opcode != container => Some((id, 1)),
        Some(it) => {
            if let [IdRef(item), Number(count @ 2..=4)] = it.operands[..] {
                Some((item, count as u8))
            } else {
                None
            }
        }
        None => None,
    };
    let (column, columns) = unwrap(id, Op::TypeMatrix)?;
    let (scalar, rows) = unwrap(column, Op::TypeVector)?;
    let scalar = interface.globals.get(&scalar)?;
    match (scalar.class.opcode, &scalar.operands[..], columns) {
        (Op::TypeFloat, [Number(32)], 1) => Some(ParameterKind::Float(rows)),
        (Op::TypeFloat, [Number(32)], _) => Some(ParameterKind::Matrix(columns, rows)),
        (Op::TypeInt, [Number(32), Number(0)], 1) => Some(ParameterKind::Uint(rows)),
        (Op::TypeInt, [Number(32), Number(1)], 1) => Some(ParameterKind::Int(rows)),
        _ => None,
    }
}
