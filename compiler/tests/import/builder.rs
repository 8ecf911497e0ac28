//! Writes small glTF files.

use dapple_compiler::{Artifact, Error, ImportOptions, Primitive, import_bytes};
use serde_json::{Value, json};

pub const PRIMITIVE: &str = "/meshes/0/primitives/0";
pub const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with one primitive. Its positions are accessor 0, and its indices, if any, accessor 1.
    pub fn mesh(positions: &[[f32; 3]], indices: &[u32]) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "buffers": [{}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}]});
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.attribute("POSITION", positions);
        if !indices.is_empty() {
            let accessor = gltf.accessor(bytemuck::cast_slice(indices), 5125, "SCALAR", indices.len());
            gltf.primitive()["indices"] = accessor.into();
        }
        gltf
    }

    pub fn square() -> Self {
        Self::mesh(&SQUARE, &[0, 1, 2, 0, 2, 3])
    }

    /// A square whose base colour is `image`.
    pub fn textured(image: &[u8]) -> Self {
        let mut gltf = Self::square();
        gltf.attribute("TEXCOORD_0", &SQUARE.map(|[x, y, _]| [x, 1.0 - y]));
        let texture = gltf.texture(image);
        gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}));
        gltf
    }

    /// A little of everything that the importer reads.
    pub fn everything() -> Self {
        let mut gltf = Self::textured(&texel([1, 2, 3, 4]));
        gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
        gltf.attribute("COLOR_0", &[[0.5; 4]; 4]);
        gltf.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 4]);
        gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor(&[0; 16], 5121, "VEC4", 4).into();
        let (indices, values) = (gltf.view(&[2]), gltf.view(bytemuck::cast_slice(&[0.5f32; 3])));
        let sparse = json!({"componentType": 5126, "type": "VEC3", "count": 4, "sparse": {"count": 1,
            "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}}});
        let target = gltf.push("accessors", sparse);
        gltf.primitive()["targets"] = json!([{"POSITION": target}]);
        gltf.primitive()["mode"] = 4.into();
        gltf.json["meshes"][0]["weights"] = json!([0.5]);
        let transform =
            json!({"KHR_texture_transform": {"offset": [1, 2], "rotation": 1, "scale": [2, 3], "texCoord": 0}});
        gltf.json["materials"][0] = json!({"alphaMode": "MASK", "alphaCutoff": 0.3, "emissiveFactor": [1, 1, 0],
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
            "normalTexture": {"index": 0, "scale": 2, "extensions": transform},
            "occlusionTexture": {"index": 0, "strength": 0.5},
            "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "metallicFactor": 0, "roughnessFactor": 1}});
        gltf.json["textures"][0]["sampler"] = gltf.push("samplers", json!({"minFilter": 9986, "wrapS": 33071})).into();
        let (times, moves) = (gltf.floats(&[[0.0], [1.0]]), gltf.floats(&[[1.0, 2.0, 3.0]; 2]));
        let matrices = gltf.floats(&[glam::Mat4::IDENTITY.to_cols_array()]);
        let rest = json!({
            "scene": 0, "scenes": [{"nodes": [0, 3]}],
            "nodes": [
                {"mesh": 0, "children": [1, 2], "translation": [1, 2, 3], "rotation": [0, 0, 0, 1], "scale": [1, 2, 1],
                    "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves}}}},
                {"camera": 0, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]},
                {"extensions": {"KHR_lights_punctual": {"light": 0}}},
                {"mesh": 0, "skin": 0, "weights": [1]}],
            "skins": [{"joints": [2], "inverseBindMatrices": matrices}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5, "zfar": 9}},
                {"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 8}}],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "color": [1, 0.5, 0], "intensity": 7,
                "range": 4, "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}}]}},
            "animations": [{"samplers": [{"input": times, "output": moves, "interpolation": "LINEAR"}], "channels": [
                {"sampler": 0, "target": {"node": 2, "path": "scale"}},
                {"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]});
        gltf.json.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        gltf
    }

    /// The same, with what the extensions of the default profile add: every layer, variants, lines and blocks.
    pub fn extended() -> Self {
        let mut gltf = Self::everything();
        let view = gltf.view(&ktx2(8, &[[200, 100, 50, 255], [10, 20, 30, 255]]));
        let image = gltf.push("images", json!({"bufferView": view, "mimeType": "image/ktx2"}));
        let blocks = gltf.push("textures", json!({"extensions": {"KHR_texture_basisu": {"source": image}}}));
        // Each map is told from the others by its offset.
        let map =
            |number: u32| json!({"index": blocks, "extensions": {"KHR_texture_transform": {"offset": [number, 0]}}});
        let mut varnish_normals = map(5);
        varnish_normals["scale"] = json!(-3);
        let layered = json!({"alphaMode": "BLEND", "extensions": {
            "KHR_materials_ior": {"ior": 1.25},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [1, 2, 3], "specularTexture": map(1),
                "specularColorTexture": map(2)},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.25, "clearcoatRoughnessFactor": 0.75, "clearcoatTexture": map(3),
                "clearcoatRoughnessTexture": map(4), "clearcoatNormalTexture": varnish_normals},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 0.5, 1], "sheenRoughnessFactor": 0.125,
                "sheenColorTexture": map(6), "sheenRoughnessTexture": map(7)},
            "KHR_materials_transmission": {"transmissionFactor": 0.375, "transmissionTexture": map(8)},
            "KHR_materials_volume": {"thicknessFactor": 4, "thicknessTexture": map(9), "attenuationDistance": 5,
                "attenuationColor": [1, 0.5, 0.25]},
            "KHR_materials_dispersion": {"dispersion": 6},
            "KHR_materials_iridescence": {"iridescenceFactor": 0.625, "iridescenceIor": 1.75, "iridescenceTexture": map(10),
                "iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 700, "iridescenceThicknessTexture": map(11)},
            "KHR_materials_anisotropy": {"anisotropyStrength": 0.875, "anisotropyRotation": -1, "anisotropyTexture": map(12)}}});
        let layered = gltf.push("materials", layered);
        gltf.json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "plain"}, {"name": "fancy"}]});
        gltf.primitive()["extensions"] =
            json!({"KHR_materials_variants": {"mappings": [{"material": layered, "variants": [1]}]}});
        let outline = gltf.push(
            "meshes",
            json!({"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "mode": 2, "material": 0}]}),
        );
        gltf.json["nodes"][1]["mesh"] = outline.into();
        let (times, weights) = (gltf.floats(&[[0.0], [2.0]]), gltf.floats(&[[0.25], [0.75]]));
        let channels = json!([{"sampler": 0, "target": {"node": 3, "path": "weights"}}]);
        gltf.push("animations", json!({"samplers": [{"input": times, "output": weights}], "channels": channels}));
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        self.json.pointer_mut(PRIMITIVE).unwrap()
    }

    /// Sets or adds the value at a JSON pointer.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let slot = pointer.split('/').skip(1).fold(&mut self.json, |parent, key| match key.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[key],
        });
        *slot = value;
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "type": shape, "count": count}))
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][N.min(5) - 1];
        self.accessor(bytemuck::cast_slice(values.as_flattened()), 5126, shape, values.len())
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(values).into();
    }

    /// Always claims PNG: the bytes decide.
    pub fn texture(&mut self, image: &[u8]) -> usize {
        let view = self.view(image);
        let source = self.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.push("textures", json!({"source": source}))
    }

    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.push("materials", material).into();
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec(&self.json).unwrap();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let length = 28 + json.len() + self.binary.len();
        let headers = [*b"glTF", word(2), word(length), word(json.len()), *b"JSON"];
        [headers.as_flattened(), &json, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn try_import(&self) -> Result<Artifact, Error> {
        load(&self.glb())
    }

    #[track_caller]
    pub fn import(&self) -> Artifact {
        self.try_import().unwrap()
    }

    #[track_caller]
    pub fn geometry(&self) -> Primitive {
        self.import().primitives[0].clone()
    }
}

