//! The cells of an Arrow array, whatever its type.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrowPrimitiveType, types};
use arrow_schema::DataType;

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Null,
    Integer(i128),
    Real(f64),
    Text(&'a str),
}

pub fn holds_text(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => holds_text(values),
        other => matches!(other, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View),
    }
}

fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Vec<Datum<'_>> {
    all(array.as_primitive::<T>(), |integer| Datum::Integer(integer.into()))
}

fn reals<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Vec<Datum<'_>> {
    all(array.as_primitive::<T>(), |real| Datum::Real(real.into()))
}

fn all<'a, T>(
    cells: impl IntoIterator<Item = Option<T>>,
    datum: impl Fn(T) -> Datum<'a>,
) -> Vec<Datum<'a>> {
    cells.into_iter().map(|cell| cell.map_or(Datum::Null, &datum)).collect()
}

/// The shortcut for the usual column of ids: integers of 32 or 64 bits, none null or negative.
pub fn plain_numbers(array: &dyn Array) -> Option<Vec<u64>> {
    fn of<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Option<Vec<u64>> {
        let numbers = || array.as_primitive::<T>().values().iter().map(|&number| number.into());
        let are_ids = numbers().fold(true, |all, number| all & (number >= 0));
        are_ids.then(|| numbers().map(|number| number as u64).collect())
    }
    match array.data_type() {
        _ if array.null_count() > 0 => None,
        DataType::Int32 => of::<types::Int32Type>(array),
        DataType::Int64 => of::<types::Int64Type>(array),
        DataType::UInt32 => of::<types::UInt32Type>(array),
        DataType::UInt64 => of::<types::UInt64Type>(array),
        _ => None,
    }
}

/// None if its type holds neither numbers nor text.
pub fn cells<'a>(array: &'a dyn Array) -> Option<Vec<Datum<'a>>> {
    Some(match array.data_type() {
        DataType::Null => vec![Datum::Null; array.len()],
        DataType::Int8 => integers::<types::Int8Type>(array),
        DataType::Int16 => integers::<types::Int16Type>(array),
        DataType::Int32 => integers::<types::Int32Type>(array),
        DataType::Int64 => integers::<types::Int64Type>(array),
        DataType::UInt8 => integers::<types::UInt8Type>(array),
        DataType::UInt16 => integers::<types::UInt16Type>(array),
        DataType::UInt32 => integers::<types::UInt32Type>(array),
        DataType::UInt64 => integers::<types::UInt64Type>(array),
        DataType::Float32 => reals::<types::Float32Type>(array),
        DataType::Float64 => reals::<types::Float64Type>(array),
        DataType::Decimal128(_, 0) => integers::<types::Decimal128Type>(array),
        &DataType::Decimal128(_, scale) => {
            let unit = 10f64.powi(scale.into());
            all(array.as_primitive::<types::Decimal128Type>(), |digits| {
                Datum::Real(digits as f64 / unit)
            })
        }
        DataType::Utf8 => all(array.as_string::<i32>(), Datum::Text),
        DataType::LargeUtf8 => all(array.as_string::<i64>(), Datum::Text),
        DataType::Utf8View => all(array.as_string_view(), Datum::Text),
        DataType::Dictionary(..) => {
            // Each batch may bring the whole of a large dictionary, and uses little of it.
            let dictionary = array.as_any_dictionary();
            let values = dictionary.values();
            let value_at: Box<dyn Fn(usize) -> Datum<'a>> = match values.data_type() {
                DataType::Utf8 => Box::new(|at| Datum::Text(values.as_string::<i32>().value(at))),
                DataType::LargeUtf8 => {
                    Box::new(|at| Datum::Text(values.as_string::<i64>().value(at)))
                }
                DataType::Utf8View => Box::new(|at| Datum::Text(values.as_string_view().value(at))),
                _ => {
                    let values = cells(values)?;
                    Box::new(move |at| values[at])
                }
            };
            let decoded = |key| match key {
                Datum::Integer(at) if values.is_valid(at as usize) => value_at(at as usize),
                _ => Datum::Null,
            };
            cells(dictionary.keys())?.into_iter().map(decoded).collect()
        }
        _ => return None,
    })
}
