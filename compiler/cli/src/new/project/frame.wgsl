struct Push { amount: f32 }
var<immediate> push: Push;

@group(0) @binding(0) var canvas: texture_storage_2d<rgba16float, write>;
@group(0) @binding(1) var fresh: texture_2d<f32>;
@group(0) @binding(2) var old: texture_2d<f32>;

// In heights of the picture.
const ORBIT = 0.3;
const RADIUS = 0.035;
const BRIGHTNESS = 8.0;

// `amount` is the angle of the first light, in radians.
@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(canvas);
    if any(id.xy >= size) { return; }
    let at = (vec2f(id.xy) + 0.5 - 0.5 * vec2f(size)) / f32(size.y);
    let angles = push.amount + radians(vec3f(0, 120, 240));
    let x = at.x - ORBIT * cos(angles);
    let y = at.y - ORBIT * sin(angles);
    textureStore(canvas, id.xy, vec4f(BRIGHTNESS * exp(-(x * x + y * y) / (RADIUS * RADIUS)), 1));
}

// `amount` is how much of the last frame is kept.
@compute @workgroup_size(8, 8)
fn smear(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(canvas)) { return; }
    let faded = push.amount * textureLoad(old, id.xy, 0);
    textureStore(canvas, id.xy, max(textureLoad(fresh, id.xy, 0), faded));
}

@fragment
fn tonemap(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let light = textureLoad(fresh, vec2u(position.xy), 0).rgb;
    return vec4f(light / (1 + light), 1);
}
