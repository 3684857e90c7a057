//! What the compiler refuses, with `rgc::limit`, so that no input takes unbounded time.

/// Bytes of graph text, with all that it uses.
pub const SOURCE_BYTES: usize = 16 << 20;
/// Words, paths and symbols in that text. Parsing costs time and memory for each.
pub const TOKENS: usize = 2_000_000;
/// Files that a graph file uses, directly or not.
pub const FILES: usize = 1024;
/// Brackets or blocks inside one another; also calls, lists, records and constants.
pub const NESTING: usize = 32;
/// Operators and selectors in one expression.
pub const OPERATORS: usize = 128;
/// Operations from a run-time value down to its deepest operand.
pub const EXPRESSION_DEPTH: u32 = 512;
/// Operators that wait for one another, through constants that are declared further down.
pub const EVALUATION_DEPTH: u32 = 192;
/// Graphs of one file.
pub const GRAPHS: usize = 256;
/// Passes of one variant, after unrolling.
pub const PASSES: usize = 100_000;
/// Resources, samplers and calls of one variant, after unrolling.
pub const DECLARATIONS: u64 = 200_000;
/// Bytes of one name.
pub const NAME_BYTES: usize = 255;
/// Errors raised, counting each loop turn, call and variant that repeats one.
pub const REPEATS: usize = 50_000;
/// Statements and operators of one variant, after unrolling.
pub const STEPS: u64 = 4_000_000;
/// The same over all variants.
pub const TOTAL_STEPS: u64 = 40_000_000;
/// Combinations of options and mip counts.
pub const VARIANTS: usize = 4096;
/// Conditions of `when` among the passes that touch one resource.
pub const CONDITIONS: usize = 10;
/// Accesses of one variant, counted once for each separately tracked range that they cover.
pub const TRACKED_ACCESSES: u64 = 4_000_000;
/// Bytes of one record or one buffer element.
pub const RECORD_BYTES: u32 = 1 << 30;
/// Fields of one record, with those of the records in it.
pub const RECORD_FIELDS: u32 = 4096;
/// Layers of one image, and descriptors in one array that the graph fills.
pub const ARRAY_LENGTH: u32 = 2048;
/// Descriptor sets of one pipeline.
pub const SETS: u32 = 32;
/// Bytes of one push block.
pub const PUSH_BYTES: u32 = 4096;
/// Colour attachments of one pass.
pub const COLOR_ATTACHMENTS: usize = 8;
/// Diagnostics of one file.
pub const DIAGNOSTICS: usize = 500;
/// Flags, params and host extents of one graph.
pub const INPUTS: usize = 4096;
/// Options of one graph.
pub const OPTIONS: usize = 64;
/// Accesses by the shaders of one pass.
pub const ACCESSES: usize = 1024;
