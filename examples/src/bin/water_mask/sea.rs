//! The scene, and what each frame does to it.

use dapple::{
    Camera, CustomMaterial, InstanceId, Light, Material, MaterialId, MaterialShader, MeshData, Plane, Projection,
    Renderer, Sky, View, ViewId,
    glam::{Affine3A, Vec2, Vec3, Vec4},
};

use crate::{
    Result,
    hull::{self, Hull},
    physics::Physics,
    props, waves,
};

pub const WATER_GLSL: &str = include_str!("water.glsl");
pub const SHELL_GLSL: &str = include_str!("shell.glsl");

// Layers.
const SOLIDS: u16 = 1;
pub const WATER: u16 = 2;
const SHELLS: u16 = 4;

// As in water.glsl.
const REFLECTION_SLOT: usize = 0;
const SHELLS_SLOT: usize = 1;

const SHELLS_SIDE: f32 = 16.0;
const SHELLS_TOP: f32 = 1.0;
pub const FOAM_WIDTH: f32 = 0.34;

/// How the water knows where the hulls are. The numbers are those of water.glsl.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// One boat, whose footprint is a parameter.
    Boat = 1,
    /// Several boats and a dock, in a capture target that looks down on them.
    Harbour = 2,
}

pub struct Vessel {
    pub hull: Hull,
    /// What is seen, and in the harbour its shell.
    instances: Vec<InstanceId>,
}

pub struct Sea {
    pub renderer: Renderer,
    pub physics: Physics,
    /// In the order of the physics' bodies.
    pub vessels: Vec<Vessel>,
    pub water: MaterialId,
    pub view: ViewId,
    reflection: ViewId,
    shells: Option<ViewId>,
}

fn add_mesh(renderer: &mut Renderer, mesh: MeshData) -> Result<InstanceId> {
    let model = renderer.add_model(mesh.into_model(Material::matte(Vec3::ONE))?)?;
    Ok(renderer.add_instance(model, Affine3A::IDENTITY)?)
}

/// A mesh that only the views of one layer see, in a custom material.
fn add_overlay(renderer: &mut Renderer, mesh: MeshData, material: MaterialId, layer: u16) -> Result<InstanceId> {
    let instance = add_mesh(renderer, mesh)?;
    renderer.set_material(instance, Some(material))?;
    renderer.set_layers(instance, layer)?;
    renderer.set_casts_shadows(instance, false)?;
    Ok(instance)
}

pub fn add_water(renderer: &mut Renderer, shader: MaterialShader) -> Result<MaterialId> {
    let material = CustomMaterial::new(shader).with_displacement(waves::reach()).with_depth_writes(true);
    let water = renderer.add_custom_material(material)?;
    waves::give_to(renderer, water)?;
    add_overlay(renderer, MeshData::plane([props::SEA_SIDE; 2], [176; 2]), water, WATER)?;
    Ok(water)
}

fn main_view(mode: Mode, [width, height]: [u32; 2]) -> View {
    let camera = match mode {
        Mode::Boat => Camera::look_at(Vec3::new(5.6, 5.2, 4.6), Vec3::new(-0.4, -0.2, -0.2), 0.62),
        Mode::Harbour => Camera::look_at(Vec3::new(8.6, 8.6, 7.0), Vec3::new(0.5, -0.5, -0.3), 0.62),
    };
    let mut view = View::new(width, height, camera);
    view.sky = Some(Sky::new(Vec3::new(0.15, 0.45, 0.95), Vec3::new(0.55, 0.8, 1.0), Vec3::new(0.01, 0.1, 0.3)));
    (view.ambient, view.layers, view.shadow_distance) = (Vec3::new(0.3, 0.34, 0.42), SOLIDS | WATER, Some(24.0));
    view
}

/// Looks straight down, with +X to the right and +Z at the bottom.
pub fn view_from_above(pixels: u32, side: f32, layers: u16) -> View {
    let camera = Camera::look_at(Vec3::Y * 8.0, Vec3::ZERO, 1.0);
    let mut view =
        View::new(pixels, pixels, camera.with_projection(Projection::Orthographic { half_height: side / 2.0 }));
    (view.layers, view.shadows, view.background) = (layers, false, Vec4::W);
    view
}

