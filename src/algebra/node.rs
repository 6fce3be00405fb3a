//! The nodes of an expression. Each evaluates itself, and describes itself as a [`Tree`].

use super::Scalar;
use super::scalar::{Primitive, ScalarKind};
use std::marker::PhantomData;

/// An expression whose shape is in its type, so that evaluating it compiles to straight code.
pub trait Node: Copy + Send + Sync + 'static {
    type Out: Scalar;
    /// Bit `i` is set when argument `i` is read.
    const READS: u32;
    const SHAPE: Shape = Shape::Other;
    /// Arguments travel as words, which lets one trait serve every number and type of them.
    fn eval(&self, arguments: &[u64]) -> Self::Out;
    fn tree(&self) -> Tree;

    #[inline(always)]
    fn apply<A: Scalar, B: Scalar>(&self, first: A, second: B) -> Self::Out {
        self.eval(&[first.to_word(), second.to_word()])
    }
}

/// What an expression plainly does with its first two arguments. Fast paths go by this, and not
/// by what anyone says of the expression, so they cannot change a result.
#[derive(Clone, Copy)]
pub enum Shape {
    First,
    Second,
    /// The operator of the first argument and the second.
    Forward(Operator),
    /// The operator of the second argument and the first.
    Backward(Operator),
    Other,
}

impl Shape {
    pub(super) const fn of_pair(operator: Operator, left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::First, Self::Second) => Self::Forward(operator),
            (Self::Second, Self::First) => Self::Backward(operator),
            _ => Self::Other,
        }
    }

    /// Sees a minimum or a maximum in the likes of `a.lt(b).select(a, b)`.
    const fn of_choice(test: Self, yes: Self, no: Self) -> Self {
        use Operator::{Greatest, Least, Less, LessOrEqual};
        match (test, yes, no) {
            (Self::Forward(Less | LessOrEqual), Self::First, Self::Second)
            | (Self::Backward(Less | LessOrEqual), Self::Second, Self::First) => {
                Self::Forward(Least)
            }
            (Self::Forward(Less | LessOrEqual), Self::Second, Self::First)
            | (Self::Backward(Less | LessOrEqual), Self::First, Self::Second) => {
                Self::Forward(Greatest)
            }
            _ => Self::Other,
        }
    }
}

/// An expression as data, for a back end that compiles it.
pub enum Tree {
    Argument(usize),
    Constant(ScalarKind, u64),
    Swapped(Box<Tree>),
    Apply { operator: Operator, operand: ScalarKind, result: ScalarKind, operands: Vec<Tree> },
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    SaturatingAdd,
    Subtract,
    Multiply,
    Divide,
    Least,
    Greatest,
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
    Negate,
    Magnitude,
    Cast,
    Choose,
    SquareRoot,
    Exponential,
    Logarithm,
    Power,
    ShiftLeft,
    ShiftRight,
    CountOnes,
    Hash,
}

#[derive(Clone, Copy)]
pub struct Argument<T, const INDEX: usize>(PhantomData<T>);

impl<T, const INDEX: usize> Argument<T, INDEX> {
    pub(crate) const NEW: Self = Self(PhantomData);
}

impl<T: Scalar, const INDEX: usize> Node for Argument<T, INDEX> {
    type Out = T;
    const READS: u32 = 1 << INDEX;
    const SHAPE: Shape = match INDEX {
        0 => Shape::First,
        1 => Shape::Second,
        _ => Shape::Other,
    };
    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> T {
        // A placeholder smuggled out of a closure with more arguments reads zero.
        T::from_word(arguments.get(INDEX).copied().unwrap_or(0))
    }
    fn tree(&self) -> Tree {
        Tree::Argument(INDEX)
    }
}

#[derive(Clone, Copy)]
pub struct Constant<T>(pub(crate) T);

impl<T: Scalar> Node for Constant<T> {
    type Out = T;
    const READS: u32 = 0;
    #[inline(always)]
    fn eval(&self, _: &[u64]) -> T {
        self.0
    }
    fn tree(&self) -> Tree {
        Tree::Constant(T::KIND, self.0.to_word())
    }
}

/// An operator with its first two arguments exchanged.
#[derive(Clone, Copy)]
pub struct Swapped<N>(pub(crate) N);

