//! What the verifier reports.

use std::fmt;

use crate::{InvalidPlan, Layout, PlaceError, Scope};

/// Why a plan is not safe to run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum VerifyError {
    #[error("the plan is invalid: {0}")]
    Invalid(#[from] InvalidPlan),
    #[error(transparent)]
    Place(#[from] PlaceError),
    #[error(transparent)]
    Hazard(Box<Violation>),
}

/// The first hazard of a variant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Violation {
    /// What goes wrong.
    pub fault: Fault,
    /// The resource and range, as [`Graph::describe_slice`](crate::Graph::describe_slice) has it.
    pub slice: String,
    /// The pass in or before which it goes wrong; `None` for the end of the frame.
    pub pass: Option<String>,
    /// What it clashes with, in words.
    pub earlier: Option<String>,
    /// The variant, as [`Graph::describe_variant`](crate::Graph::describe_variant) has it.
    pub variant: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pass {
            Some(pass) => write!(f, "`{}` at pass `{pass}`: {}", self.slice, self.fault)?,
            None => write!(f, "`{}` at the end of the frame: {}", self.slice, self.fault)?,
        }
        if let Some(earlier) = &self.earlier {
            write!(f, "; it clashes with {earlier}")?;
        }
        match self.variant.as_str() {
            "" => Ok(()),
            variant => write!(f, " (with {variant})"),
        }
    }
}

/// A kind of hazard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Fault {
    #[error("read after write, with no dependency that makes the write visible")]
    ReadAfterWrite,
    #[error("write after read, with no dependency between them")]
    WriteAfterRead,
    #[error("write after write, with no memory dependency between them")]
    WriteAfterWrite,
    #[error("a layout transition doesn't wait for an earlier access")]
    TransitionRace,
    #[error("it should be in layout {expected}, but is in {actual}")]
    Layout { expected: Layout, actual: Layout },
    #[error("the pass writes it and also uses it in another way")]
    Feedback,
    #[error("two barriers of one batch name it, and one of them is a transition")]
    BatchRace,
    #[error("it is read, but nothing has written it")]
    ReadOfUnwritten,
    #[error("it is read, but its contents were discarded")]
    ReadOfDiscarded,
    #[error("its contents must last, but were discarded")]
    ContentsLost,
    #[error("it is not ready for {0}, as promised for after the frame")]
    Exit(Scope),
    #[error("the scope {0} names an access that its stages can't make, or lacks a needed one")]
    Scope(Scope),
    #[error("it is touched before a barrier has taken over its memory")]
    MemoryNotTaken,
    #[error("it takes over its memory a second time")]
    MemoryTakenTwice,
    #[error("it has no place within a heap")]
    NotPlaced,
    #[error("its memory is still in use")]
    Overlap,
    #[error("it takes over memory without waiting for the last holder")]
    MemoryRace,
}
