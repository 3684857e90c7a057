// The sRGB transfer function.
fn encodeSrgb(color: vec3f) -> vec3f {
    let linear = saturate(color);
    let curve = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, 12.92 * linear, linear <= vec3f(0.0031308));
}
