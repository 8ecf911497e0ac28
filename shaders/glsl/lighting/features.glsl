// What a view's lighting has. A pipeline has no code for the rest.

#include "lighting/interface.glsl"

layout(constant_id = 1) const uint LIGHTING = 0;

const bool HAS_ENVIRONMENT = (LIGHTING & LIGHTING_ENVIRONMENT) != 0;
const bool HAS_AREA_LIGHTS = (LIGHTING & LIGHTING_AREA_LIGHTS) != 0;
const bool HAS_TINTS = (LIGHTING & LIGHTING_TINTS) != 0;
