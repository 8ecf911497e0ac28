//! The macros of an `interface.rs`, which declare a struct or a constant once for both languages.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// A Rust type with a GLSL twin under the scalar block layout.
pub(crate) trait Glsl {
    /// Which of its GLSL address types stands for a `Ref` to it: `Ref` or `Ptr`.
    const REF: &str = "Ref";

    fn glsl_type() -> String;
}

macro_rules! glsl_types {
    ($($rust:ty => $glsl:literal),* $(,)?) => {
        $(impl Glsl for $rust {
            fn glsl_type() -> String {
                $glsl.into()
            }
        })*
    };
}

glsl_types! {
    f32 => "float", [f32; 2] => "vec2", [f32; 3] => "vec3", [f32; 4] => "vec4", [f32; 8] => "float[8]",
    u32 => "uint", [u32; 2] => "uvec2", [u32; 3] => "uvec3", [u32; 4] => "uvec4", u64 => "uint64_t",
    [u32; 10] => "uint[10]", [u32; 20] => "uint[20]", [[u32; 4]; 2] => "uvec4[2]", [[u32; 4]; 4] => "uvec4[4]",
    [[f32; 3]; 3] => "mat3", [[f32; 3]; 4] => "mat4x3", [[f32; 4]; 4] => "mat4",
    [crate::shared::TextureMap; 19] => "TextureMap[19]",
}

macro_rules! addresses {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
        pub struct $name<T>(u64, PhantomData<T>);

        impl<T> $name<T> {
            /// The address so many bytes further on.
            pub fn after(self, bytes: u64) -> Self {
                Self(self.0 + bytes, PhantomData)
            }

            /// The address of a later item.
            pub fn at(self, index: usize) -> Self {
                Self(self.0 + (index * size_of::<T>()) as u64, PhantomData)
            }
        }

        impl<T> From<u64> for $name<T> {
            fn from(address: u64) -> Self {
                Self(address, PhantomData)
            }
        }
    )*};
}

addresses! {
    /// The device address of an array that a shader reads, as `name.at[i]`.
    Ref,
    /// The device address of an array that a shader also writes.
    Mut
}

impl<T: Glsl> Glsl for Ref<T> {
    fn glsl_type() -> String {
        format!("{}_{}", T::glsl_type(), T::REF)
    }
}

impl<T: Glsl> Glsl for Mut<T> {
    fn glsl_type() -> String {
        format!("{}_Mut", T::glsl_type())
    }
}

/// How Rust lays a shared struct out.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The name in both languages.
    pub name: &'static str,
    /// In bytes.
    pub size: usize,
    /// In order.
    pub fields: Vec<Field>,
}

/// One field of a [`Layout`].
#[derive(Clone, Debug)]
pub struct Field {
    /// The name in both languages.
    pub name: &'static str,
    /// In bytes.
    pub offset: usize,
    /// Its type in GLSL.
    pub glsl_type: String,
}

impl Layout {
    /// The struct and its address types. `Name_Ptr` is the address of just one, whose fields are read as `name.field`.
    pub(crate) fn to_glsl(&self) -> String {
        let Self { name, size, .. } = *self;
        let fields: String = self.fields.iter().map(|f| format!("    {} {};\n", f.glsl_type, f.name)).collect();
        let pointer = format!("{} readonly buffer {name}_Ptr {{\n{fields}}};\n", reference_layout(size));
        format!("struct {name} {{\n{fields}}};\n{pointer}{}", address_types(name, size))
    }
}

/// The GLSL for `Ref` and `Mut` of one type.
pub(crate) fn address_types(name: &str, size: usize) -> String {
    let layout = reference_layout(size);
    format!("{layout} readonly buffer {name}_Ref {{ {name} at[]; }};\n{layout} buffer {name}_Mut {{ {name} at[]; }};\n")
}

/// An item's alignment follows from its size and its index.
///
/// glslang 11 loads an address with the alignment of what it points at, so that is never declared as less than 8.
fn reference_layout(size: usize) -> String {
    let align = (1 << size.trailing_zeros()).clamp(8, 16);
    format!("layout(buffer_reference, scalar, buffer_reference_align = {align})")
}

/// Declares structs, and `layouts()`, which describes them in order.
///
/// After `struct Name: Ptr`, a `Ref<Name>` is a `Name_Ptr` in GLSL. That suits a struct that is never in an array.
macro_rules! shared_structs {
    ($(
        $(#[$doc:meta])*
        struct $name:ident $(: $ref:ident)? { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
    )*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[allow(missing_docs)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

            impl $crate::declare::Glsl for $name {
                $(const REF: &str = stringify!($ref);)?

                fn glsl_type() -> String {
                    stringify!($name).into()
                }
            }
        )*

        pub(crate) fn layouts() -> Vec<$crate::Layout> {
            vec![$($crate::Layout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: vec![$($crate::Field {
                    name: stringify!($field),
                    offset: std::mem::offset_of!($name, $field),
                    glsl_type: <$type as $crate::declare::Glsl>::glsl_type(),
                }),*],
            }),*]
        }
    };
}

/// Declares `u32` constants, and `CONSTANTS`, which lists them.
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* #[allow(missing_docs)] pub const $name: u32 = $value;)*
        pub(crate) const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

/// The same for limits and sizes, which are exported from `limits` and not from `shared`.
macro_rules! shared_limits {
    ($($constants:tt)*) => {
        pub(crate) mod limits {
            $crate::declare::shared_constants! { $($constants)* }
        }
    };
}

/// Declares constants of [`Program`](crate::Program), and `PROGRAMS`, which lists them. The braces after a shader's
/// file hold the fields in which it differs from `Declaration::PLAIN`.
macro_rules! programs {
    ($($name:ident = $source:literal { $($field:ident: $value:expr),* $(,)? };)*) => {
        impl $crate::Program {
            $(
                #[doc = concat!("`", $source, "`.")]
                pub const $name: Self = Self(&$crate::program::Declaration {
                    source: $source,
                    $($field: $value,)*
                    ..$crate::program::Declaration::PLAIN
                });
            )*
        }

        pub(crate) const PROGRAMS: &[$crate::Program] = &[$($crate::Program::$name),*];
    };
}

pub(crate) use {programs, shared_constants, shared_limits, shared_structs};
