//! Dispatches, draws and their timing.

use super::*;

#[test]
fn one_pass_writes_the_next_ones_arguments() {
    let (device, mut queue) = open();
    let (arguments, sums) = (scratch(&device, 16), scratch(&device, 16));
    let (add_one, add_seven) = (adder(&device, 1), adder(&device, 7));
    let mut encoder = queue.begin().unwrap();
    let mut pass = encoder.transfer("start", &[Access::Write(&arguments), Access::Write(&sums)]);
    pass.upload(&arguments, 0, bytemuck::bytes_of(&[0u32, 2, 0, 0]));
    pass.fill(&sums, 0, 16, 100);
    drop(pass);
    let mut pass = encoder.compute("arguments", &[Access::Write(&arguments)]);
    pass.bind(&add_one, &[]);
    pass.push(&arguments.address());
    pass.dispatch([4, 1, 1]);
    drop(pass);
    let mut pass = encoder.compute("sums", &[Access::Indirect(&arguments), Access::Write(&sums)]);
    pass.bind(&add_one, &[]);
    pass.push(&sums.address());
    pass.bind(&add_seven, &[]);
    pass.dispatch_indirect(&arguments, 4);
    drop(pass);
    assert_eq!(words(&finish(encoder, &sums)), [107, 107, 107, 100]);
}

#[test]
fn a_sampler_without_mips_reads_level_zero_and_still_minifies() {
    let (device, mut queue) = open();
    let mut sample = |sampler| {
        let resampler = Resampler::new(&device, &sampler);
        let Resampler { source, target, .. } = &resampler;
        let buffer = scratch(&device, 20);
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.transfer("texels", &[Access::Write(&buffer), Access::WriteImage(source)]);
        pass.upload(&buffer, 0, [[10; 4], [200; 4], [200; 4], [200; 4], [50; 4]].as_flattened());
        pass.copy_to_image(&buffer, &[0, 16], source);
        drop(pass);
        let readback = resampler.run(&mut encoder, &[Access::Sample(source), Access::WriteImage(target)]).unwrap();
        encoder.submit().unwrap();
        readback.wait().unwrap()[0]
    };
    assert_eq!(sample(NEAREST), 50);
    assert_eq!(
        sample(SamplerDesc::new(vk::Filter::LINEAR, NEAREST.wrap[0]).with_minify(vk::Filter::NEAREST, None)),
        10
    );
    // The dark texel weighs 0.7 × 0.7.
    assert!(sample(NEAREST.with_minify(vk::Filter::LINEAR, None)).abs_diff(107) <= 2);
}

#[test]
fn draws_follow_the_viewport_scissor_and_culling() {
    let (device, mut queue) = open();
    let (cover, count) = (words(COVER), words(COUNT));
    let [vertex, fragment] = [&cover, &count].map(|spirv| Shader::new(spirv));
    let pipeline = device.raster_pipeline(&RasterDesc::new("count", vertex, fragment, &[])).unwrap();
    let (pixels, arguments) = (scratch(&device, 32), scratch(&device, 16));
    let mut count = |draw: &dyn Fn(&mut RasterPass)| {
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.transfer("clear", &[Access::Write(&pixels), Access::Write(&arguments)]);
        pass.fill(&pixels, 0, 32, 0);
        pass.upload(&arguments, 0, bytemuck::bytes_of(&[3u32, 2, 0, 0]));
        drop(pass);
        let mut pass = encoder.raster("count", [4, 2], &[Access::Write(&pixels), Access::Indirect(&arguments)]);
        pass.bind(&pipeline, &[]);
        pass.push(&pixels.address());
        draw(&mut pass);
        drop(pass);
        words(&finish(encoder, &pixels))
    };
    assert_eq!(count(&|pass| pass.draw(3, 1)), [1; 8]);
    let guard_band = count(&|pass| {
        pass.viewport([-8000.0; 2], [16384.0; 2]);
        pass.scissor([3, 100]);
        pass.cull_back_faces(true);
        pass.draw_indirect(&arguments, 0);
    });
    assert_eq!(guard_band, [2, 2, 2, 0, 2, 2, 2, 0]);
    for cull in [false, true] {
        let flipped = count(&|pass| {
            pass.viewport([0.0, 2.0], [4.0, -2.0]);
            pass.cull_back_faces(cull);
            pass.draw(3, 1);
        });
        assert_eq!(flipped, [u32::from(!cull); 8]);
    }
}

#[test]
fn frames_of_many_submits_run_and_are_timed_in_order() {
    let (device, mut queue) = open();
    let sum = scratch(&device, 4);
    let add_one = adder(&device, 1);
    queue.set_timing(true);
    let mut readbacks = Vec::new();
    for frame in 0..5 {
        queue.start_frame();
        for submit in 0..8 {
            let mut encoder = queue.begin().unwrap();
            if submit == 0 {
                encoder.transfer("start", &[Access::Write(&sum)]).upload(&sum, 0, bytemuck::bytes_of(&(8u32 * frame)));
            }
            let mut pass = encoder.compute("add", &[Access::Write(&sum)]);
            pass.bind(&add_one, &[]);
            pass.push(&sum.address());
            pass.dispatch([1, 1, 1]);
            drop(pass);
            readbacks.push(encoder.transfer("read", &[Access::Read(&sum)]).read_buffer(&sum, 0, 4).unwrap());
            encoder.submit().unwrap();
        }
    }
    assert!(readbacks.into_iter().flat_map(|readback| words(&readback.wait().unwrap())).eq(1..=40));
    assert!(queue.take_timings().iter().map(|timings| timings.submission).eq(1..=40));
}

#[test]
fn timed_submits_report_every_pass_in_order() {
    let (device, mut queue) = open();
    let (buffer, pipeline) = (scratch(&device, 4096), adder(&device, 1));
    let frame = |queue: &mut Queue, passes| {
        let mut encoder = queue.begin().unwrap();
        encoder.transfer("clear", &[Access::Write(&buffer)]).fill(&buffer, 0, 4096, 0);
        encoder.raster("empty", [4, 4], &[]);
        for _ in 2..passes {
            let mut pass = encoder.compute("add", &[Access::Write(&buffer)]);
            pass.bind(&pipeline, &[]);
            pass.push(&buffer.address());
            pass.dispatch([1024, 1, 1]);
        }
        (encoder.submit().unwrap(), passes)
    };
    frame(&mut queue, 3);
    queue.set_timing(true);
    drop(queue.begin().unwrap());
    let timed = [3, 300, 4, 127, 5, 128].map(|passes| frame(&mut queue, passes));
    queue.set_timing(false);
    frame(&mut queue, 3);
    queue.wait_idle().unwrap();

    let timings = queue.take_timings();
    assert_eq!(timings.iter().map(|timing| (timing.submission, timing.passes.len())).collect::<Vec<_>>(), timed);
    for timing in &timings {
        assert_eq!([0, 1, 2].map(|pass| timing.passes[pass].0), ["clear", "empty", "add"]);
        assert!(timing.total_ms > 0.0);
    }
    assert!(queue.take_timings().is_empty());
}
