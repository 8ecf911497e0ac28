//! Normals, object ids, picking and requests, against a ray cast.

use dapple::{Error as Refusal, Hit, Material, MeshData, ModelBuilder, Projection};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::{color, ray_cast},
    rule::Rule,
    scenes::{
        self, head_on,
        solids::{TOWER, World, small_court},
    },
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("surfaces", EXTREMES, "Each pixel's normal and object are those of the surface that it shows.", surfaces),
    Case("picking", ONCE, "A pick finds the instance, place and normal under a pixel, in both projections.", picking),
    Case("nodes", ONCE, "A pick names its node and copy as they were drawn, or says that they have gone.", nodes),
    Case("requests", ONCE, "A request gives its own frame, whatever is drawn before it is answered.", requests),
];

fn court() -> World {
    small_court().changed(|world| world.view.outputs = true)
}

fn surfaces(context: &mut Context) -> Result<Outcome> {
    let world = court();
    let paint = |surfaces: Vec<Option<(usize, Vec3)>>| {
        let bitmap = |pixel: fn((usize, Vec3)) -> [u8; 4]| {
            let pixels = surfaces.iter().map(|it| it.map_or([0, 0, 0, 255], pixel)).collect();
            Bitmap { width: world.view.width, height: world.view.height, pixels }
        };
        let swatch = |(solid, _)| {
            let [red, green, blue, _] = scenes::noise(1, solid as u32, 0);
            [red, green, blue, 255]
        };
        [bitmap(swatch), bitmap(|(_, normal)| color::bytes(normal * 0.5 + 0.5, 1.0))]
    };
    let cast =
        |world: &World| paint(ray_cast::cast(world).seen.iter().map(|it| it.map(|it| (it.solid, it.normal))).collect());
    let (expected, control) =
        (cast(&world), cast(&world.changed(|world| world.solids[TOWER].place = Affine3A::IDENTITY)));

    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let view = stage.views[0];
    let with_outputs = stage.draw()?.color;
    let (objects, normals) = (stage.renderer.read_objects(view)?, stage.renderer.read_normals(view)?);
    let solid = |id| stage.instances.iter().position(|&it| objects.objects.get(id).is_some_and(|of| of.instance == it));
    let found =
        paint(objects.pixels.iter().zip(normals.pixels).map(|(id, normal)| Some((solid(id)?, normal))).collect());
    let mut outcome = Outcome::default();
    for (index, name) in ["objects", "normals"].into_iter().enumerate() {
        outcome.compare(name, Rule::Edges, &found[index], &expected[index], Some(&control[index]));
    }

    let held = stage.renderer.ledger().live;
    stage.settings()?.outputs = false;
    outcome.compare("picture", Rule::IDENTICAL, &stage.draw()?.color, &with_outputs, None);
    outcome.require("their memory goes with them", stage.renderer.ledger().live < held);
    let refusal = stage.renderer.pick(view, [0, 0]).err().map(|error| error.to_string());
    outcome.require("a pick then names the setting", refusal.is_some_and(|it| it.contains("View::outputs")));
    Ok(outcome)
}

fn picking(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for (name, half_height) in [("perspective", None), ("parallel", Some(2.0))] {
        let mut world = court();
        let camera = &mut world.view.camera;
        camera.projection =
            half_height.map_or(camera.projection, |half_height| Projection::Orthographic { half_height });
        let (mut stage, seen) = (context.stage(Setup::Default, &world.shot()?)?, ray_cast::cast(&world).seen);
        let (view, width) = (stage.views[0], world.view.width);
        let frame = stage.draw()?;
        let (mut solids, mut wrong, mut furthest) = (std::collections::BTreeSet::new(), 0, 0f32);
        for index in (0..seen.len()).step_by(97) {
            solids.insert(seen[index].map(|it| it.solid));
            match (stage.renderer.pick(view, [index as u32 % width, index as u32 / width])?, seen[index]) {
                (Some(hit), Some(seen)) if hit.object.is_some_and(|it| it.instance == stage.instances[seen.solid]) => {
                    furthest = furthest.max(hit.position.distance(seen.position)).max(hit.normal.distance(seen.normal));
                    wrong += u32::from(hit.distance != frame.distances()[index]);
                }
                (hit, seen) => wrong += u32::from(hit.is_some() || seen.is_some()),
            }
        }
        outcome.measure(format!("{name}: solids picked, and the background"), solids.len() as f64, Bound::Exactly(5.0));
        outcome.measure(format!("{name}: wrong picks"), wrong, Bound::Exactly(0.0));
        outcome.measure(format!("{name}: largest miss of a position or a normal"), furthest, Bound::AtMost(2e-3));
        let is_refused = matches!(stage.renderer.pick(view, [width, 0]), Err(Refusal::Invalid(_)));
        outcome.require(format!("{name}: a pixel outside is refused"), is_refused);
    }
    Ok(outcome)
}

