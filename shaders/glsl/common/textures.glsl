// The bound texture table: bindless arrays where the device can index descriptors, and otherwise one material's maps.
// No other shader code knows which.

#include "common/interface.glsl"

// Without indexing, a table holds one material's maps in order, and the alpha test's sampler after theirs.
const uint MASK_SAMPLER = MAP_COUNT;

#if DESCRIPTOR_INDEXING
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 0, binding = 0) uniform texture2D images[TABLE_IMAGES];
layout(set = 0, binding = 1) uniform sampler samplers[TABLE_SAMPLERS];
#define TEXTURE(map, sampler_of_map, slots) \
    nonuniformEXT(sampler2D(images[nonuniformEXT((slots) & 0xffff)], samplers[nonuniformEXT((slots) >> 16)]))
#else
layout(set = 0, binding = 0) uniform texture2D images[MAP_COUNT];
layout(set = 0, binding = 1) uniform sampler samplers[MAP_COUNT + 1];
#define TEXTURE(map, sampler_of_map, slots) sampler2D(images[map], samplers[sampler_of_map])
#endif
