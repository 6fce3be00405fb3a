//! Expressions that are built at run time.

use super::interpreter::{Interpreted, MOST_CONSTANTS, Step};
use super::node::{MOST_ARGUMENTS, Operator, Shape};
use super::{Expr, MonoidKind, Scalar, ScalarKind};
use crate::{Error, Result};
use std::sync::Arc;

/// A part that is used twice counts twice, since it is printed and evaluated twice.
const MOST_STEPS: usize = 1000;

/// An [`Expr`] as a value, for an operator that comes from a file or from another language.
///
/// An OpenCL device compiles it like any other. The CPU interprets it, a batch at a time where it can.
/// Each distinct shape keeps a few hundred bytes until the process ends; its constants do not count.
///
/// ```
/// use semira::algebra::{Operator, RuntimeExpr, ScalarKind};
/// use semira::{Context, Elementwise, Vector};
///
/// let x = RuntimeExpr::argument(0, ScalarKind::F64);
/// let halved = RuntimeExpr::apply(Operator::Divide, &[x, RuntimeExpr::constant(2.0)])?.term::<f64>()?;
/// let prices = Vector::from_values(&Context::cpu(), &[1.0, 5.0])?;
/// assert_eq!(prices.map(|_| halved).to_vector()?.get(1)?, Some(2.5));
/// # Ok::<(), semira::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RuntimeExpr {
    kind: ScalarKind,
    steps: usize,
    part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Part {
    Argument(usize),
    Constant(u64),
    Apply(Operator, Arc<[RuntimeExpr]>),
}

/// A [`RuntimeExpr`] of type `T`, which an operator can return or combine with others.
pub type RuntimeTerm<T> = Expr<Interpreted<T>>;

/// The type that an operator makes of some operands, if it takes them.
fn result_of(operator: Operator, operands: &[ScalarKind]) -> Option<ScalarKind> {
    use Operator::*;
    use ScalarKind::{Bool, U32, U64};
    match (operator, operands) {
        (Add | SaturatingAdd | Subtract | Multiply | Divide | Least | Greatest, &[a, b])
            if a == b =>
        {
            Some(a)
        }
        (Less | LessOrEqual | Equal | NotEqual, &[a, b]) if a == b => Some(Bool),
        (And | Or | Xor, &[a, b]) if a == b && !a.is_real() => Some(a),
        (Negate | Magnitude, &[a]) => Some(a),
        (Choose, &[Bool, a, b]) if a == b => Some(a),
        (SquareRoot | Exponential | Logarithm, &[a]) if a.is_real() => Some(a),
        (Power, &[a, b]) if a == b && a.is_real() => Some(a),
        (ShiftLeft | ShiftRight, &[a, U32]) if !a.is_real() => Some(a),
        (CountOnes, &[a]) if !a.is_real() => Some(U32),
        (Hash, &[_]) => Some(U64),
        _ => None,
    }
}

impl RuntimeExpr {
    /// The placeholder for an operator's argument, counted from 0. `kind` must be the type that the
    /// operation gives there, or the values are unspecified.
    pub fn argument(index: usize, kind: ScalarKind) -> Self {
        Self { kind, steps: 0, part: Part::Argument(index) }
    }

    /// A plain value. Changing it compiles nothing.
    pub fn constant<T: Scalar>(value: T) -> Self {
        Self { kind: T::KIND, steps: 0, part: Part::Constant(value.to_word()) }
    }

    /// An operator on some operands.
    ///
    /// # Errors
    /// It does not take their number or their types, or the result has more than 1,000 steps.
    pub fn apply(operator: Operator, operands: &[Self]) -> Result<Self> {
        let kinds: Vec<_> = operands.iter().map(Self::kind).collect();
        let refusal =
            || Error::invalid("operator", format!("{operator:?} does not take {kinds:?}"));
        Self::applied(operator, result_of(operator, &kinds).ok_or_else(refusal)?, operands.into())
    }

    fn applied(operator: Operator, kind: ScalarKind, operands: Arc<[Self]>) -> Result<Self> {
        match 1 + operands.iter().map(|operand| operand.steps).sum::<usize>() {
            steps @ ..=MOST_STEPS => {
                Ok(Self { kind, steps, part: Part::Apply(operator, operands) })
            }
            _ => Err(Error::invalid("operator", format!("it has more than {MOST_STEPS} steps"))),
        }
    }

