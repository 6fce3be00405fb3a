//! The test suite. It is one program, so that each OpenCL kernel compiles once.

mod algorithms;
mod analyses;
mod assign;
mod bad_operands;
mod cancellation;
mod declarations;
mod descriptions;
mod destinations;
mod elementwise;
mod fixpoint;
mod graphs;
mod hints;
mod indexing;
mod interop;
mod labels;
mod large_files;
mod matrices;
mod matrix_model;
mod matrix_products;
mod matrix_writes;
mod model;
mod mutations;
mod operators;
mod products;
mod readers;
mod real_graphs;
mod real_weights;
mod reference;
mod searches;
mod serial;
mod setting;
mod snapshots;
#[path = "../../benches/algorithms/textbook.rs"]
mod textbook;
mod threads;
mod writers;
