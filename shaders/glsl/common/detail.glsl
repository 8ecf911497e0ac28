// Chooses an object's cut through its hierarchy of clusters. Threads decide alone and never compare notes, so all of it
// is `precise`: a group's clusters and those that replace them must get the same answer.

#include "common/paging.glsl"
#include "common/view.glsl"

// Takes from an error what rounding could add to it, where one sphere stands for those within it.
const float ERROR_SLACK = 0.999;
// Leaves keep their cover at every level, and that is most of what their shadows show. So those allow more error.
const float DAPPLE_ERROR = 1.5;

// In pixels: what a paged primitive is coarsened from, if a view allows less.
const float LEAST_COARSENED_ERROR = 1.0 / 16.0;

// The error that a view allows an object, in the object's own space. It grows with W, as a pixel does.
struct Tolerance {
    // Gives W from a point.
    vec4 w;
    float w_per_length;
    float least_w;
    // Zero draws the finest level.
    float error_per_w;
};

// The most that a matrix lengthens anything, or more if it shears (Gershgorin's bound).
float stretch_of(mat3 m) {
    precise vec3 across = abs(m[0].x * m[1].x + m[0].y * m[1].y + m[0].z * m[1].z) * vec3(1.0, 1.0, 0.0)
        + abs(m[0].x * m[2].x + m[0].y * m[2].y + m[0].z * m[2].z) * vec3(1.0, 0.0, 1.0)
        + abs(m[1].x * m[2].x + m[1].y * m[2].y + m[1].z * m[2].z) * vec3(0.0, 1.0, 1.0);
    mat3 rows = transpose(m);
    precise vec3 sums = rows[0] * rows[0] + rows[1] * rows[1] + rows[2] * rows[2] + across;
    return sqrt(max(sums.x, max(sums.y, sums.z)));
}

bool is_rigid(Object object) {
    return (object.flags & (OBJECT_POSED | OBJECT_DISPLACED)) == 0;
}

Tolerance even_tolerance(float error) {
    return Tolerance(vec4(0.0), 0.0, 1.0, error);
}

// A deformed object has vertices for one cut alone, so every view draws that.
Tolerance tolerance_of(View view, Object object) {
    if ((object.flags & OBJECT_HAS_DETAIL) == 0 || !is_rigid(object)) {
        return even_tolerance(object.deformed_error);
    }
    mat4x3 m = object.world_from_local;
    vec4 row = transpose(view.clip_from_relative)[3];
    vec3 turned = transform_vector(mat4x3(transpose(mat3(m))), row.xyz);
    precise vec3 offset = (m[3] - view.origin) * row.xyz, squares = turned * turned;
    precise float at_origin = offset.x + offset.y + offset.z + row.w, slope = sqrt(squares.x + squares.y + squares.z);
    bool casts_dapple = view.casters != 0 && (object.flags & OBJECT_IS_FOLIAGE) != 0;
    precise float error = view.detail_error * (casts_dapple ? DAPPLE_ERROR : 1.0);
    uint coarsening = HAS_PAGED_GEOMETRY ? object.primitive.at[0].coarsening : 0;
    error = coarsening > 0 ? max(error, LEAST_COARSENED_ERROR) * float(1u << coarsening) : error;
    precise float per_w = error / max(view.focal_length * stretch_of(mat3(m)), 1e-30);
    // Even the finest level may have to be stood in for.
    per_w = is_paged(object) ? max(per_w, 1e-30) : per_w;
    return Tolerance(vec4(turned, at_origin), slope, view.near_w, per_w);
}

// At a sphere's nearest point; or with a negative radius, at its furthest.
float allowed_error(Tolerance tolerance, vec4 sphere) {
    precise vec4 terms = vec4(tolerance.w.xyz, -tolerance.w_per_length) * sphere;
    precise float w = terms.x + terms.y + terms.z + tolerance.w.w + terms.w;
    precise float error = max(w, tolerance.least_w) * tolerance.error_per_w;
    return min(error, 1e30);
}

