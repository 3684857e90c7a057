//! Counts objects of which a device allows only so many at once.

use std::sync::Arc;

use crate::Error;

pub(crate) struct Quota {
    /// Each share is a clone of this.
    shares: Arc<()>,
    most: u32,
    limit: &'static str,
    what: &'static str,
}

/// Room for one object, until it is dropped.
pub(crate) struct Share(#[expect(dead_code, reason = "it counts by being there")] Arc<()>);

impl Quota {
    /// `most` is the device's `limit` on the number of `what`.
    pub fn new(what: &'static str, limit: &'static str, most: u32) -> Self {
        Self { shares: Arc::default(), most, limit, what }
    }

    pub fn take(&self) -> Result<Share, Error> {
        let share = Share(self.shares.clone());
        let taken = Arc::strong_count(&self.shares) as u64 - 1;
        Error::within(taken, self.most, self.limit, || format!("the number of {}", self.what))?;
        Ok(share)
    }
}
