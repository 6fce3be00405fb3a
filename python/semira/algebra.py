"""Sparse linear algebra with operators of your own, on the CPU or on any OpenCL device.

An operator is a lambda. It is called once, on placeholders, and what it does with them then runs for
every entry. So it cannot branch: write `where`, `minimum` and `maximum`.

>>> a = Matrix.from_entries((3, 3), [0, 1, 0], [1, 2, 2], [4, 1, 9])
>>> start = Vector.from_entries(3, [0], [0])
>>> start.relax(Semiring(Min, lambda distance, length: distance + length), a).to_numpy()
array([0, 4, 5])
"""

from semira._native import (
    Dense,
    Expr,
    Mask,
    Matrix,
    Monoid,
    Semiring,
    Vector,
    maximum,
    minimum,
    where,
)

__all__ = [
    "And",
    "Any",
    "AnyFirst",
    "AnyIndex",
    "AnyPair",
    "AnySecond",
    "BitOr",
    "BitOrFirst",
    "Dense",
    "Expr",
    "Mask",
    "Matrix",
    "Max",
    "MaxFirst",
    "MaxMin",
    "MaxTimes",
    "Min",
    "MinFirst",
    "MinIndex",
    "MinPlus",
    "MinSecond",
    "Monoid",
    "Or",
    "OrAnd",
    "Plus",
    "PlusFirst",
    "PlusPair",
    "PlusSecond",
    "PlusTimes",
    "Semiring",
    "Times",
    "Vector",
    "maximum",
    "minimum",
    "where",
]

Plus = Monoid(lambda a, b: a + b)
Times = Monoid(lambda a, b: a * b)
Min = Monoid(minimum)
Max = Monoid(maximum)
# Whichever value comes first to hand. It may differ from run to run.
Any = Monoid(lambda _, b: b)
BitOr = Or = Monoid(lambda a, b: a | b)
# Of truth values.
And = Min

PlusTimes = Semiring(Plus, lambda a, b: a * b)
PlusFirst = Semiring(Plus, lambda a, _: a)
PlusSecond = Semiring(Plus, lambda _, b: b)
PlusPair = Semiring(Plus, lambda _, __: 1)
# Integer sums stop at the type's bounds, so a long path never wraps into a short one.
MinPlus = Semiring(Min, lambda a, b: a.saturating_add(b))
MinFirst = Semiring(Min, lambda a, _: a)
MinSecond = Semiring(Min, lambda _, b: b)
MinIndex = Semiring(Min, lambda _, __, k: k, indexed=True)
MaxFirst = Semiring(Max, lambda a, _: a)
MaxMin = Semiring(Max, minimum)
MaxTimes = Semiring(Max, lambda a, b: a * b)
AnyPair = Semiring(Any, lambda _, __: True)
AnyFirst = Semiring(Any, lambda a, _: a)
AnySecond = Semiring(Any, lambda _, b: b)
AnyIndex = Semiring(Any, lambda _, __, k: k, indexed=True)
OrAnd = Semiring(Or, lambda a, b: a.astype(bool) & b.astype(bool))
BitOrFirst = Semiring(BitOr, lambda a, _: a)
