//! One cycle of a soak's edits. It takes away everything that it adds, so each cycle ends on the same scene.

use std::collections::VecDeque;

use dapple::{
    AlphaMode, Artifact, Bounds, Composition, Draw, FirstPerson, InstanceId, Light, LightId, Material, MaterialId,
    MeshData, ModelBuilder, ModelId, Renderer, Result, Shadows, ViewId,
    glam::{Affine3A, Vec3},
};

use crate::{Dial, Troupe, edits::color};

const PROPS: usize = 400;
const SPAWNED_PER_FRAME: usize = 8;
const DIALS_PER_FRAME: usize = 3;
/// A cycle's larger changes come at these many evenly spaced frames.
pub const STEPS: u32 = 10;

pub struct Churn {
    view: ViewId,
    bounds: Bounds,
    prop: ModelId,
    props: VecDeque<InstanceId>,
    spawned: u32,
    lamp: LightId,
    glaze: MaterialId,
    troupe: Option<Troupe>,
    pub replacements: u32,
}

impl Churn {
    pub fn begin(renderer: &mut Renderer, view: ViewId, bounds: Bounds, character: &Artifact) -> Result<Self> {
        let radius = bounds.radius();
        let in_the_middle =
            Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(Vec3::splat(radius / 8.0));
        let lamp = Light::point(bounds.center(), radius * radius).with_range(radius);
        let mut glaze = Material::matte([0.2, 0.4, 0.9]).with_alpha_mode(AlphaMode::Blend);
        glaze.base_color[3] = 0.5;
        Ok(Self {
            view,
            bounds,
            prop: renderer.add_named_model("prop", prop(0)?)?,
            props: VecDeque::new(),
            spawned: 0,
            lamp: renderer.add_light(lamp.with_shadows(Some(Shadows::new(256))))?,
            glaze: renderer.add_material(glaze, None)?,
            troupe: Some(Troupe::new(renderer, character, in_the_middle)?),
            replacements: 0,
        })
    }

    /// One of the [`STEPS`]. `models` are replaced by their own contents.
    pub fn step(&mut self, renderer: &mut Renderer, step: u32, models: &[ModelId]) -> Result<()> {
        match step {
            1 | 7 => renderer.replace_model(self.prop, prop(step)?)?,
            3 => renderer.begin_replace_model(self.prop, prop(step)?)?,
            5 => models.iter().try_for_each(|&it| renderer.begin_replace_model(it, renderer.model(it)?.clone()))?,
            2 => renderer.view_mut(self.view)?.width += 1,
            4 => renderer.view_mut(self.view)?.width -= 1,
            6 | 8 => {
                let (view, is_on) = (renderer.view_mut(self.view)?, step == 6);
                (view.motion, view.mip_bias) = (is_on, if is_on { -0.5 } else { 0.0 });
                view.first_person = is_on.then(|| FirstPerson::new(2, 1.0));
            }
            9 => {
                drop(renderer.request_composition(&Composition::new(64, 32).with_view(self.view, [8, 0], [32, 32]))?)
            }
            _ => {}
        }
        // Only now and then, so that the transparent phase's targets come and go too.
        if matches!(step, 2 | 6) {
            let mut newest = self.props.iter().rev().take(SPAWNED_PER_FRAME);
            newest.try_for_each(|&prop| renderer.set_material(prop, Some(self.glaze)))?;
        }
        self.replacements += match step {
            1 | 3 | 7 => 1,
            5 => models.len() as u32,
            _ => 0,
        };
        Ok(())
    }

    /// Adds, moves and removes instances, moves the lamp, turns some dials, and draws with an immediate draw and a
    /// request.
    pub fn draw(&mut self, renderer: &mut Renderer) -> Result<()> {
        for _ in 0..SPAWNED_PER_FRAME {
            let prop = renderer.add_instance(self.prop, self.next_place())?;
            self.props.push_back(prop);
        }
        let surplus = self.props.len().saturating_sub(PROPS);
        self.props.drain(..surplus).try_for_each(|prop| renderer.remove_instance(prop))?;
        renderer.set_transform(self.props[self.props.len() / 2], self.next_place())?;
        renderer.light_mut(self.lamp)?.position = self.next_place().translation.into();
        if let Some(troupe) = &mut self.troupe {
            let turns = (self.spawned as usize..).map(color).take(DIALS_PER_FRAME);
            for [dial, to, _] in turns {
                troupe.turn(renderer, Dial::ALL[usize::from(dial) % Dial::ALL.len()], to)?;
            }
        }
        renderer.render_frame(&[self.view], &[Draw::new(self.prop, self.next_place())])?;
        renderer.request_pick(self.view, [0, 0]).map(drop)
    }

    /// Takes away all that shows.
    pub fn leave(&mut self, renderer: &mut Renderer) -> Result<()> {
        renderer.finish_uploads()?;
        self.props.drain(..).try_for_each(|prop| renderer.remove_instance(prop))?;
        self.troupe.take().into_iter().try_for_each(|troupe| troupe.remove(renderer))?;
        renderer.remove_light(self.lamp).map(drop)
    }

    pub fn end(self, renderer: &mut Renderer) -> Result<()> {
        renderer.remove_material(self.glaze)?;
        renderer.remove_model(self.prop)
    }

    /// Spread evenly through the scene's box, by Roberts' R3 sequence.
    fn next_place(&mut self) -> Affine3A {
        self.spawned += 1;
        let share = (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * self.spawned as f32).fract();
        let position = self.bounds.min + share * (self.bounds.max - self.bounds.min);
        Affine3A::from_translation(position) * Affine3A::from_scale(Vec3::splat(self.bounds.radius() / 80.0))
    }
}

/// A masked ball whose mesh and image have other sizes for each `kind`.
fn prop(kind: u32) -> Result<Artifact> {
    let (mut builder, side) = (ModelBuilder::new(), 16 * (kind + 1));
    let texels = (0..side * side).flat_map(|texel| [200, 120, 40, if texel / side % 8 < 6 { 255 } else { 0 }]);
    let image = builder.add_image(side, side, texels.collect::<Vec<u8>>());
    let material =
        Material::matte(Vec3::ONE).with_base_color_map(image).with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
    Ok(builder.mesh(MeshData::sphere(1.0, 8 + 2 * kind), material).build()?)
}
