//! Element-wise formulas over vectors, which a back end evaluates in one pass.
//!
//! Like an operator's nodes, each part evaluates itself on the host and describes itself, as a
//! [`Plan`], to a back end that compiles it.

use super::place::Array;
use super::vector::{AnyValues, Support, VectorData};
use crate::algebra::Scalar;
use crate::algebra::node::{Node, Tree, for_each_result};
use crate::algebra::scalar::{Primitive, ScalarKind};
use crate::host::bits::{is_set, ones};
use std::ops::Range;

pub trait Formula: Copy + Sync {
    type Out: Scalar;
    /// Calls `visit` for each vector that is read.
    fn inputs<'a>(&'a self, visit: &mut dyn FnMut(Input<'a>));
    /// Whether every index has a value, and every vector that is read is full.
    fn is_full(&self) -> bool;
    /// The one value that every index has, if it is plainly so.
    fn constant(&self) -> Option<Self::Out> {
        None
    }
    /// A list that holds every index that has a value.
    fn list(&self) -> Option<&Support>;
    /// On the host, those among a word of indices that may have a value. All must be in bounds.
    fn candidates(&self, word: usize, among: u32) -> u32;
    /// On the host, the value at an index.
    fn at(&self, index: usize) -> Option<Self::Out>;
    /// The same at one of the [`candidates`](Self::candidates), without the tests that it has passed.
    fn at_candidate(&self, index: usize) -> Option<Self::Out>;
    /// On the host and if [`Self::is_full`], the values of a range by their offset in it. Bounds
    /// are checked once for all of them.
    fn window(self, range: Range<usize>) -> impl Fn(usize) -> Option<Self::Out>;
    fn plan(&self) -> Plan<'_>;
}

pub enum Input<'a> {
    /// Read at the formula's own indices.
    Aligned(&'a Support),
    /// Read anywhere, and so of any dimension.
    Table(&'a Support),
}

pub struct Source<'a> {
    pub values: &'a dyn AnyValues,
    pub bits: Option<&'a Array<u32>>,
}

/// A formula as data. The tree of a map or a select takes the value, then the index.
pub enum Plan<'a> {
    Read(Source<'a>),
    LookUp {
        indices: Box<Plan<'a>>,
        table: Source<'a>,
        len: usize,
        /// Whether the table is known to have an entry at each of the indices.
        never_misses: bool,
    },
    Everywhere(ScalarKind, u64),
    Map(Box<Plan<'a>>, Tree, ScalarKind),
    Select(Box<Plan<'a>>, Tree),
    Pair {
        left: Box<Plan<'a>>,
        right: Box<Plan<'a>>,
        operator: Tree,
        kind: ScalarKind,
        union: bool,
    },
}

impl Plan<'_> {
    /// Whether it takes values to tell which indices have one.
    pub fn selects(&self) -> bool {
        match self {
            Self::Read(_) | Self::Everywhere(..) => false,
            Self::Map(operand, ..) => operand.selects(),
            Self::Select(..) => true,
            Self::LookUp { indices, never_misses, .. } => !never_misses || indices.selects(),
            Self::Pair { left, right, .. } => left.selects() || right.selects(),
        }
    }
}

/// The shorter of two lists.
pub fn shorter<'a>(a: Option<&'a Support>, b: Option<&'a Support>) -> Option<&'a Support> {
    a.into_iter().chain(b).filter(|list| list.listed().is_some()).min_by_key(|list| list.listed())
}

#[derive(Clone, Copy)]
pub struct Read<'a, T> {
    support: Option<&'a Support>,
    values: &'a Array<T>,
    host_values: &'a [T],
    host_bits: &'a [u32],
}

impl<'a, T: Scalar> Read<'a, T> {
    pub(crate) fn vector(vector: &'a VectorData<T>) -> Self {
        let host_bits = vector.support.bits.host_or_empty();
        Self { support: Some(&vector.support), host_bits, ..Self::array(&vector.values) }
    }

    /// A bare array, as a full vector.
    pub(crate) fn array(values: &'a Array<T>) -> Self {
        Self { support: None, values, host_values: values.host_or_empty(), host_bits: &[] }
    }

    /// On the host, the value at an index that may be out of bounds.
    #[inline(always)]
    fn get(&self, index: usize) -> Option<T> {
        let value = *self.host_values.get(index)?;
        (self.is_full() || is_set(self.host_bits, index)).then_some(value)
    }

    fn source(&self) -> Source<'a> {
        Source { values: self.values, bits: self.support.and_then(Support::bits_unless_full) }
    }
}

