//! Whole-graph analyses in plain loops that share nothing with the engine. The tests use them too.

use rayon::prelude::*;
use semira::{Context, Graph, Result, VertexValues};

/// A graph whose vertices are numbered by ascending id.
pub struct Textbook {
    out: Vec<Vec<u32>>,
    /// Without loops, and with a neighbour twice if it is linked both ways in a directed graph.
    around: Vec<Vec<u32>>,
    is_directed: bool,
}

/// A number of paths, which on a large grid is beyond `f64`: `value * UNIT^units`.
#[derive(Clone, Copy)]
struct Count {
    value: f64,
    units: i32,
}

impl Count {
    const UNIT: f64 = 1e100;
    const NONE: Self = Self { value: 0.0, units: 0 };
    const ONE: Self = Self { value: 1.0, units: 0 };

    fn in_units(self, units: i32) -> f64 {
        if self.units == units {
            self.value
        } else {
            self.value * Self::UNIT.powi(self.units - units)
        }
    }

    fn plus(self, other: Self) -> Self {
        let units = self.units.max(other.units);
        match self.in_units(units) + other.in_units(units) {
            value if value > Self::UNIT => Self { value: value / Self::UNIT, units: units + 1 },
            value => Self { value, units },
        }
    }

    fn over(self, greater: Self) -> f64 {
        self.in_units(greater.units) / greater.value
    }
}

/// A result by ascending id.
pub fn in_order<V>(values: &VertexValues<V>) -> Vec<V> {
    values.iter().map(|(_, value)| value).collect()
}

impl Textbook {
    pub fn of(graph: &Graph) -> Result<Self> {
        let (cpu, n) = (Context::cpu(), graph.vertex_count());
        let mut position = vec![0; n];
        for (id, number) in graph.vertices().zip(0..) {
            position[graph.row(id)? as usize] = number;
        }
        let lists =
            |(offsets, columns, _): (Vec<u64>, Vec<u32>, Vec<bool>)| -> Result<Vec<Vec<u32>>> {
                let rows = graph.vertices().map(|id| graph.row(id)).collect::<Result<Vec<_>>>()?;
                let list = |row: u32| {
                    let span = offsets[row as usize] as usize..offsets[row as usize + 1] as usize;
                    let others = columns[span].iter().filter(|&&column| column != row);
                    let mut list: Vec<_> =
                        others.map(|&column| position[column as usize]).collect();
                    list.sort_unstable();
                    list
                };
                Ok(rows.into_par_iter().map(list).collect())
            };
        let (adjacency, is_directed) = (graph.adjacency(&cpu)?, graph.is_directed());
        let out = lists(adjacency.to_csr()?)?;
        let mut around = if is_directed {
            lists(adjacency.transpose()?.to_csr()?)?
        } else {
            vec![Vec::new(); n]
        };
        around.par_iter_mut().zip(&out).for_each(|(list, out)| {
            list.extend(out);
            list.sort();
        });
        Ok(Self { out, around, is_directed })
    }

    fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.around[vertex].chunk_by(u32::eq).map(|same| same[0] as usize)
    }

    /// The least vertex of each one's component.
    pub fn components(&self) -> Vec<u32> {
        let mut labels = vec![u32::MAX; self.out.len()];
        for first in 0..labels.len() {
            let mut stack = Vec::from_iter((labels[first] == u32::MAX).then_some(first));
            labels[first] = labels[first].min(first as u32);
            while let Some(vertex) = stack.pop() {
                for other in self.neighbours(vertex) {
                    if labels[other] == u32::MAX {
                        labels[other] = first as u32;
                        stack.push(other);
                    }
                }
            }
        }
        labels
    }

    pub fn clustering(&self, vertex: usize) -> f64 {
        let neighbours: Vec<_> = self.neighbours(vertex).map(|other| other as u32).collect();
        let arcs_from = |&other: &u32| {
            let theirs = &self.out[other as usize];
            let (few, many) = if theirs.len() < neighbours.len() {
                (theirs, &neighbours)
            } else {
                (&neighbours, theirs)
            };
            few.iter().filter(|third| many.binary_search(third).is_ok()).count()
        };
        let degree = neighbours.len().max(2) as f64;
        neighbours.iter().map(arcs_from).sum::<usize>() as f64 / (degree * (degree - 1.0))
    }

    pub fn communities(&self, iterations: u32) -> Vec<u32> {
        (0..iterations).fold((0..self.out.len() as u32).collect(), |labels: Vec<u32>, _| {
            let most_frequent = |(list, &own): (&Vec<u32>, &u32)| {
                let mut heard: Vec<_> = list.iter().map(|&other| labels[other as usize]).collect();
                heard.sort_unstable();
                heard.chunk_by(u32::eq).rev().max_by_key(|run| run.len()).map_or(own, |run| run[0])
            };
            self.around.par_iter().zip(&labels).map(most_frequent).collect()
        })
    }

    /// Takes the vertices one by one, from buckets by degree.
    pub fn cores(&self) -> Vec<u32> {
        let mut degrees: Vec<_> =
            (0..self.out.len()).map(|v| self.neighbours(v).count() as u32).collect();
        let mut buckets =
            vec![Vec::new(); degrees.iter().max().map_or(0, |&most| most as usize + 1)];
        degrees
            .iter()
            .zip(0u32..)
            .for_each(|(&degree, vertex)| buckets[degree as usize].push(vertex));
        for k in 0..buckets.len() as u32 {
            while let Some(vertex) = buckets[k as usize].pop().map(|vertex| vertex as usize) {
                if degrees[vertex] < k {
                    continue;
                }
                for other in self.neighbours(vertex) {
                    if degrees[other] > k {
                        degrees[other] -= 1;
                        buckets[degrees[other] as usize].push(other as u32);
                    }
                }
            }
        }
        degrees
    }

    /// What depends on each vertex, from one source.
    fn dependencies(&self, source: usize) -> Vec<f64> {
        let n = self.out.len();
        let mut levels = vec![u32::MAX; n];
        let mut paths = vec![Count::NONE; n];
        let mut sums = vec![0.0; n];
        let (mut order, mut head) = (vec![source], 0);
        (levels[source], paths[source]) = (0, Count::ONE);
        while let Some(&from) = order.get(head) {
            for to in self.out[from].iter().map(|&to| to as usize) {
                if levels[to] == u32::MAX {
                    levels[to] = levels[from] + 1;
                    order.push(to);
                }
                if levels[to] == levels[from] + 1 {
                    paths[to] = paths[to].plus(paths[from]);
                }
            }
            head += 1;
        }
        for &from in order[1..].iter().rev() {
            let children = self.out[from]
                .iter()
                .map(|&to| to as usize)
                .filter(|&to| levels[to] == levels[from] + 1);
            sums[from] = children.map(|to| paths[from].over(paths[to]) * (1.0 + sums[to])).sum();
        }
        sums
    }

    /// Brandes's method, scaled from these sources up to all.
    pub fn betweenness(&self, sources: &[usize]) -> Vec<f64> {
        let n = self.out.len();
        let scale = n as f64 / sources.len() as f64 / if self.is_directed { 1.0 } else { 2.0 };
        let add = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let sums = sources
            .par_iter()
            .map(|&source| self.dependencies(source))
            .reduce(|| vec![0.0; n], add);
        sums.into_iter().map(|sum| sum * scale).collect()
    }
}

pub fn are_close(found: &[f64], expected: &[f64]) -> bool {
    found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-9 * b.abs() + 1e-99)
}
