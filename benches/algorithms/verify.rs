//! Checking answers against a graph's arcs, in plain loops that share nothing with the engine.

use rayon::prelude::*;
use semira::algebra::Scalar;
use semira::{Context, Graph, Matrix, Result, VertexValues};
use std::collections::VecDeque;
use std::path::Path;
use std::{fs, io};

/// Few, since a graph's hubs lie together.
const ROWS_PER_TASK: usize = 64;

/// Each row's arcs, as `(row, column, value)`.
pub struct Arcs<W> {
    arcs: Vec<(u32, u32, W)>,
    starts: Vec<usize>,
}

impl<W: Scalar> Arcs<W> {
    pub fn of(matrix: &Matrix<W>) -> Result<Self> {
        let arcs = matrix.entries()?;
        let start = |row| arcs.partition_point(|arc| (arc.0 as usize) < row);
        Ok(Self { starts: (0..matrix.rows() + 1).into_par_iter().map(start).collect(), arcs })
    }

    /// The arcs into each vertex.
    pub fn reversed(graph: &Graph) -> Result<Self> {
        Self::of(&graph.weights(&Context::cpu())?.transpose()?)
    }

    fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (usize, W)> {
        self.arcs[self.starts[row]..self.starts[row + 1]].iter().map(|arc| (arc.1 as usize, arc.2))
    }

    /// Writes the offsets and the columns as 32-bit words, for `cusparse.py`.
    pub fn export(&self, folder: &Path) -> io::Result<()> {
        let offsets: Vec<i32> = self
            .starts
            .iter()
            .map(|&at| at.try_into())
            .collect::<Result<_, _>>()
            .map_err(io::Error::other)?;
        let columns: Vec<u32> = self.arcs.par_iter().map(|arc| arc.1).collect();
        fs::write(folder.join("offsets"), bytemuck::cast_slice(&offsets))?;
        fs::write(folder.join("columns"), bytemuck::cast_slice(&columns))
    }

    /// With positive weights, only the shortest distances satisfy Bellman's equation.
    pub fn are_distances(
        &self,
        found: &[f64],
        source: u32,
        weight: impl Fn(W) -> f64 + Sync,
    ) -> bool {
        (0..self.rows()).into_par_iter().with_max_len(ROWS_PER_TASK).all(|row| {
            let offers = self.row(row).map(|(from, value)| found[from] + weight(value));
            found[row]
                == if row == source as usize { 0.0 } else { offers.fold(f64::INFINITY, f64::min) }
        })
    }

    /// The rows that one reaches, and their greatest level.
    #[allow(dead_code, reason = "only the whole job's benchmark has no levels to check")]
    pub fn reach(&self, source: usize) -> (u64, u64) {
        let mut levels = vec![None; self.rows()];
        levels[source] = Some(0);
        let mut queue = VecDeque::from([(source, 0)]);
        while let Some((row, level)) = queue.pop_front() {
            for (next, _) in self.row(row) {
                if levels[next].is_none() {
                    levels[next] = Some(level + 1);
                    queue.push_back((next, level + 1));
                }
            }
        }
        let reached = || levels.iter().flatten();
        (reached().count() as u64, reached().copied().max().unwrap_or(0))
    }

    pub fn ranks(&self, iterations: u32) -> Vec<f64> {
        let (n, mut degrees) = (self.rows(), vec![0u32; self.rows()]);
        self.arcs.iter().for_each(|arc| degrees[arc.1 as usize] += 1);
        (0..iterations).fold(vec![1.0 / n as f64; n], |ranks, _| {
            let stranded: f64 =
                (0..n).into_par_iter().filter(|&v| degrees[v] == 0).map(|v| ranks[v]).sum();
            let shares: Vec<f64> =
                (0..n).into_par_iter().map(|v| ranks[v] / f64::from(degrees[v])).collect();
            let inflow = |row| {
                self.row(row).map(|(from, _)| shares[from]).sum::<f64>() + stranded / n as f64
            };
            (0..n)
                .into_par_iter()
                .with_max_len(ROWS_PER_TASK)
                .map(|row| 0.15 / n as f64 + 0.85 * inflow(row))
                .collect()
        })
    }

    /// The triangles of symmetric arcs, each counted at its last row, if `counts` takes that row.
    pub fn triangles(&self, counts: impl Fn(usize) -> bool + Sync) -> u64 {
        let below = |row: usize| {
            self.row(row).map(|(other, _)| other).take_while(move |&other| other < row)
        };
        let lower: Vec<Vec<u32>> = (0..self.rows())
            .into_par_iter()
            .with_max_len(ROWS_PER_TASK)
            .map(|row| below(row).map(|v| v as u32).collect())
            .collect();
        let at_row = |marks: &mut Vec<bool>, row: usize| {
            lower[row].iter().for_each(|&v| marks[v as usize] = true);
            let closed =
                |&v: &u32| lower[v as usize].iter().filter(|&&w| marks[w as usize]).count() as u64;
            let count: u64 = lower[row].iter().map(closed).sum();
            lower[row].iter().for_each(|&v| marks[v as usize] = false);
            count
        };
        // Hubs come first, so each thread takes rows from all over.
        let threads = rayon::current_num_threads();
        let share = |thread| {
            let marks = &mut vec![false; self.rows()];
            (0..self.rows())
                .filter(|&row| counts(row))
                .skip(thread)
                .step_by(threads)
                .map(|row| at_row(marks, row))
                .sum::<u64>()
        };
        (0..threads).into_par_iter().map(share).sum()
    }
}

/// A result by row, with infinity where there is no value.
pub fn by_row<V>(graph: &Graph, values: &VertexValues<V>, real: fn(V) -> f64) -> Vec<f64> {
    let value = |row| graph.id(row).and_then(|id| values.get(id)).map_or(f64::INFINITY, real);
    (0..graph.vertex_count() as u32).into_par_iter().map(value).collect()
}
