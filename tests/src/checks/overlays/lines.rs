//! Debug lines: their coverage, their colours, and what hides them.

use dapple::{Camera, Fog, Line, LineStyle, Material, MeshData, Tonemap};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{EYE, SCALE, SIZE, center_of, seen_at, small_view};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::color::{linear, pixel},
    rule::Rule,
    scenes::sheet,
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("coverage", ONCE, "Lines of any width cover their exact area, and end at the near plane.", coverage),
    Case("colors", ONCE, "Lines have their own bytes, whatever the exposure, the tone curve, fog and TAA do.", colors),
    Case("depth", ONCE, "A wall hides depth-tested lines, and the floor that they lie on does not.", depth),
];

const WHITE: [u8; 4] = [255; 4];
const NEAR: f32 = 0.5;

/// The share of each pixel that is within half its width of some line, from a lattice of points with no two in a row
/// or a column.
fn covered_area(lines: &[Line], extra_width: f32) -> Bitmap {
    // Neighbouring Fibonacci numbers.
    const POINTS: u32 = 610;
    const STRIDE: u32 = 377;
    let in_picture = |end: Vec3, other: Vec3| {
        let behind = end.z - (EYE.z - NEAR);
        let end = if behind > 0.0 { end.lerp(other, behind / (end.z - other.z)) } else { end };
        let from_center = end.truncate() * Vec2::new(1.0, -1.0) * SCALE * EYE.z / (EYE.z - end.z);
        from_center + Vec2::from(SIZE.map(|side| side as f32)) / 2.0
    };
    let seen = lines.iter().filter(|line| line.from.z.min(line.to.z) < EYE.z - NEAR);
    let capsule = |line: &Line| (in_picture(line.from, line.to), in_picture(line.to, line.from), line.width);
    let capsules: Vec<_> = seen.map(capsule).collect();
    let clearance = |point: Vec2| {
        let of_one = |&(a, b, width): &(Vec2, Vec2, f32)| {
            let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-9)).clamp(0.0, 1.0);
            point.distance(a.lerp(b, along)) - (width + extra_width) / 2.0
        };
        capsules.iter().map(of_one).fold(f32::MAX, f32::min)
    };
    Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        let point =
            |index: u32| Vec2::new(x as f32, y as f32) + center_of(index, index * STRIDE % POINTS) / POINTS as f32;
        let points = if clearance(center_of(x, y)) < 1.0 { 0..POINTS } else { 0..0 };
        pixel(Vec3::splat(points.filter(|&index| clearance(point(index)) < 0.0).count() as f32 / POINTS as f32))
    })
}

fn coverage(context: &mut Context) -> Result<Outcome> {
    let line = |from: [f32; 2], to: [f32; 2], width| {
        Line::new(seen_at(from.into(), 0.0), seen_at(to.into(), -3.0), WHITE, width)
    };
    let lines = [
        line([-10.0, 2.0], [160.0, 9.0], 0.3),
        line([-1e5, -2986.0], [1e5, 3014.0], 1.0),
        line([10.0, 25.0], [50.0, 60.0], 2.5),
        line([140.0, 30.0], [125.3, 85.0], 13.0),
        line([12.2, 80.7], [12.2, 80.7], 9.0),
        // One is cut by the near plane within the picture, one on its way out of it, and one is wholly behind.
        Line::new(Vec3::new(0.0, 0.4, 0.0), Vec3::new(0.1, -0.3, 6.0), WHITE, 4.0),
        Line::new(Vec3::new(-0.3, -0.5, 0.0), Vec3::new(-0.3, -0.5, 50.0), WHITE, 3.0),
        Line::new(Vec3::new(0.0, 0.0, 3.8), Vec3::new(0.1, 0.1, 9.0), WHITE, 5.0),
    ];
    let mut view = small_view();
    view.camera.near = Some(NEAR);
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    stage.add_lines(LineStyle::DEPTH_TESTED, &lines)?;
    let picture = stage.draw()?.color;
    let [exact, wider] = [0.0, 0.5].map(|extra_width| covered_area(&lines, extra_width));

    let shares = |picture: &Bitmap| picture.pixels.iter().map(|&pixel| linear(pixel).x).collect::<Vec<_>>();
    let [drawn, wanted, control] = [&picture, &exact, &wider].map(shares);
    let error = |shares: &[f32]| shares.iter().zip(&wanted).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    let mut outcome = Outcome::of(Rule::Shown, &picture, &exact, &wider);
    // A filter that turns with the line differs from a square one by up to 0.043 at each edge.
    outcome.measure("largest error of a pixel's coverage", error(&drawn), Bound::AtMost(0.07));
    outcome.measure("the same for lines half a pixel wider", error(&control), Bound::MoreThan(0.2));
    let ink = drawn.iter().sum::<f32>() / wanted.iter().sum::<f32>();
    outcome.measure("ink, as a share of the exact area", ink, Bound::Between(0.99, 1.01));
    Ok(outcome)
}

