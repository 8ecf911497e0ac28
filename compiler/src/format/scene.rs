//! The records of nodes, lenses, lights and clips.

use glam::{Affine3A, DAffine3, DQuat, Quat};

use super::wire::{DecodeError, Reader, Wire, codes, record};
use crate::{
    Animation, Channel, Interpolation, Joint, Lens, LightKind, Node, NodeTransform, PreciseTransform, Property,
    PunctualLight, Skin,
};

record!(Node { name, parent, transform, mesh, copies, camera, light }
    since_2 { skin, weights } since_3 { hidden, precise } since_4 { draws_for });
record!(Skin { joints });
record!(Joint { node, node_from_mesh });
record!(PunctualLight { name, kind, color, intensity, range });
record!(Animation { name, duration, channels } since_4 { pointers });
record!(Channel { node, property, interpolation, times, values });
codes!(LightKind { 0 => LightKind::Sun, 1 => LightKind::Point, 2 => LightKind::Spot { inner_angle, outer_angle } });
codes!(Property { 0 => Property::Translation, 1 => Property::Rotation, 2 => Property::Scale, 3 => Property::Weights { first } });
codes!(Interpolation { 0 => Interpolation::Step, 1 => Interpolation::Linear, 2 => Interpolation::Cubic });

impl Wire for Affine3A {
    fn write(&self, out: &mut Vec<u8>) {
        self.to_cols_array().write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self::from_cols_array(&Wire::read(reader)?))
    }
}

impl Wire for NodeTransform {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Matrix(matrix) => {
                0u32.write(out);
                matrix.write(out);
            }
            Self::Parts { translation, rotation, scale } => {
                1u32.write(out);
                translation.to_array().write(out);
                rotation.to_array().write(out);
                scale.to_array().write(out);
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        match u32::read(reader)? {
            0 => Affine3A::read(reader).map(Self::Matrix),
            1 => Ok(Self::Parts {
                translation: reader.field::<[f32; 3]>("translation")?.into(),
                rotation: Quat::from_array(reader.field("rotation")?),
                scale: reader.field::<[f32; 3]>("scale")?.into(),
            }),
            code => Err(DecodeError::unknown_code(code)),
        }
    }
}

impl Wire for Box<PreciseTransform> {
    fn write(&self, out: &mut Vec<u8>) {
        match **self {
            PreciseTransform::Matrix(matrix) => {
                0u32.write(out);
                matrix.to_cols_array().write(out);
            }
            PreciseTransform::Parts { translation, rotation, scale } => {
                1u32.write(out);
                translation.to_array().write(out);
                rotation.to_array().write(out);
                scale.to_array().write(out);
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self::new(match u32::read(reader)? {
            0 => PreciseTransform::Matrix(DAffine3::from_cols_array(&Wire::read(reader)?)),
            1 => PreciseTransform::Parts {
                translation: reader.field::<[f64; 3]>("translation")?.into(),
                rotation: DQuat::from_array(reader.field("rotation")?),
                scale: reader.field::<[f64; 3]>("scale")?.into(),
            },
            code => return Err(DecodeError::unknown_code(code)),
        }))
    }
}

/// Since version 3, a lens that has an aspect ends with it.
impl Wire for Lens {
    fn write(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Perspective { vertical_fov, near, far, .. } => {
                0u32.write(out);
                [vertical_fov, near].write(out);
                far.write(out);
            }
            Self::Orthographic { half_height, near, far, .. } => {
                1u32.write(out);
                [half_height, near, far].write(out);
            }
        }
        self.aspect().iter().for_each(|aspect| aspect.write(out));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let lens = match u32::read(reader)? {
            0 => Self::perspective(reader.field("vertical_fov")?, reader.field("near")?, reader.field("far")?),
            1 => Self::orthographic(reader.field("half_height")?, reader.field("near")?, reader.field("far")?),
            code => return Err(DecodeError::unknown_code(code)),
        };
        Ok(lens.with_aspect((reader.left() > 0).then(|| reader.field("aspect")).transpose()?))
    }

    fn version(&self) -> u32 {
        if self.aspect().is_some() { 3 } else { 1 }
    }
}
