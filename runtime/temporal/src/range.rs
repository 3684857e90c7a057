//! Refuses a number outside its range, in the same words wherever it is given.

use std::ops::RangeInclusive;

/// A number that lies outside its range.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{what} is {}, but must be from {} to {}", spelled(*.given), spelled(*.least), spelled(*.most))]
#[non_exhaustive]
pub struct RangeError {
    /// What the message calls it. The name of a field stands in backquotes.
    pub what: &'static str,
    /// The number.
    pub given: f64,
    /// The least that is allowed.
    pub least: f64,
    /// The most.
    pub most: f64,
}

impl RangeError {
    /// Refuses a number outside the range, and NaN.
    pub fn check<T: Into<f64>>(
        what: &'static str,
        given: T,
        range: RangeInclusive<T>,
    ) -> Result<(), Self> {
        let (least, most) = range.into_inner();
        let [given, least, most] = [given, least, most].map(Into::into);
        (least..=most).contains(&given).then_some(()).ok_or(Self { what, given, least, most })
    }
}

/// A fraction that was an `f32` reads as one: 2.1, and not 2.0999999046325684.
fn spelled(number: f64) -> String {
    let narrow = number as f32;
    if f64::from(narrow) == number && number.fract() != 0.0 {
        narrow.to_string()
    } else {
        number.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_they_were_written() {
        let error = RangeError::check("`share`", 2.1_f32, 0.001..=0.98).unwrap_err();
        assert_eq!(error.to_string(), "`share` is 2.1, but must be from 0.001 to 0.98");
        let error = RangeError::check("`count`", 1_u32 << 30, 1..=8).unwrap_err();
        assert_eq!(error.to_string(), "`count` is 1073741824, but must be from 1 to 8");
    }
}
