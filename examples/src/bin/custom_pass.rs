//! Two passes of a host's own, chained with the built-in effects: a graphics pass that draws a grid on the ground,
//! behind whatever stands on it, and a compute pass that drains the colour from what is far away.
//!
//! `custom_pass [FOLDER]` writes `plain.png`, `custom_pass.png` and, after losing the device, `recovered.png`.

use std::path::PathBuf;

use dapple::{
    Camera, Light, Material, MeshData, Needs, Options, Pass, PassFrame, PassResult, PassSetup, Point, Renderer, View,
    ViewId, compile_glsl,
    effects::{Bloom, Outline},
    glam::{Affine3A, Mat4, Vec3, Vec4},
    rhi::{
        Access, Attachments, Binding, BindingKind, Blend, Bound, ComputeDesc, ComputePipeline, Outputs, RasterDesc,
        RasterPipeline, Set, SetLayout, Shader, vk,
    },
};

const GRID_VERTEX: &str = "#version 460
layout(push_constant) uniform Push { mat4 clip_from_square; };
layout(location = 0) out vec2 place;

void main() {
    const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    place = CORNERS[gl_VertexIndex];
    gl_Position = clip_from_square * vec4(place.x, 0.0, place.y, 1.0);
}";

const GRID_FRAGMENT: &str = "#version 460
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
    vec2 cells = place * 12.0, pixels_to_line = abs(fract(cells - 0.5) - 0.5) / fwidth(cells);
    float line = max(1.0 - min(pixels_to_line.x, pixels_to_line.y), 0.0);
    color = vec4(0.1, 0.9, 0.3, 1.0) * line * (1.0 - smoothstep(0.5, 1.0, length(place)));
}";

struct Grid {
    radius: f32,
}

impl Pass for Grid {
    type Resources = RasterPipeline;

    fn name(&self) -> &str {
        "grid"
    }

    fn needs(&self) -> Needs {
        Needs::Depth
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<RasterPipeline> {
        let (vertex, fragment) = (compile_glsl("grid.vert", GRID_VERTEX)?, compile_glsl("grid.frag", GRID_FRAGMENT)?);
        let desc = RasterDesc::new("grid", Shader::new(&vertex), Shader::new(&fragment), &[]);
        let outputs = Outputs::color(vk::Format::R16G16B16A16_SFLOAT, Blend::Over).with_depth(false);
        Ok(setup.device.raster_pipeline_into(&desc, outputs)?)
    }

    fn record(&mut self, pipeline: &mut RasterPipeline, frame: &mut PassFrame) -> PassResult {
        let attachments = Attachments::color(frame.color, None).with_depth(frame.depth()?, None);
        let mut pass = frame.encoder.raster_into("grid", attachments, &[]);
        pass.bind(pipeline, &[]);
        pass.push(&(frame.camera.clip_from_world() * Mat4::from_scale(Vec3::splat(self.radius))));
        pass.draw(6, 1);
        Ok(())
    }
}

const DRAIN: &str = "#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push { vec4 terms; float start; float end; };
layout(binding = 0, rgba16f) uniform image2D color_image;
layout(binding = 1) uniform texture2D depths;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color_image)))) {
        return;
    }
    float depth = texelFetch(depths, pixel, 0).x;
    if (depth > 0.0) {
        float along_view = (terms.x + terms.y * depth) / (terms.z + terms.w * depth);
        vec4 color = imageLoad(color_image, pixel);
        vec3 grey = vec3(dot(color.rgb, vec3(0.2126, 0.7152, 0.0722)));
        imageStore(color_image, pixel, vec4(mix(color.rgb, grey, smoothstep(start, end, along_view)), color.a));
    }
}";

struct Drain {
    distances: [f32; 2],
}

struct DrainResources {
    layout: SetLayout,
    pipeline: ComputePipeline,
    set: Option<Set>,
}

impl Pass for Drain {
    type Resources = DrainResources;

    fn name(&self) -> &str {
        "drain"
    }

