//! A graph past 2^32 arcs, verified in plain loops that need little more memory than it has.

use crate::Outcome;
use rayon::prelude::*;
use semira::algorithms::{PageRankOptions, bfs_levels, component_labels, pagerank_ranks};
use semira::{Context, Device, ReadOptions, Vector, datasets};
use std::time::Instant;

const ITERATIONS: u32 = 5;

struct Rows {
    offsets: Vec<u64>,
    columns: Vec<u32>,
}

impl Rows {
    fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    fn of(&self, row: usize) -> impl ExactSizeIterator<Item = usize> {
        self.columns[self.offsets[row] as usize..self.offsets[row + 1] as usize]
            .iter()
            .map(|&k| k as usize)
    }

    /// Only the true levels from row 0 satisfy Bellman's equation. The unreached have `u32::MAX`.
    fn has_levels(&self, levels: &[u32]) -> bool {
        let offer =
            |row| self.of(row).map(|k| levels[k].saturating_add(1)).min().unwrap_or(u32::MAX);
        levels[0] == 0 && (1..self.count()).into_par_iter().all(|row| levels[row] == offer(row))
    }

    fn ranks(&self) -> Vec<f64> {
        let n = self.count();
        let rows = || (0..n).into_par_iter();
        let mut ranks = vec![1.0 / n as f64; n];
        for _ in 0..ITERATIONS {
            let stranded: f64 =
                rows().filter(|&row| self.of(row).len() == 0).map(|row| ranks[row]).sum();
            let shares: Vec<_> = rows().map(|row| ranks[row] / self.of(row).len() as f64).collect();
            let inflow = |row| self.of(row).map(|k| shares[k]).sum::<f64>() + stranded / n as f64;
            ranks = rows().map(|row| 0.15 / n as f64 + 0.85 * inflow(row)).collect();
        }
        ranks
    }

    /// Each row's least relative. Those of row 0 are known from its levels.
    fn components(&self, levels: &[u32]) -> Vec<u32> {
        let mut labels: Vec<_> =
            levels.iter().map(|&level| if level == u32::MAX { level } else { 0 }).collect();
        for first in 0..self.count() {
            let mut waiting = vec![first];
            while let Some(row) = waiting.pop() {
                if labels[row] == u32::MAX {
                    labels[row] = first as u32;
                    waiting.extend(self.of(row));
                }
            }
        }
        labels
    }
}

/// Prints the time of a second run, since the first compiles.
fn timed<T: semira::algebra::Scalar>(
    name: &str,
    context: &Context,
    compute: impl Fn() -> semira::Result<Vector<T>>,
) -> Outcome<Vec<T>> {
    compute()?;
    context.wait()?;
    let start = Instant::now();
    let result = compute()?;
    context.wait()?;
    println!("{name}: {:.1} ms", start.elapsed().as_secs_f64() * 1e3);
    let result = result.into_host()?;
    Ok((0..result.dimension() as u32).map(|row| result.get(row).unwrap_or(T::GREATEST)).collect())
}

pub fn run(spec: &str, device: &Device) -> Outcome<()> {
    let context = device.open()?;
    let start = Instant::now();
    let graph = datasets::load_with(spec, &ReadOptions::default().skip_weights())?;
    if graph.is_directed() {
        return Err("the checks are for an undirected graph".into());
    }
    let seconds = start.elapsed().as_secs();
    let adjacency = graph.adjacency(&context)?;
    println!(
        "{spec} has {} arcs, loads in {seconds} s, and is on {}",
        adjacency.count(),
        context.name()
    );

    let options = PageRankOptions::default().iterations(ITERATIONS);
    let levels = timed("BFS", &context, || bfs_levels(&adjacency, &[0], None))?;
    let ranking = || Ok(pagerank_ranks::<f64, _>(&adjacency, None, &options)?.0);
    let ranks = timed(&format!("{ITERATIONS} iterations of PageRank"), &context, ranking)?;
    let labels = timed("components", &context, || component_labels(&adjacency))?;

    let (offsets, columns, _) = graph.adjacency(&Context::cpu())?.to_csr()?;
    let rows = Rows { offsets, columns };
    let error: f64 =
        ranks.iter().zip(rows.ranks()).map(|(found, right)| (found - right).abs()).sum();
    let verdicts = [rows.has_levels(&levels), error < 1e-10, labels == rows.components(&levels)];
    if verdicts != [true; 3] {
        return Err(format!("which of the three are right: {verdicts:?}").into());
    }
    println!("All three are right.");
    Ok(())
}
