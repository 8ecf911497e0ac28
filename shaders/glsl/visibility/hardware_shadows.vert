#version 460
// The hardware's vertices for shadow maps. One draw reaches every window. A vertex shader stands for one pipeline.

#include "visibility/hardware_vertex.glsl"

void main() {
    shade_vertex();
}
