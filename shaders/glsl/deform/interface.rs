//! The shaders that move vertices before anything is culled: skinning, morph targets and displacement.
//!
//! A posed instance has a block of memory: its tracks, then its joints' matrices, then each object's cluster AABBs and
//! vertices. An object whose colours or UVs are morphed also has those there, with a `Primitive` that points at them. A
//! track is four numbers that an animation channel can change. Each node has three, and the morph weights follow.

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
    /// A view's `deformation`: the wave of `wobble.glsl`.
    VIEW_WOBBLES = 1;

    /// How a channel of a clip is interpolated between its keys.
    KEYS_STEP = 0;
    KEYS_LINEAR = 1;
    KEYS_CUBIC = 2;

    /// The size of a `GivenMatrix`.
    GIVEN_MATRIX_WORDS = 12;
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
        /// The joint's node; `NONE` for a joint that stays where the model is.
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

    /// One model's skeleton and animation clips.
    struct Rig {
        /// Each track's value where no channel changes it.
        rest: Ref<[f32; 4]>,
        nodes: Ref<RigNode>,
        joints: Ref<RigJoint>,
        /// Where each clip's channels start, and where the last clip's end. A clip's channels are sorted by track.
        clip_starts: Ref<u32>,
        channels: Ref<RigChannel>,
        times: Ref<f32>,
        values: Ref<[f32; 4]>,
        node_count: u32,
        track_count: u32,
        joint_count: u32,
        padding: u32,
    }

    /// A node's transform, but for its rotation. W is unused.
    struct Bone {
        translation: [f32; 4],
        scale: [f32; 4],
    }

    /// A joint's skinning matrix from the CPU.
    struct GivenMatrix {
        model_from_mesh: [[f32; 3]; 4],
    }

    /// What takes the place of one instance's clips. An address is zero if there is nothing of its kind, and a value
    /// whose first number has the bits of `NONE` is left to the clips.
    struct Given {
        /// For each of the rig's nodes, and of any length.
        rotations: Ref<[f32; 4]>,
        /// For the first `bone_count` nodes. The others that have a rotation are otherwise at rest.
        bones: Ref<Bone>,
        /// For each number of the weights' tracks.
        weights: Ref<f32>,
        /// For each joint.
        matrices: Ref<GivenMatrix>,
        bone_count: u32,
        padding: u32,
    }

    /// One instance to pose in this frame.
    struct Posing {
        /// The address of the instance's block of memory.
        block: u64,
        /// Zero if the CPU has nothing for it.
        given: Ref<Given>,
        /// The clips that it blends, and then `NONE`.
        clips: [u32; 4],
        times: [f32; 4],
        /// Each clip's weight against the blend of those before it.
        shares: [f32; 4],
    }

    /// A primitive's rest pose, skin and morph targets, from `dapple_compiler::Deformation`. An empty array's address
    /// is zero.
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

    /// `skinning.comp`, for one primitive of the posed instances of one model.
    struct SkinningPass {
        deformation: Deformation,
        primitive: Ref<Primitive>,
        posings: Ref<Posing>,
        /// In bytes from the start of a block.
        weights_offset: u64,
        joints_offset: u64,
        vertices_offset: u64,
        count: u32,
        /// How many the range for the first error has.
        cluster_count: u32,
        /// The cuts for these errors, and for all between them, are deformed.
        errors: [f32; 2],
    }

    /// A primitive's morphed colours and UVs, from `dapple_compiler::AttributeMorphs`. An empty array's address is
    /// zero.
    struct AttributeMorphs {
        colors: Ref<[f32; 4]>,
        target_colors: Ref<[f32; 4]>,
        uvs: Ref<[f32; 2]>,
        target_uvs: Ref<[f32; 2]>,
    }

    /// `morph_attributes.comp`, for one primitive of the posed instances of one model.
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
        /// The number of UVs in all its sets; zero unless they are morphed.
        uv_count: u32,
    }

    /// An object whose vertices a custom material moves.
    struct Displaced {
        /// The address of the vertices to move: its primitive's, or its posed ones. The results go to the object's
        /// `vertices`.
        rest: u64,
        /// As `SkinningPass::errors`.
        errors: [f32; 2],
        object: u32,
        padding: u32,
    }

    /// `displace.comp`.
    struct DisplacePass {
        scene: SceneTables,
        /// The objects to displace, with one for each Y of the dispatch.
        displaced: Ref<Displaced>,
    }
}

// The lengths of the arrays in `Posing` are written out.
const _: () = assert!(limits::BLENDED_CLIPS == 4);
