//! The test suite. It is one program, so that each OpenCL kernel compiles once.

mod algorithms;
mod assign;
mod bad_operands;
mod elementwise;
mod fixpoint;
mod graphs;
mod hints;
mod labels;
mod large_files;
mod matrices;
mod model;
mod mutations;
mod operators;
mod products;
mod readers;
mod real_graphs;
mod reference;
mod setting;
mod snapshots;
mod threads;
mod writers;
