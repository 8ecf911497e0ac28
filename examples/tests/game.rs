//! The `game` example gets through a refusal and a loss, with its character and props in the picture.

use std::{fs, process::Command};

#[test]
fn the_game_outlives_a_refusal_and_a_loss() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["yard", "walker"] {
        fs::write(folder.path().join(name), dapple_fixtures::find(name).unwrap().glb()).unwrap();
    }
    let play = |arguments: &[&str]| {
        Command::new(env!("CARGO_BIN_EXE_game")).current_dir(&folder).args(arguments).output().unwrap()
    };
    let run = play(&["yard", "walker", "out.png", "16"]);
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let said = String::from_utf8_lossy(&run.stdout);
    for text in ["keeping the coarser shadows", "frame 8: recovered on"] {
        assert!(said.contains(text), "{text:?} is not in:\n{said}");
    }
    let before = |text: &str| said.split(text).next().unwrap().rsplit(' ').next().unwrap().parse::<u32>().unwrap();
    assert!(before(" props spawned") >= 3000 + 15 * 12 && before(" collected") > 0, "{said}");

    let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
    let count = |is: fn([i32; 3]) -> bool| picture.pixels().filter(|pixel| is(pixel.0.map(i32::from))).count();
    let pulsing = count(|[red, green, blue]| red > 200 && blue > green + 40);
    let coat = count(|[red, green, blue]| 2 * red > 3 * green + 60 && green > blue);
    assert!(pulsing > 500 && coat > 200, "{pulsing} pixels pulse, and {coat} are of the coat");

    let refused = play(&["yard", "yard", "other.png"]);
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("needs two clips"));
}
