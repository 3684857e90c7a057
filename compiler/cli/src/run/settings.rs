//! The values of `--set` that are given to each frame: flags, active sizes and rectangles.

use rgraph_plan::{Extent, Graph, Sizes, UnknownName, parse_extent};
use rgraph_runtime::{self as rt, Frame, Rect};

use crate::failure::{Failure, Outcome};

enum Value {
    Flag(bool),
    Active([u32; 2]),
    Rect(Rect),
}

pub struct FrameSettings(Vec<(String, Value)>);

fn rect(text: &str) -> Option<Rect> {
    let parts: Vec<u32> =
        text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    let [x, y, width, height] = parts.try_into().ok()?;
    Some(Rect { x, y, width, height })
}

impl FrameSettings {
    /// Takes its own out of `values`, and leaves those of options and params.
    pub fn take(graph: &Graph, values: &mut Vec<(String, String)>) -> Outcome<Self> {
        let flags = || graph.flags.iter().map(|it| it.name.as_str());
        let extents = || graph.dynamic_extents.iter().map(|it| it.name.as_str());
        let rects = || graph.rects.iter().map(|it| it.name.as_str());
        let configured = || {
            graph
                .options
                .iter()
                .map(|it| it.name.as_str())
                .chain(graph.params.iter().map(|it| it.name.as_str()))
        };
        let mut settings = Vec::new();
        for (name, text) in values.extract_if(.., |(name, _)| !configured().any(|it| it == name)) {
            let (value, form) = match () {
                () if flags().any(|it| it == name) => {
                    (text.parse().ok().map(Value::Flag), "`true` or `false`")
                }
                () if extents().any(|it| it == name) => {
                    (parse_extent(&text).ok().map(Value::Active), "WIDTHxHEIGHT")
                }
                () if rects().any(|it| it == name) => {
                    (rect(&text).map(Value::Rect), "X,Y,WIDTH,HEIGHT")
                }
                () => {
                    let known = configured().chain(flags()).chain(extents()).chain(rects());
                    return Err(UnknownName::new(
                        "option, param, flag, dynamic extent or rect",
                        &name,
                        known,
                    )
                    .into());
                }
            };
            let value = value.ok_or_else(|| {
                Failure::Usage(format!("`{name}` cannot be `{text}`: it takes {form}"))
            })?;
            settings.push((name, value));
        }
        Ok(Self(settings))
    }

    /// Refuses what doesn't fit the allocated size in any declaration of its name.
    pub fn check(&self, graph: &Graph, sizes: &Sizes) -> Outcome {
        for (name, value) in &self.0 {
            let (Rect { x, y, width, height }, rooms): (_, Vec<Extent>) = match *value {
                Value::Flag(_) => continue,
                Value::Active([width, height]) => (
                    Rect { x: 0, y: 0, width, height },
                    graph
                        .dynamic_extents
                        .iter()
                        .filter(|it| it.name == *name)
                        .map(|it| it.allocated)
                        .collect(),
                ),
                Value::Rect(rect) => (
                    rect,
                    graph.rects.iter().filter(|it| it.name == *name).map(|it| it.within).collect(),
                ),
            };
            let side = |axis: usize| {
                rooms
                    .iter()
                    .filter_map(|room| sizes.values[room[axis].index()].to_integer::<u64>())
                    .max()
                    .unwrap_or(0)
            };
            let fits = |start: u32, length: u32, axis| {
                length > 0 && u64::from(start) + u64::from(length) <= side(axis)
            };
            if !fits(x, width, 0) || !fits(y, height, 1) {
                return Err(Failure::Usage(format!(
                    "`{name}` must lie inside {}x{}, and not be empty",
                    side(0),
                    side(1)
                )));
            }
        }
        Ok(())
    }
}

impl rt::Inputs for FrameSettings {
    fn give(&self, frame: &mut Frame<'_>) -> rt::Result<()> {
        self.0.iter().try_for_each(|(name, value)| match value {
            Value::Flag(value) => frame.set_flag(name, *value),
            Value::Active(size) => frame.set_active(name, size),
            Value::Rect(rect) => frame.set_rect(name, *rect),
        })
    }
}
