//! Timing the operations that work on many columns or many searches at once.

use crate::Outcome;
use crate::analyses::Bench;
use crate::measure::Times;
use crate::verify::Arcs;
use rayon::prelude::*;
use semira::algebra::{AnyPair, PlusTimes, op};
use semira::algorithms::{bfs_levels, bfs_levels_from_each};
use semira::{Context, Dense, Matrix, Result, mxm};

pub const DENSE_PRODUCT: &str = "times 32 dense columns";
pub const COLUMNS: usize = 32;
const FULL_PRODUCT: &str = "times 32 full columns";
const SEARCHES: usize = 64;
const SEARCH_NAMES: [&str; 3] =
    ["64 searches one by one", "64 searches at once", "64 searches by a loop of mxm"];
/// A loop of products copies all that it has seen once a level. With more levels times vertices
/// than this, that takes minutes on a CPU.
const MOST_COPIES_IN_A_LOOP: u64 = 1 << 27;

impl Bench<'_> {
    /// Adds a row for some work, unless it is not picked. `is_right` verifies its last result.
    fn measure_work<R>(
        &mut self,
        name: &str,
        work: impl Fn() -> Result<R>,
        is_right: impl FnOnce(R) -> Result<bool>,
    ) -> Outcome<()> {
        if !self.settings.picks(name) {
            return Ok(());
        }
        let (result, times) = Times::of(self.settings.repeats, self.context, &work)?;
        if !is_right(result)? {
            return Err(format!("{name}: a result is wrong").into());
        }
        self.report(name, times, 1);
        self.profile(|| work().map(drop))
    }
}

pub fn measure(bench: &mut Bench) -> Outcome<()> {
    if [DENSE_PRODUCT, FULL_PRODUCT].iter().any(|name| bench.settings.picks(name)) {
        products(bench)?;
    }
    if SEARCH_NAMES.iter().any(|name| bench.settings.picks(name)) {
        searches(bench)?;
    }
    Ok(())
}

fn products(bench: &mut Bench) -> Outcome<()> {
    let Bench { graph, context, .. } = *bench;
    let n = graph.vertex_count();
    if let Some(folder) = &bench.settings.export {
        Arcs::<bool>::of(&graph.adjacency(&Context::cpu())?)?.export(folder)?;
    }
    let weights = graph.weights::<f32>(context)?;
    let values: Vec<f32> =
        (0..n * COLUMNS).into_par_iter().map(|at| (at % 1009) as f32 / 7.0).collect();
    let dense = Dense::from_values(context, (n, COLUMNS), &values)?;
    let (offsets, indices, plain_weights) = graph.weights::<f32>(&Context::cpu())?.to_csr()?;
    let is_row_of_product = |row: usize, found: &[f32]| {
        let mut sums = [0.0; COLUMNS];
        for at in offsets[row] as usize..offsets[row + 1] as usize {
            let terms = values[indices[at] as usize * COLUMNS..].iter();
            let weight = f64::from(plain_weights[at]);
            sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += weight * f64::from(term));
        }
        sums.iter()
            .zip(found)
            .all(|(sum, &found)| (f64::from(found) - sum).abs() <= 1e-4 * sum.abs())
    };

    let is_right = |found: Dense<f32>| {
        let found = found.to_values()?;
        Ok(found.par_chunks(COLUMNS).enumerate().all(|(row, found)| is_row_of_product(row, found)))
    };
    bench.measure_work(DENSE_PRODUCT, || Dense::product(PlusTimes, &weights, &dense), is_right)?;

    let full = dense.to_matrix()?;
    let is_right = |found: Matrix<f32>| {
        let (starts, columns, found) = found.to_csr()?;
        Ok((0..n).into_par_iter().all(|row| {
            let span = starts[row] as usize..starts[row + 1] as usize;
            let width = if offsets[row] < offsets[row + 1] { COLUMNS as u32 } else { 0 };
            columns[span.clone()].iter().copied().eq(0..width)
                && is_row_of_product(row, &found[span])
        }))
    };
    bench.measure_work(FULL_PRODUCT, || Matrix::product(PlusTimes, &weights, &full), is_right)
}

/// What each source reaches, as a newcomer would write it.
fn reached_by_a_loop(adjacency: &Matrix<bool>, sources: &[u32]) -> Result<Matrix<bool>> {
    let starts: Vec<_> = (0..).zip(sources.iter().copied()).collect();
    let shape = (sources.len(), adjacency.rows());
    let mut frontier = Matrix::pattern(&adjacency.context(), shape, &starts)?;
    let mut seen = frontier.clone();
    while frontier.count() > 0 {
        frontier = mxm(!seen.structure(), AnyPair, &frontier, adjacency).to_matrix()?;
        seen = seen.union(&frontier, op::or)?;
    }
    Ok(seen)
}

fn searches(bench: &mut Bench) -> Outcome<()> {
    let Bench { graph, context, .. } = *bench;
    let adjacency = graph.adjacency(context)?;
    let sources = bench.sources(SEARCHES)?;
    // The main benchmark verifies the CPU's searches by Bellman's equation.
    let on_host = graph.adjacency(&Context::cpu())?;
    let expected = sources.iter().map(|&source| bfs_levels(&on_host, &[source], None)?.into_host());
    let expected = expected.collect::<Result<Vec<_>>>()?;

    let one_by_one =
        || sources.iter().map(|&source| bfs_levels(&adjacency, &[source], None)).collect();
    bench.measure_work(SEARCH_NAMES[0], one_by_one, |found: Vec<_>| {
        let agree = |(found, right): (&semira::Vector<u32>, &semira::HostVector<u32>)| {
            found.read().is_ok_and(|found| found.entries().eq(right.entries()))
        };
        Ok(found.par_iter().zip(&expected).all(agree))
    })?;
    let at_once = || bfs_levels_from_each(&adjacency, &sources);
    bench.measure_work(SEARCH_NAMES[1], at_once, |found| {
        let agrees = |(row, found): (usize, &[u32])| {
            let right = expected.iter().map(|levels| levels.get(row as u32).unwrap_or(u32::MAX));
            right.eq(found.iter().copied())
        };
        Ok(found.to_values()?.par_chunks(SEARCHES).enumerate().all(agrees))
    })?;
    let levels = expected[0].entries().map(|(_, level)| level).max().unwrap_or(0);
    if u64::from(levels) * graph.vertex_count() as u64 > MOST_COPIES_IN_A_LOOP {
        return Ok(());
    }
    let by_a_loop = || reached_by_a_loop(&adjacency, &sources);
    bench.measure_work(SEARCH_NAMES[2], by_a_loop, |found| {
        let (starts, columns, _) = found.to_csr()?;
        Ok(expected.par_iter().zip(starts.par_windows(2)).all(|(right, ends)| {
            let found = columns[ends[0] as usize..ends[1] as usize].iter().copied();
            right.entries().map(|(row, _)| row).eq(found)
        }))
    })
}
