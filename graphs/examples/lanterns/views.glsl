#include "common.glsl"

layout(binding = 0) uniform Views { View views[VIEWS]; };
