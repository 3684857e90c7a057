//! Exact arithmetic for extents.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub};
use serde::{Deserialize, Serialize};

/// Numerators and denominators stay below this, so that rounding cannot overflow.
const EXACT_LIMIT: u128 = 1 << 120;
/// No longer decimal is read exactly.
const MAX_EXACT_CHARS: usize = 128;

/// A rational number, exact for as long as it fits in 120 bits.
///
/// Past that, and after a division by zero, it is an inexact float. No size accepts one.
///
/// ```
/// # use rgraph_plan::Number;
/// let scaled = Number::from(450) * Number::from(0.54_f32);
/// assert_eq!(scaled.ceil().to_integer(), Some(243));
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Number(Repr);

#[derive(Clone, Copy, Debug)]
enum Repr {
    Exact(Ratio<i128>),
    Inexact(f64),
}

impl Number {
    /// Zero, and `false`.
    pub const ZERO: Self = Self(Repr::Exact(Ratio::new_raw(0, 1)));
    /// One, and `true`.
    pub const ONE: Self = Self(Repr::Exact(Ratio::new_raw(1, 1)));

    fn exact(ratio: Ratio<i128>) -> Option<Self> {
        let fits = |part: &i128| part.unsigned_abs() < EXACT_LIMIT;
        (fits(ratio.numer()) && fits(ratio.denom())).then_some(Self(Repr::Exact(ratio)))
    }

    fn integer(value: i128) -> Self {
        Self::exact(Ratio::new_raw(value, 1)).unwrap_or(Self(Repr::Inexact(value as f64)))
    }

    /// Whether no rounding went into it.
    pub fn is_exact(self) -> bool {
        matches!(self.0, Repr::Exact(_))
    }

    /// Whether it counts as `true`.
    pub fn is_true(self) -> bool {
        self != Self::ZERO
    }

    /// The value, if it is exact, whole and fits `T`.
    pub fn to_integer<T: TryFrom<i128>>(self) -> Option<T> {
        match self.0 {
            Repr::Exact(ratio) if *ratio.denom() == 1 => T::try_from(*ratio.numer()).ok(),
            _ => None,
        }
    }

    /// The value as a float.
    pub fn to_f64(self) -> f64 {
        match self.0 {
            Repr::Exact(ratio) => *ratio.numer() as f64 / *ratio.denom() as f64,
            Repr::Inexact(value) => value,
        }
    }

    /// The largest whole number that is not above it.
    pub fn floor(self) -> Self {
        match self.0 {
            Repr::Exact(ratio) if *ratio.denom() == 1 => self,
            Repr::Exact(ratio) => Self::integer(ratio.numer().div_euclid(*ratio.denom())),
            Repr::Inexact(value) => Self(Repr::Inexact(value.floor())),
        }
    }

    /// The least whole number that is not below it.
    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// The least power of two, 1 or more, that is not below it.
    pub fn next_power_of_two(self) -> Self {
        match self.ceil().to_integer::<i128>() {
            Some(whole) => Self::integer((whole.max(1) as u128).next_power_of_two() as i128),
            None => self,
        }
    }

    /// The number of levels in a full mip chain whose longest side it is.
    pub fn mip_count(self) -> Self {
        match self.floor().to_integer::<i128>() {
            Some(whole) => Self::from(whole.max(1).ilog2() + 1),
            None => self,
        }
    }

    fn parse_exact_decimal(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(whole.into());
        }
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let mut buffer = [0; MAX_EXACT_CHARS];
        let digits = spell(&mut buffer, format_args!("{whole}{fraction}"))?.parse().ok()?;
        let digits = Self::exact(Ratio::new_raw(digits, 1))?;
        let scale = 10_i128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
        Some(digits / Self::integer(scale)).filter(|number| number.is_exact())
    }
}

