//! Admission, and the ledger's assets.

use super::*;

fn open_with(budget: u64) -> (Device, Queue) {
    let mut options = validating();
    options.budget = Some(budget);
    Device::open(&options).unwrap()
}

#[test]
fn a_refusal_says_what_was_asked_and_what_holds_the_rest() {
    let (device, _queue) = open_with(4 * MIB);
    let _house = device.for_asset(1, "house").buffer("walls", Category::Geometry, 2 * MIB).unwrap();
    device.set_candidate(2, true);
    let _tree = device.for_asset(2, "tree").buffer("leaves", Category::Textures, MIB).unwrap();
    assert_eq!(device.available_bytes(), MIB);
    device.admit("a fit", MIB).unwrap();
    assert!(device.admit("a byte more", MIB + 1).unwrap_err().is_out_of_memory());

    let before = device.ledger();
    let error = device.buffer("pond", Category::Scene, 3 * MIB / 2).err().unwrap();
    assert!(matches!(&error, Error::OverBudget { by_driver: false, ledger, .. } if **ledger == before));
    assert_eq!(
        error.to_string(),
        "pond needs 1.5 MiB, which does not fit in the budget of 4.0 MiB: 2.0 MiB is accepted, 1.0 MiB candidate, \
         0 B retiring and 0 B staging; largest categories: geometry 2.0 MiB, textures 1.0 MiB; \
         largest assets: \"house\" 2.0 MiB, \"tree\" 1.0 MiB"
    );
    assert!(device.image(&image_desc([1024; 2], 1, vk::ImageUsageFlags::SAMPLED)).err().unwrap().is_out_of_memory());
    assert_eq!(device.ledger(), before);

    device.set_budget(None);
    scratch(&device, 8 * MIB);
    let error = device.admit("the moon", device.info().memory_bytes + 1).unwrap_err();
    assert!(matches!(error, Error::OverBudget { by_driver: true, .. }), "{error}");
}

#[test]
fn retiring_and_staging_bytes_make_room_even_while_recording() {
    let (device, mut queue) = open_with(5 * MIB);
    let old = scratch(&device, 2 * MIB);
    let mut encoder = queue.begin().unwrap();
    encoder.transfer("upload", &[Access::Write(&old)]).upload(&old, 0, &vec![1; 2 * MIB as usize]);
    drop(old);
    // The open recording needs them, and waiting for it would never end.
    assert!(device.admit("too soon", 2 * MIB).unwrap_err().is_out_of_memory());
    encoder.submit().unwrap();
    assert_eq!((device.ledger().retiring, device.ledger().staging), (2 * MIB, 2 * MIB));
    let new = scratch(&device, 4 * MIB);

    let mut encoder = queue.begin().unwrap();
    encoder.transfer("upload", &[Access::Write(&new)]).upload(&new, 0, &vec![1; MIB as usize]);
    encoder.submit().unwrap();
    let encoder = queue.begin().unwrap();
    let _last = scratch(&device, MIB);
    assert_eq!((device.ledger().live, device.ledger().staging), (5 * MIB, 0));
    encoder.submit().unwrap();

    let mut encoder = queue.begin().unwrap();
    encoder.transfer("upload", &[Access::Write(&new)]).upload(&new, 0, &[1]);
    assert!(matches!(encoder.submit(), Err(Error::OverBudget { what, .. }) if what == "staging"));
    queue.wait_idle().unwrap();
    assert_eq!(device.ledger().peak_reserved, 5 * MIB);
}

#[test]
fn what_is_reserved_stays_close_to_the_budget() {
    for budget in [MIB, 66 * MIB] {
        let (device, _queue) = open_with(budget);
        let buffers: Vec<_> = (0..).map_while(|_| device.buffer("part", Category::Scene, MIB / 4).ok()).collect();
        assert_eq!(buffers.len() as u64, budget / (MIB / 4));
        assert!(buffers.iter().all(|buffer| buffer.address().is_multiple_of(256)));
        assert!(device.ledger().peak_reserved <= budget + budget / 16, "{:?}", device.ledger());
    }
}

#[test]
fn assets_are_charged_accepted_and_forgotten() {
    let (device, _queue) = open();
    let assets = || device.ledger().by_asset.iter().map(|it| (it.id, it.bytes, it.candidate)).collect::<Vec<_>>();
    let asset = device.for_asset(7, "statue");
    device.set_candidate(7, true);
    // Having no bytes for a moment must not make it accepted.
    drop(scratch(&asset, MIB));
    assert_eq!(assets(), []);
    let image = asset.clone().image(&image_desc([64; 2], 1, vk::ImageUsageFlags::SAMPLED)).unwrap();
    let bytes = device.ledger().live;
    let _nobodys = scratch(&device, MIB);
    assert_eq!((assets(), device.ledger().candidate), (vec![(7, bytes, true)], bytes));
    device.set_candidate(7, false);
    assert_eq!((assets(), device.ledger().candidate), (vec![(7, bytes, false)], 0));

    device.set_candidate(7, true);
    drop((asset, image));
    let _again = scratch(&device.for_asset(7, "another"), MIB);
    assert_eq!(assets(), [(7, MIB, false)]);
}
