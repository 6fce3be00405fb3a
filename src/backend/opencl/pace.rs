//! How much work one launch may do. A desktop's watchdog ends a kernel after about two seconds.
//!
//! The device's rate is measured only when a launch is large, and only as far as it takes to show
//! that the launch is short enough. On a fast device that is one trial of some microseconds.

use crate::Result;
use crate::host::lock;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const LONGEST_LAUNCH: Duration = Duration::from_millis(200);
/// The accesses that any device makes in that time.
const LIMIT_AT_FIRST: u64 = 1 << 20;
const FIRST_TRIAL: u32 = 1 << 18;
const LARGEST_TRIAL: u32 = 1 << 30;
/// A trial that takes this long shows the rate, and not the cost of a launch and a wait.
const LONG_ENOUGH: Duration = Duration::from_micros(500);
/// A first launch may compile, and other work may be in the queue, so a long trial is repeated.
const TRIES: usize = 4;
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
        while wanted > limit && trials.settled.is_none_or(|then| then.elapsed() > FINAL_FOR) {
            let mut best = Duration::MAX;
            for _ in 0..TRIES {
                best = best.min(time_of(trials.accesses)?);
                if best < LONG_ENOUGH {
                    break;
                }
            }
            limit = ((f64::from(trials.accesses) * LONGEST_LAUNCH.div_duration_f64(best)) as u64)
                .max(1);
            self.limit.store(limit, Relaxed);
            if best < LONG_ENOUGH && trials.accesses < LARGEST_TRIAL {
                trials.accesses *= 4;
            } else {
                trials.settled = Some(Instant::now());
            }
        }
        Ok(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    /// The limit on a device of this rate whose first launch compiles, and the trials that it took.
    fn limit_at(per_second: f64, wanted: u64) -> Result<(u64, u32)> {
        let trials = Cell::new(0);
        let time_of = |accesses| {
            let overhead = if trials.replace(trials.get() + 1) == 0 { 0.5 } else { 15e-6 };
            Ok(Duration::from_secs_f64(overhead + f64::from(accesses) / per_second))
        };
        Ok((Pace::default().limit(wanted, &time_of)?, trials.get()))
    }

    #[test]
    fn the_limit_is_a_fifth_of_a_second_and_is_measured_only_as_needed() -> Result<()> {
        assert_eq!(limit_at(1e11, 1000)?, (LIMIT_AT_FIRST, 0));
        assert!(matches!(limit_at(1e11, 1 << 28)?, (0x1000_0000.., 2)));
        for rate in [1e5, 1e8, 1e11] {
            let seconds = limit_at(rate, u64::MAX)?.0 as f64 / rate;
            assert!((0.19..=0.2).contains(&seconds), "{seconds} s at {rate}");
        }
        Ok(())
    }
}
