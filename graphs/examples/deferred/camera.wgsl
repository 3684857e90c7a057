// An orthographic camera that looks down on the town. Lengths are in blocks.

const VIEW_HALF_HEIGHT = 4.5;
const VIEW_DEPTH = 64.0;

// Its columns are the view's right, down and forward, in the world.
const VIEW = mat3x3f(vec3f(0.8, 0.0, -0.6), vec3f(0.36, -0.8, 0.48), vec3f(-0.48, -0.6, -0.64));

fn toClip(world: vec3f, aspect: f32) -> vec4f {
    let view = world * VIEW;
    return vec4f(view.xy / vec2f(aspect, 1.0) / VIEW_HALF_HEIGHT, view.z / VIEW_DEPTH + 0.5, 1.0);
}

// The view position of a pixel with this device depth.
fn toView(pixel: vec2f, depth: f32, size: vec2f) -> vec3f {
    return vec3f((2.0 * pixel - size) / size.y * VIEW_HALF_HEIGHT, (depth - 0.5) * VIEW_DEPTH);
}
