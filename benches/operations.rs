//! The core's operations on the CPU back end, each checked against a plain loop.

use criterion::{Criterion, Throughput};
use semira::algebra::{Min, MinIndex, MinPlus, Plus, PlusPair, PlusTimes, semiring};
use semira::algorithms::{BfsOptions, bfs_with};
use semira::{
    Context, Device, Direction, Elementwise, Fixpoint, Matrix, Result, Vector, datasets, mxm,
};
use std::time::Duration;

type Entries = Vec<(u32, u64)>;

fn present(values: Vec<Option<u64>>) -> Entries {
    (0..).zip(values).filter_map(|(index, value)| Some((index, value?))).collect()
}

fn measure(criterion: &mut Criterion, name: &str, a: &Matrix<u64>) -> Result<()> {
    let (cpu, n, arcs) = (Context::cpu(), a.rows(), a.entries()?);
    let mut group = criterion.benchmark_group(format!("{name}/operations"));
    let values: Vec<u64> = (0..n as u64).map(|index| index % 1000).collect();
    let few: Entries = (0..n as u32).step_by(100).map(|index| (index, 7)).collect();
    let (full, sparse) =
        (Vector::from_values(&cpu, &values)?, Vector::from_entries(&cpu, n, &few)?);

    let mut writes = |name: &str, run: &dyn Fn(&mut Vector<u64>) -> Result<()>, right: Entries| {
        group.bench_function(name, |bencher| {
            let mut out = Vector::new(&cpu, n).unwrap();
            bencher.iter(|| run(&mut out).unwrap());
            assert!(out.read().unwrap().entries().eq(right.iter().copied()), "{name} is wrong");
        });
    };
    let (mut sums, mut least) = (vec![None; n], vec![None::<u64>; n]);
    for &(row, column, weight) in &arcs {
        *sums[column as usize].get_or_insert(0) += values[row as usize] * weight;
        if row % 100 == 0 {
            least[column as usize] = least[column as usize].into_iter().chain([7 + weight]).min();
        }
    }
    writes("pull", &|out| out.vxm(PlusTimes, &full, a), present(sums));
    let push =
        |out: &mut Vector<u64>| out.target().direction(Direction::Push).vxm(MinPlus, &sparse, a);
    writes("push", &push, present(least));
    writes("masked fill", &|out| out.masked(sparse.structure()).replace().fill(7), few.clone());
    let squares = present(values.iter().map(|value| Some(value * value + 1)).collect());
    writes("intersect", &|out| out.assign(full.intersect(&full, |x, y| x * y + 1)), squares);

    let mut counts = |name: &str, run: &dyn Fn() -> Result<u64>, right: &dyn Fn() -> u64| {
        let right = std::cell::LazyCell::new(right);
        group.bench_function(name, |bencher| {
            let right = *right;
            bencher.iter(|| assert_eq!(run().unwrap(), right));
        });
    };
    counts("reduce", &|| full.reduce(Plus), &|| values.iter().sum());
    let below = || arcs.iter().filter(|(row, column, _)| column < row);
    let lower = || a.select(|row, column, _| column.lt(row));
    let total = || below().map(|arc| arc.2).sum();
    counts("select, reduce", &|| lower()?.reduce(Plus), &total);
    counts("select, transpose, reduce", &|| lower()?.transpose()?.reduce(Plus), &total);

    let (l, mut rows) = (lower()?, vec![Vec::new(); n]);
    below().for_each(|&(row, column, _)| rows[row as usize].push(column));
    let shared = |&(row, column, _): &(u32, u32, u64)| {
        let theirs = rows[column as usize].iter();
        theirs.filter(|k| rows[row as usize].binary_search(k).is_ok()).count() as u64
    };
    let dots = || mxm(l.structure(), PlusPair, &l, l.t()).reduce();
    counts("masked mxm", &dots, &|| below().map(shared).sum());
    Ok(())
}

