//! Calling a lambda on placeholders, and fitting what it gives to an operation's types.

use super::expr::{Expr, Operand};
use super::kinds::promoted;
use crate::errors::OrRaise;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use semira::algebra::{RuntimeExpr, ScalarKind};

/// One of a lambda's arguments.
#[derive(Clone, Copy)]
pub enum Argument {
    /// An operand's value, which may be converted to the operation's type.
    Value(ScalarKind),
    Index,
}

/// What a lambda has made of its arguments.
pub struct Traced {
    result: Operand,
    arguments: Vec<Argument>,
}

impl Argument {
    fn kind(self) -> ScalarKind {
        if let Self::Value(kind) = self { kind } else { ScalarKind::U32 }
    }
}

impl Traced {
    pub fn of(function: &Bound<PyAny>, arguments: &[Argument]) -> PyResult<Self> {
        let placeholder = |(index, argument): (usize, &Argument)| {
            Expr(RuntimeExpr::argument(index, argument.kind()))
        };
        let placeholders =
            PyTuple::new(function.py(), arguments.iter().enumerate().map(placeholder))?;
        Ok(Self { result: function.call1(placeholders)?.extract()?, arguments: arguments.into() })
    }

    /// The type of its result.
    pub fn kind(&self) -> ScalarKind {
        self.result.kind()
    }

    /// The type that holds its result and a value of another type.
    pub fn kind_beside(&self, other: ScalarKind) -> ScalarKind {
        self.result.kind_beside(other)
    }

    pub fn reads(&self, argument: usize) -> bool {
        matches!(&self.result, Operand::Typed(expr) if expr.reads(argument))
    }

    /// The type that holds the values that it reads, if it reads any.
    pub fn kind_of_values(&self) -> Option<ScalarKind> {
        let read = self.arguments.iter().enumerate().filter(|&(index, _)| self.reads(index));
        let values = read.filter(|(_, argument)| matches!(argument, Argument::Value(_)));
        values.map(|(_, argument)| argument.kind()).reduce(promoted)
    }

    /// The operator for an operation that has each argument at one of `places`, with its values as
    /// `values`, and that needs a `result`.
    pub fn fitted(
        &self,
        places: &[usize],
        values: ScalarKind,
        result: ScalarKind,
    ) -> PyResult<RuntimeExpr> {
        let replacement = |(argument, &place): (&Argument, _)| match argument {
            Argument::Value(_) => RuntimeExpr::argument(place, values),
            Argument::Index => RuntimeExpr::argument(place, ScalarKind::U32),
        };
        let replacements: Vec<_> = self.arguments.iter().zip(places).map(replacement).collect();
        self.result.to_kind(result)?.with_arguments(&replacements).or_raise()
    }
}

/// Each argument at its own place.
pub const IN_ORDER: &[usize] = &[0, 1, 2, 3, 4];