/// Formats into `buffer`, if it fits. Params are set each frame, which must not allocate.
fn spell<'a>(buffer: &'a mut [u8], text: fmt::Arguments<'_>) -> Option<&'a str> {
    let mut free = &mut *buffer;
    std::io::Write::write_fmt(&mut free, text).ok()?;
    let unused = free.len();
    str::from_utf8(&buffer[..buffer.len() - unused]).ok()
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $checked:ident $on_integers:expr;)*) => {$(
        impl std::ops::$trait for Number {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let on_integers: fn(i128, i128) -> Option<i128> = $on_integers;
                let exact = match (self.0, other.0) {
                    // Whole numbers are the per-frame case, and need no common divisor.
                    (Repr::Exact(a), Repr::Exact(b)) => (*a.denom() == 1 && *b.denom() == 1)
                        .then(|| on_integers(*a.numer(), *b.numer()).map(|n| Ratio::new_raw(n, 1)))
                        .flatten()
                        .or_else(|| a.$checked(&b))
                        .and_then(Self::exact),
                    _ => None,
                };
                exact.unwrap_or_else(|| Self(Repr::Inexact(self.to_f64().$method(other.to_f64()))))
            }
        }
    )*};
}

arithmetic! {
    Add add checked_add i128::checked_add;
    Sub sub checked_sub i128::checked_sub;
    Mul mul checked_mul i128::checked_mul;
    Div div checked_div |a, b| (a.checked_rem(b)? == 0).then(|| a / b);
}

impl std::ops::Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        Self(match self.0 {
            Repr::Exact(ratio) => Repr::Exact(-ratio),
            Repr::Inexact(value) => Repr::Inexact(-value),
        })
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.0, other.0) {
            (Repr::Exact(a), Repr::Exact(b)) if a.denom() == b.denom() => a.numer().cmp(b.numer()),
            (Repr::Exact(a), Repr::Exact(b)) => a.cmp(&b),
            _ => (self.to_f64().total_cmp(&other.to_f64()))
                .then(other.is_exact().cmp(&self.is_exact())),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Repr::Exact(ratio) => (ratio.numer(), ratio.denom()).hash(state),
            Repr::Inexact(value) => value.to_bits().hash(state),
        }
    }
}

macro_rules! from_integers {
    ($($ty:ty)*) => {$(
        impl From<$ty> for Number {
            fn from(value: $ty) -> Self {
                Self::integer(i128::from(value))
            }
        }
    )*};
}

from_integers!(bool i32 u32 i64 u64);

macro_rules! from_floats {
    ($($ty:ty)*) => {$(
        /// Reads the float as its shortest decimal spelling: `0.67` is 67/100.
        impl From<$ty> for Number {
            fn from(value: $ty) -> Self {
                spell(&mut [0; MAX_EXACT_CHARS], format_args!("{value}"))
                    .and_then(Self::parse_exact_decimal)
                    .unwrap_or(Self(Repr::Inexact(f64::from(value))))
            }
        }
    )*};
}

from_floats!(f32 f64);

/// Text that is not a number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a number: write it like 3, 0.67, 2/3 or 0xff")]
pub struct ParseNumberError(String);

/// Reads a decimal, `0x` hex, or a quotient of two such.
impl FromStr for Number {
    type Err = ParseNumberError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let part = |part: &str| match part.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().map(Self::from),
            None => Self::parse_exact_decimal(part)
                .or_else(|| part.parse().ok().map(|value| Self(Repr::Inexact(value)))),
        };
        match text.split_once('/') {
            Some((above, below)) => part(above).zip(part(below)).map(|(a, b)| a / b),
            None => part(text),
        }
        .ok_or_else(|| ParseNumberError(text.to_owned()))
    }
}

/// Writes a decimal where that is exact and a quotient where not. It parses back unchanged.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Exact(ratio) if !ratio.is_integer() && Self::from(self.to_f64()) == *self => {
                write!(f, "{}", self.to_f64())
            }
            Repr::Exact(ratio) => write!(f, "{ratio}"),
            Repr::Inexact(value) => write!(f, "{value:e}"),
        }
    }
}

impl From<Number> for String {
    fn from(number: Number) -> Self {
        number.to_string()
    }
}

impl TryFrom<String> for Number {
    type Error = ParseNumberError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
