//! The overlay's controls and status for the Off and Temporal graphs.

use egui::Ui;
use rgraph_renderer::{
    DebugView, FrameStats, RendererConfig, Resolve, TemporalMode, TemporalResetReason, Visibility,
};

use crate::arguments::DEFAULT_UPSCALE;
use crate::widgets::{self, choice, extent, fact, slider};

/// They hold nothing themselves, so they cannot disagree with `config`.
pub fn controls(ui: &mut Ui, config: &mut RendererConfig, counts: &mut bool) {
    use TemporalMode::{Off, Taa, Upscale};
    use Visibility::{Direct, Frustum, Occlusion};
    widgets::rows(ui, "controls", |ui| {
        if choice(ui, "Mode", &mut config.temporal_mode, [Off, Taa, Upscale]) {
            config.render_scale =
                if config.temporal_mode == Upscale { DEFAULT_UPSCALE } else { 1.0 };
        }
        let scales = config.temporal_mode == Upscale && !config.dynamic_resolution.enabled;
        slider(ui, "Scale", scales, &mut config.render_scale, 0.5..=0.99);
        choice(ui, "Visibility", &mut config.visibility, [Direct, Frustum, Occlusion]);
        let dynamic = &mut config.dynamic_resolution;
        widgets::switch(ui, "Resolution", &mut dynamic.enabled, "dynamic");
        if dynamic.enabled {
            slider(ui, "Budget, ms", true, &mut dynamic.budget_ms, 0.0..=50.0);
            slider(ui, "Least, %", true, &mut dynamic.min_percent, 50..=dynamic.max_percent);
            slider(ui, "Most, %", true, &mut dynamic.max_percent, dynamic.min_percent..=100);
        }
        if config.temporal_mode != Off {
            choice(ui, "Resolve", &mut config.resolve, Resolve::ALL.iter().copied());
        }
        if resolves(config) {
            widgets::menu(ui, "Debug view", &mut config.debug_view, DebugView::ALL.iter().copied());
        }
        widgets::switch(ui, "Counts", counts, "read back");
    });
}

/// Whether the scene goes through a resolve, which only the Temporal graph has.
pub fn resolves(config: &RendererConfig) -> bool {
    config.temporal_mode != TemporalMode::Off || config.dynamic_resolution.enabled
}

/// How a frame fell short of what was asked for.
pub fn fallbacks(stats: &FrameStats) -> impl Iterator<Item = String> {
    let mode = stats.fallback_reason.iter().map(|it| format!("rendered as off, because {it}"));
    let path = stats.visibility_fallback_reason.iter();
    mode.chain(path.map(|it| format!("rendered with {}, because {it}", stats.visibility)))
}

/// What the finished frames have told.
#[derive(Default)]
pub struct Seen {
    pub last: Option<FrameStats>,
    /// A reset lasts one frame, which is too short to read.
    reset: Option<(u64, TemporalResetReason)>,
}

impl Seen {
    pub fn add(&mut self, stats: FrameStats) -> &FrameStats {
        if !stats.temporal_history_valid {
            // What keeps no history has none to reset.
            let reset = Some((stats.frame, stats.temporal_reset_reason));
            self.reset = reset.filter(|it| it.1 != TemporalResetReason::Unsupported);
        }
        self.last.insert(stats)
    }
}

pub fn status(ui: &mut Ui, seen: &Seen, counts: bool, all_memory: u64) {
    let Some(stats) = &seen.last else { return };
    ui.separator();
    widgets::rows(ui, "status", |ui| {
        fact(ui, "Effective", format!("{}, {}", stats.effective_temporal_mode, stats.visibility));
        let [internal, output] = [stats.internal_extent, stats.output_extent].map(extent);
        fact(ui, "Extents", format!("{internal} » {output}"));
        let controller = stats.presentation.controller;
        if controller.active {
            let (percent, budget) = (controller.percent, controller.budget_ms);
            fact(ui, "Dynamic", format!("{percent}% for {budget:.1} ms, {}", controller.decision));
        }
        fact(ui, "Jitter", format!("{:+.3}, {:+.3}", stats.jitter[0], stats.jitter[1]));
        fact(ui, "History", if stats.temporal_history_valid { "used" } else { "not used" });
        if let Some((frame, reason)) = seen.reset {
            fact(ui, "Last reset", format!("{}, frame {frame}", widgets::name_of(reason)));
        }
        if let Some(drawn) = stats.drawn_objects.filter(|_| counts) {
            fact(ui, "Objects", format!("{drawn} of {} drawn", stats.objects));
        }
        if let Some((accepted, rejected)) =
            stats.history_accepted.zip(stats.history_rejected).filter(|_| counts)
        {
            fact(ui, "Accepted", format!("{accepted} pixels"));
            fact(ui, "Rejected", format!("{rejected} pixels"));
        }
    });
    fallbacks(stats).for_each(|text| _ = ui.colored_label(ui.visuals().warn_fg_color, text));
    ui.collapsing("Status", |ui| ui.strong(stats.presentation.to_string()));
    widgets::costs(ui, &stats.graph_passes, stats.cpu_ms, stats.memory_bytes, all_memory);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn showing_the_controls_changes_no_setting() {
        for (temporal_mode, render_scale) in
            [(TemporalMode::Taa, 1.0), (TemporalMode::Upscale, 0.995_123_456)]
        {
            let mut given =
                RendererConfig { temporal_mode, render_scale, ..RendererConfig::new([8, 8]) };
            given.dynamic_resolution.enabled = temporal_mode == TemporalMode::Taa;
            given.dynamic_resolution.budget_ms = 123.456_789;
            let (mut config, context) = (given, egui::Context::default());
            let mut output =
                context.run_ui(Default::default(), |ui| controls(ui, &mut config, &mut false));
            output.textures_delta.clear();
            assert!(config == given && !output.shapes.is_empty());
        }
    }
}
