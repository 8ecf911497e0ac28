//! A file that format version 4 wrote, with all that it added. Every later release must open it: never write it again.

use dapple_compiler::{
    AlphaMode, Artifact, Interpolation, LensProperty, LightProperty, MaterialProperty, Target, TransformPart,
};

const FILE: &[u8] = include_bytes!("data/version-4.dapple");

fn open() -> Artifact {
    Artifact::from_bytes("version-4.dapple", FILE).unwrap()
}

#[test]
fn it_keeps_its_identity_and_its_bytes() {
    assert_eq!(
        (FILE[8], &*open().identity().to_string()),
        (4, "ce9dda40fa3470c1ca66bc8d7c5ceb22333d372183b569adb5e51577c4544f4e")
    );
    assert!(Artifact::new((*open()).clone()).unwrap().to_bytes() == FILE);
}

#[test]
fn its_names_blending_biases_and_split_vertices_are_read() {
    let artifact = open();
    assert_eq!((artifact.drawing_node(3), artifact.morph_target_named(3, "smile")), (4, Some(0)));
    let materials: Vec<_> = artifact.materials.iter().map(|it| (it.alpha_mode, it.depth_bias)).collect();
    assert_eq!(materials[1..], [(AlphaMode::Additive, 0.0), (AlphaMode::Premultiplied, -2.5)]);
    assert_eq!(artifact.primitives.last().unwrap().split_from, [1]);
}

#[test]
fn every_code_of_a_pointer_channel_keeps_its_meaning() {
    use {LensProperty::*, LightProperty::*, MaterialProperty::*, TransformPart::*};
    #[rustfmt::skip]
    let factors = [
        BaseColor, Metallic, Roughness, EmissiveFactor, EmissiveStrength, NormalScale, OcclusionStrength, AlphaCutoff,
        Ior, Specular, SpecularColor, Glossiness, Clearcoat, ClearcoatRoughness, ClearcoatNormalScale, SheenColor,
        SheenRoughness, Transmission, Thickness, AttenuationColor, AttenuationDistance, Dispersion, Iridescence,
        IridescenceIor, IridescenceThicknessMinimum, IridescenceThicknessMaximum, Anisotropy, AnisotropyRotation,
        DiffuseTransmission, DiffuseTransmissionColor,
    ];
    let of_material = factors.into_iter().chain([Offset, Rotation, Scale].map(|part| MapTransform { map: 2, part }));
    let mut targets = vec![Target::Visibility { node: 3 }];
    targets.extend(of_material.map(|property| Target::Material { material: 1, property }));
    targets
        .extend([Color, Intensity, Range, InnerAngle, OuterAngle].map(|property| Target::Light { light: 0, property }));
    targets.extend(
        [VerticalFov, Aspect, HalfWidth, HalfHeight, Near, Far].map(|property| Target::Lens { camera: 1, property }),
    );
    let channels = &open().animations[0].pointers;
    assert!(channels.iter().map(|it| it.target).eq(targets));
    let last = channels.last().unwrap();
    assert_eq!((last.interpolation, last.rest, last.sample(0.5).x), (Interpolation::Linear, [8.0, 0.0, 0.0, 0.0], 3.0));
}
