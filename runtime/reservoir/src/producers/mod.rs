//! Who says what there is.

mod solids;
mod tube_field;

pub use self::solids::{SceneProducer, SdfProducer, Solid, Solids};
pub use self::tube_field::TubeField;
use crate::Proposal;

/// Why a producer has no proposals to give.
pub type ProducerError = Box<dyn std::error::Error + Send + Sync>;

/// A source of proposals.
pub trait Producer {
    /// Tells its proposals from those of the frame's other producers, and stays the same from
    /// frame to frame.
    fn key(&self) -> u64;

    /// Adds all that it has in this frame. What it leaves out is gone at once.
    fn propose(&self, proposals: &mut Vec<Proposal>) -> Result<(), ProducerError>;
}

/// A producer's key, and its proposals as they stand.
impl Producer for (u64, Vec<Proposal>) {
    fn key(&self) -> u64 {
        self.0
    }

    fn propose(&self, proposals: &mut Vec<Proposal>) -> Result<(), ProducerError> {
        proposals.extend_from_slice(&self.1);
        Ok(())
    }
}
