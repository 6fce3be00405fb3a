//! The line that shows a long stage's progress, if standard error is a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use semira::Progress;
use semira::analysis::Gauge;
use std::borrow::Cow;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// A stage that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// It is erased when it is dropped.
pub struct Status {
    bar: ProgressBar,
    /// Once it has a reading, the line shows that.
    pub gauge: Gauge,
    /// Dropping the sender ends the thread.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ")
}

const SPINNER: &str = "{spinner} {msg} ({elapsed})";

fn show_share(bar: &ProgressBar, done: u64, all: u64) {
    if bar.length() != Some(all) || done < bar.position() {
        bar.set_style(style("{msg} [{wide_bar}] {percent}%, {eta} left"));
        bar.set_length(all);
        bar.reset_eta();
    }
    bar.set_position(done);
}

impl Status {
    pub fn of(stage: &'static str) -> Self {
        let bar = ProgressBar::hidden().with_style(style(SPINNER)).with_message(stage);
        let shown = bar.clone();
        let gauge = Gauge::new();
        let watched = gauge.clone();
        let (stop, stopped) = mpsc::channel();
        let tick = move || {
            let goes_on = |pause| stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    if let Some((done, all)) = watched.reading() {
                        show_share(&shown, done, all);
                    }
                    shown.tick();
                }
            }
        };
        let is_seen = !ProgressDrawTarget::stderr().is_hidden();
        let thread = is_seen.then(|| thread::Builder::new().spawn(tick).ok()).flatten();
        Self { bar, gauge, ticker: thread.map(|thread| (stop, thread)) }
    }

    pub fn set(&self, stage: impl Into<Cow<'static, str>>) {
        self.bar.set_message(stage);
    }

    pub fn observer(&self) -> impl Fn(Progress) + Send + Sync + 'static {
        let bar = self.bar.clone();
        move |progress| {
            let (stage, amount) = match progress {
                Progress::Downloading { bytes, total } => ("downloading", Some((bytes, total))),
                Progress::Reading { bytes, total } => ("reading", Some((bytes, total))),
                _ => ("building the graph", None),
            };
            let (bytes, total) = amount.unwrap_or_default();
            if bar.message() != stage || bar.length() != total {
                bar.set_style(style(match (amount, total) {
                    (None, _) => SPINNER,
                    (_, None) => "{spinner} {msg}: {bytes}, {bytes_per_sec}",
                    _ => "{msg} [{wide_bar}] {bytes} of {total_bytes}, {eta} left",
                }));
                total.map_or_else(|| bar.unset_length(), |total| bar.set_length(total));
                bar.set_message(stage);
                bar.reset_eta();
            }
            bar.set_position(bytes);
        }
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}
