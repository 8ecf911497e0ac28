// The push constants of whichever rasteriser is being compiled. The hardware's shaders define VARYING.

#include "visibility/interface.glsl"

#ifdef VARYING
layout(push_constant, scalar) uniform Push { HardwarePass pass; };
#elif defined(UNLISTED)
layout(push_constant, scalar) uniform Push { UnlistedPass pass; };
#else
layout(push_constant, scalar) uniform Push { RasterPass pass; };
#endif
