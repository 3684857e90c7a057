//! `rgplay` as a user runs it, and its glTF loader on files that the tests make.

mod cli;
#[cfg(target_os = "linux")]
mod desktop;
mod export;
#[cfg(target_os = "linux")]
mod failures;
mod faults;
mod file;
mod pictures;
mod presentation;
mod tools;
mod tubes;

#[cfg(target_os = "linux")]
mod window;
