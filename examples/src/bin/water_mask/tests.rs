use std::sync::LazyLock;

use dapple::{
    ClipSpace, MaterialShader, Options, Renderer, Value,
    glam::{Vec2, Vec3, Vec3Swizzles},
    moltenvk,
};

use crate::{
    hull::{FLARE, Hull, WALL},
    physics::Physics,
    props::{ROCKS, bed_height},
    sea::{self, FOAM_WIDTH, Mode, Sea, WATER, WATER_GLSL, view_from_above},
    waves,
};

const SIZE: [u32; 2] = [320, 180];
static SHADER: LazyLock<MaterialShader> = LazyLock::new(|| MaterialShader::compile("water.glsl", WATER_GLSL).unwrap());

type Pixels = Vec<[u8; 4]>;

fn renderer() -> Renderer {
    let mut options = Options::default();
    (options.device.baseline, options.device.validate) = (true, true);
    Renderer::new(&options).unwrap()
}

fn open(mode: Mode) -> Sea {
    Sea::new(renderer(), SHADER.clone(), mode, SIZE).unwrap()
}

fn run(sea: &mut Sea, steps: u32) {
    (0..steps).for_each(|_| sea.physics.step());
}

fn picture(sea: &mut Sea) -> Pixels {
    sea.draw().unwrap();
    sea.renderer.read_picture(sea.view).unwrap().pixels
}

fn picture_with(sea: &mut Sea, name: &str, [changed, usual]: [Value; 2]) -> Pixels {
    sea.renderer.set_parameter(sea.water, name, changed).unwrap();
    let pixels = picture(sea);
    sea.renderer.set_parameter(sea.water, name, usual).unwrap();
    pixels
}

fn drained(sea: &mut Sea) -> Pixels {
    sea.renderer.view_mut(sea.view).unwrap().layers ^= WATER;
    let pixels = picture(sea);
    sea.renderer.view_mut(sea.view).unwrap().layers ^= WATER;
    pixels
}

/// Where each pixel's ray meets the waves, by the CPU's heights.
fn surface_points(sea: &Sea) -> Vec<Vec3> {
    let matrices = sea.renderer.view_matrices(sea.view, ClipSpace::Vulkan).unwrap();
    let world_from_clip = (matrices.clip_from_view * matrices.view_from_world).inverse();
    let eye = sea.renderer.view(sea.view).unwrap().camera.position;
    let point = |index: u32| {
        let pixel = Vec2::new((index % SIZE[0]) as f32, (index / SIZE[0]) as f32) + 0.5;
        let clip = pixel / Vec2::new(SIZE[0] as f32, SIZE[1] as f32) * 2.0 - 1.0;
        let ray = world_from_clip.project_point3(clip.extend(0.9)) - eye;
        (0..12).fold(Vec3::ZERO, |near, _| eye + ray * (waves::height(near.xz(), sea.physics.time()) - eye.y) / ray.y)
    };
    (0..SIZE[0] * SIZE[1]).map(point).collect()
}

/// How far a point is outside the middle of a vessel's walls.
fn outside(sea: &Sea, vessel: usize, point: Vec3) -> f32 {
    let local = sea.physics.world_from_hull(vessel).inverse().transform_point3(point);
    let walls = sea.vessels[vessel].hull.walls();
    walls.iter().map(|wall| wall.xy().dot(local.xz()) - wall.z - FLARE * local.y).fold(f32::MIN, f32::max)
}

fn count_changed(indices: &[usize], one: &Pixels, other: &Pixels) -> usize {
    indices.iter().filter(|&&index| one[index] != other[index]).count()
}

fn assert_dry_while_moving(mode: Mode) {
    let mut sea = open(mode);
    for _ in 0..3 {
        run(&mut sea, 70);
        let (masked, drained) = (picture(&mut sea), drained(&mut sea));
        let flooded = picture_with(&mut sea, "mask", [0.into(), (mode as i32).into()]);
        let points = surface_points(&sea);
        let pixels_where =
            |test: &dyn Fn(Vec3) -> bool| (0..points.len()).filter(|&i| test(points[i])).collect::<Vec<_>>();
        for vessel in 0..sea.vessels.len() {
            let inside = pixels_where(&|point| outside(&sea, vessel, point) < -WALL / 2.0);
            assert_eq!(count_changed(&inside, &masked, &drained), 0, "water in vessel {vessel}");
            let wet = count_changed(&inside, &flooded, &drained);
            assert!(wet > 20, "without a mask, {wet} of vessel {vessel}'s {} pixels are wet", inside.len());
        }
        let around = pixels_where(&|point| (0..sea.vessels.len()).all(|vessel| outside(&sea, vessel, point) > WALL));
        assert_eq!(count_changed(&around, &masked, &flooded), 0, "the mask makes holes in the sea");
    }
}

#[test]
fn the_footprint_keeps_the_moving_boat_dry() {
    assert_dry_while_moving(Mode::Boat);
}

#[test]
fn the_capture_keeps_several_boats_and_the_dock_dry() {
    assert_dry_while_moving(Mode::Harbour);
}

