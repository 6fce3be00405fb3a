//! The seam's traits. Each method turns its types and operators into data and passes them on, so
//! a new operator adds no more code than it takes to describe it.

mod fixpoints;
mod groups;
mod matrices;
mod rows;
mod vectors;
