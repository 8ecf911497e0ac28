//! Meshes that change in place. Whatever has updated, replaced or written their vertices, the picture must be that of a
//! model that was built that way, and the edit must cost what it changes.

pub mod cost;
pub mod failures;
pub mod following;
pub mod shapes;

use dapple::{Artifact, MeshData, Vertices};
use glam::Affine3A;

use crate::{
    Context, Result,
    scenes::terrain::earth,
    stage::{Frame, Shot},
};

/// The reference: a model that has never been edited.
fn draw_built(context: &mut Context, setting: &Shot, model: Artifact) -> Result<Frame> {
    context.draw(&Shot { models: vec![(model, Affine3A::IDENTITY)], ..setting.clone() })
}

fn of_earth(mesh: &MeshData) -> Result<Artifact> {
    Ok(mesh.clone().into_model(earth())?)
}

fn shape_of(mesh: &MeshData) -> Vertices<'_> {
    Vertices::new(&mesh.positions).with_normals(&mesh.normals)
}
