#version 460
#extension GL_GOOGLE_include_directive : require
#include "views.glsl"

layout(binding = 1) uniform OldViews { View oldViews[VIEWS]; };
layout(push_constant) uniform Push { uint view; };
layout(location = 0) in vec2 uv;
layout(location = 2) out vec4 velocity;

// The sky needs motion too, or the resolve would keep nothing of it.
void main() {
    vec4 world = vec4(worldAt(views[view], uv, FAR), 1.0);
    velocity = velocityOf(views[view].toClip * world, oldViews[view].toClip * world);
}
