//! Mistakes are refused before they reach the driver, which the silence of the validation layer shows.

use super::*;

#[track_caller]
pub fn assert_misuse<T>(result: Result<T, Error>, mentions: &str) {
    let error = result.err();
    assert!(matches!(&error, Some(Error::Misuse(text)) if text.contains(mentions)), "no {mentions:?} in {error:?}");
}

#[test]
fn bad_transfers_fail_the_submit_and_change_nothing() {
    let ((device, mut queue), (other, _)) = (open(), open());
    let (buffer, undeclared, foreign) = (scratch(&device, 16), scratch(&device, 16), scratch(&other, 16));
    let image = device.image(&image_desc([2, 2], 1, vk::ImageUsageFlags::SAMPLED)).unwrap();
    let mut attempt = |word, transfer: &dyn Fn(&mut TransferPass)| {
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.transfer("attempt", &[Access::Write(&buffer), Access::WriteImage(&image)]);
        pass.fill(&buffer, 0, 16, word);
        transfer(&mut pass);
        drop(pass);
        encoder.submit()
    };
    attempt(1, &|_| ()).unwrap();
    assert_misuse(attempt(2, &|pass| pass.upload(&buffer, 15, b"ab")), "in pass \"attempt\", 2 bytes at 15");
    assert_misuse(attempt(2, &|pass| pass.upload(&buffer, u64::MAX, b"ab")), "do not fit");
    assert_misuse(attempt(2, &|pass| pass.upload_ranges(&buffer, &[(1, b"a"), (0, b"ab")])), "overlap");
    assert_misuse(attempt(2, &|pass| pass.upload(&undeclared, 0, b"a")), "not declared Write");
    assert_misuse(attempt(2, &|pass| pass.upload(&foreign, 0, b"a")), "another device");
    assert_misuse(attempt(2, &|pass| pass.fill(&buffer, 2, 4, 0)), "whole words");
    assert_misuse(attempt(2, &|pass| pass.copy_to_image(&buffer, &[4], &image)), "do not fit");
    assert_misuse(attempt(2, &|pass| pass.copy_to_image(&buffer, &[1], &image)), "mid-texel");
    assert_misuse(attempt(2, &|pass| pass.copy_to_image(&buffer, &[0, 0], &image)), "only 1 levels");
    assert_misuse(attempt(2, &|pass| assert_misuse(pass.read_buffer(&buffer, 0, 17), "do not fit")), "do not fit");
    assert_misuse(attempt(2, &|pass| assert_misuse(pass.read_image(&image, 1), "no level")), "no level");
    assert_eq!(words(&finish(queue.begin().unwrap(), &buffer)), [1; 4]);
}

#[test]
fn bad_dispatches_and_draws_fail_the_submit() {
    let (device, mut queue) = open();
    let (buffer, pipeline, resampler) = (scratch(&device, 16), adder(&device, 1), Resampler::new(&device, &NEAREST));
    let samplers = device.set_layout(&[Binding::new(BindingKind::Sampler)]).unwrap();
    let wrong = device.set("wrong", &samplers, &[Bound::Samplers(&[&device.sampler(&NEAREST).unwrap()])]).unwrap();
    let mut compute = |dispatch: &dyn Fn(&mut ComputePass)| {
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.compute("attempt", &[Access::Indirect(&buffer)]);
        pass.bind(&pipeline, &[]);
        dispatch(&mut pass);
        drop(pass);
        encoder.submit()
    };
    assert_misuse(compute(&|pass| pass.push(&[0u32; 33])), "128 bytes");
    assert_misuse(compute(&|pass| pass.dispatch([1, u32::MAX, 1])), "workgroups");
    assert_misuse(compute(&|pass| pass.dispatch_indirect(&buffer, 8)), "do not fit");
    assert_misuse(compute(&|pass| pass.dispatch_indirect(&buffer, 2)), "multiple of 4");
    assert_misuse(compute(&|pass| pass.dispatch_indirect(&scratch(&device, 16), 0)), "not declared Indirect");
    assert_misuse(compute(&|pass| pass.bind(&resampler.pipeline, &[])), "takes 1 sets");
    assert_misuse(compute(&|pass| pass.bind(&resampler.pipeline, &[&wrong])), "layout");
    let late = || Resampler::new(&device, &NEAREST).set;
    assert_misuse(compute(&|pass| pass.bind(&resampler.pipeline, &[&late()])), "newer than the pass");

    let mut raster = |area, draw: &dyn Fn(&mut RasterPass)| {
        let mut encoder = queue.begin().unwrap();
        draw(&mut encoder.raster("attempt", area, &[]));
        encoder.submit()
    };
    assert_misuse(raster([0, 4], &|_| ()), "area");
    assert_misuse(raster([4, 4], &|pass| pass.draw(3, 1)), "no pipeline");
    assert_misuse(raster([4, 4], &|pass| pass.viewport([f32::NAN, 0.0], [4.0; 2])), "viewport");
    queue.wait_idle().unwrap();
}

#[test]
fn bad_resources_are_refused_and_leak_nothing() {
    let (device, _queue) = open();
    let sampled = vk::ImageUsageFlags::SAMPLED;
    assert_misuse(device.image(&image_desc([0, 4], 1, sampled)), "each side");
    assert_misuse(device.image(&image_desc([1 << 20, 4], 1, sampled)), "each side");
    assert_misuse(device.image(&image_desc([7, 4], 4, sampled)), "1 to 3 levels");
    assert_misuse(device.image(&in_format(image_desc([4, 4], 1, sampled), vk::Format::D16_UNORM)), "D16");
    assert_misuse(device.sampler(&NEAREST.with_minify(vk::Filter::CUBIC_EXT, None)), "not enabled");
    let shader = Shader::new(&[0; 8]);
    assert_misuse(device.compute_pipeline(&ComputeDesc::new("zeros", shader, &[])), "not SPIR-V");
    let huge = Binding::new(BindingKind::Sampler).with_count(u32::MAX);
    assert_misuse(device.set_layout(&[huge, huge]), "more than this device's");
    {
        let Resampler { source, target, layout, .. } = &Resampler::new(&device, &NEAREST);
        let sampler = &device.sampler(&NEAREST).unwrap();
        let (sources, samplers) = (Bound::Images(&[source]), Bound::Samplers(&[sampler]));
        assert_misuse(device.set("set", layout, &[sources, samplers]), "2 of 3");
        assert_misuse(device.set("set", layout, &[sources, samplers, samplers]), "wrong kind");
        assert_misuse(device.set("set", layout, &[sources, samplers, sources]), "STORAGE");
        assert_misuse(device.set("set", layout, &[sources, samplers, Bound::Images(&[])]), "puts 0");
        assert_misuse(device.set("set", layout, &[sources, samplers, Bound::Images(&[target, target])]), "puts 2");
    }
    assert_eq!(device.ledger().reserved, 0);
    device.check_validation().unwrap();
}
