//! Fails each call of a small workload in turn.

use std::collections::BTreeSet;

use super::*;

/// Makes one of everything and runs it over more submits than are ever in flight. Returns what it computed.
fn work(device: &Device, queue: &mut Queue) -> Result<Vec<u32>, Error> {
    let asset = device.for_asset(1, "asset");
    let sums = asset.buffer("sums", Category::Scene, 32)?;
    let image = asset.image(&image_desc([1, 1], 1, vk::ImageUsageFlags::SAMPLED))?;
    let layout = device.set_layout(&[Binding::new(BindingKind::SampledImage), Binding::new(BindingKind::Sampler)])?;
    let set =
        device.set("set", &layout, &[Bound::Images(&[&image]), Bound::Samplers(&[&device.sampler(&NEAREST)?])])?;
    let [add, cover, count] = [ADD, COVER, COUNT].map(words);
    let shader = Shader::new(&add).with_constants(&[5]);
    let add = device.compute_pipeline(&ComputeDesc::new("add", shader, &[&layout]))?;
    let [vertex, fragment] = [&cover, &count].map(|spirv| Shader::new(spirv));
    let count = device.raster_pipeline(&RasterDesc::new("count", vertex, fragment, &[]))?;
    device.save_pipeline_cache();

    queue.set_timing(true);
    let mut encoder = queue.begin()?;
    let mut pass = encoder.transfer("upload", &[Access::Write(&sums), Access::WriteImage(&image)]);
    pass.upload(&sums, 0, bytemuck::bytes_of(&[100u32; 8]));
    pass.copy_to_image(&sums, &[0], &image);
    drop(pass);
    encoder.submit()?;

    let mut encoder = queue.begin()?;
    let mut pass = encoder.compute("add", &[Access::Write(&sums)]);
    pass.bind(&add, &[&set]);
    pass.push(&sums.address());
    pass.dispatch([1, 1, 1]);
    drop(pass);
    let mut pass = encoder.raster("count", [4, 2], &[Access::Write(&sums)]);
    pass.bind(&count, &[]);
    pass.push(&sums.address());
    pass.draw(3, 1);
    drop(pass);
    encoder.submit()?;

    let mut encoder = queue.begin()?;
    let total = encoder.transfer("read", &[Access::Read(&sums)]).read_buffer(&sums, 0, 8)?;
    encoder.submit()?;
    let mut encoder = queue.begin()?;
    let texel = encoder.transfer("read", &[Access::ReadImage(&image)]).read_image(&image, 0)?;
    encoder.submit()?;
    let bytes = [total.wait()?, texel.wait()?].concat();
    queue.wait_idle()?;
    Ok(words(&bytes))
}

const EXPECTED: [u32; 3] = [106, 101, 100];

/// Opens, works, loses the device and opens another, going on after one failure as a caller would.
fn life(options: &DeviceOptions, fault: Option<Fault>) {
    let expect = |error: Error| match fault {
        Some(Fault::OutOfMemory) => assert!(error.is_out_of_memory(), "{error}"),
        Some(Fault::DeviceLost) => assert!(error.is_device_lost(), "{error}"),
        _ => panic!("{error}"),
    };
    let (device, mut queue) = Device::open(options).map_err(expect).or_else(|()| Device::open(options)).unwrap();
    let mut successor = device.successor();
    let mut result = work(&device, &mut queue).map_err(expect);
    if result.is_err() && fault == Some(Fault::OutOfMemory) {
        result = Ok(work(&device, &mut queue).unwrap());
    }
    assert_eq!(device.loss().is_some(), result.is_err());
    assert!(result.is_err() || result == Ok(EXPECTED.into()), "{result:?}");
    drop((device, queue));

    let (device, mut queue) = successor.open(options).map_err(expect).or_else(|()| successor.open(options)).unwrap();
    if result.is_err() {
        assert_eq!(work(&device, &mut queue).unwrap(), EXPECTED);
    }
}

fn sweep(fault: Fault) {
    let options = validating();
    let faults = &options.faults;
    faults.record(true);
    life(&options, None);
    faults.record(false);
    let calls = faults.take_recorded();
    let names: BTreeSet<_> = calls.iter().map(|site| site.call).collect();
    for name in ["CreateInstance", "CreateDevice", "AllocateMemory", "GetQueryPoolResults", "GetPipelineCacheData"] {
        assert!(names.contains(&*format!("vk{name}")), "{name} is not among {names:?}");
    }
    // `begin` waits only for a submit not yet seen to have finished, so a run may be a few calls shorter.
    let certain = (calls.len() - FRAMES_IN_FLIGHT) as u64;
    for (skip, site) in (0..).zip(calls) {
        println!("failing call {skip}, {site}");
        faults.fail_call(skip, fault);
        life(&options, Some(fault));
        assert!(faults.disarm().len() == 1 || skip >= certain);
        assert_eq!(faults.outstanding(), Outstanding::default());
    }
}

#[test]
fn any_call_may_run_out_of_memory() {
    sweep(Fault::OutOfMemory);
}

#[test]
fn any_call_may_lose_the_device() {
    sweep(Fault::DeviceLost);
}
