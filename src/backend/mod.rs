//! The back ends, and the one seam that the operations reach them through.
//!
//! The operations check operands and choose a strategy. A back end implements the traits of
//! [`seam`] and trusts what it is given: shapes agree, and every operand lives on that back end.
//! Only [`dispatch`] knows both back ends.

pub mod cpu;
pub mod dispatch;
pub mod opencl;
pub mod seam;
