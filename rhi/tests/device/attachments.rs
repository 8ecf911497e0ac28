//! Drawing into images: depth, blending and scissors.

use super::{misuse::assert_misuse, *};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const COLOR: vk::ImageUsageFlags = vk::ImageUsageFlags::COLOR_ATTACHMENT;

/// Covers the viewport with the colour pushed, at the depth pushed after it.
fn sheet(device: &Device, outputs: Outputs) -> Result<RasterPipeline, Error> {
    let modules = [&include_bytes!("shaders/sheet.vert.spv")[..], include_bytes!("shaders/sheet.frag.spv")].map(words);
    let [vertex, fragment] = modules.each_ref().map(|spirv| Shader::new(spirv));
    device.raster_pipeline_into(&RasterDesc::new("sheet", vertex, fragment, &[]), outputs)
}

fn depth_image(device: &Device, size: [u32; 2]) -> Image {
    let desc = image_desc(size, 1, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
    device.image(&in_format(desc, DEPTH_FORMAT)).unwrap()
}

#[test]
fn sheets_blend_and_are_hidden_by_nearer_ones() {
    let (device, mut queue) = open();
    let (color, depth) = (device.image(&image_desc([5, 1], 1, COLOR)).unwrap(), depth_image(&device, [5, 1]));
    let [solid, over, add] = [(Blend::Replace, true), (Blend::Over, false), (Blend::Add, false)]
        .map(|(blend, writes)| sheet(&device, Outputs::color(FORMAT, blend).with_depth(writes)).unwrap());
    let draw = |pass: &mut RasterPass, pipeline, pixels: std::ops::Range<u32>, color_and_depth: [f32; 5]| {
        pass.bind(pipeline, &[]);
        pass.scissor_at([pixels.start, 0], [pixels.end - pixels.start, 1]);
        pass.push(&color_and_depth);
        pass.draw(3, 1);
    };
    let mut encoder = queue.begin().unwrap();
    let cleared = Attachments::color(&color, Some([0.0, 0.0, 1.0, 1.0])).with_depth(&depth, Some(0.125));
    let mut pass = encoder.raster_into("solid", cleared, &[]);
    draw(&mut pass, &solid, 1..2, [1.0, 0.0, 0.0, 1.0, 0.75]);
    draw(&mut pass, &solid, 1..3, [0.0, 1.0, 0.0, 1.0, 0.25]);
    draw(&mut pass, &solid, 0..5, [1.0, 1.0, 1.0, 1.0, 0.0625]);
    draw(&mut pass, &solid, 9..99, [1.0; 5]);
    drop(pass);
    let mut pass = encoder.raster_into("blended", Attachments::color(&color, None).with_depth(&depth, None), &[]);
    draw(&mut pass, &over, 1..4, [0.4, 0.0, 0.0, 0.4, 0.5]);
    draw(&mut pass, &add, 4..u32::MAX, [0.2, 0.4, 0.0, 0.0, 0.125]);
    drop(pass);
    let mut pass = encoder.transfer("read", &[Access::ReadImage(&color), Access::ReadImage(&depth)]);
    let readbacks = [&color, &depth].map(|image| pass.read_image(image, 0).unwrap());
    drop(pass);
    encoder.submit().unwrap();
    let [colors, depths] = readbacks.map(|readback| readback.wait().unwrap());
    let expected = [[0, 0, 255, 255], [255, 0, 0, 255], [102, 153, 0, 255], [102, 0, 153, 255], [51, 102, 255, 255]];
    assert_eq!(colors, expected.as_flattened());
    assert_eq!(words(&depths), [0.125, 0.75, 0.25, 0.125, 0.125].map(f32::to_bits));
}

#[test]
fn indexed_draws_keep_the_largest_colour_at_an_equal_depth() {
    let (device, mut queue) = open();
    let (color, depth) = (device.image(&image_desc([1, 1], 1, COLOR)).unwrap(), depth_image(&device, [1, 1]));
    let depths = sheet(&device, Outputs::color(FORMAT, Blend::Max).with_depth(true)).unwrap();
    let largest = sheet(&device, Outputs::color(FORMAT, Blend::Max).with_equal_depth()).unwrap();
    let (indices, arguments) = (scratch(&device, 24), scratch(&device, 40));
    let mut encoder = queue.begin().unwrap();
    let mut pass = encoder.transfer("write", &[Access::Write(&indices), Access::Write(&arguments)]);
    // The first triangle has no area.
    pass.upload(&indices, 0, bytemuck::cast_slice(&[0u32, 0, 1, 0, 1, 2]));
    pass.upload(&arguments, 0, bytemuck::cast_slice(&[3u32, 1, 0, 0, 0, 3, 1, 3, 0, 0]));
    drop(pass);
    let both = |clear| Attachments::color(&color, Some([0.0; 4])).with_depth(&depth, clear);
    let uses = [Access::Indices(&indices), Access::Indirect(&arguments)];
    let draw = |pass: &mut RasterPass, pipeline, offset, color_and_depth: [f32; 5]| {
        pass.bind(pipeline, &[]);
        pass.push(&color_and_depth);
        pass.draw_indexed_indirect(&indices, &arguments, offset);
    };
    let mut pass = encoder.raster_into("depths", both(Some(0.0)), &uses);
    draw(&mut pass, &depths, 20, [0.0, 0.0, 0.0, 0.0, 0.5]);
    drop(pass);
    let mut pass = encoder.raster_into("colours", both(None), &uses);
    draw(&mut pass, &largest, 20, [0.4, 0.2, 0.0, 0.0, 0.5]);
    draw(&mut pass, &largest, 20, [0.2, 0.6, 0.0, 0.0, 0.5]);
    draw(&mut pass, &largest, 20, [0.0, 0.0, 1.0, 0.0, 0.75]);
    draw(&mut pass, &largest, 0, [0.0, 0.0, 0.0, 1.0, 0.5]);
    drop(pass);
    let readback = encoder.transfer("read", &[Access::ReadImage(&color)]).read_image(&color, 0).unwrap();
    encoder.submit().unwrap();
    assert_eq!(readback.wait().unwrap(), [102, 153, 0, 0]);

    let mut encoder = queue.begin().unwrap();
    draw(&mut encoder.raster_into("undeclared", both(None), &uses[1..]), &depths, 0, [0.0; 5]);
    assert_misuse(encoder.submit(), "not declared Indices");
}

#[test]
fn attachments_that_do_not_suit_are_refused() {
    let ((device, mut queue), (other, _)) = (open(), open());
    let image = |device: &Device, levels, usage| device.image(&image_desc([4, 4], levels, usage)).unwrap();
    let (color, depth) = (image(&device, 1, COLOR), depth_image(&device, [4, 4]));
    let pipeline = sheet(&device, Outputs::color(FORMAT, Blend::Replace)).unwrap();
    let mut attempt = |attachments: Attachments| {
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.raster_into("attempt", attachments, &[]);
        pass.bind(&pipeline, &[]);
        pass.push(&[0f32; 5]);
        pass.draw(3, 1);
        drop(pass);
        encoder.submit()
    };
    let plain = Attachments::color(&color, None);
    assert_misuse(attempt(Attachments::color(&image(&device, 1, vk::ImageUsageFlags::SAMPLED), None)), "usage");
    assert_misuse(attempt(Attachments::color(&image(&device, 2, COLOR), None)), "several levels");
    assert_misuse(attempt(Attachments::color(&image(&other, 1, COLOR), None)), "another device");
    assert_misuse(attempt(Attachments::color(&depth, None)), "COLOR_ATTACHMENT");
    assert_misuse(attempt(plain.with_depth(&image(&device, 1, COLOR), None)), "DEPTH_STENCIL_ATTACHMENT");
    assert_misuse(attempt(plain.and_color(&color, None)), "attached 2 times");
    assert_misuse(attempt(plain.with_depth(&depth_image(&device, [4, 3]), None)), "not the size");
    assert_misuse(attempt(plain.with_depth(&depth, Some(f32::NAN))), "other attachments");
    attempt(plain).unwrap();
    assert_misuse(sheet(&device, Outputs::color(vk::Format::R32_UINT, Blend::Over)), "COLOR_ATTACHMENT_BLEND");
    assert_misuse(sheet(&device, Outputs::color(DEPTH_FORMAT, Blend::Replace)), "COLOR_ATTACHMENT");
    queue.wait_idle().unwrap();
}
