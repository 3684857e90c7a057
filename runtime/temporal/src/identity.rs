//! What tells one view from another.

use std::hash::{DefaultHasher, Hash, Hasher};

/// All of a view's identity but its id. History never passes from one view to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ViewIdentity {
    /// The host's name for the world or map that it shows.
    pub world: u64,
    /// A digest of the views that it is seen through, from [`child`](Self::child); 0 for none.
    pub parents: u64,
    /// The host's own flags.
    pub flags: u32,
    /// The host's name for the surface that it is captured to; 0 for the display.
    pub surface: u64,
}

impl ViewIdentity {
    /// The identity of a view that shows on `surface`, within this one, whose id is `view_id`.
    pub fn child(self, view_id: u64, surface: u64) -> Self {
        let mut digest = DefaultHasher::new();
        (self, view_id).hash(&mut digest);
        Self { parents: digest.finish(), surface, ..self }
    }
}