#[test]
fn foam_is_at_every_contact_and_nowhere_else() {
    let mut sea = open(Mode::Boat);
    run(&mut sea, 200);
    let (foamy, clear) = (picture(&mut sea), picture_with(&mut sea, "foam_width", [0.0.into(), FOAM_WIDTH.into()]));
    let mut foam_by_contact = [0; 1 + ROCKS.len()];
    for (index, point) in surface_points(&sea).into_iter().enumerate().filter(|(i, _)| foamy[*i] != clear[*i]) {
        // A rock's bumps stay within a fifth of its half sides.
        let rocks = ROCKS.map(|(centre, half)| ((point - centre) / (half * 1.2 + FOAM_WIDTH)).length() < 1.0);
        let by_hull = outside(&sea, 0, point) < FOAM_WIDTH + WALL;
        let contact = rocks.into_iter().chain([by_hull]).position(|is_near| is_near);
        foam_by_contact[contact.unwrap_or_else(|| panic!("foam in open water, at {point}, pixel {index}"))] += 1;
    }
    assert!(foam_by_contact.iter().all(|&pixels| pixels > 40), "{foam_by_contact:?}");
}

#[test]
fn the_water_grades_by_depth_refracts_and_reflects() {
    let mut sea = open(Mode::Boat);
    run(&mut sea, 200);
    let (usual, points) = (picture(&mut sea), surface_points(&sea));
    let median_green = |depths: std::ops::Range<f32>| {
        let over = points.iter().zip(&usual).filter(|(point, _)| depths.contains(&-bed_height(point.xz())));
        let mut greens: Vec<_> = over.map(|(_, pixel)| pixel[1]).collect();
        greens.sort_unstable();
        greens[greens.len() / 2]
    };
    let greens = [0.0..1.0, 1.5..2.5, 3.5..5.0].map(median_green);
    assert!(greens[0] > greens[1] + 15 && greens[1] > greens[2] + 15, "{greens:?}");

    let all: Vec<_> = (0..usual.len()).collect();
    for name in ["refraction", "reflection"] {
        let [without, with] = [0.0, 1.0].map(|amount| picture_with(&mut sea, name, [amount.into(), 1.0.into()]));
        assert!(count_changed(&all, &with, &without) > all.len() / 4, "{name} does little");
    }
}

#[test]
fn the_frame_is_the_same_after_a_loss() {
    let mut sea = open(Mode::Harbour);
    let first = picture(&mut sea);
    run(&mut sea, 200);
    let before = picture(&mut sea);
    sea.renderer.lose_device();
    assert!(sea.renderer.read_picture(sea.view).unwrap().pixels == before);
    assert!(picture(&mut sea) == before && first != before);
}

#[test]
fn the_surface_is_at_the_heights_that_the_physics_is_told() {
    const PIXELS: u32 = 64;
    const SIDE: f32 = 16.0;
    // Without these two hooks it is opaque, so its depth can be read.
    let opaque = WATER_GLSL.replace("vec4 shade(", "vec4 unused(").replace("bool discards(", "bool unused(");
    let mut renderer = renderer();
    sea::add_water(&mut renderer, MaterialShader::compile("water.glsl", &opaque).unwrap()).unwrap();
    let above = view_from_above(PIXELS, SIDE, WATER);
    let (eye, view) = (above.camera.position.y, renderer.add_view(above));
    for time in [0.0, 3.3] {
        renderer.set_time(time).unwrap();
        renderer.render(view).unwrap();
        for (index, distance) in (0..).zip(renderer.read_depth(view).unwrap().pixels) {
            let place =
                ((Vec2::new((index % PIXELS) as f32, (index / PIXELS) as f32) + 0.5) / PIXELS as f32 - 0.5) * SIDE;
            let error = eye - distance - waves::height(place, time);
            assert!(error.abs() < 0.005, "{error} m out at {place}");
        }
    }
}

#[test]
fn the_boat_stays_afloat_and_rocks() {
    let (hull, mut physics) = (Hull::boat(), Physics::default());
    let boat = physics.launch(&hull, Vec2::ZERO, 0.0);
    let (mut least, mut most) = (Vec3::MAX, Vec3::MIN);
    for _ in 0..3600 {
        physics.step();
        let place = physics.world_from_hull(boat);
        let over_water = |local: Vec3| {
            let point = place.transform_point3(local);
            point.y - waves::height(point.xz(), physics.time())
        };
        assert!(hull.ring(hull.gunwale, 0.0).into_iter().all(|corner| over_water(corner) > 0.05), "swamped");
        assert!(over_water(Vec3::Y * hull.keel) < -0.1 && place.translation.length() < 0.5, "flying or adrift");
        let heave_roll_and_pitch = Vec3::new(place.translation.y, place.x_axis.y, place.z_axis.y);
        (least, most) = (least.min(heave_roll_and_pitch), most.max(heave_roll_and_pitch));
    }
    assert!((most - least).min_element() > 0.1, "it moves from {least} to {most}");
}

#[test]
fn both_materials_suit_an_m1_and_translate_to_metal() {
    for shader in [SHADER.clone(), MaterialShader::compile("shell.glsl", sea::SHELL_GLSL).unwrap()] {
        moltenvk::check_material(&shader).unwrap();
    }
}