fn nodes(context: &mut Context) -> Result<Outcome> {
    let at = |x: f32| Affine3A::from_translation(Vec3::X * x);
    let (cube, grey) = (MeshData::cuboid([0.5; 3]), Material::matte([0.5; 3]));
    let model =
        ModelBuilder::new().mesh(cube.clone(), grey.clone()).mesh_at(cube, grey, [at(-1.0), at(1.0)]).build()?;
    let mut shot = Shot::new(head_on());
    (shot.view.outputs, shot.models) = (true, vec![(model.clone(), Affine3A::IDENTITY)]);
    let mut stage = context.stage(Setup::Default, &shot)?;
    let (view, instance, model_id) = (stage.views[0], stage.instances[0], stage.models[0]);
    stage.draw()?;
    let mut picks = [None; 3];
    for (pick, x) in picks.iter_mut().zip([240, 140, 340]) {
        *pick = stage.renderer.pick(view, [x, 150])?;
    }
    let placed = picks.map(|hit| {
        let object = hit?.object.filter(|it| it.instance == instance && it.part == 0)?;
        let node = model.nodes.get(object.node)?;
        let place = node.transform.parent_from_node() * node.copies.get(object.copy).copied().unwrap_or_default();
        Some(place.translation.x)
    });
    let mut outcome = Outcome::default();
    outcome.require("each pick names the node and copy that are there", placed == [0.0, -1.0, 1.0].map(Some));

    // Another view's frame takes each edit to the device.
    let other = stage.add_view(|_| ())?;
    stage.renderer.set_transform(instance, at(9.0))?;
    stage.renderer.render(other)?;
    outcome.require("a move changes no answer", stage.renderer.pick(view, [240, 150])? == picks[0]);
    stage.renderer.remove_instance(instance)?;
    let successor = stage.add_instance(model_id, Affine3A::IDENTITY)?;
    stage.renderer.render(other)?;
    let of = |hit: Option<Hit>| hit.map(|hit| (hit.object.map(|it| it.instance), hit.position));
    let position = picks[0].ok_or(Error::Missing("cube"))?.position;
    let stale = of(stage.renderer.pick(view, [240, 150])?);
    outcome.require("a removed instance is not taken for its successor", stale == Some((None, position)));
    let fresh = of(stage.renderer.pick(other, [240, 150])?);
    outcome.require("a later frame names the successor", fresh == Some((Some(successor), position)));
    stage.renderer.replace_model(model_id, model)?;
    outcome.require("a replaced model's objects have gone", stage.renderer.read_objects(other)?.objects.is_empty());
    Ok(outcome)
}

fn requests(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &court().shot()?)?;
    let (view, expected) = (stage.views[0], stage.draw()?.color);
    let renderer = &mut *stage.renderer;
    let waited = (renderer.read_linear(view)?, renderer.read_depth(view)?, renderer.pick(view, [80, 50])?);
    let surfaces = (renderer.read_normals(view)?, renderer.read_objects(view)?);
    let mut picture = renderer.request_picture(view)?;
    let (linear, depth) = (renderer.request_linear(view)?, renderer.request_depth(view)?);
    let (normals, objects) = (renderer.request_normals(view)?, renderer.request_objects(view)?);
    let pick = renderer.request_pick(view, [80, 50])?;
    drop(renderer.request_picture(view)?);

    renderer.view_mut(view)?.camera.position.x += 1.0;
    renderer.render(view)?;
    let later = renderer.read_picture(view)?.into();
    let std::task::Poll::Ready(polled) = renderer.poll(&mut picture)? else {
        return Err(Error::Wrong("a request was overtaken by a later frame"));
    };
    let mut outcome = Outcome::of(Rule::IDENTICAL, &polled.into(), &expected, &later);
    outcome.require("a second answer is refused", matches!(renderer.poll(&mut picture), Err(Refusal::Invalid(_))));
    let asked = (renderer.wait_for(linear)?, renderer.wait_for(depth)?, renderer.wait_for(pick)?);
    outcome.require("light, depth and a pick are those of their frame", asked == waited);
    let asked = (renderer.wait_for(normals)?, renderer.wait_for(objects)?);
    outcome.require("so are normals and objects", asked == surfaces);
    Ok(outcome)
}
