//! The shaders that move vertices before anything is culled: skinning, morph targets and displacement.
//!
//! A posed instance has a block of memory: its tracks, then its joints' matrices, then each part's boxes and vertices.
//! A part whose colours or UVs are morphed also has those there, with a `Primitive` of its own that points at them.
//! A track is four numbers that a channel can change. Each node has three, and the morph weights follow theirs.

use crate::{
    Ref,
    SetKind::TextureTable,
    declare,
    shared::{Primitive, SceneTables},
};

declare::programs! {
    POSE = "deform/pose.comp" {};
    SKINNING = "deform/skinning.comp" {};
    MORPH_ATTRIBUTES = "deform/morph_attributes.comp" {};
    DISPLACE = "deform/displace.comp" { sets: &[TextureTable], reads_maps: true };
}

declare::shared_limits! {
    /// Joints that one vertex follows: glTF's first two sets.
    INFLUENCES = 8;
    /// Morph targets of one mesh: five times a film-quality face's, and within the loop limit for a thread's vertices.
    MORPH_TARGETS = 4_096;
    /// Nodes from a joint up to its root, which one thread walks.
    JOINT_DEPTH = 1_024;
    /// Clips that one pose blends.
    BLENDED_CLIPS = 4;
    /// Threads in a workgroup of the passes that pose and displace.
    POSE_THREADS = 64;
}

declare::shared_constants! {
    /// How a channel of a clip changes between keys.
    KEYS_STEP = 0;
    KEYS_LINEAR = 1;
    KEYS_CUBIC = 2;
}

declare::shared_structs! {
    /// A joint, or one of its ancestors.
    struct RigNode {
        /// `NONE` for a root.
        parent: u32,
        /// 1 if its tracks are a matrix's rows, and not a translation, a rotation and a scale.
        is_matrix: u32,
    }

    /// One joint of one skin.
    struct RigJoint {
        node_from_mesh: [[f32; 3]; 4],
        /// `NONE` for one that stays where the model is.
        node: u32,
        padding: [u32; 3],
    }

    /// The keys of one track in one clip.
    struct RigChannel {
        track: u32,
        /// A `KEYS_` constant.
        interpolation: u32,
        key_count: u32,
        first_time: u32,
        first_value: u32,
        padding: u32,
    }

    /// What poses one model.
    struct Rig {
        /// Each track where no channel changes it.
        rest: Ref<[f32; 4]>,
        nodes: Ref<RigNode>,
        joints: Ref<RigJoint>,
        /// Where each clip's channels start, and the last one's end. They are in order of track.
        clip_starts: Ref<u32>,
        channels: Ref<RigChannel>,
        times: Ref<f32>,
        values: Ref<[f32; 4]>,
        node_count: u32,
        track_count: u32,
        joint_count: u32,
        padding: u32,
    }

    /// One instance that is posed anew.
    struct Posing {
        block: u64,
        /// `NONE` past the last.
        clips: [u32; 4],
        times: [f32; 4],
        /// How far each clip draws the pose of those before it towards its own.
        shares: [f32; 4],
    }

    /// As `dapple_compiler::Deformation` has them. An array that is empty there is zero here.
    struct Deformation {
        positions: Ref<[f32; 3]>,
        normals: Ref<[f32; 3]>,
        tangents: Ref<[f32; 4]>,
        joints: Ref<u32>,
        weights: Ref<f32>,
        target_positions: Ref<[f32; 3]>,
        target_normals: Ref<[f32; 3]>,
        target_tangents: Ref<[f32; 3]>,
        influences: u32,
        targets: u32,
    }

    /// `pose.comp`, for the instances of one model.
    struct PosePass {
        rig: Rig,
        posings: Ref<Posing>,
        count: u32,
        padding: u32,
    }

    /// `skinning.comp`, for one part of those.
    struct SkinningPass {
        deformation: Deformation,
        primitive: Ref<Primitive>,
        posings: Ref<Posing>,
        /// In bytes from the start of a block.
        weights_offset: u64,
        joints_offset: u64,
        vertices_offset: u64,
        count: u32,
        cluster_count: u32,
    }

    /// As `dapple_compiler::AttributeMorphs` has them. An array that is empty there is zero here.
    struct AttributeMorphs {
        colors: Ref<[f32; 4]>,
        target_colors: Ref<[f32; 4]>,
        uvs: Ref<[f32; 2]>,
        target_uvs: Ref<[f32; 2]>,
    }

    /// `morph_attributes.comp`, for one part of those.
    struct MorphAttributesPass {
        morphs: AttributeMorphs,
        posings: Ref<Posing>,
        /// In bytes from the start of a block.
        weights_offset: u64,
        colors_offset: u64,
        uvs_offset: u64,
        count: u32,
        targets: u32,
        vertex_count: u32,
        /// Of all its sets; zero unless they are morphed.
        uv_count: u32,
    }

    /// An instance whose vertices a custom material moves.
    struct Displaced {
        /// Its primitive's own vertices, or its posed ones. The moved ones go to the instance's.
        rest: u64,
        object: u32,
        padding: u32,
    }

    /// `displace.comp`.
    struct DisplacePass {
        scene: SceneTables,
        /// One for each Y.
        displaced: Ref<Displaced>,
    }
}

// The lengths of the arrays in `Posing` are written out.
const _: () = assert!(limits::BLENDED_CLIPS == 4);
