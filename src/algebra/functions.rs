//! The nodes beyond arithmetic: functions of reals, shifts, a count of bits and a hash.

use super::Scalar;
use super::node::{Node, Operator, Shape, Tree, applied, nodes};
use super::scalar::{Primitive, ScalarKind};

/// Applies whichever of the two functions takes `T`.
#[inline(always)]
fn of_reals<T: Scalar>(
    [a, b]: [T; 2],
    narrow: impl Fn(f32, f32) -> f32,
    wide: impl Fn(f64, f64) -> f64,
) -> T {
    match T::KIND {
        ScalarKind::F32 => narrow(a.cast(), b.cast()).cast(),
        _ => wide(a.cast(), b.cast()).cast(),
    }
}

/// A step of SplitMix64 (Steele, Lea and Flood, 2014). `kernels/operators.cl` has the same.
#[inline(always)]
fn mixed(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

nodes! {
    SquareRoot(a) -> A::Out = of_reals([a; 2], |a, _| a.sqrt(), |a, _| a.sqrt());
    Exponential(a) -> A::Out = of_reals([a; 2], |a, _| a.exp(), |a, _| a.exp());
    Logarithm(a) -> A::Out = of_reals([a; 2], |a, _| a.ln(), |a, _| a.ln());
    Power(a, b: B) -> A::Out = of_reals([a, b], f32::powf, f64::powf);
    CountOnes(a) -> u32 = a.to_word().count_ones();
    Hash(a) -> u64 = mixed(a.to_word());
}

#[derive(Clone, Copy)]
pub struct Shift<A, B, const IS_LEFT: bool>(pub(crate) A, pub(crate) B);

impl<A: Node, B: Node<Out = u32>, const IS_LEFT: bool> Node for Shift<A, B, IS_LEFT> {
    type Out = A::Out;
    const READS: u32 = A::READS | B::READS;

    #[inline(always)]
    fn eval(&self, arguments: &[u64]) -> A::Out {
        let value = self.0.eval(arguments);
        let places = self.1.eval(arguments);
        let word = match IS_LEFT {
            true => value.to_word().unbounded_shl(places),
            false if A::Out::IS_SIGNED => value.cast::<i64>().unbounded_shr(places) as u64,
            false => value.to_word().unbounded_shr(places),
        };
        // A `bool` has one bit, but any word other than zero would make it true.
        A::Out::from_word(if A::Out::KIND == ScalarKind::Bool { word & 1 } else { word })
    }

    fn tree(&self) -> Tree {
        let operator = if IS_LEFT { Operator::ShiftLeft } else { Operator::ShiftRight };
        applied(operator, [A::Out::KIND; 2], [self.0.tree(), self.1.tree()])
    }
}
