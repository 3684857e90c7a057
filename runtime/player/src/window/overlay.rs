//! The overlay: the stage's panel, the keys, and what the player has to say.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Align2, Area, Context, Frame, Id, Order, Theme, Ui, ViewportId};
use winit::event::WindowEvent;
use winit::window::Window;

use super::input::{HELP, Input, Wishes};
use super::painting::Painting;
use crate::failure::Failure;
use crate::progress::tell;
use crate::stage::Stage;
use crate::widgets;

const MARGIN: f32 = 8.0;
const PANEL_WIDTH: f32 = 270.0;
const NOTICE_TIME: Duration = Duration::from_secs(4);
/// Every Vulkan device takes images of this side.
const MAX_TEXTURE_SIDE: usize = 4096;

pub struct Overlay {
    state: egui_winit::State,
    window: Arc<Window>,
    input: Input,
    pub painting: Painting,
    shown: bool,
    /// Why the bundles on disk are not the ones that run. It shows even without the panel.
    refusal: Option<String>,
    notice: Option<(String, Instant)>,
}

impl Overlay {
    pub fn new(window: Arc<Window>) -> Self {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        context.global_style_mut(|style| style.interaction.selectable_labels = false);
        let (scale, side) = (Some(window.scale_factor() as f32), Some(MAX_TEXTURE_SIDE));
        let state = egui_winit::State::new(context, ViewportId::ROOT, &window, scale, None, side);
        let (input, painting) = Default::default();
        Self { state, window, input, painting, shown: true, refusal: None, notice: None }
    }

    pub fn note(&mut self, event: &WindowEvent) {
        _ = self.state.on_window_event(&self.window, event);
    }

    /// Shows a line for a moment, and prints it.
    pub fn say(&mut self, text: String) {
        tell(format_args!("{text}"));
        self.notice = Some((text, Instant::now()));
    }

    /// Says how a reload went. A refusal stays until one succeeds.
    pub fn report_reload(&mut self, outcome: Result<(), Failure>) {
        self.refusal = outcome.err().map(|failure| format!("not reloaded: {failure}"));
        self.notice = None;
        match &self.refusal {
            Some(text) => tell(format_args!("{text}")),
            None => self.say("reloaded".into()),
        }
    }

    /// Takes the input of the last `elapsed` seconds, and lays out the next frame's overlay.
    pub fn run(&mut self, stage: &mut dyn Stage, elapsed: f32) -> Result<Wishes, Failure> {
        let (context, input) =
            (self.state.egui_ctx().clone(), self.state.take_egui_input(&self.window));
        let mut wishes = None;
        let mut output = context.run_ui(input, |ui| {
            // egui may lay a frame out twice, and the input belongs to the first time.
            let read = self.input.read(ui, elapsed);
            wishes.get_or_insert(read);
            if self.shown
                && let Err(failure) = panel(ui, stage)
            {
                self.say(format!("not changed: {failure}"));
            }
            self.messages(ui);
        });
        self.state
            .handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        self.painting.update(&context, output)?;
        let wishes = wishes.unwrap_or_default();
        self.shown ^= wishes.toggle_overlay;
        Ok(wishes)
    }

    fn messages(&self, ui: &Ui) {
        let notice = self.notice.as_ref().filter(|it| self.shown && it.1.elapsed() < NOTICE_TIME);
        if notice.is_none() && self.refusal.is_none() {
            return;
        }
        let width = (ui.max_rect().width() - PANEL_WIDTH - 8.0 * MARGIN).max(PANEL_WIDTH);
        // An area is placed by the size that it had, so each text gets its own.
        let area = Area::new(Id::unique((&self.refusal, notice.map(|it| &it.0))))
            .anchor(Align2::RIGHT_BOTTOM, [-MARGIN; 2]);
        area.order(Order::Foreground).interactable(false).fade_in(false).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width(width);
                if let Some(text) = &self.refusal {
                    ui.colored_label(ui.visuals().error_fg_color, text);
                }
                if let Some((text, _)) = notice {
                    ui.strong(text);
                }
            })
        });
    }
}

fn panel(ui: &Ui, stage: &mut dyn Stage) -> Result<(), Failure> {
    let mut outcome = Ok(());
    let window = egui::Window::new("rgplay").anchor(Align2::LEFT_TOP, [MARGIN; 2]).resizable(false);
    let room = ui.max_rect().height() - 8.0 * MARGIN;
    window.default_width(PANEL_WIDTH).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_width(PANEL_WIDTH);
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
            outcome = ui.scope(|ui| stage.panel(ui)).inner;
            ui.separator();
            ui.weak(stage.device_name());
            ui.collapsing("Keys", |ui| {
                widgets::rows(ui, "keys", |ui| {
                    HELP.iter().for_each(|it| widgets::fact(ui, it.0, it.1))
                });
            });
        });
    });
    outcome
}
