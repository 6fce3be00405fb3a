//! The processes of one run: their meetings, and how a failure reaches them all.

use super::link::{Greeting, Link};
use crate::{Error, Result};
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// What one process has spent on talking to the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The bytes that it has sent.
    pub bytes_sent: u64,
    /// The time that it has waited, for messages and for slower processes.
    pub waiting: Duration,
}

/// Names a run, for what outlives it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Run(u64);

pub struct Group {
    pub run: Run,
    /// This process's number, from 0.
    pub own: usize,
    pub count: usize,
    /// Its number among the processes on its host.
    pub own_on_host: usize,
    link: Box<dyn Link>,
    traffic: Cell<Traffic>,
    /// Once it is set, on every process at once, no message is sent.
    failure: OnceCell<Failure>,
}

struct Failure {
    process: Option<usize>,
    cause: String,
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<Group>>> = const { RefCell::new(None) };
}

/// The group whose run this thread is in.
fn current() -> Option<Rc<Group>> {
    CURRENT.try_with(|group| group.borrow().clone()).ok().flatten()
}

/// The same, unless this is its only process.
pub fn several() -> Option<Rc<Group>> {
    current().filter(|group| group.count > 1)
}

impl Run {
    pub fn group(self) -> Result<Rc<Group>> {
        current().filter(|group| group.run == self).ok_or_else(|| Error::Processes {
            process: None,
            cause: "a graph that processes share can be used only in the run and on the thread \
                    that loaded it"
                .into(),
        })
    }
}

fn hash_of(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Group {
    pub fn new(link: Box<dyn Link>, own: usize, count: usize, own_on_host: usize) -> Rc<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);

        let run = Run(RUNS.fetch_add(1, Relaxed));
        let traffic = Cell::default();
        Rc::new(Self { run, own, count, own_on_host, link, traffic, failure: OnceCell::new() })
    }

    /// Makes this the [`current`] group for a while. `work` must not unwind.
    pub fn during<R>(self: &Rc<Self>, work: impl FnOnce() -> R) -> R {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub fn is_first(&self) -> bool {
        self.own == 0
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic.get()
    }

    pub(super) fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.count).filter(|&process| process != self.own)
    }

    fn counted<R>(&self, bytes: usize, talk: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = talk();
        let mut traffic = self.traffic.get();
        traffic.bytes_sent += bytes as u64;
        traffic.waiting += start.elapsed();
        self.traffic.set(traffic);
        result
    }

    /// The processes must just have met, and nothing that can fail may lie in between.
    pub(super) fn transfer(&self, sent: Vec<(usize, &[u8])>, received: Vec<(usize, &mut [u8])>) {
        let bytes = sent.iter().map(|(_, bytes)| bytes.len()).sum();
        self.counted(bytes, || self.link.transfer(sent, received));
    }

    /// Waits for all processes to come to the same step, and gives a word of each.
    pub fn meet(&self, step: impl Hash, word: u64) -> Result<Vec<u64>> {
        self.greet(hash_of(&step), Ok(word))
    }

    /// The last meeting, or whichever the others come to if this process has an error.
    pub fn finish(&self, error: Option<&str>) -> Result<()> {
        self.greet(hash_of("the end"), error.map_or(Ok(0), Err)).map(drop)
    }

    fn greet(&self, step: u64, own: Result<u64, &str>) -> Result<Vec<u64>> {
        self.check()?;
        let word = own.unwrap_or_else(|message| message.len() as u64);
        let greeting = [step, own.is_err().into(), word];
        let bytes = size_of::<Greeting>() * (self.count - 1);
        let all = self.counted(bytes, || self.link.greet(greeting));
        if let Some(process) = all.iter().position(|&[_, has_failed, _]| has_failed != 0) {
            let cause = match own {
                Err(message) if process == self.own => {
                    let sent = self.others().map(|to| (to, message.as_bytes())).collect();
                    self.transfer(sent, Vec::new());
                    message.into()
                }
                _ => {
                    let mut message = vec![0; all[process][2] as usize];
                    self.transfer(Vec::new(), vec![(process, &mut message)]);
                    String::from_utf8_lossy(&message).into()
                }
            };
            self.failure.get_or_init(|| Failure { process: Some(process), cause });
        } else if all.iter().any(|greeting| greeting[0] != step) {
            let cause = "the processes are out of step; each must make the same calls".into();
            self.failure.get_or_init(|| Failure { process: None, cause });
        }
        self.check().map(|()| all.into_iter().map(|[_, _, word]| word).collect())
    }

    /// Fails if the run has ended with a failure.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            Some(Failure { process, cause }) => {
                Err(Error::Processes { process: *process, cause: cause.clone() })
            }
            None => Ok(()),
        }
    }

    pub fn sum(&self, step: &'static str, own: u64) -> Result<u64> {
        Ok(self.meet(step, own)?.into_iter().fold(0, u64::wrapping_add))
    }

    /// Whether something holds on any process.
    pub fn any(&self, step: &'static str, own: bool) -> Result<bool> {
        Ok(self.sum(step, own.into())? > 0)
    }

    /// Fails on all processes unless they have the same value. `what` names it in the plural.
    pub fn check_same(&self, what: &str, value: &(impl Hash + ?Sized)) -> Result<()> {
        let hashes = self.meet("comparing", hash_of(value))?;
        match hashes.iter().position(|&hash| hash != hashes[0]) {
            Some(other) => Err(Error::Processes {
                process: None,
                cause: format!("processes 0 and {other} have different {what}"),
            }),
            None => Ok(()),
        }
    }
}
