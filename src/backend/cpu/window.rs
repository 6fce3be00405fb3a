//! The window of values that a relaxation takes next. `kernels/relax.cl` steers its own alike.
//!
//! Too narrow a window wastes steps, and too wide a one relaxes values that will improve again.
//! So its width follows the work that the last step did.

use crate::algebra::Scalar;

/// A value's place in the order of work, the least first. Rounding is harmless in a hint.
#[inline(always)]
pub fn key<T: Scalar>(value: T, descending: bool) -> f32 {
    let key = if descending { -value.cast::<f32>() } else { value.cast() };
    if key.is_nan() { -1e37 } else { key.clamp(-1e37, 1e37) }
}

#[derive(Default)]
pub struct Window {
    width: f32,
}

impl Window {
    /// Adapts to a step that visited `work` entries and left `pending` rows. It widens only if it
    /// `held` some row back.
    pub fn adapt(&mut self, work: usize, pending: usize, held: bool) {
        // Each step scans the pending rows, which its work must outweigh.
        let target = (4 * pending).max(1024);
        let most = if held { 2.0 } else { 1.0 };
        self.width *= (target as f32 / work.max(1) as f32).clamp(0.125, most);
    }

    /// The greatest key to take, given the least that is pending.
    pub fn limit(&mut self, best: f32) -> f32 {
        let least = if self.width == 0.0 { 1.0 / 64.0 } else { f32::EPSILON };
        self.width = self.width.clamp(best.abs() * least, 1e37);
        best + self.width
    }
}
