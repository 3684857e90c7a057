//! One frame's camera, as the shaders see it.

use glam::{DMat4, DVec3, Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use rgraph_graphs::records::{SkyPush, SpatialFrame, TemporalFrame, View};
use rgraph_temporal::{
    DebugView, FrameState, LinearDepth, PixelRect, Resolve, TemporalHistoryKey,
    jitter_view_projection,
};

use crate::Snapshot;

/// Bits of `View::flags`.
const PREVIOUS_VIEW_VALID: u32 = 1;
const PREVIOUS_HZB_VALID: u32 = 2;

/// A camera with its jitter and its viewport.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub key: TemporalHistoryKey,
    pub state: FrameState,
    /// The scene rectangle in internal pixels.
    pub viewport: PixelRect,
    /// With the jitter.
    pub view_projection: Mat4,
    /// The share of the depth range that view models get.
    view_model_depth: f32,
}

impl Camera {
    pub fn new(key: TemporalHistoryKey, state: FrameState, snapshot: &Snapshot) -> Self {
        let viewport = key.scene_rect.to_internal(key.output_extent, active_extent(&state));
        let view_projection =
            jitter_view_projection(snapshot.view_projection, state.jitter.into(), viewport.size());
        Self { key, state, viewport, view_projection, view_model_depth: snapshot.view_model_depth }
    }

    /// The share of the depth range that an object gets.
    pub fn depth_share(&self, view_model: bool) -> f32 {
        if view_model { self.view_model_depth } else { 1.0 }
    }

    /// The reciprocal of the near plane's distance; 0 for an orthographic camera.
    pub fn inverse_near(&self) -> f32 {
        if self.key.projection.z_axis.w == 0.0 { 0.0 } else { self.linear_depth().inverse_w.y }
    }

    pub fn linear_depth(&self) -> LinearDepth {
        LinearDepth::of(self.key.projection)
    }

    /// The eye, or with w = 0 the direction towards an orthographic camera.
    pub fn eye(&self) -> Vec4 {
        let projection = self.key.projection;
        if projection.z_axis.w == 0.0 {
            (self.key.camera.z_axis * -projection.z_axis.z.signum()).extend(0.0)
        } else {
            self.key.camera.eye.extend(1.0)
        }
    }

    fn clip_to_world(&self) -> DMat4 {
        self.view_projection.as_dmat4().inverse()
    }

    fn jitter_uv(&self) -> Vec2 {
        Vec2::from(self.state.jitter) / self.viewport.size()
    }
}

/// The part of the scene's images that a frame uses. One with only UI latches the output's size,
/// and draws nothing in them.
pub(crate) fn active_extent(state: &FrameState) -> [u32; 2] {
    [0, 1].map(|axis| state.internal_extent[axis].min(state.allocated_extent[axis]))
}

/// This frame's camera, and the last one's for each history that this frame continues.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameView {
    pub current: Camera,
    /// For motion and colour.
    pub previous: Option<Camera>,
    /// For the HZB.
    pub previous_hzb: Option<Camera>,
    /// What turns its scene into the picture.
    pub resolve: Option<Resolve>,
    pub feedback: f32,
    pub reactive_scale: f32,
    pub debug_view: DebugView,
}

impl FrameView {
    /// `hzb_levels` is 0 if the frame has no HZB.
    pub fn record(&self, hzb_levels: u32) -> View {
        let previous = self.previous.or(self.previous_hzb).unwrap_or(self.current);
        let hzb_size = |camera: Option<Camera>| {
            let viewport = camera.filter(|_| hzb_levels > 0).map(|camera| camera.viewport);
            viewport
                .map_or([0; 4], |it| [it.width.div_ceil(2), it.height.div_ceil(2), hzb_levels, 0])
        };
        let flags = self.previous.map_or(0, |_| PREVIOUS_VIEW_VALID)
            | self.previous_hzb.map_or(0, |_| PREVIOUS_HZB_VALID);
        let viewport = |camera: Camera| camera.viewport.to_array().map(|pixels| pixels as f32);
        View {
            view_projection: self.current.view_projection.to_cols_array_2d(),
            previous_view_projection: previous.view_projection.to_cols_array_2d(),
            viewport: viewport(self.current),
            previous_viewport: viewport(previous),
            hzb_size: hzb_size(Some(self.current)),
            previous_hzb_size: hzb_size(self.previous_hzb),
            flags: [
                flags,
                self.current.inverse_near().to_bits(),
                self.current.view_model_depth.to_bits(),
                previous.view_model_depth.to_bits(),
            ],
        }
    }

    pub fn temporal_frame(&self) -> TemporalFrame {
        let previous = self.previous.unwrap_or(self.current);
        TemporalFrame {
            internal_rect: self.current.viewport.to_array(),
            output_rect: self.current.key.scene_rect.to_array(),
            linear_depth: self.current.linear_depth().to_array(),
            jitter: self.current.state.jitter,
            jitter_velocity: (self.current.jitter_uv() - previous.jitter_uv()).to_array(),
            feedback: self.feedback,
            ..TemporalFrame::default()
        }
    }

    pub fn spatial_frame(&self) -> SpatialFrame {
        SpatialFrame {
            scene_rect: self.current.viewport.to_array(),
            output_rect: self.current.key.scene_rect.to_array(),
            jitter: self.current.state.jitter,
            ..SpatialFrame::default()
        }
    }

    pub fn sky_push(&self, to_sun: Vec3) -> SkyPush {
        let to_world = self.current.clip_to_world();
        let ray = |x: f64, y: f64| {
            let at_depth = |depth| to_world.project_point3(DVec3::new(x, y, depth));
            (at_depth(0.9) - at_depth(0.0)).as_vec3()
        };
        let center = ray(0.0, 0.0);
        let rays = Mat3::from_cols(ray(1.0, 0.0) - center, ray(0.0, 1.0) - center, center);
        let reprojection = self.previous.map_or(Mat3::ZERO, |previous| {
            let to_previous = (previous.view_projection.as_dmat4() * to_world).as_mat4();
            let far = to_previous.z_axis + to_previous.w_axis;
            Mat3::from_cols(to_previous.x_axis.xyw(), to_previous.y_axis.xyw(), far.xyw())
        });
        SkyPush {
            ray: padded_columns(rays / center.length()),
            reprojection: padded_columns(reprojection),
            light_direction: to_sun.to_array(),
            far_depth: self.current.linear_depth().at_device_depth(1.0),
        }
    }
}

/// A `mat3` as shaders store it.
fn padded_columns(matrix: Mat3) -> [[f32; 4]; 3] {
    matrix.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0])
}
