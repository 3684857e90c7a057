#version 460
layout(local_size_x = 1) in;
layout(binding = 0) uniform samplerCube sky;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform sampler2D painted;
layout(binding = 3) uniform utextureBuffer texels;
layout(binding = 4) uniform usampler2D source;
layout(binding = 5) readonly buffer Hits { uint hits[]; };
layout(binding = 6, r32ui) readonly uniform uimage2D kept;
layout(binding = 7) uniform Tally { uint tally; };
layout(binding = 8) buffer Answers { uint answers[]; };
layout(push_constant) uniform Push { int shift; uint frames; uint lastWidth; };

uint lit(float layer) { return uint(textureGrad(shadows, vec4(0.5, 0.5, layer, 0.5), vec2(0), vec2(0))); }

void main() {
    answers[0] = hits[0];
    answers[1] = tally;
    answers[2] = uint(round(255 * textureLod(sky, vec3(0, 1, 0), 1).r));
    answers[3] = lit(0) + WEIGHT * lit(1);
    answers[4] = packUnorm4x8(textureLod(painted, vec2(2), 0));
    answers[5] = texelFetch(texels, 7).z;
    answers[6] = textureLod(source, vec2(1.5), 0).x + shift;
    answers[7] = imageLoad(kept, ivec2(0)).x;
    answers[8] = frames;
    answers[9] = lastWidth;
}
