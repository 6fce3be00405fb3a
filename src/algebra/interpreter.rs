//! Evaluating an expression whose shape is known only at run time.
//!
//! Each step calls a routine that is compiled from the ordinary node, so the two cannot differ.

use super::functions::{self, Shift};
use super::node::{self, Argument, MOST_ARGUMENTS, Node, Operator, Tree};
use super::scalar::Primitive;
use super::{Scalar, ScalarKind};
use crate::base::processor::accelerated;
use std::cell::RefCell;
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
    /// The most steps that lead from an argument to its result.
    depth: usize,
}

impl Applied {
    /// The rest follows from these.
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

/// An operator on words.
#[derive(Clone, Copy)]
struct Routine {
    /// It evaluates its own operands, so that a step takes one call.
    one: fn(&[Step], &Constants, &[u64]) -> u64,
    /// It ignores the operands that it has no use for.
    batch: fn([&[u64]; MOST_OPERANDS], &mut [u64]),
}

/// A choice has this many.
const MOST_OPERANDS: usize = 3;

/// Takes a node, and the numbers of its operands.
macro_rules! routine {
    ($node:expr, $($operand:literal)+) => {
        Routine {
            one: |operands, constants, arguments| {
                $node.eval(&[$(operands[$operand].eval(constants, arguments)),+]).to_word()
            },
            batch: |[a, b, c], out| {
                accelerated(
                    #[inline(always)]
                    move || {
                        for (word, ((&a, &b), &c)) in out.iter_mut().zip(a.iter().zip(b).zip(c)) {
                            *word = $node.eval(&[a, b, c]).to_word();
                        }
                    },
                )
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
            routine!($node(A::<T>::NEW), 0)
        };
    }
    macro_rules! binary {
        ($node:path) => {
            routine!($node(A::<T>::NEW, B::<T>::NEW), 0 1)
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
            with_type!(result, U => routine!(node::Cast(A::<T>::NEW, PhantomData::<U>), 0))
        }
        Operator::Choose => {
            routine!(node::Choose(A::<bool>::NEW, B::<T>::NEW, Argument::<T, 2>::NEW), 0 1 2)
        }
        Operator::SquareRoot => unary!(functions::SquareRoot),
        Operator::Exponential => unary!(functions::Exponential),
        Operator::Logarithm => unary!(functions::Logarithm),
        Operator::Power => binary!(functions::Power),
        Operator::ShiftLeft => routine!(Shift::<_, _, true>(A::<T>::NEW, B::<u32>::NEW), 0 1),
        Operator::ShiftRight => routine!(Shift::<_, _, false>(A::<T>::NEW, B::<u32>::NEW), 0 1),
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
        let depth = 1 + operands.iter().map(Self::depth).max().unwrap_or(0);
        Self::Apply(Applied { operator, kind, operands, routine, depth })
    }

    fn depth(&self) -> usize {
        match self {
            Self::Apply(applied) => applied.depth,
            _ => 0,
        }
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
            Self::Apply(applied) => (applied.routine.one)(&applied.operands, constants, arguments),
        }
    }

    /// `scratch` has room for [`MOST_OPERANDS`] batches at each depth.
    fn eval_batch(
        &self,
        constants: &Constants,
        arguments: &[&[u64]],
        out: &mut [u64],
        scratch: &mut [u64],
    ) {
        let len = out.len();
        let Self::Apply(applied) = self else {
            return match self.given(arguments) {
                Some(words) => out.copy_from_slice(&words[..len]),
                None => accelerated(
                    #[inline(always)]
                    || out.fill(self.eval(constants, &[])),
                ),
            };
        };
        let (rooms, deeper) = scratch.split_at_mut(MOST_OPERANDS * len);
        let mut operands: [&[u64]; MOST_OPERANDS] = [&[]; MOST_OPERANDS];
        for (number, room) in rooms.chunks_exact_mut(len).enumerate() {
            let step = applied.operands.get(number);
            operands[number] = match (step, step.and_then(|step| step.given(arguments))) {
                (_, Some(words)) => words,
                (Some(step), None) => {
                    step.eval_batch(constants, arguments, room, deeper);
                    room
                }
                (None, None) => room,
            };
        }
        (applied.routine.batch)(operands, out);
    }

    /// Its words, if it is one of the arguments.
    fn given<'a>(&self, arguments: &[&'a [u64]]) -> Option<&'a [u64]> {
        match self {
            Self::Argument(index, _) => arguments.get(*index).copied(),
            _ => None,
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
        thread_local! {
            /// It is kept, since clearing it would take as long as the steps do.
            static SCRATCH: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
        }
        if out.is_empty() {
            return;
        }
        SCRATCH.with_borrow_mut(|scratch| {
            let needed = MOST_OPERANDS * self.shape.depth() * out.len();
            scratch.resize(needed.max(scratch.len()), 0);
            self.shape.eval_batch(&self.constants, arguments, out, scratch);
        });
    }

    fn tree(&self) -> Tree {
        self.shape.tree(&self.constants)
    }
}
