use crate::{
    models,
    workshop::{TINY, Workshop},
};

#[test]
fn a_split_range_gives_the_same_bytes() {
    // The model has no camera or light, and moves, so framing and lighting could each depend on the range.
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    for (name, range) in [("whole", "0..3"), ("split", "2..3"), ("split", "0..1")] {
        let flags = "--fps 2 --device llvmpipe --size 48x32 --aa 2";
        workshop.succeed(&format!("render slider.glb -o {name}-{{frame}}.png --frames {range} {flags}"));
    }
    let frames = |name: &str| [0, 1, 2, 3].map(|frame| workshop.read(&format!("{name}-000{frame}.png")));
    let whole = frames("whole");
    assert!(whole == frames("split"));
    assert!(whole.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(workshop.files().len(), 1 + 4 + 4);
}

#[test]
fn a_frame_is_the_still_of_its_moment() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    workshop
        .succeed(&format!("render slider.glb -o {{frame}}.png --frames 5..5 --fps 4 --time -1 --animation up {TINY}"));
    let frame = workshop.picture("0005.png");
    assert!(frame == workshop.render("slider.glb --animation 1 --time 0.25"));
    assert!(frame != workshop.render("slider.glb --time 0.25"));
}

#[test]
fn a_frame_that_cannot_be_written_leaves_the_others_whole() {
    let workshop =
        Workshop::with(&[("slider.glb", &models::slider()), ("0001.png/blocker", b""), ("0002.png", b"old")]);
    workshop.run(&format!("render slider.glb -o {{frame}}.png --frames 0..2 {TINY}")).assert_failed(1, &["0001.png"]);
    assert_eq!(workshop.files(), ["0000.png", "0001.png", "0002.png", "slider.glb"]);
    assert_eq!(workshop.picture("0000.png").dimensions(), (48, 32));
    assert_eq!(workshop.read("0002.png"), b"old");
}

#[test]
fn taa_gives_each_saved_frame_what_it_would_settle_on() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let flags = "--device llvmpipe --size 48x32 --no-shadows --debug clusters";
    workshop.succeed(&format!("render slider.glb -o {{frame}}.png --frames 0..1 --fps 4 --aa taa {flags}"));
    workshop.succeed(&format!("render slider.glb -o still.png --time 0.25 --aa 17 {flags}"));
    assert!(
        workshop.read("0001.png") == workshop.read("still.png")
            && workshop.read("0000.png") != workshop.read("still.png")
    );
}
