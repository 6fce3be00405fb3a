//! Every kernel under Oclgrind, which reports bad accesses, races, divergent barriers and misuse of
//! the API. It exits with 0 whatever it finds, so anything on standard error fails a test.

use crate::process::in_own_process;
use crate::queries::{Query, assert_same, check_all, ring_with_chords};
use crate::setting::Outcome;
use crate::shim;
use semira::Orientation::{Directed, Undirected};
use semira::algebra::*;
use semira::algorithms::bfs_levels_from_each;
use semira::interop::opencl3::command_queue::CommandQueue;
use semira::interop::opencl3::context::Context as ClContext;
use semira::interop::opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use semira::interop::opencl3::kernel::{ExecuteKernel, Kernel};
use semira::interop::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use semira::interop::opencl3::program::Program;
use semira::interop::{Offsets, Values};
use semira::{
    Context, Dense, Direction, Elementwise, Graph, Layers, Matrix, Result, Sweep, Vector, mxm,
    mxm_by_row,
};
use std::collections::BTreeSet;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What Oclgrind reports of `body`, for the outer process.
fn reports(settings: &[(&str, &str)], body: impl FnOnce(ClContext) -> Outcome) -> Option<String> {
    // It lacks an intrinsic that inlining leaves behind, for `restrict` and in unoptimised code. A
    // GPU's programs are always optimised.
    let options = "-Drestrict= -include tests/stress/peek.h";
    let checks = [
        ("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
        ("SHIM_AS_GPU", "1"),
        ("OCLGRIND_DATA_RACES", "1"),
        ("OCLGRIND_UNIFORM_WRITES", "1"),
        ("OCLGRIND_CHECK_API", "1"),
        ("OCLGRIND_MAX_ERRORS", "20"),
        ("OCLGRIND_BUILD_OPTIONS", options),
    ];
    in_own_process(
        |command| {
            shim::load_in(command).current_dir(ROOT).envs(checks).envs(settings.iter().copied())
        },
        || {
            let device = Device::new(get_all_devices(CL_DEVICE_TYPE_ALL)?[0]);
            assert!(device.name()?.contains("Oclgrind"));
            body(ClContext::from_device(&device)?)
        },
    )
}

fn upload<T>(context: &ClContext, values: &[T]) -> Buffer<T> {
    let start = values.as_ptr().cast_mut().cast();
    // SAFETY: the driver copies the slice before it returns.
    unsafe { Buffer::create(context, CL_MEM_COPY_HOST_PTR, values.len(), start) }.unwrap()
}

/// A hub with a long row each way, a clique whose rows are long once oriented, and a deep tail.
fn knotty() -> Result<Graph> {
    let hub = (1..150).flat_map(|leaf| [(0, leaf), (leaf, 0)]);
    let clique = (1..36).flat_map(|b| (1..b).map(move |a| (a, b)));
    let tail = (149..170).map(|from| (from, from + 1));
    let edges = hub.chain(clique).chain(tail).map(|(a, b)| (a, b, ((a * 7 + b * 3) % 5) as i64));
    Graph::from_weighted_edges(Directed, edges)
}

/// Each product both ways, since a monoid's kind and a type's width choose the atomic.
fn products<T: Scalar>(
    graph: &Graph,
    context: &Context,
    ring: impl Semiring<T, T, T>,
) -> Result<Vec<u64>> {
    let (matrix, n) = (graph.weights::<T>(context)?, graph.vertex_count());
    let entries = Vec::from_iter((100..n as u32).step_by(3).map(|index| (index, T::ONE)));
    let (vector, mut out) = (Vector::from_entries(context, n, &entries)?, Vector::new(context, n)?);
    let mut counts = Vec::new();
    for direction in [Direction::Push, Direction::Pull] {
        out.masked(!vector.nonzero()).replace().direction(direction).vxm(ring, &vector, &matrix)?;
        counts.push(out.count()?);
    }
    let some = matrix.select(|row, _, _| row.lt(3))?;
    counts.push(Matrix::product(ring, &some, &matrix)?.count());
    Ok(counts)
}

/// What the algorithms leave out.
fn other_operations(context: &Context) -> Result<Vec<u64>> {
    let graph = knotty()?;
    let mut figures = products::<i32>(&graph, context, AnyFirst)?;
    figures.extend(products::<u64>(&graph, context, PlusTimes)?);
    figures.extend(products::<i64>(&graph, context, semiring(Min, op::plus))?);
    figures.extend(products::<f32>(&graph, context, semiring(Max, op::times))?);

    let mut vector = Vector::<u32>::indices(context, 100)?;
    vector.remove(7)?;
    vector.resize(70)?;
    figures.push(vector.reduce(Plus)?.into());
    // Rows so long that a dot product takes a whole group.
    let wide = Matrix::full(context, (2, 1100), 1u64)?;
    let both = Matrix::full(context, (2, 2), true)?;
    figures.push(mxm(both.structure(), PlusTimes, &wide, wide.t()).reduce()?);
    figures.push(mxm(both.structure(), PlusTimes, &wide, wide.t()).to_matrix()?.reduce(Plus)?);
    // This could be a long launch, so the device's rate is measured and the work is sampled.
    let diagonal = Vector::indices(context, 600)?.to_diagonal()?;
    figures
        .push(Matrix::product(PlusTimes, &Matrix::full(context, (1, 600), 1)?, &diagonal)?.count());
    figures.extend(batches(context)?);
    figures.extend(groups(context)?);
    Ok(figures)
}

/// Short and long rows, by the labels of their columns.
pub fn groups(context: &Context) -> Result<Vec<u64>> {
    let arcs = knotty()?.adjacency(context)?.with_value(1u32)?;
    let rows = Vector::indices(context, arcs.rows())?;
    let labels = rows.map(|row| row / 2).to_vector()?;
    let best = arcs.best_group(&labels, &rows, &rows, |_, _, sum, _, key| sum + key % 3)?;
    let merged = arcs.contract(&labels, arcs.rows())?;
    Ok(vec![
        best.labels.reduce(Plus)?.into(),
        merged.count(),
        merged.reduce(Plus)?.into(),
        rows.prefix_sums()?.reduce(Plus)?.into(),
    ])
}

/// Dense rows, rows as bits, layers, and products that are consumed by row.
fn batches(context: &Context) -> Result<Vec<u64>> {
    let long_rows = Matrix::full(context, (2, 1100), 1u32)?;
    let dense = Dense::product(PlusTimes, &long_rows, &Dense::full(context, (1100, 4), 3)?)?;
    let mut figures = vec![dense.values().reduce(Plus)?.into()];
    let adjacency = knotty()?.adjacency(context)?;
    let levels = bfs_levels_from_each(&adjacency, &[0, 150, 160])?;
    figures.push(levels.values().map(|level| level.min(99)).reduce(Plus)?.into());

    let block = Matrix::full(context, (70, 200), true)?.select(|row, column, _| row.ne(column))?;
    let sources = Matrix::full(context, (2, 70), true)?;
    let closed = Matrix::pattern(context, (2, 200), &[(1, 7)])?;
    figures.push(
        mxm::<_, _, u32, _>(!closed.structure(), AnyPair, &sources, &block).to_matrix()?.count(),
    );

    let groups = Matrix::selection(&Vector::indices(context, 1100)?, 1100)?;
    let best = mxm_by_row(PlusFirst, &long_rows, &groups).best(2, |_, column, _| column)?;
    figures.push(best.reduce(Plus)?.into());
    figures.push(Vector::from_entries(context, 600, &[(5, 8)])?.read()?.get(5).unwrap_or(0));

    // A sweep marks what came before a wide layer, and where that leads.
    let numbers = Vec::from_iter((0..40).map(|index| index.min(1)));
    let layers = Layers::new(&Vector::from_values(context, &numbers)?)?;
    let clique = Matrix::full(context, (40, 40), true)?;
    let arrived =
        Vector::indices(context, 40)?.sweep(&layers, Sweep::Forward, PlusFirst, &clique)?;
    figures.push(arrived.reduce(Plus)?.into());
    Ok(figures)
}

fn run_every_kernel(theirs: &ClContext, context: &Context) -> Outcome {
    check_all(&knotty()?, context)?;
    // Only a symmetric matrix has its rows sampled when trees are joined.
    let karate = semira::datasets::load("karate")?;
    let components = Query::named("components");
    assert_same(
        &components.on(&karate, context)?,
        &components.on(&karate, &Context::cpu())?,
        "karate",
    );
    let sssp = Query::named("sssp");
    let negative = (0..40).flat_map(|a| [(a, a + 1, -0.5), (a, a + 2, 1.0)]);
    // A star fills the queues of a relaxation's group.
    let star = (1..1200).map(|leaf| (0, leaf, 1 + leaf as i64 % 2));
    for graph in [
        Graph::from_weighted_edges(Directed, negative.clone().chain([(41, 0, 30.0)]))?,
        Graph::from_weighted_edges(Directed, negative)?,
        Graph::from_weighted_edges(Undirected, star)?,
        ring_with_chords(60, 90, 1)?,
    ] {
        assert_same(&sssp.on(&graph, context)?, &sssp.on(&graph, &Context::cpu())?, "sssp");
    }
    assert_eq!(other_operations(context)?, other_operations(&Context::cpu())?);

    let (offsets, indices) = (upload(theirs, &[0u64, 2, 3]), upload(theirs, &[0u32, 1, 1]));
    let (offsets, values) = (Offsets::U64(&offsets), Values::Uniform(2u32));
    // SAFETY: nothing writes to the buffers.
    let adopted =
        unsafe { Matrix::from_opencl_csr(context, (2, 2), 3, offsets, &indices, values)? };
    assert_eq!(adopted.entries()?, [(0, 0, 2), (0, 1, 2), (1, 1, 2)]);
    Ok(())
}

fn kernels_in_the_source() -> BTreeSet<String> {
    let files = std::fs::read_dir(format!("{ROOT}/kernels")).unwrap();
    let source: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let names = source.lines().filter_map(|line| line.strip_prefix("KERNEL ")?.split('(').next());
    names.map(String::from).collect()
}

/// Only a matrix in blocks needs it.
const KERNEL_OF_BANKS: &str = "join_offsets";

/// Oclgrind must report nothing of `run`, and `check` gets the kernels that it launched.
fn assert_clean(
    settings: &[(&str, &str)],
    run: fn(&ClContext, &Context) -> Outcome,
    check: fn(BTreeSet<String>),
) {
    let reports = reports(settings, |theirs| {
        let context = Context::from_opencl(&theirs, &CommandQueue::create_default(&theirs, 0)?)?;
        let (outcome, times) = context.profile(|| Ok(run(&theirs, &context)))?;
        outcome?;
        check(times.iter().map(|time| time.kernel.to_owned()).collect());
        Ok(())
    });
    assert!(reports.as_deref().is_none_or(str::is_empty), "{}", reports.unwrap());
}

fn assert_every_kernel_is_clean(settings: &[(&str, &str)]) {
    assert_clean(settings, run_every_kernel, |launched| {
        let mut expected = kernels_in_the_source();
        expected.remove(KERNEL_OF_BANKS);
        assert_eq!(launched, expected);
    });
}

#[test]
fn every_kernel_is_clean_in_full_groups_and_16_kib() {
    assert_every_kernel_is_clean(&[("OCLGRIND_LOCAL_MEM_SIZE", "16384")]);
}

#[test]
fn every_kernel_is_clean_in_many_small_groups() {
    assert_every_kernel_is_clean(&[("OCLGRIND_MAX_WGSIZE", "12")]);
}

#[test]
fn kernels_that_take_a_bank_of_blocks_are_clean() {
    let run = |_: &ClContext, context: &Context| {
        let graph = knotty()?;
        for query in ["bfs", "sssp", "plain triangles"].map(Query::named) {
            let right = query.on(&graph, &Context::cpu())?;
            assert_same(&query.on(&graph, context)?, &right, &query.name);
        }
        assert_eq!(
            products::<u64>(&graph, context, PlusTimes)?,
            products::<u64>(&graph, &Context::cpu(), PlusTimes)?
        );
        Ok(())
    };
    let settings = [("SEMIRA_TEST_BLOCKS", "5"), ("OCLGRIND_MAX_WGSIZE", "12")];
    assert_clean(&settings, run, |launched| assert!(launched.contains(KERNEL_OF_BANKS)));
}

#[test]
fn a_plain_read_before_an_atomic_would_be_reported() {
    let reports = reports(&[("OCLGRIND_BUILD_OPTIONS", "-Drestrict=")], |_| {
        Ok(Query::named("sssp")
            .on(&ring_with_chords(20, 90, 1)?, &semira::Device::OpenCl.open()?)
            .map(drop)?)
    });
    assert!(reports.is_none_or(|all| all.contains("data race")));
}

#[test]
fn faulty_kernels_are_reported() {
    const FAULTY: &str = "
        kernel void overrun(global uint* words) { words[get_global_id(0) + 1] = 1; }
        kernel void race(global uint* words) { atomic_add(words, words[0]); }
        kernel void diverge(global uint* words) { if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE); }";
    let reports = reports(&[], |context| {
        let queue = CommandQueue::create_default(&context, 0)?;
        let (program, words) = (
            Program::create_and_build_from_source(&context, FAULTY, "")?,
            upload(&context, &[1u32; 2]),
        );
        for name in ["overrun", "race", "diverge"] {
            let kernel = Kernel::create(&program, name)?;
            // SAFETY: Oclgrind only simulates the kernel.
            unsafe {
                let mut launch = ExecuteKernel::new(&kernel);
                launch.set_arg(&words).set_global_work_size(2).set_local_work_size(2);
                launch.enqueue_nd_range(&queue)?.wait()?;
            }
        }
        assert!(Kernel::create(&program, "missing").is_err());
        Ok(())
    });
    for report in ["Invalid write", "data race", "divergence", "CL_INVALID_KERNEL_NAME"] {
        assert!(
            reports.as_ref().is_none_or(|all| all.contains(report)),
            "no {report} in {reports:?}"
        );
    }
}
