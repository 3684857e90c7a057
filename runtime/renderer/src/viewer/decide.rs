//! What a frame will be: its mode, its path, its camera and the history that it continues. Nothing
//! here changes the viewer, so a frame that is refused leaves no trace.

use rgraph_plan::Missing;
use rgraph_temporal::{
    CameraPose, CaptureState, DebugView, FallbackReason, FrameRequest, LatchedFrame, LinearDepth,
    PixelRect, PresentationKey, RangeError, Resolve, TemporalCapabilities, TemporalHistoryKey,
    TemporalMode, TemporalSetting, evaluate_hzb_history, evaluate_temporal_history,
    select_effective_temporal_mode,
};

use super::{Begun, Shared, Viewer};
use crate::camera::{Camera, FrameView};
use crate::shaders::Lacks;
use crate::shape::GraphChoice;
use crate::timer::FrameTimer;
use crate::{Error, FrameStats, Snapshot, Visibility};

impl Viewer {
    /// Why the Temporal graph can't run, if the settings need it.
    fn fallback(&self, lacks: &Lacks) -> Option<FallbackReason> {
        let allowed = self.config.allowed_capabilities;
        let is_format = |missing: &Missing| matches!(missing, Missing::Format(..));
        let capabilities = TemporalCapabilities {
            compute: allowed.compute && lacks.temporal.iter().all(is_format),
            formats: allowed.formats && !lacks.temporal.iter().any(is_format),
            // No temporal image is larger than `color`, which Off needs too.
            extent: allowed.extent,
            resources: allowed.resources && self.creation_failure.is_none(),
        };
        let scales = self.config.dynamic_resolution.enabled;
        let needed = if scales { TemporalMode::Upscale } else { self.config.temporal_mode };
        select_effective_temporal_mode(needed, capabilities).fallback
    }

    pub fn effective_setting(&self, lacks: &Lacks) -> TemporalSetting {
        let requested = TemporalSetting::new(self.config.temporal_mode, self.config.render_scale);
        requested.ok().filter(|_| self.fallback(lacks).is_none()).unwrap_or(TemporalSetting::OFF)
    }

    fn fallback_reason(&self, lacks: &Lacks) -> Option<String> {
        let reason = self.fallback(lacks)?.to_string();
        let details =
            lacks.temporal.iter().map(Missing::to_string).chain(self.creation_failure.clone());
        Some(details.fold(reason, |text, detail| format!("{text}: {detail}")))
    }

    /// The path that frames take, and why it is not the requested one.
    fn effective_visibility(&self, lacks: &Lacks) -> (Visibility, Option<String>) {
        let has_hzb = self.config.allow_hzb && lacks.hzb.is_empty();
        if has_hzb || self.config.visibility != Visibility::Occlusion {
            return (self.config.visibility, None);
        }
        let details = lacks.hzb.iter().map(|missing| format!(": {missing}"));
        let reason = match self.config.allow_hzb {
            true => "the device cannot build an HZB".to_owned() + &details.collect::<String>(),
            false => "`allow_hzb` rules out an HZB".to_owned(),
        };
        (Visibility::Frustum, Some(reason))
    }

    /// The frame that has begun, or else the next one. It changes nothing.
    pub(super) fn latch(
        &self,
        shared: &Shared,
        capture: bool,
        ui_only: bool,
        jitter: Option<[f32; 2]>,
    ) -> Begun {
        if let Some(mut begun) = self.begun {
            if capture {
                begun.frame.capture_late();
            }
            return begun;
        }
        let mut dynamic_resolution = self.config.dynamic_resolution;
        dynamic_resolution.enabled &= self.fallback(&shared.lacks).is_none();
        let request = FrameRequest {
            output_extent: self.config.output_extent,
            setting: self.effective_setting(&shared.lacks),
            resolve: self.config.resolve,
            dynamic_resolution,
            jitter_phases: self.config.jitter_phases,
            jitter,
            capture,
            ui_only,
            has_timestamps: FrameTimer::is_supported(&shared.gpu),
            samples: &self.executor.samples,
        };
        let graph = match request.setting.mode() {
            TemporalMode::Off if !dynamic_resolution.enabled => {
                GraphChoice::Off { child: self.texture.is_some() }
            }
            _ => GraphChoice::Temporal {
                scale: request.allocated().scale(),
                accumulate: request.accumulates(),
            },
        };
        Begun { frame: self.presenter.begin(&request), graph, samples: request.samples.len() }
    }

