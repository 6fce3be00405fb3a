//! How operands become kernel arguments. The macros of `kernels/common.cl` declare the same.

use super::counters::Counters;
use super::driver::Value;
use super::{Buffer, List, Memory};
use crate::algebra::Scalar;
use crate::backend::Array;
use crate::backend::matrix::Rows;
use crate::backend::vector::MaskData;

pub trait Argument {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>);
}

/// An operand that a kernel can do without.
pub trait Nullable: Argument {
    const NULL: &[Value<'static>] = &[Value::Buffer(None)];
}

impl<A: Nullable> Argument for Option<&A> {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
        match self {
            Some(operand) => operand.add_to(values),
            None => values.extend_from_slice(A::NULL),
        }
    }
}

/// Implements [`Argument`] from the values that an operand stands for, or from its parts.
macro_rules! arguments {
    ($(<$($T:ident)?> $type:ty, |$this:ident| $([$value:expr])? $(($($part:expr),*))?;)*) => {$(
        impl$(<$T: Scalar>)? Argument for $type {
            fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
                let $this = self;
                $(values.push($value);)?
                $($($part.add_to(values);)*)?
            }
        }
    )*};
}

arguments! {
    <> u32, |word| [Value::Word(*word)];
    <> u64, |word| [Value::Wide(*word)];
    <> bool, |flag| [Value::Word(u32::from(*flag))];
    // Dimensions and counts are at most `MAX_LEN`.
    <> usize, |count| [Value::Word(*count as u32)];
    <> Memory, |memory| [Value::Buffer(Some(memory.handle()))];
    <T> Buffer<T>, |buffer| (buffer.memory());
    <T> Array<T>, |array| (array.device());
    <> Counters, |counters| (counters.slab, counters.slot);
    <> List, |list| (list.indices, list.length);
    <T> Rows<'_, T>, |rows| (rows.pattern.offsets, rows.pattern.indices, rows.values, rows.value_mask);
}

impl Nullable for Memory {}
impl<T: Scalar> Nullable for Buffer<T> {}
impl<T: Scalar> Nullable for Array<T> {}
impl Nullable for List {
    const NULL: &[Value<'static>] = &[Value::Buffer(None), Value::Buffer(None), Value::Word(0)];
}

impl Argument for Option<MaskData<'_>> {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
        let marks = self.and_then(|mask| mask.values);
        let flags = u32::from(self.is_some_and(|mask| mask.complement))
            | u32::from(marks.is_some_and(|marks| marks.kind().is_wide())) << 1
            | u32::from(marks.is_some_and(|marks| marks.kind().is_real())) << 2;
        values.extend([
            Value::Buffer(self.map(|mask| mask.support.bits.device().memory().handle())),
            Value::Buffer(marks.map(|marks| marks.on_device().handle())),
            Value::Word(flags),
        ]);
    }
}
