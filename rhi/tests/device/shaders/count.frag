#version 460
#extension GL_EXT_buffer_reference : require

const uint WIDTH = 4;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words pixels; };

void main() { atomicAdd(pixels.at[uint(gl_FragCoord.y) * WIDTH + uint(gl_FragCoord.x)], 1); }