impl<N: Node> Node for Swapped<N> {
    type Out = N::Out;
    const READS: u32 = (N::READS & 1) << 1 | (N::READS >> 1) & 1 | N::READS & 4;
    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> N::Out {
        self.0.eval(&[arguments[1], arguments[0], arguments.get(2).copied().unwrap_or(0)])
    }
    fn tree(&self) -> Tree {
        Tree::Swapped(Box::new(self.0.tree()))
    }
}

/// Out of line, so that describing an expression adds little code for each new one.
#[inline(never)]
pub(super) fn applied<const N: usize>(
    operator: Operator,
    [operand, result]: [ScalarKind; 2],
    operands: [Tree; N],
) -> Tree {
    Tree::Apply { operator, operand, result, operands: operands.into() }
}

macro_rules! nodes {
    ($($name:ident($a:ident $(, $b:ident: $B:ident)?) -> $out:ty = $value:expr;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name<A $(, $B)?>(pub(crate) A $(, pub(crate) $B)?);

        impl<A: Node $(, $B: Node<Out = A::Out>)?> Node for $name<A $(, $B)?> {
            type Out = $out;
            const READS: u32 = A::READS $(| $B::READS)?;
            $(const SHAPE: Shape = Shape::of_pair(Operator::$name, A::SHAPE, $B::SHAPE);)?
            #[inline(always)]
            fn eval(&self, arguments: &[u64]) -> $out {
                let Self($a $(, $b)?) = self;
                let $a = $a.eval(arguments);
                $(let $b = $b.eval(arguments);)?
                $value
            }
            fn tree(&self) -> Tree {
                let Self($a $(, $b)?) = self;
                applied(Operator::$name, [A::Out::KIND, <$out>::KIND], [$a.tree() $(, $b.tree())?])
            }
        }
    )*};
}
pub(super) use nodes;

#[inline(always)]
fn is_nan<T: Scalar>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

nodes! {
    Add(a, b: B) -> A::Out = a.plus(b);
    SaturatingAdd(a, b: B) -> A::Out = a.plus_saturating(b);
    Subtract(a, b: B) -> A::Out = a.minus(b);
    Multiply(a, b: B) -> A::Out = a.times(b);
    Divide(a, b: B) -> A::Out = a.over(b);
    Least(a, b: B) -> A::Out = if b < a || is_nan(a) { b } else { a };
    Greatest(a, b: B) -> A::Out = if b > a || is_nan(a) { b } else { a };
    Less(a, b: B) -> bool = a < b;
    LessOrEqual(a, b: B) -> bool = a <= b;
    Equal(a, b: B) -> bool = a == b;
    NotEqual(a, b: B) -> bool = a != b;
    And(a, b: B) -> A::Out = A::Out::from_word(a.to_word() & b.to_word());
    Or(a, b: B) -> A::Out = A::Out::from_word(a.to_word() | b.to_word());
    Xor(a, b: B) -> A::Out = A::Out::from_word(a.to_word() ^ b.to_word());
    Negate(a) -> A::Out = a.negated();
    Magnitude(a) -> A::Out = a.magnitude();
}

#[derive(Clone, Copy)]
pub struct Cast<A, U>(pub(crate) A, pub(crate) PhantomData<U>);

impl<A: Node, U: Scalar> Node for Cast<A, U> {
    type Out = U;
    const READS: u32 = A::READS;
    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> U {
        self.0.eval(arguments).cast()
    }
    fn tree(&self) -> Tree {
        applied(Operator::Cast, [A::Out::KIND, U::KIND], [self.0.tree()])
    }
}

#[derive(Clone, Copy)]
pub struct Choose<C, A, B>(pub(crate) C, pub(crate) A, pub(crate) B);

impl<C: Node<Out = bool>, A: Node, B: Node<Out = A::Out>> Node for Choose<C, A, B> {
    type Out = A::Out;
    const READS: u32 = C::READS | A::READS | B::READS;
    const SHAPE: Shape = Shape::of_choice(C::SHAPE, A::SHAPE, B::SHAPE);
    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> A::Out {
        let yes = self.1.eval(arguments);
        let no = self.2.eval(arguments);
        if self.0.eval(arguments) { yes } else { no }
    }
    fn tree(&self) -> Tree {
        let operands = [self.0.tree(), self.1.tree(), self.2.tree()];
        applied(Operator::Choose, [A::Out::KIND; 2], operands)
    }
}
