#version 460

layout(binding = 0) uniform sampler2D frosted;
layout(binding = 1) readonly buffer Histogram { uint histogram[32]; };
layout(push_constant) uniform Push { vec2 size; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// In picture heights.
const vec2 HALF_PANEL = vec2(0.2, 0.07), HALF_CHART = vec2(0.178, 0.048);
const float MARGIN = 0.035, ROUNDING = 0.02;

// The histogram, on frosted glass in the lower right corner.
void main() {
    vec2 at = (uv - 1.0) * size / size.y + MARGIN + HALF_PANEL;
    float outside = length(max(abs(at) - HALF_PANEL + ROUNDING, 0.0)) - ROUNDING;
    if (outside * size.y > 0.5) discard;
    uint tallest = 1;
    for (uint bin = 0; bin < 32; bin++) tallest = max(tallest, histogram[bin]);
    vec2 chart = 0.5 + vec2(0.5, -0.5) * at / HALF_CHART;
    float height = float(histogram[uint(clamp(chart.x * 32.0, 0.0, 31.0))]) / float(tallest);
    bool isBar = all(lessThan(abs(at), HALF_CHART)) && chart.y < max(height, 0.04);
    vec3 bar = mix(vec3(0.2, 0.25, 0.7), vec3(1.0, 0.7, 0.3), chart.x);
    vec3 glass = 0.3 * texture(frosted, uv).rgb + 0.01;
    color = vec4(isBar ? bar : glass, min(0.5 - outside * size.y, 1.0));
}
