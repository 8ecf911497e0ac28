//! Reads normals and object ids back: whole, or under one pixel.

use std::collections::BTreeSet;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use dapple_rhi::{
    Access::{Read, ReadImage, Write},
    Category,
};
use dapple_shaders::{Program, shared::PickPass};
use glam::{DVec2, Mat4, UVec2, Vec3};

use super::{
    images::Surfaces,
    readback::{copy_image, drawn, from_halves},
    request::Reading,
};
use crate::{
    Error, Hit, NormalPicture, ObjectPicture, Result, ViewId,
    error::ensure,
    features::{LastPicture, Targets},
    frame::DeviceState,
};

impl DeviceState {
    pub fn read_normals(&mut self, view: ViewId) -> Result<Reading<NormalPicture>> {
        let (&Targets { size: [width, height], .. }, surfaces, _) = with_surfaces(self.views.get_mut(view))?;
        Ok(Reading::new(vec![copy_image(&mut self.queue, &surfaces.normals, 0)?], move |bytes, _| {
            let pixels = pod_collect_to_vec(&bytes[0]).into_iter().map(|it| from_halves(it).truncate()).collect();
            NormalPicture { width, height, pixels }
        }))
    }

    pub fn read_objects(&mut self, view: ViewId) -> Result<Reading<ObjectPicture>> {
        let (&Targets { size: [width, height], .. }, surfaces, drawn) = with_surfaces(self.views.get_mut(view))?;
        Ok(Reading::new(vec![copy_image(&mut self.queue, &surfaces.objects, 0)?], move |bytes, scene| {
            let pixels: Vec<u32> = pod_collect_to_vec(&bytes[0]);
            let ids: BTreeSet<_> = pixels.chunk_by(u32::eq).map(|run| run[0]).collect();
            let objects = ids.into_iter().filter_map(|id| Some((id, scene.object(id, drawn.era)?))).collect();
            ObjectPicture { width, height, pixels, objects }
        }))
    }

    pub fn pick(&mut self, view: ViewId, pixel @ [x, y]: [u32; 2]) -> Result<Reading<Option<Hit>>> {
        let (Targets { size: [width, height], visibility, .. }, surfaces, drawn) =
            with_surfaces(self.views.get_mut(view))?;
        ensure!(x < *width && y < *height, "pixel {x},{y} is outside the picture, which is {width}x{height}");
        let found = self.device.buffer("picked pixel", Category::Scratch, 16)?;
        let pipeline = self.pipelines.compute(Program::PICK, &[])?;

        let mut encoder = self.queue.begin()?;
        let mut pass =
            encoder.compute("pick", &[ReadImage(&surfaces.normals), ReadImage(&surfaces.objects), Write(&found)]);
        pass.bind(pipeline, &[&surfaces.set]);
        pass.push(&PickPass { found: found.address().into(), pixel });
        pass.dispatch([1; 3]);
        drop(pass);
        let mut pass = encoder.transfer("read pick", &[Read(&found), Read(visibility)]);
        let parts =
            vec![pass.read_buffer(&found, 0, 16)?, pass.read_buffer(visibility, 8 * u64::from(y * width + x) + 4, 4)?];
        drop(pass);
        encoder.submit()?;

        Ok(Reading::new(parts, move |bytes, scene| {
            let (normal, id) = bytes[0].split_at(12);
            let (id, depth): (u32, f32) = (pod_read_unaligned(id), pod_read_unaligned(&bytes[1]));
            (id != 0).then(|| Hit {
                object: scene.object(id, drawn.era),
                position: position(&drawn, pixel, depth),
                normal: pod_read_unaligned::<Vec3>(normal).normalize_or_zero(),
                distance: drawn.distance_of(depth),
            })
        }))
    }
}

fn position(LastPicture { camera, .. }: &LastPicture, pixel: [u32; 2], depth: f32) -> Vec3 {
    let from_centre: DVec2 = UVec2::from(pixel).as_dvec2() + 0.5 - UVec2::from(camera.size).as_dvec2() / 2.0;
    let relative_from_clip = Mat4::from_cols_array_2d(&camera.clip_from_relative).as_dmat4().inverse();
    let relative = relative_from_clip.project_point3(from_centre.extend(depth.into()));
    (relative + Vec3::from(camera.origin).as_dvec3()).as_vec3()
}

fn with_surfaces(targets: Option<&mut Targets>) -> Result<(&Targets, &Surfaces, LastPicture)> {
    let (targets, drawn) = drawn(targets)?;
    let missing = || Error::Invalid("this picture has no normals or object ids; set View::outputs and render".into());
    Ok((targets, targets.outputs.surfaces.as_ref().filter(|_| drawn.has_surfaces).ok_or_else(missing)?, drawn))
}
