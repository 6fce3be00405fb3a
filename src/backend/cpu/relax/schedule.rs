//! The order in which waiting rows are relaxed, and their sharing among threads.
//!
//! This is the delta-stepping of Meyer and Sanders (2003), with a delta that adapts. In a step the
//! lanes share the first buckets, and then each goes on through its own for a while, which spares
//! most of the waits (the bucket fusion of Zhang et al., 2020).

use super::buckets::{FAR, Scale, Tally, Waiting};
use super::lane::{CHUNK, Follow, Lane, Step};
use crate::Result;
use crate::algebra::Scalar;
use crate::base::cancellation;
use crate::host::tasks::{self, Shares};
use std::mem::{replace, take};
use std::ops::Range;

/// The waiting rows that keep one more thread busy.
const ROWS_PER_LANE: usize = 64;
/// The rows and entries that each lane should visit between two waits.
const WORK_PER_STEP: usize = 1 << 13;

/// With fewer waiting rows than this for each lane, the lanes of a sparse matrix keep to regions.
const ROWS_PER_REGION: usize = 4096;
const STEPS_PER_REGROUPING: usize = 8;

pub struct Schedule<'a, T> {
    follower: &'a dyn Follow<T>,
    lanes: Vec<Lane<T>>,
    /// The rows that each lane has put up for sharing.
    shared: Vec<Vec<Waiting<T>>>,
    threads: usize,
    scale: Scale,
}

impl<'a, T: Scalar> Schedule<'a, T> {
    pub fn new(follower: &'a dyn Follow<T>, seeds: &[Waiting<T>], descending: bool) -> Self {
        let mut lanes = vec![Lane::new()];
        lanes[0].buckets.put_back(FAR, seeds);
        let threads = tasks::threads();
        let scale = Scale::all_far(descending);
        Self { follower, lanes, shared: vec![Vec::new()], threads, scale }
    }

    /// Relaxes the best rows first, until none waits.
    pub fn run_to_the_end(&mut self, has_short_rows: bool) -> Result<()> {
        let mut tally = Tally::default();
        let mut window = 1;
        let mut steps = 0usize;
        while let Some(first) = self.first_bucket() {
            cancellation::check()?;
            if first == FAR || tally.is_wasteful(self.pending()) {
                self.rescale(first, take(&mut tally));
                continue;
            }
            self.fit_lanes();
            let lanes = self.lanes.len();
            let step = self.step(first, true);
            let done = if lanes == 1 {
                go_on(self.follower, &mut self.lanes[0], step, FAR, WORK_PER_STEP);
                take(&mut self.lanes[0].tally)
            } else {
                let end = FAR.min(first + window);
                if !has_short_rows || self.pending() >= lanes * ROWS_PER_REGION {
                    self.put_up_enough(first..end);
                } else if steps.is_multiple_of(STEPS_PER_REGROUPING) || self.is_uneven() {
                    self.regroup();
                }
                steps += 1;
                let done = self.share(step, end);
                // A step that the far bucket cut short says nothing of the window.
                if end < FAR || done.work > lanes * WORK_PER_STEP {
                    let fitting = (window * lanes * WORK_PER_STEP).div_ceil(done.work.max(1));
                    window = fitting.clamp(1, (2 * window).min(FAR / 2));
                }
                done
            };
            tally.add(done);
            tally.add(self.follow_pieces(first, true));
        }
        Ok(())
    }

    /// Relaxes all that wait, so many times over, and returns the rows that wait then.
    pub fn run_rounds(&mut self, rounds: u64) -> Result<Vec<Waiting<T>>> {
        for _ in 0..rounds {
            if self.pending() == 0 {
                break;
            }
            cancellation::check()?;
            self.fit_lanes();
            self.put_up_current();
            self.share(self.step(FAR, false), 0);
            self.follow_pieces(FAR, false);
        }
        self.put_up_current();
        Ok(self.shared.concat())
    }

