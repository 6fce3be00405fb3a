//! The nodes of an expression. Each evaluates itself, and describes itself as a [`Tree`].

use super::Scalar;
use super::scalar::{Primitive, ScalarKind};
use std::marker::PhantomData;

/// A keyed operator has this many.
pub const MOST_ARGUMENTS: usize = 5;

/// Calls `take` with the number and the result of each of `count` evaluations, a batch at a time.
#[inline(always)]
pub fn for_each_result<N: Node, const ARGUMENTS: usize>(
    node: &N,
    count: usize,
    arguments_of: impl Fn(usize) -> [u64; ARGUMENTS],
    mut take: impl FnMut(usize, N::Out),
) {
    // Enough to repay an interpreter's calls, and few enough to clear for a short window.
    const LANES: usize = 64;

    let mut arguments = [[0; LANES]; ARGUMENTS];
    let mut results = [0; LANES];
    for start in (0..count).step_by(LANES) {
        let len = LANES.min(count - start);
        for lane in 0..len {
            let own = arguments.iter_mut().zip(arguments_of(start + lane));
            own.for_each(|(words, word)| words[lane] = word);
        }
        node.eval_batch(&arguments.each_ref().map(|words| &words[..len]), &mut results[..len]);
        (start..).zip(&results[..len]).for_each(|(at, &word)| take(at, N::Out::from_word(word)));
    }
}

/// An expression whose shape is in its type, so that evaluating it compiles to straight code.
pub trait Node: Copy + Send + Sync + 'static {
    type Out: Scalar;
    /// Bit `i` is set when argument `i` is read.
    const READS: u32;
    const SHAPE: Shape = Shape::Other;
    /// Whether its shape is known only at run time, so that [`eval_batch`](Self::eval_batch) is faster.
    const IS_INTERPRETED: bool = false;
    /// Arguments travel as words, which lets one trait serve every number and type of them.
    fn eval(&self, arguments: &[u64]) -> Self::Out;
    fn tree(&self) -> Tree;

    /// Fills `out`. Each argument has a word for each of its words.
    fn eval_batch(&self, arguments: &[&[u64]], out: &mut [u64]) {
        for (lane, word) in out.iter_mut().enumerate() {
            let own: [u64; MOST_ARGUMENTS] =
                std::array::from_fn(|number| arguments.get(number).map_or(0, |words| words[lane]));
            *word = self.eval(&own).to_word();
        }
    }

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
    pub(super) const fn of_choice(test: Self, yes: Self, no: Self) -> Self {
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

/// A step of a [`RuntimeExpr`](super::RuntimeExpr). Each means what it does in an [`Expr`](super::Expr).
/// Its operands have one type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// `a + b`.
    Add,
    /// `a.saturating_add(b)`.
    SaturatingAdd,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a / b`.
    Divide,
    /// `a.min(b)`.
    Least,
    /// `a.max(b)`.
    Greatest,
    /// `a.lt(b)`.
    Less,
    /// `a.le(b)`.
    LessOrEqual,
    /// `a.eq(b)`.
    Equal,
    /// `a.ne(b)`.
    NotEqual,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// `-a`.
    Negate,
    /// `a.abs()`.
    Magnitude,
    /// It needs a type, so only [`RuntimeExpr::cast`](super::RuntimeExpr::cast) makes it.
    Cast,
    /// `a.select(b, c)`, where `a` is a `bool`.
    Choose,
    /// `a.sqrt()`.
    SquareRoot,
    /// `a.exp()`.
    Exponential,
    /// `a.ln()`.
    Logarithm,
    /// `a.powf(b)`.
    Power,
    /// `a << b`, where `b` is a `u32`.
    ShiftLeft,
    /// `a >> b`, where `b` is a `u32`.
    ShiftRight,
    /// `a.count_ones()`.
    CountOnes,
    /// `a.hash()`.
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
    const IS_INTERPRETED: bool = N::IS_INTERPRETED;
    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> N::Out {
        self.0.eval(&[arguments[1], arguments[0], arguments.get(2).copied().unwrap_or(0)])
    }
    fn eval_batch(&self, arguments: &[&[u64]], out: &mut [u64]) {
        // Only a semiring's multiply is swapped, and a batch has all three of its arguments.
        self.0.eval_batch(&[arguments[1], arguments[0], arguments[2]], out)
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