    /// The frame's camera, and the resolve that it gets.
    fn camera(
        &self,
        lacks: &Lacks,
        frame: &LatchedFrame,
        snapshot: &Snapshot,
    ) -> Result<(Camera, Option<Resolve>), Error> {
        let (state, output) = (frame.state(), frame.state().output_extent);
        let rect = snapshot.scene_rect.unwrap_or(PixelRect::covering(output));
        if !rect.lies_in(output) {
            return Err(Error::SceneRect { rect, output });
        }
        RangeError::check("`view_model_depth`", snapshot.view_model_depth, 0.001..=1.0)?;
        let resolve = frame.resolve(snapshot.resolve_request.unwrap_or(state.resolve_request()));
        let resolve = resolve.filter(|_| !snapshot.ui_only);
        let key = TemporalHistoryKey {
            setting: self.effective_setting(lacks),
            camera_cut: snapshot.camera_cut,
            view_id: snapshot.view_id,
            output_extent: output,
            scene_rect: rect,
            projection: snapshot.projection,
            shader_generation: self.executor.shaders.generation,
            camera: CameraPose::of(snapshot.view_projection, snapshot.projection)
                .ok_or(Error::Camera)?,
            teleport_limits: self.config.teleport_limits,
            presentation: PresentationKey {
                view_identity: snapshot.view_identity,
                generation: state.generation,
                time: snapshot.time,
                internal_extent: state.internal_extent,
                spatial: self.config.resolve == Resolve::Spatial,
                capture: frame.capture() != CaptureState::None,
                rejected: snapshot.ui_only || resolve != state.resolve,
            },
        };
        let depth = LinearDepth::of(snapshot.projection);
        if depth.at_device_depth(0.0) > depth.at_device_depth(1.0) {
            return Err(Error::ReversedDepth);
        }
        Ok((Camera::new(key, *state, snapshot), resolve))
    }

    /// Decides what the frame takes from the last one. Its counts and times are yet to come.
    pub(super) fn decide(
        &self,
        lacks: &Lacks,
        frame: &LatchedFrame,
        snapshot: &Snapshot,
    ) -> Result<(FrameView, FrameStats), Error> {
        let (current, resolve) = self.camera(lacks, frame, snapshot)?;
        let (visibility, visibility_fallback_reason) = self.effective_visibility(lacks);
        let last = self.previous.map(|(camera, _)| camera);
        let last_hzb = self.previous.filter(|it| it.1 == Visibility::Occlusion).map(|it| it.0);
        let Camera { key, state, .. } = current;
        let color = evaluate_temporal_history(last.map(|it| it.key).as_ref(), &key);
        let builds_hzb = visibility == Visibility::Occlusion;
        let hzb = evaluate_hzb_history(last_hzb.map(|it| it.key).as_ref(), &key, builds_hzb);
        let shows_scene = resolve.is_none() || key.presentation.capture;
        let view = FrameView {
            current,
            previous: last.filter(|_| color.valid),
            previous_hzb: last_hzb.filter(|_| hzb.valid),
            resolve,
            feedback: self.config.feedback,
            reactive_scale: self.config.reactive_scale,
            debug_view: if shows_scene { DebugView::None } else { self.config.debug_view },
        };
        let stats = FrameStats {
            frame: state.frame,
            requested_temporal_mode: self.config.temporal_mode,
            effective_temporal_mode: key.setting.mode(),
            fallback_reason: self.fallback_reason(lacks),
            temporal_history_valid: color.valid,
            temporal_reset_reason: color.reason,
            internal_extent: state.internal_extent,
            output_extent: state.output_extent,
            jitter: state.jitter,
            presentation: frame.status(resolve),
            requested_visibility: self.config.visibility,
            visibility,
            visibility_fallback_reason,
            hzb_history_valid: hzb.valid,
            hzb_reset_reason: hzb.reason,
            objects: snapshot.objects.len(),
            drawn_objects: None,
            emerged_objects: None,
            history_accepted: None,
            history_rejected: None,
            uploaded_instances: 0,
            uploaded_bytes: 0,
            draw_calls: 0,
            graph_passes: Vec::new(),
            gpu_ms: None,
            cpu_ms: 0.0,
            readback_ms: None,
            memory_bytes: 0,
        };
        Ok((view, stats))
    }
}
