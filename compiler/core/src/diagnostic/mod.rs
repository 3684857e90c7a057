//! Errors and warnings, as callers get them.

mod fix;
mod problem;
mod render;
mod report;

use std::fmt;

use rgraph_spirv::{Location, ShaderError, line_at};

pub use fix::{Edit, Fix};
pub(crate) use fix::{HOLE, Suggestion, guesses};
pub(crate) use problem::{Outcome, Problem, did_you_mean, listed, nearest};
pub(crate) use report::Report;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name, without `rgc::`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    /// The graph file cannot be read.
    Io "io",
    /// The text breaks the grammar, or a statement stands where it cannot.
    Syntax "syntax",
    /// A name that nothing declares.
    UnknownName "unknown_name",
    /// A name, or a statement that may stand once, given twice.
    DuplicateName "duplicate_name",
    /// A value of the wrong kind, or one that is needed earlier than it is known.
    TypeMismatch "type_mismatch",
    /// A read of what nothing has written, or an export left unwritten.
    ReadBeforeWrite "read_before_write",
    /// `previous()` or `valid()` of a resource that keeps no earlier frame.
    NotHistory "not_history",
    /// A history that is read, but written in no variant.
    HistoryUnwritten "history_unwritten",
    /// `after` against the data flow, or a declaration that needs itself.
    Cycle "cycle",
    /// An `assert … before …` that dependencies don't force.
    Order "order",
    /// Any other false `assert`.
    Contract "contract",
    /// Attachments, or the sides of a copy, of different sizes or sample counts.
    ExtentMismatch "extent_mismatch",
    /// A format that no device allows for an access.
    FormatUse "format_use",
    /// Accesses of one pass that race with each other.
    Feedback "feedback",
    /// A mip, layer, element or value out of range.
    Range "range",
    /// A write by a pass that is not the resource's owner.
    Owner "owner",
    /// A write to `previous()` or to an upload.
    ReadOnly "read_only",
    /// A shader that is missing, doesn't compile or lacks the entry point.
    Shader "shader",
    /// A shader variable with no resource, or a resource with no variable.
    Unbound "unbound",
    /// An access that differs from what the shader does.
    AccessMismatch "access_mismatch",
    /// An image whose format, sample type or dimension differs from the shader's.
    FormatMismatch "format_mismatch",
    /// A set, binding or descriptor type that differs from the layout's.
    AbiSet "abi_set",
    /// A push block whose size differs from the layout's.
    AbiPush "abi_push",
    /// A stride or a field that differs from the record's.
    AbiRecord "abi_record",
    /// Outputs of one stage that don't fit the inputs of the next.
    StageInterface "stage_interface",
    /// Input past a stated limit.
    Limit "limit",
    /// A pass that is culled in every variant.
    UnusedPass "unused_pass",
    /// A write that is overwritten unread.
    DeadWrite "dead_write",
    /// Fields of one type that a record and a shader have in different orders.
    FieldOrder "field_order",
}

impl Code {
    /// Whether it lets the graph compile.
    pub fn is_warning(self) -> bool {
        matches!(self, Self::UnusedPass | Self::DeadWrite | Self::FieldOrder)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rgc::{}", self.name())
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its kind.
    pub code: Code,
    /// What is wrong, and in which variants if not in all.
    pub message: String,
    /// What to type.
    pub help: String,
    /// The places involved, the one to mend first.
    pub labels: Vec<Label>,
    /// Changes that would mend it, the likeliest first.
    pub fixes: Vec<Fix>,
}

impl From<ShaderError> for Diagnostic {
    fn from(ShaderError { message, labels, help }: ShaderError) -> Self {
        let labels = labels.into_iter().map(|(location, text)| Label { location, text }).collect();
        Self { code: Code::Shader, message, help, labels, fixes: Vec::new() }
    }
}

/// A remark on a place in a graph or a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place.
    pub location: Location,
    /// The remark.
    pub text: String,
}

impl Label {
    /// Where it starts, both counted from 1; the column in characters.
    pub fn line_column(&self) -> (usize, usize) {
        let (text, start) = (&self.location.file.text, self.location.range.start);
        let (line, line_start) = line_at(text.as_bytes(), start);
        (line, text[line_start..start].chars().count() + 1)
    }
}
