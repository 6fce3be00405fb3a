//! How operands become kernel arguments. The macros of `kernels/common.cl` declare the same.

use super::buffer::Buffer;
use super::counters::Counters;
use super::driver::Value;
use super::operands::{List, Rows, buffer_of};
use crate::backend::seam::{Array, MaskData};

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
    ($($type:ty, |$this:ident| $([$value:expr])? $(($($part:expr),*))?;)*) => {$(
        impl Argument for $type {
            fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
                let $this = self;
                $(values.push($value);)?
                $($($part.add_to(values);)*)?
            }
        }
    )*};
}

arguments! {
    u32, |word| [Value::Word(*word)];
    u64, |word| [Value::Wide(*word)];
    bool, |flag| [Value::Word(u32::from(*flag))];
    // Dimensions and counts are at most `MAX_LEN`.
    usize, |count| [Value::Word(*count as u32)];
    Buffer, |buffer| [Value::Buffer(Some(buffer.handle()))];
    Array<u32>, |array| (buffer_of(array));
    Counters, |counters| (counters.slab, counters.slot);
    List, |list| (list.indices, list.length);
    Rows<'_>, |rows| (rows.pattern.offsets, rows.pattern.indices, rows.values, rows.value_mask);
}

/// In the place of a buffer that a kernel can do without.
pub const NO_BUFFER: Option<&Buffer> = None;

impl Nullable for Buffer {}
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
            Value::Buffer(self.map(|mask| buffer_of(&mask.support.bits).handle())),
            Value::Buffer(marks.map(|marks| marks.on_device().get::<Buffer>().handle())),
            Value::Word(flags),
        ]);
    }
}
