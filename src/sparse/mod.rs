//! `Matrix`, `Vector`, `Dense`, masks and their operations, and the devices that hold them.

pub mod blocks;
pub mod context;
pub mod device;
pub mod host_vector;
pub mod interop;
pub mod mask;
pub mod matrix;
pub mod matrix_data;
pub mod ops;
mod serial;
pub mod vector;
mod vector_data;