// The first cluster that a cut may have, and one past the last.
uvec2 cut_range(Tolerance tolerance, Primitive primitive) {
    if (tolerance.error_per_w == 0.0) {
        return uvec2(0, primitive.cluster_count);
    }
    // An orthographic view's error, like a deformed object's, is exactly the same everywhere.
    float slack = tolerance.w_per_length == 0.0 ? 1.0 : ERROR_SLACK;
    precise float error = allowed_error(tolerance, primitive.sphere) * slack;
    uint step = floatBitsToUint(error) >> DETAIL_STEP_SHIFT;
    return primitive.ranges.at[min(max(primitive.first_step, step) - step, DETAIL_STEPS - 1)];
}

// With `stands_in`, a cluster whose finer page is not on the device has no error. One that is not there itself is
// replaced at any error.
void load_paged_cut(Primitive primitive, bool is_of_pages, uint cluster, bool stands_in, inout ClusterCut cut) {
    ClusterLink link = load_link(primitive, is_of_pages, cluster);
    GeometryPage own = primitive.pages.at[link.page], finer = primitive.pages.at[link.made_from];
    bool is_coarser = cluster >= primitive.cluster_count, has_error = is_coarser && (!stands_in || finer.address != 0);
    cut = ClusterCut(
        finer.sphere, own.sphere, has_error ? finer.error : 0.0, own.address != 0 ? own.error : 0.0,
        is_coarser ? finer.level : 0, 0);
}

bool is_paged(Primitive primitive) {
    return HAS_PAGED_GEOMETRY && primitive.page_flags != 0;
}

ClusterCut load_cut(Primitive primitive, uint cluster, bool stands_in) {
    ClusterCut cut = primitive.cuts.at[is_paged(primitive) ? 0 : cluster];
    if (is_paged(primitive)) {
        load_paged_cut(primitive, is_paged(primitive), cluster, stands_in, cut);
    }
    return cut;
}

// For a cluster of the range. Lavapipe loads even in a branch that is not taken, so a primitive with one level has the
// address of something else there, and its first record is read.
bool is_in_cut(Tolerance tolerance, Primitive primitive, uint cluster) {
    bool is_finest = tolerance.error_per_w == 0.0;
    ClusterCut cut = load_cut(primitive, is_finest ? 0 : cluster, true);
    return is_finest || (cut.error <= allowed_error(tolerance, cut.sphere)
        && cut.replacement_error > allowed_error(tolerance, cut.replacement_sphere));
}

// The clusters that a view must look at. The coarsest levels form a chain, of one cluster each. If a range starts with
// that, either one of the chain is the whole cut, or none of it is needed but the last, to stand in for pages.
uvec2 cut_candidates(Tolerance tolerance, Primitive primitive) {
    uvec2 range = cut_range(tolerance, primitive);
    uint end = min(range.y, primitive.chain.y);
    bool has_chain = tolerance.error_per_w != 0.0 && range.x == primitive.chain.x && range.x < end;
    uint finest = has_chain ? end - 1 : 0;
    ClusterCut cut = load_cut(primitive, finest, false);
    if (!has_chain || cut.error > allowed_error(tolerance, cut.sphere)) {
        return uvec2(has_chain ? end - uint(is_paged(primitive)) : range.x, range.y);
    }
    while (finest > range.x && cut.replacement_error <= allowed_error(tolerance, cut.replacement_sphere)) {
        cut = load_cut(primitive, --finest, false);
    }
    return uvec2(finest, finest + 1);
}

// While pages are streamed, a cluster that is too coarse may stand in for finer ones, or have to ask for its own page.
bool may_be_in_cut(Tolerance tolerance, RunBounds run, bool is_streamed) {
    return (is_streamed || run.error * ERROR_SLACK <= allowed_error(tolerance, run.sphere * vec4(1.0, 1.0, 1.0, -1.0)))
        && run.replacement_error > allowed_error(tolerance, run.sphere) * ERROR_SLACK;
}

// Whether a cluster of the range for the first error is in the cut for that, for the second, or for any between.
bool is_in_any_cut(vec2 errors, Primitive primitive, uint cluster) {
    ClusterCut cut = primitive.cuts.at[errors.y == 0.0 ? 0 : cluster];
    return errors.y == 0.0 || (cut.error <= errors.y && cut.replacement_error > errors.x);
}
