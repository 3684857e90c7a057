//! Holds the values that a graph gives against the constants that a shader has.

use std::fmt;

use rgraph_plan::{Numeric, Scalar};

use crate::{Constant, ShaderError};

/// Indices of [`Settable`]s, each with a value that fits its type.
pub type Values = Vec<(usize, Constant)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantType {
    Bool,
    Number(Scalar),
}

/// A WGSL override or a specialization constant.
#[derive(Clone, Debug)]
pub struct Settable {
    /// Empty if it is stripped.
    pub name: String,
    pub id: Option<u32>,
    pub ty: ConstantType,
}

impl Settable {
    /// What naga calls the override: its id if it has one, or else its name.
    pub fn override_key(&self) -> String {
        self.id.map_or_else(|| self.name.clone(), |id| id.to_string())
    }

    /// Everything that these constants answer to: names, and ids in decimal.
    pub fn names(constants: &[Self]) -> Vec<String> {
        let names = constants.iter().map(|constant| constant.name.clone());
        let ids = constants.iter().filter_map(|constant| Some(constant.id?.to_string()));
        names.filter(|name| !name.is_empty()).chain(ids).collect()
    }

    /// The values among `given` that these constants take. Of two for one, the later counts.
    pub fn values(constants: &[Self], given: &[(String, Constant)]) -> Result<Values, ShaderError> {
        let mut values = Values::new();
        if given.is_empty() {
            return Ok(values);
        }
        // Compilers repeat an id, as glslang does for a workgroup size, and name one of its uses.
        let ids: Vec<Option<u32>> = (given.iter())
            .map(|(name, _)| match name.parse() {
                Ok(id) => Some(id),
                Err(_) => constants.iter().find(|constant| constant.name == *name)?.id,
            })
            .collect();
        for (index, constant) in constants.iter().enumerate() {
            let is_meant = |((name, _), id): &(&(String, Constant), &Option<u32>)| match id {
                Some(_) => **id == constant.id,
                None => !name.is_empty() && *name == constant.name,
            };
            if let Some(((name, value), _)) = given.iter().zip(&ids).rfind(is_meant) {
                constant.ty.check(name, *value)?;
                values.push((index, *value));
            }
        }
        Ok(values)
    }
}

impl ConstantType {
    fn check(self, name: &str, value: Constant) -> Result<(), ShaderError> {
        let (ty, wanted, fits) = match self {
            Self::Bool => {
                ("bool".into(), "`true` or `false`".into(), matches!(value, Constant::Bool(_)))
            }
            Self::Number(scalar) => {
                let (wanted, fits) = range(scalar, value);
                (format!("{scalar:?}").to_lowercase(), wanted, fits)
            }
        };
        let message = format!("the constant `{name}` has the type `{ty}`, and cannot be {value}");
        if fits { Ok(()) } else { Err(ShaderError::new(message, format!("give it {wanted}"))) }
    }

    /// The bits of a value that fits this type. Integers are extended by their sign.
    pub fn bits(self, value: Constant) -> u64 {
        let number = value.number();
        match self {
            Self::Number(Scalar::F16) => half::f16::from_f64(number.to_f64()).to_bits().into(),
            Self::Number(Scalar::F32) => (number.to_f64() as f32).to_bits().into(),
            Self::Number(Scalar::F64) => number.to_f64().to_bits(),
            _ => number.to_integer::<i128>().unwrap_or(0) as u64,
        }
    }
}

/// What the scalar holds, in words, and whether that includes `value`.
fn range(scalar: Scalar, value: Constant) -> (String, bool) {
    let is_number = matches!(value, Constant::Number(_));
    let bits = scalar.size() * 8;
    let whole = match scalar.numeric() {
        Numeric::Uint => 0..1_i128 << bits,
        Numeric::Sint => -(1 << (bits - 1))..1 << (bits - 1),
        Numeric::Float => {
            let largest = match scalar {
                Scalar::F16 => half::f16::MAX.to_f64(),
                Scalar::F32 => f32::MAX.into(),
                _ => f64::MAX,
            };
            let fits = is_number && value.number().to_f64().abs() <= largest;
            return (format!("a number within ±{largest:.2e}"), fits);
        }
    };
    let fits = is_number && value.number().to_integer().is_some_and(|n: i128| whole.contains(&n));
    (format!("a whole number from {} to {}", whole.start, whole.end - 1), fits)
}

impl Constant {
    /// Its value, with 1 for `true`.
    pub(crate) fn number(self) -> rgraph_plan::Number {
        match self {
            Self::Bool(value) => value.into(),
            Self::Number(number) => number,
        }
    }
}

/// Writes a literal that WGSL, GLSL and HLSL all read: `true`, `3` or `0.25`.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.number().to_integer::<i128>()) {
            (Self::Bool(value), _) => write!(f, "{value}"),
            (_, Some(whole)) => write!(f, "{whole}"),
            (Self::Number(number), None) => write!(f, "{:?}", number.to_f64()),
        }
    }
}

/// Reads `true`, `false` or a number.
impl std::str::FromStr for Constant {
    type Err = rgraph_plan::ParseNumberError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::Bool).or_else(|_| text.parse().map(Self::Number))
    }
}
