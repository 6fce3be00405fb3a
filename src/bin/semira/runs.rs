//! Timing a query's runs apart from the compiling of its programs.

use semira::Result;
use std::time::Duration;

/// Compiling alone takes less, even with nothing in the driver's cache.
const TOO_LONG_TO_DISCARD: Duration = Duration::from_secs(30);

pub struct Runs<R, F> {
    timed_run: F,
    long_warm_up: Option<(R, Duration)>,
}

impl<R, F: FnMut() -> Result<(R, Duration)>> Runs<R, F> {
    pub fn of(timed_run: F) -> Self {
        Self { timed_run, long_warm_up: None }
    }

    /// Programs compile on first use, so preparing them takes a run. Gives the time that counts as
    /// preparing.
    pub fn warm_up(&mut self) -> Result<Duration> {
        let (result, time) = (self.timed_run)()?;
        if time < TOO_LONG_TO_DISCARD {
            return Ok(time);
        }
        self.long_warm_up = Some((result, time));
        Ok(Duration::ZERO)
    }

    /// The last result of `count` runs, and their median time.
    pub fn repeat(mut self, count: u32, report_done: impl Fn(u32)) -> Result<(R, Duration)> {
        let mut next_run = || self.long_warm_up.take().map_or_else(&mut self.timed_run, Ok);
        let mut times = Vec::new();
        for done in 1..count {
            times.push(next_run()?.1);
            report_done(done);
        }
        let (result, last) = next_run()?;
        times.push(last);
        times.sort();
        Ok((result, (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds of preparing, the runs made, and the median's seconds.
    fn after_warm_up(seconds: &[u64], count: u32) -> Result<(u64, usize, u64)> {
        let mut script = (1..).zip(seconds.iter().copied().map(Duration::from_secs));
        let mut runs = Runs::of(|| Ok(script.next().unwrap()));
        let preparing = runs.warm_up()?;
        let (runs_made, median) = runs.repeat(count, drop)?;
        Ok((preparing.as_secs(), runs_made, median.as_secs()))
    }

    #[test]
    fn a_short_warm_up_counts_as_preparing() -> Result<()> {
        assert_eq!(after_warm_up(&[29, 3], 1)?, (29, 2, 3));
        assert_eq!(after_warm_up(&[29, 9, 1, 20, 3], 4)?, (29, 5, 6));
        Ok(())
    }

    #[test]
    fn a_long_warm_up_is_the_first_run() -> Result<()> {
        assert_eq!(after_warm_up(&[40], 1)?, (0, 1, 40));
        assert_eq!(after_warm_up(&[40, 31, 35], 3)?, (0, 3, 35));
        Ok(())
    }
}