impl Sea {
    pub fn new(mut renderer: Renderer, shader: MaterialShader, mode: Mode, size: [u32; 2]) -> Result<Self> {
        let sun = Light::sun(Vec3::new(0.25, -1.0, -0.65), 2.7).with_color(Vec3::new(1.0, 0.95, 0.85));
        renderer.add_light(sun)?;
        add_mesh(&mut renderer, props::bed().merged(props::rocks()))?;

        let water = add_water(&mut renderer, shader)?;
        renderer.set_parameter(water, "mask", mode as i32)?;
        renderer.set_parameter(water, "foam_width", FOAM_WIDTH)?;
        renderer.set_parameter(water, "refraction", 0.8)?;
        renderer.set_parameter(water, "reflection", 1.0)?;
        let [view, reflection] = [(); 2].map(|()| renderer.add_view(main_view(mode, size)));
        let mirrored = renderer.capture(reflection)?;
        renderer.set_texture(water, REFLECTION_SLOT, Some(mirrored))?;

        let (physics, vessels) = (Physics::default(), Vec::new());
        let mut sea = Self { renderer, physics, vessels, water, view, reflection, shells: None };
        let boat = Hull::boat();
        sea.launch(boat, props::boat(&boat, Vec3::new(0.75, 0.08, 0.04)), Vec2::ZERO, -0.25)?;
        match mode {
            Mode::Boat => sea.describe_footprint(&boat)?,
            Mode::Harbour => sea.fill_harbour()?,
        }
        Ok(sea)
    }

    fn launch(&mut self, hull: Hull, mesh: MeshData, mooring: Vec2, heading: f32) -> Result<()> {
        self.physics.launch(&hull, mooring, heading);
        self.vessels.push(Vessel { hull, instances: vec![add_mesh(&mut self.renderer, mesh)?] });
        Ok(())
    }

    fn describe_footprint(&mut self, hull: &Hull) -> Result<()> {
        for (index, wall) in hull.walls().into_iter().enumerate() {
            self.renderer.set_parameter(self.water, &format!("footprint.walls[{index}]"), wall)?;
        }
        self.renderer.set_parameter(self.water, "footprint.flare", hull::FLARE)?;
        Ok(self.renderer.set_parameter(self.water, "footprint.bilge", hull.bilge())?)
    }

    fn fill_harbour(&mut self) -> Result<()> {
        let (boat, dock) = (Hull::boat(), Hull::dock());
        self.launch(dock, props::dock(&dock), Vec2::new(4.3, -2.6), 0.15)?;
        self.launch(boat, props::boat(&boat, Vec3::new(0.85, 0.55, 0.03)), Vec2::new(3.6, 2.6), 1.9)?;
        self.launch(boat, props::boat(&boat, Vec3::new(0.03, 0.35, 0.14)), Vec2::new(-3.6, -2.8), 0.9)?;

        let renderer = &mut self.renderer;
        let shell = CustomMaterial::new(MaterialShader::compile("shell.glsl", SHELL_GLSL)?);
        let shell = renderer.add_custom_material(shell.with_base(Material::unlit(Vec3::ONE), None))?;
        renderer.set_parameter(shell, "top", SHELLS_TOP)?;
        for vessel in &mut self.vessels {
            vessel.instances.push(add_overlay(renderer, vessel.hull.shell(), shell, SHELLS)?);
        }
        let shells = *self.shells.insert(renderer.add_view(view_from_above(1024, SHELLS_SIDE, SHELLS)));
        let from_above = renderer.capture(shells)?;
        renderer.set_texture(self.water, SHELLS_SLOT, Some(from_above))?;
        renderer.set_parameter(self.water, "shells_side", SHELLS_SIDE)?;
        Ok(renderer.set_parameter(self.water, "shells_top", SHELLS_TOP)?)
    }

    /// Draws the moment that the physics has reached.
    pub fn draw(&mut self) -> Result<()> {
        let renderer = &mut self.renderer;
        renderer.set_time(self.physics.time())?;
        for (number, vessel) in self.vessels.iter().enumerate() {
            for &instance in &vessel.instances {
                renderer.set_transform(instance, self.physics.world_from_hull(number))?;
            }
        }
        let hull_from_world = self.physics.world_from_hull(0).inverse();
        renderer.set_parameter(self.water, "footprint.hull_from_world", hull_from_world.to_cols_array_2d())?;

        let (mut mirrored, surface) = (renderer.view(self.view)?.clone(), Plane::new(Vec3::ZERO, Vec3::Y));
        (mirrored.camera, mirrored.clip_plane) = (mirrored.camera.reflected(surface), Some(surface));
        (mirrored.layers, mirrored.shadows, mirrored.samples, mirrored.taa) = (SOLIDS, false, 1, false);
        *renderer.view_mut(self.reflection)? = mirrored;

        // The captures come before the view that reads them.
        let views: Vec<_> = self.shells.into_iter().chain([self.reflection, self.view]).collect();
        Ok(renderer.render_frame(&views, &[])?)
    }
}
