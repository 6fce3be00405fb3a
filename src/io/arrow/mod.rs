//! Tables in Parquet and in Arrow's own files.

mod cells;
mod footer;
mod read;
mod rows;
mod write;

pub use read::{read, read_batches};
pub use write::{ROWS_IN_A_BATCH, id_array, write_batches, write_edges};

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Parquet,
    Arrow,
}
