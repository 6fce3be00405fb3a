//! The programs of `python/benchmarks/algebra.py`, in Rust. That script runs this with a graph and a
//! device, and names a program on each line. The answer has its seconds and a sum of its result.

use semira::algebra::{AnyPair, Max, MaxMin, Monoid, Plus, PlusTimes, Term, Var, op, semiring};
use semira::algorithms::{BfsOptions, bfs_with};
use semira::{Context, Device, Elementwise, Matrix, Result, Vector, datasets};
use std::time::Instant;

const ITERATIONS: usize = 10;

/// The tutorial's.
fn independent_set(a: &Matrix<bool>) -> Result<f64> {
    let vector = || Vector::<u32>::new(&a.context(), a.rows());
    let mut tickets =
        Vector::indices(&a.context(), a.rows())?.map(|i| i * 0x9e37_79b1).to_vector()?;
    let mut rivals = vector()?;
    let mut winners = vector()?;
    let mut out = vector()?;
    let mut set = Vector::new(&a.context(), a.rows())?;
    while !tickets.is_empty()? {
        rivals.vxm(semiring(Max, op::first), &tickets, a)?;
        let best = tickets.union(&rivals, op::max);
        winners.assign(tickets.intersect(best, op::minus).select(|gap| gap.eq(0)))?;
        set.masked(winners.structure()).fill(true)?;
        out.vxm(AnyPair, &winners, a)?;
        out.masked(winners.structure()).fill(1)?;
        tickets.masked(out.structure()).assign(&vector()?)?;
    }
    Ok(set.count()? as f64)
}

fn from_row_0(
    a: &Matrix<f64>,
    value: f64,
    semiring: impl semira::algebra::Semiring<f64, f64, f64>,
) -> Result<f64> {
    let mut start = Vector::from_entries(&a.context(), a.rows(), &[(0, value)])?;
    let mut found = Vector::new(&a.context(), a.rows())?;
    found.fixpoint(&mut start).relax(semiring, a)?;
    found.reduce(Plus)
}

fn iterated(
    a: &Matrix<f64>,
    semiring: impl semira::algebra::Semiring<f64, f64, f64>,
) -> Result<f64> {
    let mut values = Vector::full(&a.context(), a.rows(), 1.0)?;
    let mut arriving = Vector::new(&a.context(), a.rows())?;
    for _ in 0..ITERATIONS {
        arriving.vxm(semiring, &values, a)?;
        values.accumulate(|old, new| old + new * 1e-7).assign(&arriving)?;
    }
    values.reduce(Plus)
}

/// The chance that any of some independent things happens.
#[derive(Clone, Copy)]
struct AnyOf;

impl Monoid<f64> for AnyOf {
    fn identity(self) -> f64 {
        0.0
    }

    fn combine(self, a: Var<f64, 0>, b: Var<f64, 1>) -> impl Term<f64> {
        a + b - a * b
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const SEARCHES: usize = 10_000;

    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [graph, device] = &arguments[..] else {
        return Err("run python/benchmarks/algebra.py".into());
    };
    let graph = datasets::load(graph)?;
    let karate = datasets::load("karate")?;
    let context: Context = device.parse::<Device>()?.open()?;
    let a = graph.adjacency(&context)?;
    let weights = graph.weights::<f64>(&context)?;
    for name in std::io::stdin().lines() {
        let start = Instant::now();
        let sum = match &*name? {
            "independent set" => independent_set(&a)?,
            "widest paths" => from_row_0(&weights, 1000.0, MaxMin)?,
            "plus-times" => iterated(&weights, PlusTimes)?,
            "a multiply of one's own" => {
                iterated(&weights, semiring(Plus, |x, w| (x - w).abs() * 0.5))?
            }
            "a monoid of one's own" => iterated(&weights, semiring(AnyOf, |x, w| x * w * 1e-6))?,
            "relaxing by one's own" => {
                from_row_0(&weights, 0.0, semiring(semira::algebra::Min, |d, w| d + w * w))?
            }
            "searches of karate" => {
                let options = BfsOptions::default();
                let reached = (0..SEARCHES).map(|_| Ok(bfs_with(&karate, 1, &options)?.count()));
                reached.sum::<Result<usize>>()? as f64
            }
            other => return Err(format!("there is no program {other:?}").into()),
        };
        println!("{} {sum}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
