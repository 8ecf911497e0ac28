//! A small scene in which everything that a game drives has a dial, for the soak and for the checks of random edits and
//! of faults.
//!
//! What it shows depends only on where the dials stand, and not on how they got there. So one that has been turned this
//! way and that must look just like one that was set so at once.

use dapple::{
    AlphaMode, Artifact, Attachment, Decal, DecalId, InstanceId, Line, LineStyle, LinesId, Map, Material, MaterialId,
    MeshData, ModelBuilder, ModelId, Renderer, Result, Sprite, SpriteBlend, SpriteStyle, SpritesId, Texture, TextureId,
    Transform, Vertices,
    glam::{Affine3A, Quat, Vec2, Vec3},
};

use crate::edits::{color, scatter};

const IMAGE_SIDE: u32 = 16;
/// The vertices that the dial for them moves, which every ground has.
const RAISED: std::ops::Range<usize> = 7..19;

/// One kind of change. At 0, where each starts, it is as near to unused as it can be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named for its calls")]
pub enum Dial {
    Pose,
    NodeVisibility,
    PartMaterial,
    Attachment,
    Tint,
    Fade,
    Material,
    Map,
    Texels,
    Geometry,
    Vertices,
    Sprites,
    Lines,
    Decal,
    ModelWithSameImage,
}

/// Where each [`Dial`] stands.
pub type Dials = [u8; Dial::ALL.len()];

/// A character on a masked ground, with a prop. It is two units across, and stands on its origin.
#[derive(Debug)]
pub struct Troupe {
    world_from_troupe: Affine3A,
    dials: Dials,
    artifact: Artifact,
    /// Each is a model with its one instance.
    character: (ModelId, InstanceId),
    ground: (ModelId, InstanceId),
    prop: (ModelId, InstanceId),
    twin: Option<(ModelId, InstanceId)>,
    paint: MaterialId,
    texture: TextureId,
    sprites: SpritesId,
    lines: LinesId,
    decal: Option<DecalId>,
}

impl Dial {
    /// Every one.
    pub const ALL: [Self; 15] = [
        Self::Pose,
        Self::NodeVisibility,
        Self::PartMaterial,
        Self::Attachment,
        Self::Tint,
        Self::Fade,
        Self::Material,
        Self::Map,
        Self::Texels,
        Self::Geometry,
        Self::Vertices,
        Self::Sprites,
        Self::Lines,
        Self::Decal,
        Self::ModelWithSameImage,
    ];
}

impl Troupe {
    /// `character` must have a skin, and its last node must draw that.
    pub fn new(renderer: &mut Renderer, character: &Artifact, world_from_troupe: Affine3A) -> Result<Self> {
        let mut troupe = Self {
            world_from_troupe,
            dials: Dials::default(),
            artifact: character.clone(),
            character: place(renderer, character.clone(), world_from_troupe)?,
            ground: place(renderer, textured(ground(0, 0))?, world_from_troupe)?,
            prop: place(renderer, textured(MeshData::cuboid([0.7, 0.2, 0.2]))?, world_from_troupe)?,
            twin: None,
            paint: renderer.add_material(Material::matte([0.1, 0.8, 0.3]), None)?,
            texture: renderer.add_texture(Texture::color_with_opacity(
                IMAGE_SIDE,
                IMAGE_SIDE,
                texels(0, IMAGE_SIDE),
            )?)?,
            sprites: renderer.add_sprites(SpriteStyle::new(SpriteBlend::Alpha), &[])?,
            lines: renderer.add_lines(LineStyle::DEPTH_TESTED, &[])?,
            decal: None,
        };
        // These two look at 0 as they could not be built.
        [Dial::Texels, Dial::Geometry].into_iter().try_for_each(|dial| troupe.turn(renderer, dial, 0))?;
        Ok(troupe)
    }

    /// Where its dials stand.
    pub fn dials(&self) -> Dials {
        self.dials
    }

