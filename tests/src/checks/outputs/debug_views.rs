//! The debug views, against what is known of a floor with a finely cut ball on it.

use std::collections::BTreeSet;

use dapple::{Camera, DebugView, Light, Material, MeshData, Raster};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::sized,
    stage::{self, Shot},
};

pub const CASES: &[Case] = &[Case("views", ONCE, "Debug views tell clusters, cascades and rasterisers apart.", views)];

/// Which of red, green, blue, yellow, orange and grey a pixel is nearest to, whatever its brightness.
fn hue(pixel: [u8; 4]) -> usize {
    let hues =
        [Vec3::X, Vec3::Y, Vec3::new(0.0, 0.3, 1.0), Vec3::new(1.0, 0.9, 0.0), Vec3::new(1.0, 0.4, 0.0), Vec3::ONE];
    let likeness = |index: &usize| color::linear(pixel).dot(hues[*index].normalize());
    (0..hues.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

const BLUE: usize = 2;
const ORANGE: usize = 4;
const GREY: usize = 5;

fn views(context: &mut Context) -> Result<Outcome> {
    let mut shot = Shot::new(stage::view(Camera::look_at(Vec3::new(0.0, 1.0, 5.0), Vec3::Y * 0.3, 0.8)));
    (shot.view.width, shot.view.height, shot.view.outputs, shot.view.lod) = (240, 150, true, 0.0);
    let model = |mesh: MeshData| mesh.into_model(Material::matte([0.5; 3]));
    let ball = model(MeshData::sphere(0.6, 48))?;
    let clusters = ball.primitives[0].clusters.len() as f64;
    shot.models.push((ball, Affine3A::from_translation(Vec3::Y * 0.6)));
    shot.models.push((model(MeshData::plane([40.0, 60.0], [1, 1]))?, Affine3A::from_translation(Vec3::Z * -26.0)));
    let mut stage = context.stage(Setup::Default, &shot.lit_by([sized(Light::sun(Vec3::NEG_ONE, 2.0), 64)]))?;
    let plain = stage.draw()?;
    let objects = stage.renderer.read_objects(stage.views[0])?;
    let (ball, floor) = (stage.instances[0], stage.instances[1]);
    let of = |picture: &Bitmap, instance| -> Vec<(usize, [u8; 4])> {
        let shows =
            |index: &usize| objects.objects.get(&objects.pixels[*index]).is_some_and(|it| it.instance == instance);
        (0..picture.pixels.len()).filter(shows).map(|index| (index, picture.pixels[index])).collect()
    };
    let hues =
        |picture: &Bitmap| [ball, floor].map(|it| of(picture, it).iter().map(|it| hue(it.1)).collect::<BTreeSet<_>>());

    let mut outcome = Outcome::default();
    stage.settings()?.debug = Some(DebugView::Rasterisers);
    for (name, raster, expected) in [
        ("fixed", Raster::Fixed, [ORANGE, ORANGE]),
        ("split", Raster::SplitAt(48), [BLUE, ORANGE]),
        ("compute", Raster::Compute, [BLUE, BLUE]),
    ] {
        stage.settings()?.raster = raster;
        let frame = stage.draw()?;
        outcome.require(
            format!("{name}: the ball's and the floor's colours"),
            hues(&frame.color) == expected.map(|it| [it].into()),
        );
        if name == "split" {
            let fixed = frame.statistics.camera_triangles.fixed as f64;
            outcome.measure(
                "split: triangles that culling gave the fixed-function rasteriser",
                fixed,
                Bound::Exactly(2.0),
            );
            outcome.compare("rasterisers", Rule::Shown, &frame.color, &plain.color, None);
        }
    }

    stage.settings()?.debug = Some(DebugView::Clusters);
    let picture = stage.draw()?.color;
    let tints = |instance| {
        let tint = |(_, pixel)| (color::linear(pixel).normalize() * 3.0).round().as_uvec3().to_array();
        of(&picture, instance).into_iter().map(tint).collect::<BTreeSet<_>>().len() as f64
    };
    outcome.measure("tints of the floor's one cluster", tints(floor), Bound::Exactly(1.0));
    outcome.measure("tints of the ball's clusters", tints(ball), Bound::Between(5.0, 2.0 * clusters));
    outcome.compare("clusters", Rule::Shown, &picture, &plain.color, None);

    let settings = stage.settings()?;
    (settings.debug, settings.shadow_distance) = (Some(DebugView::Cascades), Some(20.0));
    let picture = stage.draw()?.color;
    let mut by_distance: Vec<_> =
        of(&picture, floor).iter().map(|&(index, it)| (plain.distances()[index], hue(it))).collect();
    by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_grey_beyond = by_distance.iter().all(|&(distance, hue)| (hue == GREY) == (distance >= 20.0));
    outcome.require("cascades end at the shadow distance", is_grey_beyond);
    by_distance.dedup_by_key(|it| it.1);
    let in_order =
        by_distance.len() > 3 && by_distance.windows(2).all(|it| it[1].1 == GREY || it[1].1 == (it[0].1 + 1) % 4);
    outcome.require("three or more levels follow each other, from the nearest", in_order);
    outcome.compare("cascades", Rule::Shown, &picture, &plain.color, None);
    Ok(outcome)
}
