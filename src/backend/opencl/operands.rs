//! The seam's operands as this back end takes them: with their types and operators as data.

use super::buffer::Buffer;
use super::counters::Counters;
use crate::algebra::node::{Node, Tree};
use crate::algebra::scalar::{Primitive, ScalarKind};
use crate::algebra::{self, MonoidKind, Scalar};
use crate::backend::seam::{self, Array, Opaque, Pattern, Store, Support, VectorData};

/// An operator.
pub struct Function {
    pub tree: Tree,
    /// Bit `i` is set when argument `i` is read.
    pub reads: u32,
    pub result: ScalarKind,
}

impl Function {
    #[inline(never)]
    pub fn of<N: Node>(node: &N) -> Self {
        Self { tree: node.tree(), reads: N::READS, result: N::Out::KIND }
    }
}

/// A monoid. Its values are words, as every scalar is here.
pub struct Fold {
    pub kind: MonoidKind,
    pub identity: u64,
    pub terminal: Option<u64>,
    pub exits_early: bool,
    pub gathers_bits: bool,
    pub combine: Function,
}

impl Fold {
    #[inline(never)]
    pub fn of<N: Node>(fold: &algebra::Fold<N>) -> Self {
        Self {
            kind: fold.kind(),
            identity: fold.identity.to_word(),
            terminal: fold.terminal.map(Primitive::to_word),
            exits_early: fold.exits_early(),
            gathers_bits: algebra::Fold::<N>::GATHERS_BITS,
            combine: Function::of(&fold.combine),
        }
    }

    pub fn scalar(&self) -> ScalarKind {
        self.combine.result
    }
}

/// A semiring.
pub struct Ring {
    pub add: Fold,
    pub multiply: Function,
}

impl Ring {
    pub fn of(ring: &algebra::Ring<impl Node, impl Node>) -> Self {
        Self { add: Fold::of(&ring.add), multiply: Function::of(&ring.multiply) }
    }

    pub fn reads_left(&self) -> bool {
        self.multiply.reads & 1 != 0
    }

    pub fn reads_right(&self) -> bool {
        self.multiply.reads & 2 != 0
    }
}

/// The buffer of an array that is on a device.
#[inline(never)]
pub fn buffer_of<T>(array: &Array<T>) -> &Buffer {
    array.device().get()
}

impl Buffer {
    pub fn into_array<T>(self) -> Array<T> {
        Store::Device(self.into_opaque())
    }

    pub fn into_opaque(self) -> Opaque {
        Opaque::new(self)
    }
}

#[derive(Clone, Copy)]
pub struct Vector<'a> {
    pub support: &'a Support,
    pub values: &'a Buffer,
}

impl<'a> Vector<'a> {
    pub fn of<T>(vector: &'a VectorData<T>) -> Self {
        Self { support: &vector.support, values: buffer_of(&vector.values) }
    }

    pub fn bits(self) -> &'a Buffer {
        buffer_of(&self.support.bits)
    }

    pub fn bits_unless_full(self) -> Option<&'a Buffer> {
        self.support.bits_unless_full().map(buffer_of)
    }
}

/// A list of indices whose length only the device knows.
pub struct List {
    pub indices: Buffer,
    pub length: Counters,
}

/// A vector's list, if its form has one.
pub fn list_of(support: &Support) -> Option<&List> {
    support.listed().map(|_| support.list.device().get())
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub pattern: &'a Pattern,
    pub values: &'a Buffer,
    /// And-ed with an entry's position to find its value: zero for a uniform matrix.
    pub value_mask: u32,
}

impl<'a> Rows<'a> {
    pub fn of<T: Scalar>(rows: seam::Rows<'a, T>) -> Self {
        Self { pattern: rows.pattern, values: buffer_of(rows.values), value_mask: rows.value_mask }
    }
}

/// Two matrices and a mask, whose entries are the places of their product.
pub struct Dots<'a> {
    pub ring: Ring,
    pub mask: &'a Pattern,
    pub left: Rows<'a>,
    pub right: Rows<'a>,
}

impl Dots<'_> {
    /// The name that the kernels give each operand's type, and that type.
    pub fn operand_types(&self) -> [(&'static str, ScalarKind); 2] {
        [("A", self.left.values.kind), ("B", self.right.values.kind)]
    }
}
