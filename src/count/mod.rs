//! Whole numbers of any size that are as easy to use as `u64` and `i64`.
//!
//! Each type converts from, and compares with, exactly one primitive type. That lets the compiler infer the
//! type of a literal, as in `count > 1_000_000_000_000`. With a second primitive the literal would fall back
//! to `i32`, so one can never be added.

mod convert;

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::error::{Error, Result, quoted};

/// The most bits in a number that is parsed. The population of the largest tree needs about
/// 2,200, twice [`TREE_LEVELS`](crate::limits::TREE_LEVELS). Without a limit, a short text such
/// as `9^999999999` would stall.
const MAX_PARSED_BITS: u64 = 4096;

/// An unsigned whole number of any size: a generation, a population or a length.
///
/// A count parses from digits, which may be grouped with `_`, or from a form such as `1e12`,
/// `10^12` or `2^40`. It converts from `u64` and [`BigUint`] with `From`, and to and from the
/// other integer types with `TryFrom`.
///
/// ```
/// use lifeplane::Count;
///
/// let far: Count = "2^200".parse()?;
/// assert!(far > 1_000_000_000_000);
/// assert_eq!(far.to_u64(), None);
/// assert_eq!("1e3".parse::<Count>()? + 24, 1024);
/// assert_eq!(u128::try_from(Count::try_from(7usize)?)?, 7);
/// assert_eq!(lifeplane::BigInt::from(far).bits(), 201);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

/// A signed coordinate of any size. x grows rightwards and y downwards.
///
/// A coordinate parses like a [`Count`] with an optional sign. It converts from `i64` and [`BigInt`] with
/// `From`, and to and from the other integer types with `TryFrom`.
///
/// ```
/// use lifeplane::Coord;
///
/// let x: Coord = "-1e30".parse()?;
/// assert!(x < i64::MIN);
/// assert_eq!((Coord::from(7) - 10).to_i64(), Some(-3));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coord(pub(crate) BigInt);

/// Gives a wrapper of a big integer the conversions, comparisons and operators that mix it with
/// one primitive.
macro_rules! behaves_like {
    ($name:ident, $primitive:ident, $to_primitive:ident, $($operator:ident $method:ident),+) => {
        impl $name {
            #[doc = concat!("The value, if it fits in `", stringify!($primitive), "`.")]
            pub fn $to_primitive(&self) -> Option<$primitive> {
                self.0.$to_primitive()
            }

            /// The nearest `f64`, which may be infinite.
            pub fn to_f64(&self) -> f64 {
                self.0.to_f64().unwrap_or(f64::INFINITY)
            }
        }

        impl From<$primitive> for $name {
            fn from(value: $primitive) -> Self {
                Self(value.into())
            }
        }

        impl From<&$name> for $name {
            fn from(value: &$name) -> Self {
                value.clone()
            }
        }

        impl PartialEq<$primitive> for $name {
            fn eq(&self, other: &$primitive) -> bool {
                self.$to_primitive() == Some(*other)
            }
        }

        impl PartialEq<$name> for $primitive {
            fn eq(&self, other: &$name) -> bool {
                other == self
            }
        }

        impl PartialOrd<$primitive> for $name {
            fn partial_cmp(&self, other: &$primitive) -> Option<Ordering> {
                Some(self.0.cmp(&(*other).into()))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        $(
            impl<T: Into<$name>> $operator<T> for $name {
                type Output = $name;
                fn $method(self, other: T) -> $name {
                    $name(self.0.$method(other.into().0))
                }
            }

            impl<T: Into<$name>> $operator<T> for &$name {
                type Output = $name;
                fn $method(self, other: T) -> $name {
                    $name((&self.0).$method(other.into().0))
                }
            }
        )+
    };
}

behaves_like!(Count, u64, to_u64, Add add, Mul mul);
behaves_like!(Coord, i64, to_i64, Add add, Sub sub, Mul mul);

impl Count {
    /// 2 to the power of `exponent`.
    pub fn power_of_two(exponent: u32) -> Self {
        Self(BigUint::from(1u8) << exponent)
    }

    pub(crate) fn is_odd(&self) -> bool {
        self.0.bit(0)
    }

    /// `self - other`, or `None` if that would be negative.
    pub fn checked_sub(&self, other: impl Into<Count>) -> Option<Count> {
        let other = other.into();
        (*self >= other).then(|| Self(&self.0 - other.0))
    }
}

impl Neg for Coord {
    type Output = Coord;
    fn neg(self) -> Coord {
        Coord(-self.0)
    }
}

impl FromStr for Count {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let too_large = || Error::too_large(format!("{} is too large a number", quoted(text)));
        let digits = |part: &str| {
            if part.len() as u64 > MAX_PARSED_BITS {
                return Err(too_large());
            }
            let is_digit = |c: char| c.is_ascii_digit();
            // `parse_bytes` alone would accept a leading `+` or a trailing `_`.
            let well_formed = part.starts_with(is_digit) && part.ends_with(is_digit);
            BigUint::parse_bytes(part.as_bytes(), 10).filter(|_| well_formed).ok_or_else(|| {
                Error::invalid(format!(
                    "{} is not a whole number like 1000, 1e12, 10^12 or 2^40",
                    quoted(text)
                ))
            })
        };
        // A lower bound on the size is checked first, so that a vast power is never computed.
        let power = |base: BigUint, exponent: &str| match digits(exponent)?.to_u32() {
            Some(exponent) if base.bits().saturating_sub(1) * u64::from(exponent) <= MAX_PARSED_BITS => {
                Ok(base.pow(exponent))
            }
            _ => Err(too_large()),
        };
        let value = if let Some((base, exponent)) = text.split_once('^') {
            power(digits(base)?, exponent)?
        } else if let Some((factor, exponent)) = text.split_once(['e', 'E']) {
            digits(factor)? * power(10u8.into(), exponent)?
        } else {
            digits(text)?
        };
        if value.bits() > MAX_PARSED_BITS { Err(too_large()) } else { Ok(Self(value)) }
    }
}

impl FromStr for Coord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.strip_prefix('-') {
            Some(magnitude) => Ok(-Coord::from(magnitude.parse::<Count>()?)),
            None => Ok(text.strip_prefix('+').unwrap_or(text).parse::<Count>()?.into()),
        }
    }
}
