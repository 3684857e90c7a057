//! A renderer on rgraph's Off and Temporal graphs.
//!
//! It only feeds the embedded plans: every barrier and image layout comes from them.
//!
//! | To | Start with |
//! |---|---|
//! | Render scenes on a device of its own | [`Renderer`], which takes a [`Snapshot`] for each frame |
//! | Anti-alias and upscale an engine's own frames | [`Upscaler`] |
//! | Draw a [`Ui`] in another graph | [`UiPainter`] |
//!
//! Settings and snapshots gain fields over time, so end their literals with `..` and a constructor.
//!
//! ```
//! use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
//! use glam::{Mat4, Vec3, vec3};
//! use rgraph_renderer::*;
//!
//! let config = RendererConfig { temporal_mode: TemporalMode::Taa, ..RendererConfig::new([64, 48]) };
//! let mut renderer = Renderer::new(config)?;
//! let mesh = renderer.add_mesh(&Mesh::cube())?;
//!
//! let view = look_at_mat4(vec3(1.0, 1.5, 2.0), Vec3::ZERO, Vec3::Y);
//! let mut snapshot = Snapshot::new(view, perspective(1.0, 64.0 / 48.0, 0.1, 100.0));
//! let material = Material::matte(srgb(0xe2583e));
//! snapshot.objects.push(Object { id: Some(1), mesh, transform: Mat4::IDENTITY, material });
//! snapshot.readback = true;
//!
//! renderer.render(&snapshot)?;
//! let frame = renderer.finish()?.remove(0);
//! assert_eq!(frame.picture.unwrap().rgba.len(), 64 * 48 * 4);
//! # Ok::<(), Error>(())
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod arena;
mod assets;
mod batches;
mod camera;
mod config;
mod contents;
mod draws;
mod error;
mod executor;
mod font;
mod lights;
mod mesh;
mod painter;
mod posed;
mod record;
mod renderer;
mod scene;
mod self_test;
mod shaders;
mod shape;
mod snapshot;
mod stats;
mod target;
mod texture;
mod timer;
mod tracker;
mod ui;
mod upload;
mod upscaler;
mod viewer;

pub use assets::{MeshId, TextureId};
pub use config::{RendererConfig, Visibility};
pub use error::Error;
pub use font::TextSize;
pub use glam;
pub use mesh::{Mesh, Vertex};
pub use painter::{UiFrame, UiPainter};
pub use renderer::Renderer;
pub use rgraph_host::{self as host, prepare_validation};
pub use rgraph_runtime as runtime;
pub use rgraph_temporal::{
    CaptureState, ControllerStatus, DebugView, DynamicResolution, FrameState, ImageOrigin,
    MotionConventions, MotionCounts, MotionDomain, MotionSign, MotionSource, MotionUnits,
    ParseNameError, PixelRect, PresentationStatus, RangeError, ReactiveRect, ReactiveRegions,
    Resolve, ResolveRequest, SampleStatus, ScaleDecision, ScaleError, TeleportLimits,
    TemporalCapabilities, TemporalMode, TemporalResetReason, TemporalSetting, ViewIdentity,
};
pub use self_test::{FixtureResult, SELF_TEST_TOLERANCE};
pub use snapshot::{
    AlphaMode, Cone, Influence, Light, Material, Object, Pose, Skin, Sky, Snapshot, Sprite, Sun,
    srgb,
};
pub use stats::{FinishedFrame, FrameStats, PassStats, Picture, SceneBuffers};
pub use texture::{Sampling, Wrap};
pub use tracker::{InstanceTracker, InstanceUpdate};
pub use ui::{Ui, UiImage, UiVertex};
pub use upscaler::{
    ColorRange, InputState, RecordedUpscale, UpscaleError, UpscaleFrame, UpscaleImages, Upscaler,
    UpscalerConfig,
};