    /// Converts as [`Expr::cast`] does.
    ///
    /// # Errors
    /// The result has more than 1,000 steps.
    pub fn cast(&self, kind: ScalarKind) -> Result<Self> {
        match kind == self.kind {
            true => Ok(self.clone()),
            false => Self::applied(Operator::Cast, kind, [self.clone()].into()),
        }
    }

    /// Its type.
    pub fn kind(&self) -> ScalarKind {
        self.kind
    }

    /// Whether it reads an argument.
    pub fn reads(&self, argument: usize) -> bool {
        match &self.part {
            Part::Argument(index) => *index == argument,
            Part::Constant(_) => false,
            Part::Apply(_, operands) => operands.iter().any(|operand| operand.reads(argument)),
        }
    }

    /// The same with a replacement for each argument, which is cast to the type that is needed there.
    ///
    /// # Errors
    /// An argument that is read has no replacement, or the result has more than 1,000 steps.
    #[doc(hidden)]
    pub fn with_arguments(&self, replacements: &[Self]) -> Result<Self> {
        match &self.part {
            Part::Constant(_) => Ok(self.clone()),
            Part::Argument(index) => {
                let refusal = || Error::invalid("operator", format!("it reads argument {index}"));
                replacements.get(*index).ok_or_else(refusal)?.cast(self.kind)
            }
            Part::Apply(operator, operands) => match (operator, &operands[0].part) {
                // What has already been converted need not go back and forth.
                (Operator::Cast, &Part::Argument(index))
                    if replacements.get(index).is_some_and(|new| new.kind == self.kind) =>
                {
                    Ok(replacements[index].clone())
                }
                _ => {
                    let replaced =
                        operands.iter().map(|operand| operand.with_arguments(replacements));
                    Self::applied(*operator, self.kind, replaced.collect::<Result<_>>()?)
                }
            },
        }
    }

    /// Which of the well-known operators it plainly is, of its first two arguments. A monoid of that
    /// name is faster than one that returns the [`term`](Self::term).
    #[doc(hidden)]
    pub fn monoid_kind(&self) -> MonoidKind {
        MonoidKind::of(self.shape(), self.kind)
    }

    fn shape(&self) -> Shape {
        match &self.part {
            Part::Argument(0) => Shape::First,
            Part::Argument(1) => Shape::Second,
            Part::Apply(operator, operands) => match &operands[..] {
                [a, b] => Shape::of_pair(*operator, a.shape(), b.shape()),
                [test, yes, no] => Shape::of_choice(test.shape(), yes.shape(), no.shape()),
                _ => Shape::Other,
            },
            _ => Shape::Other,
        }
    }

    /// What an operator's closure returns.
    ///
    /// # Errors
    /// Its type is not `T`, it has more than 16 distinct constants, or it reads an argument past the fifth.
    pub fn term<T: Scalar>(&self) -> Result<RuntimeTerm<T>> {
        if self.kind != T::KIND {
            let cause = format!("it gives {:?}, where {:?} is needed", self.kind, T::KIND);
            return Err(Error::invalid("operator", cause));
        }
        let mut constants = Vec::new();
        let step = self.to_step(&mut constants)?;
        Ok(Expr(Interpreted::new(step, &constants)))
    }

    fn to_step(&self, constants: &mut Vec<u64>) -> Result<Step> {
        let refuse = |cause| Err(Error::invalid("operator", cause));
        match &self.part {
            &Part::Argument(index @ ..MOST_ARGUMENTS) => Ok(Step::Argument(index, self.kind)),
            Part::Argument(index) => refuse(format!("no operation has an argument {index}")),
            Part::Constant(word) => {
                let slot = constants.iter().position(|known| known == word).unwrap_or_else(|| {
                    constants.push(*word);
                    constants.len() - 1
                });
                match slot < MOST_CONSTANTS {
                    true => Ok(Step::Constant(slot, self.kind)),
                    false => {
                        refuse(format!("it has more than {MOST_CONSTANTS} distinct constants"))
                    }
                }
            }
            Part::Apply(operator, operands) => {
                let operands = operands.iter().map(|operand| operand.to_step(constants));
                Ok(Step::apply(*operator, self.kind, operands.collect::<Result<_>>()?))
            }
        }
    }
}
