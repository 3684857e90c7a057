//! The hazard verifier: a simulation of Vulkan's execution and memory dependencies.
//!
//! It shares no logic with the compiler, and believes neither lifetimes nor reasons.
//!
//! One simulated frame proves all sequences of frames, by induction. A long-lived resource
//! starts in the worst state that its boundary allows and must end within that boundary. Both
//! sides of a history have the same one, as has every variant, so it doesn't matter whether a
//! frame is committed or which variant comes next. Transients start afresh, and their memory is
//! checked against its last holders in this frame and the one before.

mod cell;
mod error;
mod frame;
mod memory;
mod model;

use crate::place::{Effort, place_with};
use crate::sizes::Values;
use crate::{
    Config, ESTIMATE_ALIGNMENT, Expr, Footprint, Graph, Number, Placed, Variant, VariantId,
};
pub use error::{Fault, VerifyError, Violation};
use frame::Frame;
use model::Meanings;

/// The size of every host extent where none is given.
pub const DEFAULT_EXTENT: [u32; 2] = [1920, 1080];

impl Graph {
    /// Proves that a variant, placed as `placed` says, has no hazard in any sequence of frames.
    ///
    /// # Panics
    /// May panic if the graph doesn't [validate](Self::validate).
    pub fn verify(&self, variant: VariantId, placed: &Placed) -> Result<(), VerifyError> {
        self.simulate(&self[variant], placed, &mut Meanings::default())
    }

    /// Validates the graph, then places and verifies each variant with estimated sizes.
    pub fn verify_all(&self) -> Result<(), VerifyError> {
        self.validate()?;
        let mut config = Config::new(self);
        config.default_extents(DEFAULT_EXTENT);
        let values = Values::new(self, &config);
        // A variant must be sound at any size, so one that the defaults don't give is made up.
        let estimates: Vec<u64> = (self.resources.iter())
            .map(|it| match values.size(it) {
                Ok(Some(size)) => size.estimate(it),
                _ => ESTIMATE_ALIGNMENT,
            })
            .collect();
        let mut meanings = Meanings::default();
        self.variants.iter().try_for_each(|variant| {
            let placed = place_with(Effort::FirstFit, variant, u64::MAX, |id| {
                Footprint::estimated(estimates[id.index()])
            })?;
            self.simulate(variant, &placed, &mut meanings)
        })
    }

    fn simulate(
        &self,
        variant: &Variant,
        placed: &Placed,
        meanings: &mut Meanings,
    ) -> Result<(), VerifyError> {
        let mut frame = Frame::new(self, variant, meanings);
        frame.run().and_then(|()| frame.check_memory(placed)).map_err(VerifyError::Hazard)
    }

    /// The value of each expression that has the same one wherever `variant` applies.
    fn known_values(&self, variant: &Variant) -> Vec<Option<Number>> {
        let mut known: Vec<Option<Number>> = vec![None; self.exprs.len()];
        for &(id, count) in &variant.mip_counts {
            known[id.index()] = Some(count.into());
        }
        for (index, &expr) in self.exprs.iter().enumerate() {
            known[index] = known[index].or_else(|| match expr {
                Expr::Const(value) => Some(value),
                Expr::Variable(_) => None,
                Expr::Unary(op, a) => Some(op.apply(known[a.index()]?)),
                Expr::Binary(op, a, b) => Some(op.apply(known[a.index()]?, known[b.index()]?)),
            });
        }
        known
    }
}
