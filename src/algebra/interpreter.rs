//! Evaluating an expression whose shape is known only at run time.
//!
//! Each step calls a routine that is compiled from the ordinary node, so the two cannot differ.

use super::functions::{self, Shift};
use super::node::{self, Argument, LANES, MOST_ARGUMENTS, Node, Operator, Tree};
use super::scalar::Primitive;
use super::{Scalar, ScalarKind};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex, PoisonError};

pub const MOST_CONSTANTS: usize = 16;

/// An expression's shape, with the number of a slot in place of each constant.
#[derive(PartialEq, Eq, Hash)]
pub enum Step {
    Argument(usize, ScalarKind),
    Constant(usize, ScalarKind),
    Apply(Applied),
}

pub struct Applied {
    operator: Operator,
    kind: ScalarKind,
    operands: Vec<Step>,
    routine: Routine,
}

impl Applied {
    /// The routine follows from these.
    fn key(&self) -> (Operator, ScalarKind, &[Step]) {
        (self.operator, self.kind, &self.operands)
    }

    /// The type that the operator works in, which is not that of a choice's test.
    fn operand_kind(&self) -> ScalarKind {
        operand_kind(self.operator, &self.operands)
    }
}

fn operand_kind(operator: Operator, operands: &[Step]) -> ScalarKind {
    match operands[usize::from(operator == Operator::Choose)] {
        Step::Argument(_, kind) | Step::Constant(_, kind) | Step::Apply(Applied { kind, .. }) => {
            kind
        }
    }
}

impl PartialEq for Applied {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Applied {}

impl Hash for Applied {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// An operator on words. It ignores the operands that it has no use for.
#[derive(Clone, Copy)]
struct Routine {
    one: fn(u64, u64, u64) -> u64,
    batch: fn([&[u64]; 3], &mut [u64]),
}

macro_rules! routine {
    ($node:expr) => {
        Routine {
            one: |a, b, c| $node.eval(&[a, b, c]).to_word(),
            batch: |[a, b, c], out| {
                for (word, ((&a, &b), &c)) in out.iter_mut().zip(a.iter().zip(b).zip(c)) {
                    *word = $node.eval(&[a, b, c]).to_word();
                }
            },
        }
    };
}

/// Evaluates `$body` with `$T` as the type of a kind.
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T, $body, Bool bool, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($kind:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $kind {
            $(ScalarKind::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}

fn routine_on<T: Scalar>(operator: Operator, result: ScalarKind) -> Routine {
    type A<T> = Argument<T, 0>;
    type B<T> = Argument<T, 1>;
    macro_rules! unary {
        ($node:path) => {
            routine!($node(A::<T>::NEW))
        };
    }
    macro_rules! binary {
        ($node:path) => {
            routine!($node(A::<T>::NEW, B::<T>::NEW))
        };
    }
    match operator {
        Operator::Add => binary!(node::Add),
        Operator::SaturatingAdd => binary!(node::SaturatingAdd),
        Operator::Subtract => binary!(node::Subtract),
        Operator::Multiply => binary!(node::Multiply),
        Operator::Divide => binary!(node::Divide),
        Operator::Least => binary!(node::Least),
        Operator::Greatest => binary!(node::Greatest),
        Operator::Less => binary!(node::Less),
        Operator::LessOrEqual => binary!(node::LessOrEqual),
        Operator::Equal => binary!(node::Equal),
        Operator::NotEqual => binary!(node::NotEqual),
        Operator::And => binary!(node::And),
        Operator::Or => binary!(node::Or),
        Operator::Xor => binary!(node::Xor),
        Operator::Negate => unary!(node::Negate),
        Operator::Magnitude => unary!(node::Magnitude),
        Operator::Cast => {
            with_type!(result, U => routine!(node::Cast(A::<T>::NEW, PhantomData::<U>)))
        }
        Operator::Choose => {
            routine!(node::Choose(A::<bool>::NEW, B::<T>::NEW, Argument::<T, 2>::NEW))
        }
        Operator::SquareRoot => unary!(functions::SquareRoot),
        Operator::Exponential => unary!(functions::Exponential),
        Operator::Logarithm => unary!(functions::Logarithm),
        Operator::Power => binary!(functions::Power),
        Operator::ShiftLeft => routine!(Shift::<_, _, true>(A::<T>::NEW, B::<u32>::NEW)),
        Operator::ShiftRight => routine!(Shift::<_, _, false>(A::<T>::NEW, B::<u32>::NEW)),
        Operator::CountOnes => unary!(functions::CountOnes),
        Operator::Hash => unary!(functions::Hash),
    }
}

type Constants = [u64; MOST_CONSTANTS];

impl Step {
    /// The operator takes these operands, and gives this kind.
    pub fn apply(operator: Operator, kind: ScalarKind, operands: Vec<Self>) -> Self {
        let routine =
            with_type!(operand_kind(operator, &operands), T => routine_on::<T>(operator, kind));
        Self::Apply(Applied { operator, kind, operands, routine })
    }

    /// A node is a plain value that borrows nothing, so each shape is kept once and for good.
    fn kept(self) -> &'static Self {
        static SHAPES: LazyLock<Mutex<HashSet<&'static Step>>> = LazyLock::new(Mutex::default);

        let mut shapes = SHAPES.lock().unwrap_or_else(PoisonError::into_inner);
        shapes.get(&self).copied().unwrap_or_else(|| {
            let kept = &*Box::leak(self.into());
            shapes.insert(kept);
            kept
        })
    }

    #[inline(always)]
    fn eval(&self, constants: &Constants, arguments: &[u64]) -> u64 {
        match self {
            Self::Argument(index, _) => arguments.get(*index).copied().unwrap_or(0),
            Self::Constant(slot, _) => constants[slot % MOST_CONSTANTS],
            Self::Apply(applied) => applied.eval(constants, arguments),
        }
    }

    /// Its words, which are in `room` unless they are an argument's.
    #[inline(always)]
    fn words<'a>(
        &self,
        constants: &Constants,
        arguments: &[&'a [u64]],
        len: usize,
        room: &'a mut Option<[u64; LANES]>,
    ) -> &'a [u64] {
        match *self {
            Self::Argument(index, _) if index < arguments.len() => arguments[index],
            Self::Argument(..) => &[0; LANES],
            Self::Constant(slot, _) => room.insert([constants[slot]; LANES]),
            Self::Apply(ref applied) => {
                let room = &mut room.insert([0; LANES])[..len];
                applied.eval_batch(constants, arguments, room);
                room
            }
        }
    }

    fn tree(&self, constants: &Constants) -> Tree {
        match self {
            Self::Argument(index, _) => Tree::Argument(*index),
            Self::Constant(slot, kind) => Tree::Constant(*kind, constants[*slot]),
            Self::Apply(applied) => Tree::Apply {
                operator: applied.operator,
                operand: applied.operand_kind(),
                result: applied.kind,
                operands: applied.operands.iter().map(|step| step.tree(constants)).collect(),
            },
        }
    }
}

impl Applied {
    fn eval(&self, constants: &Constants, arguments: &[u64]) -> u64 {
        let one = self.routine.one;
        match &self.operands[..] {
            [a, b] => one(a.eval(constants, arguments), b.eval(constants, arguments), 0),
            operands => {
                let word =
                    |at| operands.get(at).map_or(0, |step: &Step| step.eval(constants, arguments));
                one(word(0), word(1), word(2))
            }
        }
    }

