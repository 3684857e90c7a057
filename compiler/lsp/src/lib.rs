//! The language server for `.rgraph` files, which `rgc lsp` runs.
//!
//! One thread answers each message in turn, and checks graphs whenever none is waiting. All that it
//! knows of the language comes from `rgraph-compiler`.
//!
//! [`serve_stdio`] runs it for an editor, and [`serve`] on any connection.

#![forbid(unsafe_code)]

mod complete;
mod diagnostics;
mod disk;
mod hover;
mod library;
mod navigate;
mod rename;
mod server;
mod symbols;
mod text;
mod uri;
mod workspace;

pub use lsp_server;
pub use server::{BoxError, serve, serve_stdio};
pub use uri::file_uri;
