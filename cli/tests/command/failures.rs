use crate::{
    models,
    workshop::{Outcome, TINY, Workshop},
};

#[test]
fn wrong_usage_exits_2_and_says_what_is_accepted() {
    let workshop = Workshop::with(&[]);
    // The model does not exist, so each of these is found before loading.
    let flags = [
        ("--aa msaa", "none, taa, or a number of samples"),
        ("--aa 0", "from 1 to 4096"),
        ("--background cloudy", "sky, env, or R,G,B"),
        ("--fog -1", "0 or more"),
        ("--fog 1,2", "density"),
        ("--shading S20", "half-lambert"),
        ("--background 0,0,0,2", "alpha from 0 to 1"),
        ("--size 0x10", "from 1 to 16384"),
        ("--size 16385x10", "from 1 to 16384"),
        ("--fov 180", "degrees"),
        ("--eye 1,2", "three numbers"),
        ("--eye 1,2,nan", "three numbers"),
        ("--eye 1,2,3 --target 1,2,3", "same point"),
        ("--camera 0 --eye 1,2,3", "cannot be used with"),
        ("--near 0", "above 0"),
        ("--sun 0,0,0", "direction"),
        ("--point 0,0,0,-1", "candela"),
        ("--rectangle 0,3,0,0,-1,0,2,0,10", "a width and a height"),
        ("--sun-angle 91", "from 0 to 90"),
        ("--light-radius -1", "--light-radius"),
        ("--shadow-pages 23", "--shadow-pages"),
        ("--ambient -1", "0 or more"),
        ("--exposure inf", "0 or more"),
        ("--time 1e40", "seconds"),
        ("--raster tiles", "auto, compute, fixed"),
        ("--tonemap filmic", "neutral, aces, agx, none"),
        ("--frames 3..1", "0..59"),
        ("--frames 0..1", "{frame}"),
        ("--fps 24", "--frames"),
        ("--budget 512M", "512MiB"),
        ("--profile strict", "glb-masked.1"),
        ("--lose-device-at 1", "the only frame is 0"),
        ("--lose-device-at -1", "counting from 0"),
    ];
    for (flag, mention) in flags {
        workshop.run(&format!("render absent.glb -o out.png {flag}")).assert_failed(2, &[mention]);
    }
    let lines = [
        ("render absent.glb -o out.jpg", ".png or .exr"),
        ("render absent.glb -o {frame}.png", "--frames"),
        ("render fixture:attic -o out.png", "hearth"),
        ("bench absent.glb --frames 0", "--frames"),
        ("bench absent.glb --frames 3 --lose-device-at 1..3", "the frames are 0..2"),
        ("render absent.glb -o {frame}.png --frames 2..3 --lose-device-at 3,1", "frame 1, which is never drawn"),
        ("compile absent.glb -o absent.glb", ".dapple"),
        ("compile absent.glb -o out.dapple --timeout 0", "above 0"),
        ("fixture ivy -o ivy.gltf", ".glb"),
        ("fixture ivy", "--output"),
    ];
    for (line, mention) in lines {
        workshop.run(line).assert_failed(2, &[mention]);
    }
    assert!(workshop.files().is_empty());
}

#[test]
fn refused_input_exits_1_and_leaves_earlier_output_whole() {
    let slider = models::slider();
    let workshop = Workshop::with(&[("slider.glb", &slider), ("cut.glb", &slider[..100]), ("out.png", b"old")]);
    let cases: [(&str, &[&str]); 5] = [
        ("absent.glb", &["absent.glb"]),
        ("slider.glb cut.glb", &["cut.glb"]),
        ("slider.glb --animation down", &["slider.glb", "\"down\"", "0 \"across\", 1 \"up\""]),
        ("slider.glb --camera 0", &["slider.glb", "camera 0"]),
        ("slider.glb --scene 4", &["slider.glb", "scene 4"]),
    ];
    for (line, mentions) in cases {
        workshop.run(&format!("render {line} -o out.png {TINY}")).assert_failed(1, mentions);
        assert_eq!(workshop.read("out.png"), b"old");
        assert_eq!(workshop.files(), ["cut.glb", "out.png", "slider.glb"]);
    }
}

#[test]
fn the_output_is_checked_before_the_model() {
    let workshop = Workshop::with(&[("taken.png/file", b"")]);
    workshop.run("render absent.glb -o nowhere/out.png").assert_failed(1, &["no folder nowhere"]);
    workshop.run("bench absent.glb -o taken.png").assert_failed(1, &["taken.png", "is a folder"]);
}

#[test]
fn no_usable_device_exits_3() {
    let workshop = Workshop::with(&[]);
    let render = "render fixture:surface-panel -o out.png";
    workshop.run(&format!("{render} --device abacus")).assert_failed(3, &["abacus", "llvmpipe"]);
    for line in [render, "devices"] {
        let no_drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, workshop.path("absent.json")));
        Outcome::of(workshop.command(line).envs(no_drivers)).assert_failed(3, &["no Vulkan device"]);
    }
    assert!(workshop.files().is_empty());
}

#[test]
fn validation_fails_without_its_layer() {
    let workshop = Workshop::with(&[]);
    let mut command = workshop.command(&format!("render fixture:surface-panel -o out.png --validate {TINY}"));
    Outcome::of(command.env("VK_LAYER_PATH", workshop.path(""))).assert_failed(1, &["validation layer"]);
}
