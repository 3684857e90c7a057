//! What `rgplay` plays, for programs and tests that play it themselves.

pub mod gltf;
pub mod scenes;
pub mod tubes;
