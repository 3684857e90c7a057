//! Objects that must outlive the setup that made them.

use std::sync::Arc;

use crate::setup::Setup;
use crate::setup::lasting::{Role, resting_view};
use crate::setup::resources::Stored;
use crate::setup::views::Made;

struct Item {
    /// The frame with whose retirement it is destroyed.
    until: u64,
    _views: Vec<Made>,
    _copies: Arc<[Stored]>,
}

#[derive(Default)]
pub(crate) struct Held(Vec<Item>);

impl Held {
    /// Keeps the exports of `old`, which the host may use until it submits the frame `next`. It
    /// also makes room for the forerunners in `new`, so that no frame needs to allocate.
    pub fn hand_over(&mut self, old: &mut Setup, new: &Setup, next: u64) {
        for touched in &old.touched {
            let lasting = &old.lasting[touched.lasting];
            if matches!(lasting.role, Role::Export(_)) && lasting.state.is_some() {
                let view = resting_view(old.choice.program.graph(), touched.resource);
                let views = view.map(|view| old.views.take(&view)).unwrap_or_default();
                self.0.push(Item { until: next, _views: views, _copies: lasting.copies.clone() });
            }
        }
        self.0.reserve(new.lasting.iter().filter(|it| it.forerunners.is_some()).count());
    }

    /// Keeps forerunners whose contents have been moved by the end of the frame `until`.
    pub fn keep(&mut self, forerunners: &mut Option<Arc<[Stored]>>, until: u64) {
        if let Some(copies) = forerunners.take() {
            self.0.push(Item { until, _views: Vec::new(), _copies: copies });
        }
    }

    pub fn retire(&mut self, frame: u64) {
        self.0.retain(|item| item.until > frame);
    }
}