impl<T: Scalar> Formula for Read<'_, T> {
    type Out = T;
    fn inputs<'a>(&'a self, visit: &mut dyn FnMut(Input<'a>)) {
        if let Some(support) = self.support {
            visit(Input::Aligned(support));
        }
    }
    fn is_full(&self) -> bool {
        self.support.is_none_or(Support::is_full)
    }
    fn list(&self) -> Option<&Support> {
        shorter(self.support, None)
    }
    #[inline(always)]
    fn candidates(&self, word: usize, among: u32) -> u32 {
        self.host_bits[word] & among
    }
    #[inline(always)]
    fn at(&self, index: usize) -> Option<T> {
        is_set(self.host_bits, index).then(|| self.host_values[index])
    }
    #[inline(always)]
    fn at_candidate(&self, index: usize) -> Option<T> {
        Some(self.host_values[index])
    }
    #[inline(always)]
    fn window(self, range: Range<usize>) -> impl Fn(usize) -> Option<T> {
        let values = &self.host_values[range];
        move |offset| Some(values[offset])
    }
    fn plan(&self) -> Plan<'_> {
        Plan::Read(self.source())
    }
}

/// One value at every index.
#[derive(Clone, Copy)]
pub struct Everywhere<T>(pub(crate) T);

impl<T: Scalar> Formula for Everywhere<T> {
    type Out = T;
    fn inputs<'a>(&'a self, _: &mut dyn FnMut(Input<'a>)) {}
    fn constant(&self) -> Option<T> {
        Some(self.0)
    }
    fn is_full(&self) -> bool {
        true
    }
    fn list(&self) -> Option<&Support> {
        None
    }
    #[inline(always)]
    fn candidates(&self, _: usize, among: u32) -> u32 {
        among
    }
    #[inline(always)]
    fn at(&self, _: usize) -> Option<T> {
        Some(self.0)
    }
    #[inline(always)]
    fn at_candidate(&self, _: usize) -> Option<T> {
        Some(self.0)
    }
    #[inline(always)]
    fn window(self, _: Range<usize>) -> impl Fn(usize) -> Option<T> {
        move |_| Some(self.0)
    }
    fn plan(&self) -> Plan<'_> {
        Plan::Everywhere(T::KIND, self.0.to_word())
    }
}

/// An interpreted operator's results for a whole window, and nothing for any other.
#[inline(always)]
fn interpreted<N: Node>(
    node: &N,
    len: usize,
    arguments_of: impl Fn(usize) -> [u64; 2],
) -> Vec<N::Out> {
    if !N::IS_INTERPRETED {
        return Vec::new();
    }
    let mut results = vec![N::Out::ZERO; len];
    for_each_result(node, len, arguments_of, |offset, result| results[offset] = result);
    results
}

#[inline(always)]
fn word_of<T: Scalar>(value: Option<T>) -> u64 {
    value.map_or(0, T::to_word)
}

/// The methods of a formula that has values only where its one operand has.
macro_rules! within_operand {
    () => {
        fn inputs<'a>(&'a self, visit: &mut dyn FnMut(Input<'a>)) {
            self.0.inputs(visit);
        }
        fn list(&self) -> Option<&Support> {
            self.0.list()
        }
    };
}

#[derive(Clone, Copy)]
pub struct Map<F, N>(pub(crate) F, pub(crate) N);

impl<F: Formula, N: Node> Formula for Map<F, N> {
    type Out = N::Out;
    within_operand!();
    fn is_full(&self) -> bool {
        self.0.is_full()
    }
    #[inline(always)]
    fn candidates(&self, word: usize, among: u32) -> u32 {
        self.0.candidates(word, among)
    }
    #[inline(always)]
    fn at(&self, index: usize) -> Option<N::Out> {
        Some(self.1.apply(self.0.at(index)?, index as u32))
    }
    #[inline(always)]
    fn at_candidate(&self, index: usize) -> Option<N::Out> {
        Some(self.1.apply(self.0.at_candidate(index)?, index as u32))
    }
    #[inline(always)]
    fn window(self, range: Range<usize>) -> impl Fn(usize) -> Option<N::Out> {
        let start = range.start;
        let len = range.len();
        let operand = self.0.window(range);
        let ready =
            interpreted(&self.1, len, |offset| [word_of(operand(offset)), (start + offset) as u64]);
        move |offset| match N::IS_INTERPRETED {
            true => Some(ready[offset]),
            false => Some(self.1.apply(operand(offset)?, (start + offset) as u32)),
        }
    }
    fn plan(&self) -> Plan<'_> {
        Plan::Map(Box::new(self.0.plan()), self.1.tree(), N::Out::KIND)
    }
}

#[derive(Clone, Copy)]
pub struct Select<F, N>(pub(crate) F, pub(crate) N);

