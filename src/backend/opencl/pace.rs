//! How much work one launch may do. A desktop's watchdog ends a kernel after about two seconds.
//!
//! The device's rate is measured only when a launch is large, and only as far as it takes to show
//! that the launch is short enough. On a fast device that takes a few short launches.

use crate::Result;
use crate::host::lock;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const LONGEST_LAUNCH: Duration = Duration::from_millis(200);
/// The accesses that any device makes in that time.
const LIMIT_AT_FIRST: u64 = 1 << 20;
const FIRST_TRIAL: u32 = 1 << 14;
const LARGEST_TRIAL: u32 = 1 << 30;
/// A trial shows the rate once it takes this many times as long as one that does nothing.
const LONG_ENOUGH: u32 = 16;
/// A first launch may compile, and other work may be in the queue, so a long trial is repeated.
const TRIES: usize = 3;
/// The device may have been busy all the same, so a rate is final only for a while.
const FINAL_FOR: Duration = Duration::from_secs(10);

pub struct Pace {
    limit: AtomicU64,
    trials: Mutex<Trials>,
}

struct Trials {
    accesses: u32,
    /// When a trial last took long enough.
    settled: Option<Instant>,
}

impl Default for Pace {
    fn default() -> Self {
        let trials = Trials { accesses: FIRST_TRIAL, settled: None };
        Self { limit: LIMIT_AT_FIRST.into(), trials: trials.into() }
    }
}

impl Pace {
    /// The work that a launch may do: at least `wanted`, unless the device is too slow for that.
    /// `time_of` has the device make some scattered accesses.
    pub fn limit(&self, wanted: u64, time_of: &dyn Fn(u32) -> Result<Duration>) -> Result<u64> {
        let mut limit = self.limit.load(Relaxed);
        if wanted <= limit {
            return Ok(limit);
        }
        let mut trials = lock(&self.trials);
        limit = self.limit.load(Relaxed);
        if wanted <= limit || trials.settled.is_some_and(|then| then.elapsed() < FINAL_FOR) {
            return Ok(limit);
        }
        let best_time = |accesses, good_enough| {
            let mut best = Duration::MAX;
            for _ in 0..TRIES {
                best = best.min(time_of(accesses)?);
                if best < good_enough {
                    break;
                }
            }
            Result::<Duration>::Ok(best)
        };
        let long_enough = best_time(0, Duration::ZERO)? * LONG_ENOUGH;
        while wanted > limit {
            let time = best_time(trials.accesses, long_enough)?;
            limit =
                (f64::from(trials.accesses) * LONGEST_LAUNCH.div_duration_f64(time)).ceil() as u64;
            self.limit.store(limit, Relaxed);
            if time >= long_enough.min(LONGEST_LAUNCH) || trials.accesses >= LARGEST_TRIAL {
                trials.settled = Some(Instant::now());
                break;
            }
            trials.accesses *= 4;
        }
        Ok(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    /// The limit on a device whose first launch compiles, and the seconds that the others took.
    fn limit_at(per_second: f64, overhead: f64, wanted: u64) -> Result<(u64, f64)> {
        let spent = Cell::new(None);
        let time_of = |accesses| {
            let seconds = overhead + f64::from(accesses) / per_second;
            let is_first =
                spent.replace(Some(spent.get().map_or(0.0, |all| all + seconds))).is_none();
            Ok(Duration::from_secs_f64(if is_first { 0.5 } else { seconds }))
        };
        Ok((Pace::default().limit(wanted, &time_of)?, spent.get().unwrap_or(0.0)))
    }

    #[test]
    fn the_limit_is_a_fifth_of_a_second_and_is_measured_only_as_needed() -> Result<()> {
        assert_eq!(limit_at(1e11, 15e-6, 1000)?, (LIMIT_AT_FIRST, 0.0));
        assert!(matches!(limit_at(1e11, 15e-6, 1 << 28)?, (0x1000_0000.., ..1e-4)));
        for (rate, overhead) in [(1e5, 1e-4), (1e8, 1e-4), (1e10, 2e-3), (1e11, 15e-6)] {
            let seconds = limit_at(rate, overhead, u64::MAX)?.0 as f64 / rate;
            assert!((0.18..0.201).contains(&seconds), "{seconds} s at {rate}");
        }
        Ok(())
    }
}
