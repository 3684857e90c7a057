//! Measures a scene, all through its animation.

use glam::{DVec3, Vec2, Vec3Swizzles};

use super::animation::Animation;
use super::bounds::{Bounds, Fit};
use super::error::{Result, require};
use super::nodes::Nodes;
use super::parts::Parts;

/// At how many moments of an animation the scene is measured.
const MEASURED_POSES: u32 = 12;
/// Under a file's camera, a part that reaches this many times farther than the typical triangle
/// is a backdrop, such as a ground plane, and not the subject.
const BACKDROP_DISTANCE: f64 = 8.0;
/// Slices of an outline, from the bottom to the top.
const OUTLINE_BANDS: usize = 64;
/// With more triangles than this in all its poses, a scene's outline is that of its box.
const OUTLINE_TRIANGLES: u64 = 1 << 20;

/// Each measurement leaves the nodes at the animation's start.
pub struct Survey<'a> {
    pub nodes: &'a mut Nodes,
    pub parts: &'a Parts,
    pub animation: &'a Animation,
}

impl Survey<'_> {
    fn pose_count(&self) -> u32 {
        if self.animation.duration > 0.0 { MEASURED_POSES } else { 1 }
    }

    fn each_pose(&mut self, mut visit: impl FnMut(&Nodes)) {
        for pose in (0..self.pose_count()).rev() {
            // The last is just before the loop starts again.
            let share = 0.9999 * f64::from(pose) / f64::from(MEASURED_POSES - 1);
            self.animation.pose(f64::from(self.animation.duration) * share, self.nodes);
            visit(self.nodes);
        }
    }

    /// The box that is framed, lit and shadowed. `camera` is the node of the file's camera.
    pub fn subject(&mut self, camera: Option<usize>) -> Result<Bounds> {
        let parts = self.parts;
        let (mut boxes, mut is_finite) = (vec![Bounds::EMPTY; parts.list.len()], true);
        self.each_pose(|nodes| {
            for (bounds, part) in boxes.iter_mut().zip(&parts.list) {
                let now = parts.bounds(part, nodes);
                is_finite &= now.radius().is_finite();
                *bounds = bounds.union(now);
            }
        });
        require(is_finite, "its transforms give numbers that are not finite")?;
        let whole = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        require(whole.radius().is_normal(), "its scene has no size: all of it is at one point")?;
        let Some(camera) = camera else { return Ok(whole) };

        let eye = self.nodes.worlds[camera].w_axis.truncate();
        let mut reaches: Vec<(f64, u64)> = (boxes.iter().zip(&parts.list))
            .map(|(bounds, part)| (bounds.reach_from(eye), parts.triangles(part)))
            .collect();
        reaches.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = reaches.iter().map(|(_, triangles)| triangles).sum::<u64>().div_ceil(2);
        let median = reaches.into_iter().find(|&(_, triangles)| {
            left = left.saturating_sub(triangles);
            left == 0
        });
        let limit = median.map_or(f64::INFINITY, |(reach, _)| BACKDROP_DISTANCE * reach);
        let near = boxes.into_iter().filter(|bounds| bounds.reach_from(eye) <= limit);
        Ok(Some(near.fold(Bounds::EMPTY, Bounds::union))
            .filter(|near| near.radius().is_normal())
            .unwrap_or(whole))
    }

    /// Circles about the stage's y axis, as radius and height, whose hull holds the scene.
    pub fn outline(&mut self, subject: Bounds) -> Vec<Vec2> {
        let (parts, fit) = (self.parts, Fit::new(subject));
        let half_size = (subject.half_size() * fit.scale).as_vec3();
        let triangles: u64 = parts.list.iter().map(|part| parts.triangles(part)).sum();
        let mut radii = [f32::NEG_INFINITY; OUTLINE_BANDS];
        let band_height = 2.0 * half_size.y / OUTLINE_BANDS as f32;
        if triangles * u64::from(self.pose_count()) > OUTLINE_TRIANGLES {
            radii.fill(half_size.xz().length());
        } else {
            self.each_pose(|nodes| {
                for part in &parts.list {
                    let to_stage = fit.to_stage * parts.to_world(part, nodes);
                    for vertex in parts.posed(part, nodes).vertices {
                        let point =
                            to_stage.transform_point3(DVec3::from(vertex.position)).as_vec3();
                        let band = ((point.y + half_size.y) / band_height) as usize;
                        let radius = &mut radii[band.min(OUTLINE_BANDS - 1)];
                        *radius = radius.max(point.xz().length());
                    }
                }
            });
        }
        let height = |edge: usize| edge as f32 * band_height - half_size.y;
        (radii.into_iter().enumerate().filter(|(_, radius)| radius.is_finite()))
            .flat_map(|(band, radius)| [band, band + 1].map(|edge| Vec2::new(radius, height(edge))))
            .collect()
    }
}
