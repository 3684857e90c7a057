#version 460

layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Histogram { uint histogram[32]; };
layout(binding = 1) buffer Exposure { float exposure; };
layout(push_constant) uniform Push { uint settled; };

void main() {
    vec2 sum = vec2(0.0);
    for (uint bin = 0; bin < 32; bin++) sum += float(histogram[bin]) * vec2(float(bin) + 0.5, 1.0);
    float wanted = 0.13 / exp2(sum.x / sum.y / 4.0 - 7.0);
    exposure = settled != 0 ? mix(exposure, wanted, 0.05) : wanted;
}
