//! The self-test's scenes: a square that moves before a wall, in two frames.

use std::f32::consts::{FRAC_PI_2, PI};
use std::fmt;

use glam::camera::rh::proj::vulkan::perspective;
use glam::{Mat4, Quat, Vec3, vec3};
use rgraph_temporal::ImageOrigin;

use crate::{
    Material, MeshId, MotionDomain, Object, PixelRect, RendererConfig, Snapshot, TemporalMode,
    Visibility,
};

/// The moving square's place in a snapshot's objects.
pub const SUBJECT: usize = 0;
const SUBJECT_DEPTH: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    RightAndDown,
    LeftAndUp,
    Rotation,
    CameraAndJitter,
    PreviousWNegative,
    HalfOccluded,
    ScaledScissor,
    PreviousPerspective,
    CurrentPerspective,
}

const CASES: [(Case, &str); 9] = [
    (Case::RightAndDown, "translation right and down"),
    (Case::LeftAndUp, "translation left and up"),
    (Case::Rotation, "rotation"),
    (Case::CameraAndJitter, "camera and jitter"),
    (Case::PreviousWNegative, "previous w negative"),
    (Case::HalfOccluded, "half occluded"),
    (Case::ScaledScissor, "scaled scissor"),
    (Case::PreviousPerspective, "perspective in previous w"),
    (Case::CurrentPerspective, "perspective in current w"),
];

/// Each size at each origin. Between them, they take every path.
const SETUPS: [([u32; 2], ImageOrigin, Visibility); 4] = [
    ([80, 64], ImageOrigin::TopLeft, Visibility::Direct),
    ([80, 64], ImageOrigin::BottomLeft, Visibility::Frustum),
    ([118, 74], ImageOrigin::TopLeft, Visibility::Occlusion),
    ([118, 74], ImageOrigin::BottomLeft, Visibility::Direct),
];

#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    pub case: Case,
    name: &'static str,
    size: [u32; 2],
    origin: ImageOrigin,
    visibility: Visibility,
}

impl fmt::Display for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, size: [width, height], visibility, .. } = self;
        let origin = if self.origin == ImageOrigin::TopLeft { "top" } else { "bottom" };
        write!(f, "{name}, {width}x{height}, origin at the {origin}, {visibility}")
    }
}

impl Fixture {
    pub fn all() -> impl Iterator<Item = Self> {
        SETUPS.into_iter().flat_map(|(size, origin, visibility)| {
            CASES.map(|(case, name)| Self { case, name, size, origin, visibility })
        })
    }

    /// Of its two frames.
    pub fn jitters(&self) -> [[f32; 2]; 2] {
        if self.case == Case::CameraAndJitter { [[0.3, -0.2], [-0.25, 0.4]] } else { [[0.0; 2]; 2] }
    }

    /// With these, sprites change no velocity.
    pub fn config(&self) -> RendererConfig {
        let (temporal_mode, render_scale) = match self.case {
            Case::ScaledScissor => (TemporalMode::Upscale, 0.5),
            _ => (TemporalMode::Taa, 1.0),
        };
        RendererConfig {
            temporal_mode,
            render_scale,
            visibility: self.visibility,
            reactive_scale: 0.0,
            shadow_size: crate::config::MIN_SHADOW_SIZE,
            ..RendererConfig::new(self.size)
        }
    }

    /// Under scaling its numbers are even, so that pixels lie alike on both sides of each sample.
    pub fn rect(&self) -> PixelRect {
        let [width, height] = self.size;
        match self.case {
            Case::ScaledScissor => PixelRect { x: 6, y: 4, width: width - 12, height: height - 8 },
            _ => PixelRect::covering(self.size),
        }
    }

    /// The frame before, and the frame that is measured. `square` is [`Mesh::square`](crate::Mesh::square).
    pub fn frames(&self, square: MeshId) -> [Snapshot; 2] {
        let size = self.rect().size();
        let projection = self.origin.matrix(perspective(FRAC_PI_2, size.x / size.y, 0.1, 100.0));
        // The world's units in one pixel, at the subject's depth.
        let unit = 2.0 * SUBJECT_DEPTH / size.y;
        let placed = |turn: Quat, x: f32, y: f32, depth: f32| {
            let scale = (0.75 * size * unit).extend(1.0);
            Mat4::from_scale_rotation_translation(scale, turn, vec3(x * unit, -y * unit, -depth))
        };
        let shifted = |x, y| placed(Quat::IDENTITY, x, y, SUBJECT_DEPTH);
        let turned = |turn| placed(turn, 1.0, -1.0, SUBJECT_DEPTH);
        let (rest, tilted) =
            (shifted(0.0, 0.0), turned(Quat::from_scaled_axis(vec3(0.02, 0.03, 0.0))));
        let models = match self.case {
            Case::RightAndDown | Case::HalfOccluded | Case::ScaledScissor => {
                [rest, shifted(3.5, 2.0)]
            }
            Case::LeftAndUp => [rest, shifted(-2.0, -4.5)],
            Case::Rotation => [rest, turned(Quat::from_rotation_z(0.03))],
            Case::CameraAndJitter => [rest; 2],
            Case::PreviousWNegative => {
                [placed(Quat::from_rotation_y(PI), 1.0, 0.0, -SUBJECT_DEPTH), rest]
            }
            Case::PreviousPerspective => [tilted, rest],
            Case::CurrentPerspective => [rest, tilted],
        };
        let moved = Mat4::from_rotation_y(0.02) * Mat4::from_translation(vec3(-0.2, 0.15, 0.05));
        let views = [
            Mat4::IDENTITY,
            if self.case == Case::CameraAndJitter { moved } else { Mat4::IDENTITY },
        ];

        // The other origin turns every triangle over.
        let material = Material { two_sided: true, ..Material::unlit(Vec3::ONE) };
        let scenery = |center: Vec3, side: f32| Object {
            id: None,
            mesh: square,
            transform: Mat4::from_translation(center) * Mat4::from_scale(Vec3::splat(side)),
            material: Material { domain: MotionDomain::StaticWorld, ..material },
        };
        [0, 1].map(|frame| {
            let subject = Object { id: Some(1), mesh: square, transform: models[frame], material };
            let mut objects = vec![subject, scenery(vec3(0.0, 0.0, -10.0), 60.0)];
            if self.case == Case::HalfOccluded {
                objects.push(scenery(vec3(-5.0, 0.0, -2.0), 10.0));
            }
            Snapshot {
                objects,
                scene_rect: Some(self.rect()),
                ..Snapshot::new(views[frame], projection)
            }
        })
    }
}