    /// Whether lanes have ever run side by side.
    pub fn has_shared(&self) -> bool {
        self.shared.len() > 1
    }

    fn pending(&self) -> usize {
        self.lanes.iter().map(|lane| lane.buckets.len).sum()
    }

    fn first_bucket(&self) -> Option<usize> {
        self.lanes.iter().filter_map(|lane| lane.buckets.first()).min()
    }

    fn step(&self, bucket: usize, skips_stale: bool) -> Step {
        let is_alone = self.lanes.len() == 1;
        let cuts_long_rows = self.threads > 1;
        Step { scale: self.scale, bucket, is_alone, cuts_long_rows, skips_stale }
    }

    /// Opens and closes lanes, so that each has enough to do.
    fn fit_lanes(&mut self) {
        let pending = self.pending();
        self.open_lanes(pending / ROWS_PER_LANE);
        while self.lanes.len() > (2 * pending / ROWS_PER_LANE).max(1) {
            let mut closed = self.lanes.pop().expect("one lane stays");
            let heir = self.lanes.last_mut().expect("one lane stays");
            while let Some(bucket) = closed.buckets.first() {
                closed.buckets.take(bucket, &mut closed.scratch);
                heir.buckets.put_back(bucket, &take(&mut closed.scratch));
            }
        }
    }

    fn open_lanes(&mut self, wanted: usize) {
        let lanes = wanted.min(self.threads).max(self.lanes.len());
        self.lanes.resize_with(lanes, Lane::new);
        self.shared.resize_with(lanes.max(self.shared.len()), Vec::new);
    }

    fn is_uneven(&self) -> bool {
        let mean = self.pending() / self.lanes.len();
        self.lanes.iter().any(|lane| lane.buckets.len > mean + mean / 2)
    }

    /// Deals each lane an equal run of neighbouring rows. Where a graph has locality, lanes then
    /// share few cache lines.
    fn regroup(&mut self) {
        const SAMPLES_PER_LANE: usize = 32;
        let mut all = Vec::with_capacity(self.pending());
        let mut ends = Vec::new();
        while let Some(bucket) = self.first_bucket() {
            self.lanes.iter_mut().for_each(|lane| lane.buckets.drain(bucket, &mut all));
            ends.push((bucket, all.len()));
        }
        let lanes = self.lanes.len();
        let stride = all.len() / self.lanes.len() / SAMPLES_PER_LANE;
        let mut sample: Vec<_> = all.iter().step_by(stride.max(1)).map(|w| w.row).collect();
        sample.sort_unstable();
        let borders: Vec<_> = (1..lanes).map(|lane| sample[sample.len() * lane / lanes]).collect();
        let mut start = 0;
        for (bucket, end) in ends {
            for &waiting in &all[replace(&mut start, end)..end] {
                let lane = borders.partition_point(|&border| border <= waiting.row);
                self.lanes[lane].buckets.push(bucket, waiting);
            }
        }
    }

    fn put_up(&mut self, bucket: usize) {
        for (lane, shared) in self.lanes.iter_mut().zip(&mut self.shared) {
            lane.buckets.take(bucket, shared);
        }
    }

    fn put_up_enough(&mut self, buckets: Range<usize>) {
        for bucket in buckets {
            self.put_up(bucket);
            if self.shared.iter().map(Vec::len).sum::<usize>() >= self.lanes.len() * CHUNK {
                break;
            }
        }
    }

    fn put_up_current(&mut self) {
        self.put_up(FAR);
        let follower = self.follower;
        let shared = &mut self.shared[..self.lanes.len()];
        tasks::for_items(shared.iter_mut(), &|_, rows| rows.retain(|row| follower.is_current(row)));
    }