impl<F: Formula, N: Node<Out = bool>> Formula for Select<F, N> {
    type Out = F::Out;
    within_operand!();
    fn is_full(&self) -> bool {
        false
    }
    /// Testing them all first takes no branch, which the processor could not foresee.
    #[inline(always)]
    fn candidates(&self, word: usize, among: u32) -> u32 {
        let mut passing = 0;
        for index in ones(word, self.0.candidates(word, among)) {
            if let Some(value) = self.0.at_candidate(index) {
                passing |= u32::from(self.1.apply(value, index as u32)) << (index % 32);
            }
        }
        passing
    }
    #[inline(always)]
    fn at(&self, index: usize) -> Option<F::Out> {
        self.0.at(index).filter(|&value| self.1.apply(value, index as u32))
    }
    #[inline(always)]
    fn at_candidate(&self, index: usize) -> Option<F::Out> {
        self.0.at_candidate(index)
    }
    #[inline(always)]
    fn window(self, range: Range<usize>) -> impl Fn(usize) -> Option<F::Out> {
        move |offset| self.at(range.start + offset)
    }
    fn plan(&self) -> Plan<'_> {
        Plan::Select(Box::new(self.0.plan()), self.1.tree())
    }
}

/// A table's entries at the indices that a formula gives.
#[derive(Clone, Copy)]
pub struct LookUp<'t, F, T> {
    pub(crate) indices: F,
    pub(crate) table: Read<'t, T>,
    pub(crate) len: usize,
    /// Whether every index is known to be below `len`.
    pub(crate) is_in_bounds: bool,
}

impl<F: Formula<Out = u32>, T: Scalar> Formula for LookUp<'_, F, T> {
    type Out = T;
    fn inputs<'a>(&'a self, visit: &mut dyn FnMut(Input<'a>)) {
        self.indices.inputs(visit);
        if let Some(support) = self.table.support {
            visit(Input::Table(support));
        }
    }
    fn is_full(&self) -> bool {
        self.is_in_bounds && self.table.is_full() && self.indices.is_full()
    }
    fn list(&self) -> Option<&Support> {
        self.indices.list()
    }
    #[inline(always)]
    fn candidates(&self, word: usize, among: u32) -> u32 {
        self.indices.candidates(word, among)
    }
    #[inline(always)]
    fn at(&self, index: usize) -> Option<T> {
        self.table.get(self.indices.at(index)? as usize)
    }
    #[inline(always)]
    fn at_candidate(&self, index: usize) -> Option<T> {
        self.table.get(self.indices.at_candidate(index)? as usize)
    }
    #[inline(always)]
    fn window(self, range: Range<usize>) -> impl Fn(usize) -> Option<T> {
        let indices = self.indices.window(range);
        move |offset| Some(self.table.host_values[indices(offset)? as usize])
    }
    fn plan(&self) -> Plan<'_> {
        let indices = Box::new(self.indices.plan());
        let never_misses = self.is_in_bounds && self.table.is_full();
        Plan::LookUp { indices, table: self.table.source(), len: self.len, never_misses }
    }
}

/// A union, whose operands have its own type, or an intersection.
#[derive(Clone, Copy)]
pub struct Pair<L, R, N, const UNION: bool>(pub(crate) L, pub(crate) R, pub(crate) N);

impl<L: Formula, R: Formula, N: Node, const UNION: bool> Formula for Pair<L, R, N, UNION> {
    type Out = N::Out;
    fn inputs<'a>(&'a self, visit: &mut dyn FnMut(Input<'a>)) {
        self.0.inputs(visit);
        self.1.inputs(visit);
    }
    fn is_full(&self) -> bool {
        self.0.is_full() && self.1.is_full()
    }
    fn list(&self) -> Option<&Support> {
        if UNION { None } else { shorter(self.0.list(), self.1.list()) }
    }
    #[inline(always)]
    fn candidates(&self, word: usize, among: u32) -> u32 {
        let left = self.0.candidates(word, among);
        let right = self.1.candidates(word, if UNION { among & !left } else { left });
        if UNION { left | right } else { right }
    }
    #[inline(always)]
    fn at(&self, index: usize) -> Option<N::Out> {
        match (self.0.at(index), self.1.at(index)) {
            (Some(left), Some(right)) => Some(self.2.apply(left, right)),
            (Some(left), None) if UNION => Some(left.cast()),
            (None, Some(right)) if UNION => Some(right.cast()),
            _ => None,
        }
    }
    #[inline(always)]
    fn at_candidate(&self, index: usize) -> Option<N::Out> {
        match UNION {
            true => self.at(index),
            false => Some(self.2.apply(self.0.at_candidate(index)?, self.1.at_candidate(index)?)),
        }
    }
    #[inline(always)]
    fn window(self, range: Range<usize>) -> impl Fn(usize) -> Option<N::Out> {
        let left = self.0.window(range.clone());
        let right = self.1.window(range.clone());
        let ready = interpreted(&self.2, range.len(), |offset| {
            [word_of(left(offset)), word_of(right(offset))]
        });
        move |offset| match N::IS_INTERPRETED {
            true => Some(ready[offset]),
            false => Some(self.2.apply(left(offset)?, right(offset)?)),
        }
    }
    fn plan(&self) -> Plan<'_> {
        let left = Box::new(self.0.plan());
        let right = Box::new(self.1.plan());
        Plan::Pair { left, right, operator: self.2.tree(), kind: N::Out::KIND, union: UNION }
    }
}