    fn eval_batch(&self, constants: &Constants, arguments: &[&[u64]], out: &mut [u64]) {
        let mut rooms = [None; 3];
        let mut operands: [&[u64]; 3] = [&[0; LANES]; 3];
        for ((words, room), step) in operands.iter_mut().zip(&mut rooms).zip(&self.operands) {
            *words = step.words(constants, arguments, out.len(), room);
        }
        (self.routine.batch)(operands, out);
    }
}

#[derive(Clone, Copy)]
pub struct Interpreted<T> {
    shape: &'static Step,
    constants: Constants,
    out: PhantomData<T>,
}

impl<T> Interpreted<T> {
    pub(super) fn new(shape: Step, constants: &[u64]) -> Self {
        let constants = std::array::from_fn(|slot| constants.get(slot).copied().unwrap_or(0));
        Self { shape: shape.kept(), constants, out: PhantomData }
    }
}

impl<T: Scalar> Node for Interpreted<T> {
    type Out = T;
    const READS: u32 = (1 << MOST_ARGUMENTS) - 1;
    const IS_INTERPRETED: bool = true;

    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> T {
        T::from_word(self.shape.eval(&self.constants, arguments))
    }

    fn eval_batch(&self, arguments: &[&[u64]], out: &mut [u64]) {
        match self.shape {
            Step::Apply(applied) => applied.eval_batch(&self.constants, arguments, out),
            plain => {
                let len = out.len();
                out.copy_from_slice(
                    &plain.words(&self.constants, arguments, len, &mut None)[..len],
                );
            }
        }
    }

    fn tree(&self) -> Tree {
        self.shape.tree(&self.constants)
    }
}
