//! Choosing and opening devices, validation, and the pipeline cache.

use std::{fs, thread};

use super::*;

#[test]
fn a_listed_device_opens_by_index_and_by_name() {
    let listed = devices(&validating()).unwrap().into_iter().find(|device| device.lacking.is_empty()).unwrap();
    let mut options = validating();
    for requested in [listed.index.to_string(), listed.name.to_uppercase()] {
        options.device = Some(requested);
        assert_eq!(Device::open(&options).unwrap().0.info().name, listed.name);
    }
    options.device = Some("no such card".to_owned());
    let error = Device::open(&options).err().unwrap();
    assert!(error.is_no_device() && error.to_string().contains(&listed.name), "{error}");
}

#[test]
fn baseline_has_no_wide_atomics() {
    let mut options = validating();
    options.baseline = true;
    let (device, _) = Device::open(&options).unwrap();
    assert!(!device.info().features.int64_atomics);
    device.check_validation().unwrap();
}

#[test]
fn an_undeclared_write_is_a_validation_error() {
    let (device, mut queue) = open();
    let resampler = Resampler::new(&device, &NEAREST);
    let mut run = |accesses: &[Access]| {
        let mut encoder = queue.begin()?;
        resampler.run(&mut encoder, accesses)?;
        encoder.submit()
    };
    let declared = [Access::Sample(&resampler.source), Access::WriteImage(&resampler.target)];
    run(&declared).unwrap();
    let error = run(&declared[..1]).unwrap_err();
    assert!(matches!(error, Error::Validation { .. }) && error.to_string().contains("READ-AFTER-WRITE"), "{error}");
    run(&declared).unwrap();
}

#[test]
fn full_barriers_make_up_for_an_undeclared_write() {
    let mut options = validating();
    options.full_barriers = true;
    let (device, mut queue) = Device::open(&options).unwrap();
    let resampler = Resampler::new(&device, &NEAREST);
    let mut encoder = queue.begin().unwrap();
    resampler.run(&mut encoder, &[Access::Sample(&resampler.source)]).unwrap();
    encoder.submit().unwrap();
}

#[test]
fn threads_share_a_device() {
    let (device, mut queue) = open();
    let adders = thread::scope(|scope| {
        let device = &device;
        [1, 20, 300].map(|addend| scope.spawn(move || adder(device, addend))).map(|thread| thread.join().unwrap())
    });
    let sum = scratch(&device, 4);
    let record = move || {
        let mut encoder = queue.begin().unwrap();
        encoder.transfer("clear", &[Access::Write(&sum)]).fill(&sum, 0, 4, 0);
        for adder in &adders {
            let mut pass = encoder.compute("add", &[Access::Write(&sum)]);
            pass.bind(adder, &[]);
            pass.push(&sum.address());
            pass.dispatch([1, 1, 1]);
        }
        finish(encoder, &sum)
    };
    assert_eq!(words(&thread::spawn(record).join().unwrap()), [321]);
}

#[test]
fn pipelines_compile_in_the_background_while_frames_go_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = validating();
    options.pipeline_cache = Some(folder.path().to_owned());
    options.faults.record(true);
    let (device, mut queue) = Device::open(&options).unwrap();
    let layout = device.set_layout(&[Binding::new(BindingKind::Sampler)]).unwrap();
    let set = device.set("set", &layout, &[Bound::Samplers(&[&device.sampler(&NEAREST).unwrap()])]).unwrap();
    let workers = [1, 20, 300, 4000].map(|addend| {
        let device = device.clone();
        let layout = layout.clone();
        thread::spawn(move || {
            let spirv = words(ADD);
            let constants = [addend];
            let shader = Shader::new(&spirv).with_constants(&constants);
            let pipeline = device.compute_pipeline(&ComputeDesc::new("add", shader, &[&layout])).unwrap();
            device.save_pipeline_cache();
            pipeline
        })
    });
    drop(layout);

    let sum = scratch(&device, 4);
    let mut encoder = queue.begin().unwrap();
    encoder.transfer("clear", &[Access::Write(&sum)]).fill(&sum, 0, 4, 0);
    encoder.submit().unwrap();
    for worker in workers {
        let pipeline = worker.join().unwrap();
        queue.start_frame();
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.compute("add", &[Access::Write(&sum)]);
        pass.bind(&pipeline, &[&set]);
        pass.push(&sum.address());
        pass.dispatch([1, 1, 1]);
        drop(pass);
        encoder.submit().unwrap();
        device.save_pipeline_cache();
    }
    assert_eq!(words(&finish(queue.begin().unwrap(), &sum)), [4321]);

    let compiles = options.faults.take_recorded().into_iter().filter(|site| site.call == "vkCreateComputePipelines");
    assert_eq!((compiles.count(), fs::read_dir(&folder).unwrap().count()), (4, 1));
    drop((set, sum, queue, device));
    assert_eq!(options.faults.outstanding(), Outstanding::default());
}

#[test]
fn a_damaged_or_unwritable_pipeline_cache_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    let run = |cache| {
        let mut options = validating();
        options.pipeline_cache = Some(cache);
        let (device, _) = Device::open(&options).unwrap();
        adder(&device, 1);
        device.check_validation().unwrap();
    };
    let cache = folder.path().join("pipelines");
    run(cache.clone());
    let files: Vec<_> = fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [file] = &files[..] else { panic!("expected one file: {files:?}") };
    run(cache.clone());

    let mut damaged = fs::read(file).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(file, &damaged).unwrap();
    run(cache);
    assert_ne!(fs::read(file).unwrap(), damaged);
    run(file.join("under a file"));
}