    fn needs(&self) -> Needs {
        Needs::Depth
    }

    fn build(&mut self, PassSetup { device, .. }: &PassSetup) -> PassResult<DrainResources> {
        let kinds = [BindingKind::StorageImage, BindingKind::SampledImage];
        let layout = device.set_layout(&kinds.map(Binding::new))?;
        let spirv = compile_glsl("drain.comp", DRAIN)?;
        let pipeline = device.compute_pipeline(&ComputeDesc::new("drain", Shader::new(&spirv), &[&layout]))?;
        Ok(DrainResources { layout, pipeline, set: None })
    }

    fn record(&mut self, own: &mut DrainResources, frame: &mut PassFrame) -> PassResult {
        let (color, depth, [width, height]) = (frame.color, frame.depth()?, frame.size());
        let set = match &mut own.set {
            Some(set) if !frame.images_changed => set,
            stale => stale.insert(frame.device.set(
                "drain",
                &own.layout,
                &[Bound::Images(&[color]), Bound::Images(&[depth])],
            )?),
        };
        let ([a, b, c, d], [start, end]) = (frame.camera.distance_from_depth.to_array(), self.distances);
        let mut pass = frame.encoder.compute("drain", &[Access::Sample(depth), Access::WriteImage(color)]);
        pass.bind(&own.pipeline, &[set]);
        pass.push(&[a, b, c, d, start, end]);
        pass.dispatch([width.div_ceil(8), height.div_ceil(8), 1]);
        Ok(())
    }
}

/// A row of red blocks that leads away from the camera, and a lamp.
fn build_scene(renderer: &mut Renderer) -> dapple::Result<ViewId> {
    let block = renderer.add_model(MeshData::cuboid([1.0; 3]).into_model(Material::matte([0.8, 0.1, 0.08]))?)?;
    for step in [0.0, 1.0, 2.0, 3.0] {
        renderer.add_instance(block, Affine3A::from_translation(Vec3::new(1.6 * step - 1.2, 0.5, 2.0 - 2.6 * step)))?;
    }
    let glowing = Material::matte([0.0; 3]).with_emissive([12.0, 7.0, 2.0]);
    let lamp = renderer.add_model(MeshData::sphere(0.2, 24).into_model(glowing)?)?;
    renderer.add_instance(lamp, Affine3A::from_translation(Vec3::new(1.6, 0.2, 2.2)))?;
    renderer.add_light(Light::sun(Vec3::new(-0.4, -1.0, -0.7), 3.0).with_shadows(None))?;

    let mut view = View::new(480, 270, Camera::look_at(Vec3::new(0.0, 2.5, 7.0), Vec3::Y * 0.3, 0.6));
    (view.ambient, view.samples, view.outputs) = (Vec3::splat(0.2), 4, true);
    Ok(renderer.add_view(view))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from).unwrap_or_default();
    let mut options = Options::default();
    options.device.validate = std::env::var_os("DAPPLE_VALIDATE").is_some();
    let mut renderer = Renderer::new(&options)?;
    let view = build_scene(&mut renderer)?;
    let save = |renderer: &mut Renderer, name: &str| {
        renderer.render(view)?;
        renderer.read_picture(view)?.save(folder.join(name))
    };
    save(&mut renderer, "plain.png")?;

    // As a click would.
    let picked = renderer.pick(view, [140, 150])?.and_then(|hit| hit.object).map(|object| object.instance);
    renderer.add_pass(view, Point::AfterOpaque, Drain { distances: [7.0, 11.0] })?;
    renderer.add_pass(view, Point::AfterOpaque, Grid { radius: 6.0 })?;
    renderer.add_pass(view, Point::AfterTransparent, Outline::around(picked, Vec4::new(0.1, 0.4, 1.0, 1.0)))?;
    renderer.add_pass(view, Point::Post, Bloom::default())?;
    save(&mut renderer, "custom_pass.png")?;

    // Each pass is built again on the new device.
    renderer.lose_device();
    Ok(save(&mut renderer, "recovered.png")?)
}
