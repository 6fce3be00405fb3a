//! Matrices, vectors and devices through serde. `docs/serde.md` has the forms.

use crate::algebra::Scalar;
use crate::backend::seam::Layout;
use crate::base::checks::check_shape;
use crate::{Context, Device, HostVector, Matrix, Result, Vector, devices};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Matrix", deny_unknown_fields)]
struct MatrixForm<T> {
    rows: usize,
    columns: usize,
    offsets: Vec<u64>,
    indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Scalar + Serialize> Serialize for Matrix<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (offsets, indices, mut values) = self.to_csr().map_err(ser::Error::custom)?;
        if self.layout().map_err(ser::Error::custom)? == Layout::Uniform {
            values.truncate(1);
        }
        MatrixForm { rows: self.rows(), columns: self.columns(), offsets, indices, values }
            .serialize(serializer)
    }
}

/// The matrix arrives on the CPU.
impl<'de, T: Scalar + Deserialize<'de>> Deserialize<'de> for Matrix<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let MatrixForm { rows, columns, offsets, indices, values } =
            MatrixForm::deserialize(deserializer)?;
        Self::from_csr(&Context::cpu(), (rows, columns), &offsets, &indices, &values)
            .map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Vector", deny_unknown_fields)]
struct VectorForm<T> {
    dimension: usize,
    indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Scalar + Serialize> Serialize for HostVector<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (indices, values) = self.entries().unzip();
        VectorForm { dimension: self.dimension(), indices, values }.serialize(serializer)
    }
}

impl<T: Scalar + Serialize> Serialize for Vector<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.read().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// The vector arrives on the CPU.
impl<'de, T: Scalar + Deserialize<'de>> Deserialize<'de> for Vector<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let VectorForm { dimension, indices, values } = VectorForm::deserialize(deserializer)?;
        check_shape("the number of values", indices.len(), values.len())
            .map_err(de::Error::custom)?;
        let entries: Vec<_> = indices.into_iter().zip(values).collect();
        Self::from_entries(&Context::cpu(), dimension, &entries).map_err(de::Error::custom)
    }
}

impl<'de, T: Scalar + Deserialize<'de>> Deserialize<'de> for HostVector<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vector::deserialize(deserializer)?.into_host().map_err(de::Error::custom)
    }
}

/// As the text that it parses from. An open context becomes the name of its device.
impl Serialize for Device {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self::Context(context) = self else { return serializer.collect_str(self) };
        let Some(open) = context.info() else {
            return Self::Cpu.serialize(serializer);
        };
        let index = devices().iter().take_while(|&device| !std::ptr::eq(device, open));
        Self::OpenClIndex(index.count()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Device {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
