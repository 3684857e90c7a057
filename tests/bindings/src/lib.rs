//! The types of graphs with awkward names. With all that a graph needs, this compiles:
//!
//! ```
//! # use {rgraph_bindings_tests::{mod_, records, records_2}, rgraph_runtime as rt};
//! struct Scene;
//! impl mod_::Passes for Scene {
//!     fn draw(&mut self, _: &mut rt::HostPass<'_>) -> rt::Result<()> { Ok(()) }
//! }
//! fn give(frame: &mut rt::Frame<'_>, screen: rt::ImportImage) -> rt::Result<()> {
//!     frame.upload(mod_::OTHERS)?[0] = records::Option::default();
//!     frame.set(&mod_::Imports { screen })
//! }
//! fn push(pass: &mut rt::HostPass<'_>) -> rt::Result<()> {
//!     pass.push(records_2::NUMBER_PUSH, &records_2::NumberPush::default())
//! }
//! ```
//!
//! A forgotten callback doesn't:
//!
//! ```compile_fail,E0046
//! # use rgraph_bindings_tests::mod_;
//! struct Scene;
//! impl mod_::Passes for Scene {}
//! ```
//!
//! Nor does a forgotten import:
//!
//! ```compile_fail,E0063
//! # use rgraph_bindings_tests::mod_;
//! let imports = mod_::Imports {};
//! ```
//!
//! Nor a record of another layout:
//!
//! ```compile_fail,E0308
//! # use {rgraph_bindings_tests::{mod_, records}, rgraph_runtime as rt};
//! fn give(frame: &mut rt::Frame<'_>) {
//!     frame.upload(mod_::OTHERS).unwrap()[0] = records::Self_::default();
//! }
//! ```
//!
//! Nor another push block, even one of the right size:
//!
//! ```compile_fail,E0277
//! # use {rgraph_bindings_tests::records_2, rgraph_runtime as rt};
//! fn push(pass: &mut rt::HostPass<'_>) -> rt::Result<()> {
//!     pass.push(records_2::NUMBER_PUSH, &[0_u8; size_of::<records_2::NumberPush>()])
//! }
//! ```

#![forbid(unsafe_code)]

rgraph_runtime::include_graphs!();