fn colors(context: &mut Context) -> Result<Outcome> {
    let mut view = small_view();
    view.background = Vec4::ZERO;
    view.tonemap = Tonemap::Agx;
    view.exposure = 7.0;
    view.fog = Some(Fog::new(1.0));
    view.taa = true;
    view.samples = 2;
    // Each line fills a column. Over nothing, half of them keep an alpha of their own too.
    let color = |column: u32| [column as u8, 255 - column as u8, (7 * column) as u8, 255 - 127 * (column % 2) as u8];
    let stripes = |shift: u32| -> Vec<_> {
        let end = |column: u32, y| seen_at(Vec2::new((column + shift) as f32 + 0.5, y), 0.0);
        (0..SIZE[0]).map(|column| Line::new(end(column, -5.0), end(column, 105.0), color(column), 1.0)).collect()
    };
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    let batch = stage.add_lines(LineStyle::ON_TOP, &stripes(20))?;
    stage.add_lines(LineStyle::ON_TOP.with_layers(2), &stripes(3))?;
    let before = stage.draw()?.color;
    stage.renderer.replace_lines(batch, &stripes(0).into_iter().step_by(3).collect::<Vec<_>>())?;
    let picture = stage.draw()?.color.map(|pixel| if pixel[3] == 0 { [0; 4] } else { pixel });
    let reference = Bitmap::from_fn(SIZE[0], SIZE[1], |x, _| if x % 3 == 0 { color(x) } else { [0; 4] });
    Ok(Outcome::of(Rule::IDENTICAL, &picture, &reference, &before))
}

fn depth(context: &mut Context) -> Result<Outcome> {
    let mut view = small_view();
    view.camera = Camera::look_at(Vec3::new(0.0, 1.2, 4.0), Vec3::ZERO, 0.6);
    let floor = Shot::new(view).with_mesh(MeshData::plane([12.0; 2], [1, 1]), Material::unlit([0.2; 3]))?;
    let mut stage = context.stage(Setup::Default, &floor)?;
    let mut lines: Vec<_> = Line::circle(Vec3::ZERO, Vec3::Y, 1.0, [255, 200, 0, 255], 6.0).collect();
    lines.extend(Line::axes(Affine3A::from_rotation_y(0.5), 1.5, 2.0));
    let batch = stage.add_lines(LineStyle::ON_TOP, &lines)?;
    let on_top = stage.draw()?.color;
    stage.renderer.set_line_style(batch, LineStyle::DEPTH_TESTED)?;
    let tested = stage.draw()?.color;
    stage.renderer.replace_lines(batch, &[])?;
    let bare = stage.draw()?.color;
    let mut outcome = Outcome::default();
    outcome.compare("on-the-floor", Rule::IDENTICAL, &tested, &on_top, Some(&bare));

    let wall = sheet(0.8, 2.0).into_model(Material::unlit(Vec3::Z))?;
    stage.add(wall, Affine3A::from_translation(Vec3::new(0.3, 1.0, 2.0)))?;
    let walled = stage.draw()?.color;
    stage.renderer.replace_lines(batch, &lines)?;
    let hidden = stage.draw()?.color;
    stage.renderer.set_line_style(batch, LineStyle::ON_TOP)?;
    let is_wall = |x, y| walled.at(x, y) != bare.at(x, y);
    let reference = Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| if is_wall(x, y) { &walled } else { &on_top }.at(x, y));
    outcome.compare("behind-a-wall", Rule::IDENTICAL, &hidden, &reference, Some(&stage.draw()?.color));
    Ok(outcome)
}
