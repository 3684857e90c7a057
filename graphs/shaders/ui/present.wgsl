// Copies the picture to the screen. What the picture doesn't reach is black.

struct PresentPush {
    screenIsSrgb: u32,
}

var<immediate> push: PresentPush;
@group(0) @binding(0) var color: texture_2d<f32>;

@fragment
fn fragmentMain(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    var shown = vec3f(0.0);
    if all(pixel < textureDimensions(color)) {
        shown = textureLoad(color, pixel, 0).rgb;
    }
    // The picture is encoded already, and such a screen encodes it again.
    if push.screenIsSrgb != 0u {
        shown = select(pow((shown + 0.055) / 1.055, vec3f(2.4)), shown / 12.92, shown <= vec3f(0.04045));
    }
    return vec4f(shown, 1.0);
}
