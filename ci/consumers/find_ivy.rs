//! Checks the picture that the README's program draws. `ci/install` builds and runs it.

fn main() -> image::ImageResult<()> {
    let picture = image::open("ivy.png")?.into_rgb8();
    let is_leaf = |[red, green, blue]: [u8; 3]| green.saturating_sub(red.max(blue)) > 8;
    let leaves = picture.pixels().filter(|pixel| is_leaf(pixel.0)).count();
    let share = leaves as f64 / picture.pixels().len() as f64;
    println!("{:.1}% of ivy.png is green", 100.0 * share);
    assert!((0.005..0.5).contains(&share), "ivy.png should show green leaves on a background");
    Ok(())
}