    /// Follows the rows that are put up. Each lane then goes on through its buckets before `end`.
    fn share(&mut self, step: Step, end: usize) -> Tally {
        let follower = self.follower;
        let shared = &self.shared[..self.lanes.len()];
        let rows: usize = shared.iter().map(Vec::len).sum();
        let size = (rows / (4 * shared.len())).clamp(1, CHUNK);
        let mut chunks = Vec::new();
        let shares = Shares::new(shared.iter().map(|rows| {
            chunks.extend(rows.chunks(size));
            chunks.len()
        }));
        let tally = on_each_lane(&mut self.lanes, &|number, lane| {
            shares.claims(number).for_each(|chunk| follower.rows(lane, &step, chunks[chunk]));
            let budget = lane.tally.work + 2 * WORK_PER_STEP;
            go_on(follower, lane, step, end, budget);
        });
        self.shared.iter_mut().for_each(Vec::clear);
        Tally { visits: tally.visits + 1, ..tally }
    }

    fn follow_pieces(&mut self, bucket: usize, skips_stale: bool) -> Tally {
        let pieces: Vec<_> = self.lanes.iter_mut().flat_map(|lane| lane.pieces.drain(..)).collect();
        if pieces.is_empty() {
            return Tally::default();
        }
        self.open_lanes(pieces.len());
        let follower = self.follower;
        let step = self.step(bucket, skips_stale);
        let shares = Shares::new([pieces.len()]);
        on_each_lane(&mut self.lanes, &|_, lane| {
            shares.claims(0).for_each(|piece| follower.piece(lane, &step, pieces[piece]));
        })
    }

    /// Sorts every waiting row anew, on a scale that starts at the best.
    fn rescale(&mut self, first: usize, tally: Tally) {
        let follower = self.follower;
        let old = self.scale;
        let keys = self.lanes.iter().flat_map(|lane| lane.buckets.rows(first));
        let range = keys.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), waiting| {
            let key = old.key(waiting.value);
            (if key < least { key } else { least }, if key > most { key } else { most })
        });
        let scale = old.next::<T>(range, tally, self.pending());
        self.scale = scale;
        on_each_lane(&mut self.lanes, &|_, lane| {
            lane.buckets.take_all(&mut lane.scratch);
            // Looking for stale rows costs a random read each, which only the far ones repay.
            for waiting in lane.scratch.drain(..) {
                let bucket = scale.bucket(waiting.value);
                if bucket < FAR || follower.is_current(&waiting) {
                    lane.buckets.push(bucket, waiting);
                }
            }
        });
    }
}

fn on_each_lane<T: Scalar>(
    lanes: &mut [Lane<T>],
    work: &(dyn Fn(usize, &mut Lane<T>) + Sync),
) -> Tally {
    match lanes {
        [lane] => work(0, lane),
        _ => tasks::for_items(lanes.iter_mut(), &|number, lane| work(number, lane)),
    }
    let mut tally = Tally::default();
    lanes.iter_mut().for_each(|lane| tally.add(take(&mut lane.tally)));
    tally
}

/// Takes a lane's own buckets before `end` in order, until its work reaches `budget` or it meets a
/// long row.
fn go_on<T: Scalar>(
    follower: &dyn Follow<T>,
    lane: &mut Lane<T>,
    step: Step,
    end: usize,
    budget: usize,
) {
    let is_done = |lane: &Lane<T>| lane.tally.work >= budget || !lane.pieces.is_empty();
    let mut rows = take(&mut lane.scratch);
    while let Some(bucket) = lane.buckets.first().filter(|&first| first < end && !is_done(lane)) {
        lane.buckets.take(bucket, &mut rows);
        lane.tally.visits += 1;
        // Rows that wait already go before those that they improve, or work could be exponential.
        let mut rest = &rows[..];
        while !(rest.is_empty() || step.cuts_long_rows && is_done(lane)) {
            let chunk = rest.split_off(..CHUNK.min(rest.len())).expect("within the rest");
            follower.rows(lane, &Step { bucket, ..step }, chunk);
        }
        lane.buckets.put_back(bucket, rest);
        rows.clear();
    }
    lane.scratch = rows;
}
