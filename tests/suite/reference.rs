//! Searches, PageRank and triangles, plainly and serially, on adjacency lists.

use semira::{Context, Graph, Result};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// Each row's `(column, weight)` arcs.
pub struct Lists(pub Vec<Vec<(u32, f64)>>);

impl Lists {
    pub fn of(graph: &Graph) -> Result<Self> {
        let mut lists = vec![Vec::new(); graph.vertex_count()];
        for (row, column, weight) in graph.weights::<f64>(&Context::cpu())?.entries()? {
            lists[row as usize].push((column, weight));
        }
        Ok(Self(lists))
    }

    pub fn levels(&self, source: u32) -> Vec<Option<u32>> {
        let mut levels = vec![None; self.0.len()];
        levels[source as usize] = Some(0);
        let mut queue = VecDeque::from([(source, 0)]);
        while let Some((from, level)) = queue.pop_front() {
            for &(to, _) in &self.0[from as usize] {
                if levels[to as usize].is_none() {
                    levels[to as usize] = Some(level + 1);
                    queue.push_back((to, level + 1));
                }
            }
        }
        levels
    }

    /// Dijkstra's method. The bits of reals that are not negative sort as they do.
    pub fn distances(&self, source: u32) -> Vec<Option<f64>> {
        let mut distances = vec![None; self.0.len()];
        distances[source as usize] = Some(0.0);
        let mut heap = BinaryHeap::from([Reverse((0, source))]);
        while let Some(Reverse((bits, from))) = heap.pop() {
            if distances[from as usize] != Some(f64::from_bits(bits)) {
                continue;
            }
            for &(to, weight) in &self.0[from as usize] {
                let offer = f64::from_bits(bits) + weight;
                if distances[to as usize].is_none_or(|known| offer < known) {
                    distances[to as usize] = Some(offer);
                    heap.push(Reverse((offer.to_bits(), to)));
                }
            }
        }
        distances
    }

    pub fn ranks(&self, damping: f64, iterations: u32) -> Vec<f64> {
        self.walk(damping, iterations, &vec![1.0 / self.0.len() as f64; self.0.len()], |_| 1.0)
    }

    pub fn walk(
        &self,
        damping: f64,
        iterations: u32,
        teleport: &[f64],
        weigh: impl Fn(f64) -> f64,
    ) -> Vec<f64> {
        (0..iterations).fold(teleport.to_vec(), |ranks, _| {
            let (mut next, mut jumps) = (vec![0.0; ranks.len()], 1.0 - damping);
            for (arcs, rank) in self.0.iter().zip(ranks) {
                match arcs.iter().map(|arc| weigh(arc.1)).sum::<f64>() {
                    0.0 => jumps += damping * rank,
                    total => arcs.iter().for_each(|&(to, w)| {
                        next[to as usize] += damping * rank * weigh(w) / total
                    }),
                }
            }
            next.iter().zip(teleport).map(|(inflow, part)| inflow + jumps * part).collect()
        })
    }

    /// Merges the lists of lower neighbours.
    pub fn triangles(&self) -> u64 {
        use rayon::prelude::*;
        let mut lower = vec![Vec::new(); self.0.len()];
        for (arcs, from) in self.0.iter().zip(0..) {
            arcs.iter()
                .filter(|arc| arc.0 != from)
                .for_each(|&(to, _)| lower[to.max(from) as usize].push(to.min(from)));
        }
        lower.par_iter_mut().for_each(|list: &mut Vec<u32>| {
            list.sort_unstable();
            list.dedup();
        });
        let shared = |a: &[u32], b: &[u32]| {
            let (mut i, mut j, mut count) = (0, 0, 0);
            while i < a.len() && j < b.len() {
                count += u64::from(a[i] == b[j]);
                (i, j) = (i + usize::from(a[i] <= b[j]), j + usize::from(b[j] <= a[i]));
            }
            count
        };
        lower
            .par_iter()
            .map(|list| list.iter().map(|&other| shared(list, &lower[other as usize])).sum::<u64>())
            .sum()
    }
}