    /// Makes the calls, even if the dial stands there already. After an error it stands where it did.
    pub fn turn(&mut self, renderer: &mut Renderer, dial: Dial, to: u8) -> Result<()> {
        let (character, body) = (self.character.1, self.artifact.nodes.len() - 1);
        let (random, is_odd) = (scatter(to.into()), to % 2 == 1);
        let surface = renderer.model_material(self.ground.0, 0)?;
        let anywhere =
            |index: usize| self.world_from_troupe.transform_point3(scatter(index) * 2.0 - Vec3::new(1.0, 0.0, 1.0));
        let some = || (0..usize::from(to % 8) * 9).map(|index| index + usize::from(to));
        let scale = self.world_from_troupe.x_axis.length();
        match dial {
            Dial::Pose => self.pose(renderer, to)?,
            Dial::NodeVisibility => renderer.set_node_visible(character, body, (to % 4 == 3).then_some(false))?,
            Dial::PartMaterial => renderer.set_part_material(character, body, 0, is_odd.then_some(self.paint))?,
            Dial::Attachment if is_odd => {
                let joints = &self.artifact.skins[0].joints;
                let node = joints[usize::from(to) % joints.len()].node.unwrap_or_default();
                renderer.set_attachment(self.prop.1, Some(Attachment::new(character, node as usize)))?;
            }
            Dial::Attachment => {
                renderer.set_attachment(self.prop.1, None)?;
                renderer.set_transform(self.prop.1, self.world_from_troupe)?;
            }
            Dial::Tint => renderer.set_tints(&[(character, if is_odd { random } else { Vec3::ONE })])?,
            Dial::Fade => renderer.set_fade(self.prop.1, [1.0, 0.5, 1.0, 0.0][usize::from(to % 4)])?,
            Dial::Material => renderer.edit_material(surface, |it| {
                it.base_color[..3].copy_from_slice(&if is_odd { random.to_array() } else { [1.0; 3] });
                it.alpha_mode = if to % 4 == 2 { AlphaMode::Opaque } else { cut_at(to / 4) };
            })?,
            Dial::Map => {
                let map = if to % 4 == 1 { Map::Emissive } else { Map::BaseColor };
                let other = if map == Map::Emissive { Map::BaseColor } else { Map::Emissive };
                renderer.set_map(self.paint, map, is_odd.then_some(self.texture))?;
                renderer.set_map(self.paint, other, None)?;
                renderer.set_material(self.prop.1, is_odd.then_some(self.paint))?;
            }
            Dial::Texels => renderer.update_texture(self.texture, [3, 2], [11; 2], &texels(to, 11))?,
            Dial::Geometry => {
                renderer.replace_geometry(self.ground.0, 0, ground(to, self.dials[Dial::Vertices as usize]))?
            }
            Dial::Vertices => {
                let positions = ground(self.dials[Dial::Geometry as usize], to).positions;
                renderer.update_vertices(self.ground.0, 0, RAISED.start, Vertices::new(&positions[RAISED]))?;
            }
            Dial::Sprites => {
                let sprite =
                    |index| Sprite::new(anywhere(index), 0.2 * scale).with_color(scatter(index + 1).extend(0.6));
                let mut sprites: Vec<_> = some().map(sprite).collect();
                if to < 128 {
                    renderer.replace_sprites(self.sprites, &sprites)?;
                } else {
                    renderer.swap_sprites(self.sprites, &mut sprites)?;
                }
            }
            Dial::Lines => {
                let lines: Vec<_> = Line::strip(some().step_by(8).map(anywhere), [255, 200, to, 255], 1.5).collect();
                renderer.replace_lines(self.lines, &lines)?;
            }
            Dial::Decal => {
                let mark = Decal::at(Vec3::X * (random.x - 0.5), Vec3::Y, Vec3::ONE).world_from_decal;
                let mark = Decal::new(self.world_from_troupe * mark).with_color_map(self.texture);
                self.decal.take().map(|decal| renderer.remove_decal(decal)).transpose()?;
                self.decal = is_odd.then(|| renderer.add_decal(mark)).transpose()?;
            }
            Dial::ModelWithSameImage => {
                let spot = self.world_from_troupe * Affine3A::from_translation(Vec3::new(-0.7, 0.3 + random.y, 0.0));
                let twin = is_odd.then(|| place(renderer, textured(MeshData::cuboid([0.4; 3]))?, spot)).transpose()?;
                std::mem::replace(&mut self.twin, twin).into_iter().try_for_each(|twin| remove(renderer, twin))?;
            }
        }
        self.dials[dial as usize] = to;
        Ok(())
    }

