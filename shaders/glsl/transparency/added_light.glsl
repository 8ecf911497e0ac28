// Light that is added where nothing covers the background.

// The background goes behind the picture after tone mapping, where light with no alpha would be lost. So such light
// takes in as little of the background as will hold it, and the sum is unchanged.
vec4 with_alpha_for_its_light(vec4 color, vec3 background) {
    vec3 needed = (color.rgb - background * color.a) / max(1.0 - background, 0.05);
    float alpha = max(min(max(needed.r, max(needed.g, needed.b)), 1.0), color.a);
    return vec4(color.rgb + background * (alpha - color.a), alpha);
}
