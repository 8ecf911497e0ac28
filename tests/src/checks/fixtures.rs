//! The built-in scenes and their artifacts have the bytes that they had when they were pinned.

use dapple::{Artifact, compiler::Clusteriser};

use super::{Case, ONCE};
use crate::{Bound, Error, Outcome, Result, sha256};

const CLAIM: &str = "The scene and its artifact are the pinned ones, byte for byte.";

/// Each line is a fixture, the SHA-256 of its GLB, and the identity of its artifact with spatial clusters.
macro_rules! pins {
    ($($name:literal $glb:literal $artifact:literal)*) => {
        &[$(Case($name, ONCE, CLAIM, |_| pinned($name, $glb, $artifact))),*]
    };
}

pub(super) const CASES: &[Case] = pins! {
    "hearth"
        "d649c4831ed262105e4cf20a196d1ada87dd2d9db6894384798286f18d64cf4a"
        "6eced950a7fecb8535197316b29e682e2abaae0147daed1b0771724bef145136"
    "ivy"
        "0a29be981d7c07fcf4dbc20bad7f1170e3a81cdedee929da97fa4b5d7df9d13e"
        "9e21f8fcff754d025c4549772968277b802026d018a0236490b405cc53639a15"
    "stage"
        "8ba894fb4f1cdb14067c82fa0cb257270ddc18f6050e060917c5879d8817ff4b"
        "f1e25fa7db2d62a4768ad7978f6d09329be79b943a09122bc811e956810b4960"
    "walker"
        "517722e1b1fb101b2458dcd00fe166b2630a95cc2bfd48f7ba67bd1ab6c6980e"
        "9d069c1f498ac52324657269e4c7069d3ba02cdc2f86a18d200caf05729fa7c7"
    "surface-panel"
        "13c47776fa271cae31e4c5ef751a1e4831f0cd685ff524ee56ac117f8e53d951"
        "e04d7735ec7036ac99453d0c30967add25b807ae6fe2ae2d360e512f2ddd3fde"
    "masked-panel"
        "98a196875426469d7ced7cffbd7c3f991a909e3e3efb63f582a011c573c69a9c"
        "7183d2157347dc4037b2ce30b2bf923c35e1fc670eced09101d14420abc10366"
    "grove"
        "e36ed8e76eaea3f0a1a7bbe7574fbd08a9fbac6e47deeebca3cee6a62fc61bfa"
        "dd290b7acc96490c7f83c03432864cd462c362188957b4e06457eb97507d5d20"
    "lanterns"
        "b7395c11d573d563a5270a2f73adc4263bcd6c58cada811eeba50a39c901ce0c"
        "7b90ab51e01eb96d77846a973298a7943be90efe484408095f8cd4d4743ae2b0"
    "lanterns-still"
        "b2240b16e52163020fade994ddbbddcc5a554288c49a055bf5568424df32cecd"
        "1a598423d9fce0adf3732c048ed0cc1be276000000eaf44b6e6bd601c6aba570"
    "city"
        "93bb0e09996db531188fa00f3a7eec650f645e321bb6eb8aa5bd7a76d5d56920"
        "f814088ebe86c85c80eda00626b81a1276c08612cd69daa54fdfbafb1104defa"
    "yard"
        "a443b218c8a3b2929670f1519a4dc35456ebd5bb4d57287b65431a0c63a96a5c"
        "5ef2fe7f3cebd33de542e9d5c08038cd6fb27758dad7842a8b867be08b98db9d"
    "grove-small"
        "e23d19cb5df887e0f639efa590c26ed22570fdeef9041ba6df21aa1e2cf8fb79"
        "3dc966ce1264a266c0e30fee916c7f8dbb488043e5539d7d25cd774b1cbe88e5"
    "lanterns-small"
        "98986180145dfb1781afab7e6b7e5e84f0e2c52b0914e00e11a4264ada068fe8"
        "740f6f98389559d71fd77b1d6d27527df51b55a0fe549546f3ba28bd6dfab424"
    "city-small"
        "f5f21939580981bb7e647e1808c2a22bdb515c02c777cc84873fc8d128fa0002"
        "a71fc7365e0b2c9055295ca68e516982d3e4bd46535e3eb6ba991928a1b957a7"
};

/// Logical bytes, buffers and textures, worked out from the rules of accounting.
const LOGICAL_SIZES: [(&str, [u32; 3]); 2] = [("surface-panel", [276, 4, 3]), ("masked-panel", [424, 7, 2])];

fn pinned(name: &'static str, glb_pin: &str, artifact_pin: &str) -> Result<Outcome> {
    let glb = dapple_fixtures::find(name).ok_or(Error::Missing(name))?.glb();
    let artifact = dapple::import_bytes(name, &glb, &Default::default())?;
    let portable = with_spatial_clusters(&artifact)?.identity().to_string();
    let mut outcome = Outcome::default();
    for (what, found, pin) in [("the GLB", sha256(&[&glb]), glb_pin), ("the artifact", portable, artifact_pin)] {
        let fact = format!("{what} has its pinned hash");
        outcome.require(
            if found == pin { fact } else { format!("{fact} (found another; the pin is {pin})") },
            found == pin,
        );
        outcome.hashes.insert(what.into(), found);
    }
    outcome
        .hashes
        .insert("the artifact with this build's clusters, not pinned".into(), artifact.identity().to_string());

    let size = artifact.logical_size();
    let wanted = LOGICAL_SIZES.iter().find(|(fixture, _)| *fixture == name).map(|(_, wanted)| wanted);
    let sizes = [("bytes", size.bytes as f64), ("buffers", size.buffers.into()), ("textures", size.textures.into())];
    for (index, (what, found)) in sizes.into_iter().enumerate() {
        let bound = wanted.map_or(Bound::None, |wanted| Bound::Exactly(wanted[index].into()));
        outcome.measure(format!("logical {what}"), found, bound);
    }
    Ok(outcome)
}

/// meshoptimizer is C++, whose compiler may fuse a multiply and an add, and so choose other clusters on other targets.
fn with_spatial_clusters(artifact: &Artifact) -> Result<Artifact> {
    let mut contents = (**artifact).clone();
    contents.primitives.iter_mut().try_for_each(|primitive| primitive.build_clusters(Clusteriser::Spatial))?;
    Ok(Artifact::new(contents)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fixture_has_a_pin() {
        for fixture in dapple_fixtures::all() {
            assert!(CASES.iter().any(|case| case.0 == fixture.name), "pin {} in {}", fixture.name, file!());
        }
    }

    #[test]
    fn either_wrong_pin_fails() {
        let passes = |glb, artifact| pinned("masked-panel", glb, artifact).unwrap().passed();
        let hashes = pinned("masked-panel", "", "").unwrap().hashes;
        let (glb, artifact) = (&*hashes["the GLB"], &*hashes["the artifact"]);
        assert_eq!([passes(glb, artifact), passes(glb, glb), passes(artifact, artifact)], [true, false, false]);
    }
}