    /// Takes away all that it added.
    pub fn remove(self, renderer: &mut Renderer) -> Result<()> {
        [self.character, self.ground, self.prop]
            .into_iter()
            .chain(self.twin)
            .try_for_each(|it| remove(renderer, it))?;
        self.decal.map(|decal| renderer.remove_decal(decal)).transpose()?;
        renderer.remove_sprites(self.sprites)?;
        renderer.remove_lines(self.lines)?;
        renderer.remove_material(self.paint)?;
        renderer.remove_texture(self.texture)
    }

    /// At rest, or by joints, by skinning matrices, or by one node and the morph targets.
    fn pose(&self, renderer: &mut Renderer, to: u8) -> Result<()> {
        let (character, joints) = (self.character.1, &self.artifact.skins[0].joints);
        let body = self.artifact.nodes.len() - 1;
        let random = |joint: usize| scatter(joint + usize::from(to)) - 0.5;
        let node = |joint: usize| joints[joint].node.unwrap_or_default() as usize;
        let bent = |joint: usize| Transform {
            rotation: Quat::from_scaled_axis(random(joint)),
            ..self.artifact.nodes[node(joint)].transform.parent_from_node().into()
        };
        renderer.clear_overrides(character)?;
        match to % 4 {
            1 => renderer.set_joint_transforms(character, 0, &(0..joints.len()).map(bent).collect::<Vec<_>>()),
            2 => {
                let shifts = (0..joints.len()).map(|joint| Affine3A::from_translation(0.3 * random(joint)));
                renderer.set_skinning_matrices(character, 0, &shifts.collect::<Vec<_>>())
            }
            3 => {
                renderer.set_node_transform(character, node(0), Some(bent(0)))?;
                renderer.set_morph_weights(character, body, &vec![random(0).x; self.artifact.nodes[body].weights.len()])
            }
            _ => Ok(()),
        }
    }
}

fn place(renderer: &mut Renderer, artifact: Artifact, world_from_model: Affine3A) -> Result<(ModelId, InstanceId)> {
    let model = renderer.add_named_model("troupe", artifact)?;
    Ok((model, renderer.add_instance(model, world_from_model)?))
}

fn remove(renderer: &mut Renderer, (model, instance): (ModelId, InstanceId)) -> Result<()> {
    renderer.remove_instance(instance)?;
    renderer.remove_model(model)
}

fn ground(geometry: u8, vertices: u8) -> MeshData {
    let mut mesh = MeshData::plane(Vec2::splat(2.0), [4 + 5 * u32::from(geometry % 4); 2]);
    for (index, position) in mesh.positions[RAISED].iter_mut().enumerate() {
        position.y = f32::from(vertices % 4) * 0.3 * scatter(index + usize::from(vertices)).x;
    }
    mesh
}

fn cut_at(step: u8) -> AlphaMode {
    AlphaMode::Mask { cutoff: 0.25 + 0.25 * f32::from(step % 2) }
}

fn texels(seed: u8, side: u32) -> Vec<u8> {
    let texel =
        |index: usize| color(index / 3 + usize::from(seed)).into_iter().chain([[255, 255, 100, 0][index / 5 % 4]]);
    (0..(side * side) as usize).flat_map(texel).collect()
}

/// All such models have the same masked image.
fn textured(mesh: MeshData) -> Result<Artifact> {
    let mut builder = ModelBuilder::new();
    let image = builder.add_image(IMAGE_SIDE, IMAGE_SIDE, texels(7, IMAGE_SIDE));
    Ok(builder.mesh(mesh, Material::matte(Vec3::ONE).with_base_color_map(image).with_alpha_mode(cut_at(0))).build()?)
}
