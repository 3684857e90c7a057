// A 3x3 tent filter from four bilinear taps, each `reach` texels from the middle along both axes.
fn tent(image: texture_2d<f32>, bilinear: sampler, uv: vec2f, reach: f32) -> vec3f {
    let step = reach / vec2f(textureDimensions(image));
    var sum = vec3f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let offset = 2.0 * vec2f(vec2i(corner % 2, corner / 2)) - 1.0;
        sum += 0.25 * textureSampleLevel(image, bilinear, uv + step * offset, 0.0).rgb;
    }
    return sum;
}
