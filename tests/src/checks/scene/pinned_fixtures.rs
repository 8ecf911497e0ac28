//! The built-in scenes and their artifacts have the bytes that they had when they were pinned.

use dapple::{Artifact, compiler::Clusteriser};

use crate::{
    Bound, Error, Outcome, Result,
    checks::{Case, ONCE},
    sha256,
};

const CLAIM: &str = "The scene and its artifact are the pinned ones, byte for byte.";

/// Each line is a fixture, the SHA-256 of its GLB, and the identity of its artifact with spatial clusters.
macro_rules! pins {
    ($($name:literal $glb:literal $artifact:literal)*) => {
        &[$(Case($name, ONCE, CLAIM, |_| pinned($name, $glb, $artifact))),*]
    };
}

pub const CASES: &[Case] = pins! {
    "hearth"
        "d649c4831ed262105e4cf20a196d1ada87dd2d9db6894384798286f18d64cf4a"
        "04d7a1d50caf1655b51ba02eb1f12ffaf97a070d4174ee89b3b03ec24cdb99a8"
    "ivy"
        "0a29be981d7c07fcf4dbc20bad7f1170e3a81cdedee929da97fa4b5d7df9d13e"
        "41995722b03bd2a2b59366d773f1a9f1d5c1d5689af906f7fb0b0a2cba9109f9"
    "stage"
        "8ba894fb4f1cdb14067c82fa0cb257270ddc18f6050e060917c5879d8817ff4b"
        "51aac96c2f69f24a6ea9063f2d75184f65bf2818dc8183d9ecd5d391c267f7c4"
    "walker"
        "517722e1b1fb101b2458dcd00fe166b2630a95cc2bfd48f7ba67bd1ab6c6980e"
        "f9b1fbca173550f653695aca5d4f844554e0ece85a25f411ec6aa347c24fad29"
    "knight"
        "0a820779dada5e4c3a166e7a31357e8aac6ca63d8288a37f0cacfd1a2dd0bafd"
        "1a65e4f99a76f6ced9d29531135cc440f03574c7cf855022e4f33e439bcb29ee"
    "surface-panel"
        "13c47776fa271cae31e4c5ef751a1e4831f0cd685ff524ee56ac117f8e53d951"
        "e04d7735ec7036ac99453d0c30967add25b807ae6fe2ae2d360e512f2ddd3fde"
    "masked-panel"
        "98a196875426469d7ced7cffbd7c3f991a909e3e3efb63f582a011c573c69a9c"
        "7183d2157347dc4037b2ce30b2bf923c35e1fc670eced09101d14420abc10366"
    "grove"
        "e36ed8e76eaea3f0a1a7bbe7574fbd08a9fbac6e47deeebca3cee6a62fc61bfa"
        "cb4229c8324a32a4c144626e1f43d9fa35fa70e810d4ecdf965a01f4a6760a2d"
    "lanterns"
        "b7395c11d573d563a5270a2f73adc4263bcd6c58cada811eeba50a39c901ce0c"
        "93ca9ddfd7778e7a9dfe700386d6bf44fa3ed513612820292a881c6112488a6c"
    "lanterns-still"
        "b2240b16e52163020fade994ddbbddcc5a554288c49a055bf5568424df32cecd"
        "629007ba3efcab43d86aeb33232b0310c2c85cdcbdd2cde5c98f536b05e5e7e1"
    "city"
        "93bb0e09996db531188fa00f3a7eec650f645e321bb6eb8aa5bd7a76d5d56920"
        "4c5e27c9ddd0f2ad9297262c4c00d049254f5f51a17a614a2bb60ea806e2e8a5"
    "yard"
        "a443b218c8a3b2929670f1519a4dc35456ebd5bb4d57287b65431a0c63a96a5c"
        "8f5ffb26e548de498c1cb0babbee33d7a4e4af0920d83284cbd56c9ad5691a4e"
    "thicket"
        "07066e770047b54aad5f819b2487b6c6f980e4295a0686fcaafec62a13a65d14"
        "a7a36a6f853df75df7e5264911ae69a6c18e58faad775ece11c57534107f45fe"
    "plaza"
        "465ca1f8cc381a5eab724b055f37a92ac16e8d425d0eee371aa8893ff4ab172d"
        "1d07ba0ed0dd9dbddaa38567e2b7e88dda66d91c7160d7ba1cd7580786b147f5"
    "grove-small"
        "e23d19cb5df887e0f639efa590c26ed22570fdeef9041ba6df21aa1e2cf8fb79"
        "e6e2b4cf666d19512156d577ad9b292288b699b08fd863baf078c09bb6132c69"
    "lanterns-small"
        "98986180145dfb1781afab7e6b7e5e84f0e2c52b0914e00e11a4264ada068fe8"
        "e14a960cd0ea3d47d86c9ddd77955b5e24bc54d35354f8d225336fe23a37c644"
    "city-small"
        "f5f21939580981bb7e647e1808c2a22bdb515c02c777cc84873fc8d128fa0002"
        "e82d565713357490684bfc787f614c012239b560791271be2a294a0d66e0618f"
    "thicket-small"
        "9d5c367a0d1b35129d800b2887b30e67f6ccbb7caacc47949da9d51e241f58af"
        "72e910e72fda3b871187e9ebbfdf33a102f0e0c7006601f686ac7c640cc2847f"
    "plaza-small"
        "3d16d79d518169edb24ddd3fdee77202031e804ad206c8a9f4cba734a4d45da7"
        "b866711b3fad89153ba099d2054232617778fa90212d01c721dbdeff278bd584"
    "quarry-small"
        "dec8b2cd9e74d885b5ef41e1ed4c2402b711c85a96f2e7e6e68b2830dd8d67b9"
        "5533aded6221f7989de65cc24f7eb6aa73a3ad7a1b1afd33b063a35c49aee23f"
    "forest-small"
        "c9b22deae95e453ce718541c8ca826129d409a05f022d8eb8da8ae653ebbd180"
        "8c70e09c4623c47a1f6ce54d1a16e96ca336315f616b79e45f5d4489d924d1c2"
    "canyon-small"
        "f460ab1b31e7e7948865e7bdafe82367e11f46c4e14ddc3a5a339b3f869c48e3"
        "504a76446745acababfe2dbb96bfef597fc83bec375fa1ae7df7119cc1f4b693"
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
        // These take long to import, and differ from their small forms only in their numbers.
        let is_dense = |name| ["quarry", "quarry-vast", "forest"].contains(&name);
        // Its bytes depend on the version of the JPEG encoder.
        let is_jpeg = |name| name == "bazaar-small";
        for fixture in dapple_fixtures::all().iter().filter(|it| !it.is_large() && !is_jpeg(it.name)) {
            assert!(
                is_dense(fixture.name) || CASES.iter().any(|case| case.0 == fixture.name),
                "pin {} in {}",
                fixture.name,
                file!()
            );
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
