//! Linear depth, which velocity and the depth history hold.

use glam::{Mat4, Vec2, Vec4};

/// Linear depths stop here, so that they fit a 16-bit float.
pub const MAX_LINEAR_DEPTH: f32 = 60_000.0;

/// An orthographic camera has no eye. Depths count from this share of its range before the near
/// plane, which keeps them positive and their ratios meaningful.
const ORTHOGRAPHIC_STANDOFF: f32 = 0.01;

/// Turns one projection's depths into linear ones: the distance along the view direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearDepth {
    /// Its dot product with a clip position's `zw` is the linear depth.
    pub from_clip: Vec2,
    /// Its dot product with `(device depth, 1)` is the reciprocal of the clip position's `w`.
    pub inverse_w: Vec2,
}

impl LinearDepth {
    /// For a perspective projection (finite, infinite or reversed) or an orthographic one.
    pub fn of(projection: Mat4) -> Self {
        if projection.z_axis.w == 0.0 {
            let range = projection.z_axis.z.abs().recip();
            Self { from_clip: range * Vec2::new(1.0, ORTHOGRAPHIC_STANDOFF), inverse_w: Vec2::Y }
        } else {
            // Clip z is `slope * w + offset`.
            let slope = projection.z_axis.z / projection.z_axis.w;
            let offset = projection.w_axis.z - slope * projection.w_axis.w;
            Self { from_clip: Vec2::Y, inverse_w: Vec2::new(1.0, -slope) / offset }
        }
    }

    /// The linear depth of a clip position.
    pub fn at_clip(self, clip: Vec4) -> f32 {
        self.from_clip.dot(Vec2::new(clip.z, clip.w)).min(MAX_LINEAR_DEPTH)
    }

    /// The linear depth of a value in the depth buffer.
    pub fn at_device_depth(self, depth: f32) -> f32 {
        let point = Vec2::new(depth, 1.0);
        (self.from_clip.dot(point) / self.inverse_w.dot(point).max(0.0)).min(MAX_LINEAR_DEPTH)
    }

    /// `from_clip`, then `inverse_w`: the `linearDepth` of the `std/` resolve.
    pub fn to_array(self) -> [f32; 4] {
        [self.from_clip.x, self.from_clip.y, self.inverse_w.x, self.inverse_w.y]
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::{lh, rh};

    use super::*;

    #[test]
    fn clip_and_device_depths_agree_for_every_kind_of_projection() {
        for (projection, forward, standoff) in [
            (rh::proj::vulkan::perspective(1.0, 1.5, 0.1, 200.0), -1.0, 0.0),
            (lh::proj::vulkan::perspective(1.0, 1.5, 0.1, 200.0), 1.0, 0.0),
            (rh::proj::vulkan::perspective_infinite(1.0, 1.5, 0.1), -1.0, 0.0),
            (rh::proj::vulkan::perspective_infinite_reverse(1.0, 1.5, 0.1), -1.0, 0.0),
            (rh::proj::vulkan::orthographic(-1.0, 1.0, -1.0, 1.0, -50.0, 150.0), -1.0, 52.0),
        ] {
            let linear = LinearDepth::of(projection);
            for distance in [0.5, 7.0, 120.0] {
                let clip = projection * Vec4::new(0.2, 0.1, forward * distance, 1.0);
                for depth in [linear.at_clip(clip), linear.at_device_depth(clip.z / clip.w)] {
                    assert!(
                        (depth / (distance + standoff) - 1.0).abs() < 1e-3,
                        "{depth} {distance}"
                    );
                }
            }
        }
    }

    #[test]
    fn infinity_fits_a_half_float() {
        let linear = LinearDepth::of(rh::proj::vulkan::perspective_infinite(1.0, 1.5, 0.1));
        assert_eq!(linear.at_device_depth(1.0), MAX_LINEAR_DEPTH);
    }
}
