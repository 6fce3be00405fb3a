//! The value types, and their arithmetic on the host.

use std::fmt::{Debug, Display};

/// A type that vectors and matrices hold: `bool`, `i32`, `u32`, `i64`, `u64`, `f32` or `f64`.
///
/// What its private supertrait brings into scope is no part of the API.
#[diagnostic::on_unimplemented(
    message = "vectors and matrices cannot hold `{Self}`",
    note = "use `bool`, `i32`, `u32`, `i64`, `u64`, `f32` or `f64`; an index is a `u32`"
)]
pub trait Scalar: Primitive + PartialOrd + Debug + Display + Send + Sync + 'static {
    /// What an OpenCL buffer holds it as: itself, or `u32` for `bool`.
    type OnDevice: Scalar;
    /// Zero, or `false`.
    const ZERO: Self;
    /// One, or `true`.
    const ONE: Self;
    /// The least value; minus infinity for a real.
    const LEAST: Self;
    /// The greatest value; infinity for a real.
    const GREATEST: Self;
    /// Whether it is `f32` or `f64`.
    const IS_REAL: bool = Self::KIND.is_real();
    /// Whether it has values below zero.
    const IS_SIGNED: bool =
        Self::IS_REAL || matches!(Self::KIND, ScalarKind::I32 | ScalarKind::I64);

    /// Converts as [`Expr::cast`](super::Expr::cast) does.
    #[inline(always)]
    fn cast<U: Scalar>(self) -> U {
        U::narrow(self.widen())
    }
}

/// `bool` or an integer.
#[diagnostic::on_unimplemented(
    message = "this operator needs `bool` or an integer, not `{Self}`",
    note = "convert first, as in `x.cast::<u64>()`"
)]
pub trait Integral: Scalar {}

impl Integral for bool {}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "this operator needs `f32` or `f64`, not `{Self}`",
    note = "convert first, as in `x.cast::<f64>().sqrt()`"
)]
pub trait Floating: Scalar {}

impl Floating for f32 {}
impl Floating for f64 {}

/// A scalar type, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarKind {
    /// `bool`.
    Bool,
    /// `i32`.
    I32,
    /// `u32`.
    U32,
    /// `i64`.
    I64,
    /// `u64`.
    U64,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

impl ScalarKind {
    /// The kind of a type.
    pub const fn of<T: Scalar>() -> Self {
        T::KIND
    }

    /// Whether it is `f32` or `f64`.
    pub const fn is_real(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) fn is_wide(self) -> bool {
        matches!(self, Self::I64 | Self::U64 | Self::F64)
    }
}

/// Holds any scalar exactly, so that a cast rounds once.
#[derive(Clone, Copy)]
pub enum Wide {
    Signed(i64),
    Unsigned(u64),
    Real(f64),
}

/// Seals [`Scalar`], and holds what only the crate needs of one.
#[doc(hidden)]
pub trait Primitive: Copy + bytemuck::Zeroable + bytemuck::NoUninit {
    const KIND: ScalarKind;
    /// The value's bits, in the low end of a word.
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
    fn widen(self) -> Wide;
    fn narrow(wide: Wide) -> Self;
    fn plus(self, other: Self) -> Self;
    fn plus_saturating(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn over(self, other: Self) -> Self;
    fn negated(self) -> Self;
    fn magnitude(self) -> Self;
}

macro_rules! constants {
    ($t:ty, $stored:ty, $zero:expr, $one:expr, $least:expr, $greatest:expr) => {
        impl Scalar for $t {
            type OnDevice = $stored;
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const LEAST: Self = $least;
            const GREATEST: Self = $greatest;
        }
    };
}

/// Marks each function `#[inline(always)]`: an expression must melt into the loop around it.
macro_rules! inlined {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}

macro_rules! integer {
    ($t:ty, $kind:ident, $unsigned:ty, $wide:ident) => {
        constants!($t, $t, 0, 1, <$t>::MIN, <$t>::MAX);
        impl Integral for $t {}
        impl Primitive for $t {
            const KIND: ScalarKind = ScalarKind::$kind;
            inlined! {
                fn to_word(self) -> u64 { self as $unsigned as u64 }
                fn from_word(word: u64) -> Self { word as $t }
                fn widen(self) -> Wide { Wide::$wide(self.into()) }
                fn narrow(wide: Wide) -> Self {
                    match wide {
                        Wide::Signed(v) if v < 0 => v.try_into().unwrap_or(<$t>::MIN),
                        Wide::Signed(v) => v.try_into().unwrap_or(<$t>::MAX),
                        Wide::Unsigned(v) => v.try_into().unwrap_or(<$t>::MAX),
                        Wide::Real(v) => v as $t,
                    }
                }
                fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
                fn plus_saturating(self, other: Self) -> Self { self.saturating_add(other) }
                fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
                fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
                fn over(self, other: Self) -> Self {
                    if other == 0 { 0 } else { self.wrapping_div(other) }
                }
                fn negated(self) -> Self { self.wrapping_neg() }
                fn magnitude(self) -> Self { self.abs_diff(0) as $t }
            }
        }
    };
}

macro_rules! real {
    ($t:ty, $kind:ident) => {
        constants!($t, $t, 0.0, 1.0, <$t>::NEG_INFINITY, <$t>::INFINITY);
        impl Primitive for $t {
            const KIND: ScalarKind = ScalarKind::$kind;
            inlined! {
                fn to_word(self) -> u64 { self.to_bits().into() }
                fn from_word(word: u64) -> Self { <$t>::from_bits(word as _) }
                fn widen(self) -> Wide { Wide::Real(self.into()) }
                fn narrow(wide: Wide) -> Self {
                    match wide {
                        Wide::Signed(v) => v as $t,
                        Wide::Unsigned(v) => v as $t,
                        Wide::Real(v) => v as $t,
                    }
                }
                fn plus(self, other: Self) -> Self { self + other }
                fn plus_saturating(self, other: Self) -> Self { self + other }
                fn minus(self, other: Self) -> Self { self - other }
                fn times(self, other: Self) -> Self { self * other }
                fn over(self, other: Self) -> Self { self / other }
                fn negated(self) -> Self { -self }
                fn magnitude(self) -> Self { self.abs() }
            }
        }
    };
}

integer!(i32, I32, u32, Signed);
integer!(u32, U32, u32, Unsigned);
integer!(i64, I64, u64, Signed);
integer!(u64, U64, u64, Unsigned);
real!(f32, F32);
real!(f64, F64);
constants!(bool, u32, false, true, false, true);

impl Primitive for bool {
    const KIND: ScalarKind = ScalarKind::Bool;
    inlined! {
        fn to_word(self) -> u64 { self.into() }
        fn from_word(word: u64) -> Self { word != 0 }
        fn widen(self) -> Wide { Wide::Unsigned(self.into()) }
        fn narrow(wide: Wide) -> Self { f64::narrow(wide) != 0.0 }
        fn plus(self, other: Self) -> Self { self | other }
        fn plus_saturating(self, other: Self) -> Self { self | other }
        fn minus(self, other: Self) -> Self { self ^ other }
        fn times(self, other: Self) -> Self { self & other }
        fn over(self, other: Self) -> Self { self & other }
        fn negated(self) -> Self { self }
        fn magnitude(self) -> Self { self }
    }
}