pub fn load(bytes: &[u8]) -> Result<Artifact, Error> {
    import_bytes("model.glb", bytes, &ImportOptions::default())
}

/// A PNG of one texel.
pub fn texel(rgba: [u8; 4]) -> Vec<u8> {
    png(1, png::ColorType::Rgba, png::BitDepth::Eight, &rgba, |_| {})
}

/// A square KTX2 file in UASTC, with a level of one colour for each of these.
pub fn ktx2(side: u32, levels: &[[u8; 4]]) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    let descriptor = [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX];
    let (count, descriptor_at) = (levels.len() as u32, 80 + 24 * levels.len() as u32);
    let mut words = vec![0, 1, side, side, 0, 0, 1, count, 0, descriptor_at, 44, 0, 0, 0, 0, 0, 0];
    let (data_at, mut data) = ((descriptor_at + 44).next_multiple_of(16), Vec::new());
    for (level, &color) in levels.iter().enumerate() {
        let block = (SOLID_MODE | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes();
        let blocks = block.repeat((side >> level).div_ceil(4).pow(2) as usize);
        words.extend([data_at + data.len() as u32, 0, blocks.len() as u32, 0, blocks.len() as u32, 0]);
        data.extend(blocks);
    }
    words.extend(descriptor);
    let mut file = [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], bytemuck::cast_slice(&words)].concat();
    file.resize(data_at as usize, 0);
    [file, data].concat()
}

/// A PNG of one row.
pub fn png(
    width: u32,
    color: png::ColorType,
    depth: png::BitDepth,
    row: &[u8],
    configure: impl FnOnce(&mut png::Encoder<'_, &mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    configure(&mut encoder);
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    file
}

pub fn warnings(artifact: &Artifact) -> String {
    artifact.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32]) {
    let close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close, "{found:?} is not {expected:?}");
}