/// A search from the longest row, by `visit_numbering` and by a user's semirings.
fn measure_visits(criterion: &mut Criterion, name: &str, a: &Matrix<u64>) -> Result<()> {
    let cpu = Context::cpu();
    let n = a.rows();
    let (offsets, columns, _) = a.to_csr()?;
    let row =
        |row: u32| &columns[offsets[row as usize] as usize..offsets[row as usize + 1] as usize];
    let source = (0..n as u32).max_by_key(|&at| row(at).len()).unwrap_or(0);
    let mut levels = vec![None; n];
    let mut parents = vec![None; n];
    let mut frontier = vec![source];
    levels[source as usize] = Some(0);
    parents[source as usize] = Some(0);
    for level in 1.. {
        let mut next = Vec::new();
        for (from, &to) in
            frontier.iter().flat_map(|&from| row(from).iter().map(move |to| (from, to)))
        {
            if levels[to as usize].is_none() {
                levels[to as usize] = Some(level);
                parents[to as usize] = Some(from);
                next.push(to);
            }
        }
        if next.is_empty() {
            break;
        }
        next.sort_unstable();
        frontier = next;
    }

    let mut group = criterion.benchmark_group(format!("{name}/visits"));
    let mut visits =
        |name: &str, visit: &dyn Fn(Fixpoint<u32>) -> Result<()>, right: &[Option<u32>]| {
            let run = || {
                let mut out = Vector::new(&cpu, n)?;
                visit(out.fixpoint(&mut Vector::from_entries(&cpu, n, &[(source, 0)])?))?;
                out.into_host()
            };
            group.bench_function(name, |bencher| {
                bencher.iter(|| run().unwrap());
                let found = run().unwrap();
                assert!(
                    (0..n as u32).map(|at| found.get(at)).eq(right.iter().copied()),
                    "{name} is wrong"
                );
            });
        };
    visits("numbering", &|search| search.visit_numbering(0, a), &levels);
    visits("hops", &|search| search.visit(semiring(Min, |hops, _| hops + 1), a), &levels);
    visits("least parents", &|search| search.visit(MinIndex, a), &parents);
    Ok(())
}

/// Work whose cost should not follow the size of the graph: a search of one step, and one entry of
/// many that are set one by one.
fn measure_small_steps(criterion: &mut Criterion, side: u32) -> Result<()> {
    let graph = datasets::load(format!("road:{side}"))?;
    let mut group = criterion.benchmark_group(format!("road:{side}/small steps"));
    let (source, degree) = graph.busiest_vertex().expect("a road has vertices");
    let options = BfsOptions::default().device(Device::Cpu).max_depth(1);
    group.bench_function("one step of a search", |bencher| {
        bencher.iter(|| {
            let levels = bfs_with(&graph, &source, &options).unwrap();
            assert_eq!(levels.iter().filter(|&(_, level)| level == 1).count(), degree as usize);
        });
    });

    let cpu = Context::cpu();
    let n = side * side;
    let set_vector = || {
        let mut vector = Vector::new(&cpu, n as usize)?;
        (0..n).rev().try_for_each(|index| vector.set(index, 2u64))?;
        vector.reduce(Plus)
    };
    let set_matrix = || {
        let mut matrix = Matrix::new(&cpu, (n as usize, n as usize))?;
        (0..n).rev().try_for_each(|index| matrix.set(index, index / 2, 2u64))?;
        matrix.reduce(Plus)
    };
    group.throughput(Throughput::Elements(n.into()));
    group.bench_function("set a vector", |bencher| {
        bencher.iter(|| assert_eq!(set_vector().unwrap(), 2 * u64::from(n)));
    });
    group.bench_function("set a matrix", |bencher| {
        bencher.iter(|| assert_eq!(set_matrix().unwrap(), 2 * u64::from(n)));
    });
    Ok(())
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for name in ["kron:18", "urand:18", "road:512"] {
        let weights = datasets::load(name)?.weights(&Context::cpu())?;
        measure(&mut criterion, name, &weights)?;
        measure_visits(&mut criterion, name, &weights)?;
    }
    for side in [100, 1500] {
        measure_small_steps(&mut criterion, side)?;
    }
    criterion.final_summary();
    Ok(())
}
