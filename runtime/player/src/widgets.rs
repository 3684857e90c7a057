//! The rows that a stage's part of the overlay is made of.

use std::fmt::Display;
use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{ComboBox, Grid, RichText, Slider, SliderClamping, Ui};
use rgraph_renderer::PassStats;
use serde::Serialize;

const LABEL_WIDTH: f32 = 72.0;

/// A table for the rows below. `name` tells it from the panel's other tables.
pub fn rows(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui)) {
    Grid::new(name).num_columns(2).min_col_width(LABEL_WIDTH).spacing([6.0, 2.0]).show(ui, add);
}

fn row<T>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let result = add(ui);
    ui.end_row();
    result
}

/// A button for each value. It says whether the user took another.
pub fn choice<T: Copy + PartialEq + Display>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    values: impl IntoIterator<Item = T>,
) -> bool {
    let before = *value;
    row(ui, label, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            buttons(ui, value, values);
        })
    });
    *value != before
}

/// The same as a drop-down list, for more values than fit a row.
pub fn menu<T: Copy + PartialEq + Display>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    values: impl IntoIterator<Item = T>,
) {
    let list = ComboBox::from_id_salt(label).selected_text(value.to_string());
    row(ui, label, |ui| list.show_ui(ui, |ui| buttons(ui, value, values)));
}

fn buttons<T: Copy + PartialEq + Display>(
    ui: &mut Ui,
    value: &mut T,
    values: impl IntoIterator<Item = T>,
) {
    values.into_iter().for_each(|it| _ = ui.selectable_value(value, it, it.to_string()));
}

/// It leaves a value outside the range alone until the user moves it.
pub fn slider<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    enabled: bool,
    value: &mut T,
    range: RangeInclusive<T>,
) {
    let slider = Slider::new(value, range).clamping(SliderClamping::Edits);
    row(ui, label, |ui| ui.add_enabled(enabled, slider));
}

pub fn switch(ui: &mut Ui, label: &str, value: &mut bool, text: &str) {
    row(ui, label, |ui| ui.checkbox(value, text));
}

pub fn fact(ui: &mut Ui, label: &str, text: impl Into<String>) {
    row(ui, label, |ui| ui.label(RichText::new(text).strong()));
}

pub fn extent([width, height]: [u32; 2]) -> String {
    format!("{width}×{height}")
}

/// An enum's value, as the profile spells it.
pub fn name_of(value: impl Serialize) -> String {
    let value = serde_json::to_value(value).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}

/// The time of each pass and of the frame, and the memory of the graph and of everything.
pub fn costs(ui: &mut Ui, passes: &[PassStats], cpu_ms: f64, graph_bytes: u64, all_bytes: u64) {
    let figure = |ui: &mut Ui, label: &str, value: Option<f64>, unit: &str| {
        let text = value.map_or("not timed".into(), |value| format!("{value:8.2} {unit}"));
        row(ui, label, |ui| ui.label(RichText::new(text).monospace().strong()));
    };
    let mebibytes = |bytes: u64| Some(bytes as f64 / f64::from(1 << 20));
    ui.separator();
    ui.spacing_mut().interact_size.y = 0.0;
    rows(ui, "costs", |ui| {
        passes.iter().for_each(|pass| figure(ui, &pass.name, pass.gpu_ms, "ms"));
        figure(ui, "All passes", passes.iter().map(|pass| pass.gpu_ms).sum(), "ms");
        figure(ui, "CPU", Some(cpu_ms), "ms");
        figure(ui, "Graph memory", mebibytes(graph_bytes), "MiB");
        figure(ui, "All memory", mebibytes(all_bytes), "MiB");
    });
}
