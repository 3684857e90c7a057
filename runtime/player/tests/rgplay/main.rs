//! `rgplay` as a user runs it, and its glTF loader on files that the tests make.

mod cli;
mod faults;
mod file;
mod pictures;
