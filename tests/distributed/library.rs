//! Programs on the library, whose answers on a shared graph are those on a whole one.

use crate::folder::Folder;
use crate::launch::on_processes;
use crate::setting::{self, Outcome};
use semira::algebra::{Max, MinPlus, Plus, PlusFirst, PlusPair, PlusTimes, op};
use semira::algorithms::descriptions;
use semira::analysis::{self, Settings, Table, Value};
use semira::distributed::mpi::topology::SimpleCommunicator;
use semira::distributed::mpi::traits::Communicator;
use semira::distributed::run;
use semira::{
    Context, Dense, Direction, Elementwise, Error, Graph, Matrix, Orientation, ReadOptions,
    Repeats, Result, Vector, datasets, mxm, mxm_by_row,
};
use std::path::Path;

fn are_close(found: &Value, right: &Value) -> bool {
    match (found, right) {
        (Value::Real(found), Value::Real(right)) => {
            (found - right).abs() <= 1e-9 * right.abs() + 1e-300
        }
        _ => found == right,
    }
}

fn assert_same(found: &Table, right: &Table, case: &str) {
    assert_eq!(
        (found.rows(), found.columns().len()),
        (right.rows(), right.columns().len()),
        "{case}"
    );
    for ((name, found), (_, right)) in found.figures().iter().zip(right.figures()) {
        assert!(are_close(found, right), "{case}: {name} is {found}, not {right}");
    }
    for (found, column) in found.columns().iter().zip(right.columns()) {
        let wrong = (0..right.rows()).find(|&row| !are_close(&found.get(row), &column.get(row)));
        assert_eq!(wrong, None, "{case}: a row of {}", column.name());
    }
}

/// Each algorithm that says that it runs this way, with settings that keep it short.
fn assert_same_answers(shared: &Graph, whole: &Graph, context: &Context, name: &str) {
    let outline = |graph: &Graph| {
        let counts = [graph.edge_count(), graph.loop_count(), graph.merged_count()];
        (counts, graph.vertex_count(), graph.isolated_count(), graph.busiest_vertex())
    };
    assert_eq!(outline(shared), outline(whole), "{name}");
    let mut count = 0;
    for algorithm in descriptions() {
        let description = algorithm.description();
        let has = |name: &&str| description.parameters.iter().any(|known| known.name == *name);
        let limits = ["samples", "max-iterations"].into_iter().filter(has);
        let plain = limits.fold(Settings::default().device(context), |all, name| all.set(name, 12));
        let flags = ["weighted", "parents"].into_iter().filter(has);
        let variants = flags.map(|flag| plain.clone().set(flag, true)).chain([plain.clone()]);
        for settings in variants.filter(|settings| algorithm.runs_distributed(settings)) {
            let case = format!("{} of {name}", description.name);
            match [shared, whole].map(|graph| analysis::run(*algorithm, graph, &settings)) {
                [Ok(found), Ok(right)] => assert_same(&found, &right, &case),
                [Err(found), Err(right)] => {
                    assert_eq!(found.to_string(), right.to_string(), "{case}")
                }
                [found, right] => panic!("{case}: {:?} for {:?}", found.err(), right.err()),
            }
            count += 1;
        }
    }
    assert!(count >= 16);
}

fn compare(world: &SimpleCommunicator, spec: &Path, context: &Context) -> Outcome {
    let whole = datasets::load(spec)?;
    run(world, |_| {
        assert_same_answers(&datasets::load(spec)?, &whole, context, &spec.display().to_string());
        Ok(())
    })
}

#[test]
fn every_real_graph_has_the_answers_of_one_process() {
    let Some(data) = setting::data("graphs") else { return };
    on_processes(&[1, 2, 3], Folder::empty, |world| {
        let facts: serde_json::Value =
            serde_json::from_slice(&std::fs::read(data.join("expected.json"))?)?;
        let names = facts.as_object().ok_or("it has no graphs")?.keys();
        assert!(names.len() >= 14);
        names.into_iter().try_for_each(|name| compare(world, &data.join(name), &Context::cpu()))
    });
}

fn small_files() -> Folder {
    let folder = Folder::empty();
    folder.write("empty.txt", "");
    folder.write("loop.txt", "7 7\n");
    folder.write("pair.txt", "1 2 5\n");
    folder.write("negative.txt", "1 2 4\n1 3 1\n2 4 -7\n3 4 1\n4 5 2\n");
    folder.write("negative-reals.txt", "1 2 0.5\n2 3 -0.25\n3 1 1.5\n3 4 -2.0\n");
    folder.write("negative-cycle.txt", "1 2 1\n2 3 -3\n3 1 1\n1 4 1\n");
    folder.write(
        "labels.csv",
        "from,to,km\nLima,Quito,13\nQuito,Bogotá,7\nBogotá,Lima,19\nOslo,Lima,110\n",
    );
    folder
}

#[test]
fn so_have_small_and_generated_graphs_on_more_processes_than_vertices() {
    on_processes(&[2, 5], small_files, |world| {
        let mut files = std::fs::read_dir(".")?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()?;
        files.sort();
        assert_eq!(files.len(), 7);
        files.extend(["karate", "kron:0", "kron:9", "urand:8", "road:20"].map(Into::into));
        files.iter().try_for_each(|spec| compare(world, spec, &Context::cpu()))
    });
}

#[test]
fn so_have_they_with_several_blocks_on_each_process() {
    on_processes(
        &[2],
        || small_files().with("SEMIRA_TEST_BLOCKS", "3"),
        |world| {
            let specs = ["kron:9", "road:20", "labels.csv", "negative.txt", "negative-reals.txt"];
            specs.iter().try_for_each(|spec| compare(world, spec.as_ref(), &Context::cpu()))
        },
    );
}

/// What each operation that takes a matrix makes of a graph's, as text.
fn results_of_operations(graph: &Graph, context: &Context) -> Result<Vec<String>> {
    let n = graph.vertex_count();
    let a =
        graph.weights::<u32>(context)?.select(|row, column, _| ((row + column * 2) % 5).ne(0))?;
    let indices = Vector::indices(context, n)?;
    let some = indices.select(|index| (index % 7).eq(1)).to_vector()?;
    let groups = indices.map(|index| index % 4).to_vector()?;
    let selection = Matrix::selection(&groups, 4)?;
    let mut results = Vec::new();

    let mut vectors = vec![a.row_lengths()?, a.diagonal()?];
    for direction in [Direction::Push, Direction::Pull] {
        let mut product = indices.copy()?;
        product.masked(!some.structure()).direction(direction).vxm(PlusTimes, &some, &a)?;
        product.accumulate(op::plus).direction(direction).mxv(PlusTimes, &a, &some)?;
        vectors.push(product);
    }
    let mut distances = Vector::new(context, n)?;
    distances.fixpoint(&mut some.copy()?).relax(MinPlus, a.t())?;
    let best = a.best_group(&groups, &indices, &indices, |_, _, sum, _, _| sum)?;
    vectors.extend([distances, best.labels, best.scores]);
    vectors.push(mxm_by_row(PlusFirst, &a, &selection).reduce(Max, |_, _, sum| sum)?);
    for vector in vectors {
        results.push(format!("{:?}", vector.read()?));
    }

    let mut edited = a.clone();
    edited.set(n as u32 - 1, 0, 9)?;
    edited
        .masked(!a.transpose()?.structure())
        .accumulate(op::plus)
        .assign(&indices.to_diagonal()?)?;
    let narrow = Matrix::product(PlusFirst, &a, &selection)?;
    for matrix in [
        edited,
        a.union(&a.transpose()?, op::max)?,
        a.intersect(&a.transpose()?, op::plus)?,
        a.map_by_key(&some, &indices, |_, _, value, key, _| value + key)?,
        Matrix::product(PlusTimes, &a, &a)?,
        mxm(a.structure(), PlusPair, &a, a.t()).to_matrix()?,
        mxm(!a.structure(), PlusPair, a.t(), &a).to_matrix()?,
        a.submatrix(&groups, &groups)?,
        narrow.transpose()?,
        narrow,
    ] {
        results.push(format!(
            "{} {:?} {:?}",
            matrix.reduce(Plus)?,
            matrix.get(1, 1)?,
            matrix.to_csr()?
        ));
    }
    let dense = Dense::from_values(context, (n, 2), &Vec::from_iter(0..2 * n as u32))?;
    results.push(format!("{:?}", Dense::product(PlusTimes, &a, &dense)?.to_values()?));

    let part = graph.subgraph((0..n as u64).step_by(2))?.reversed()?;
    let neighbours: Vec<_> = part.neighbours(40)?.collect();
    let edge = (
        part.has_edge(40, neighbours[0].clone()),
        part.edge_weight::<u32>(40, neighbours[0].clone())?,
    );
    results.push(format!("{neighbours:?} {edge:?} {}", part.edge_count()));
    Ok(results)
}

fn compare_operations(world: &SimpleCommunicator, context: &Context) -> Outcome {
    let right = results_of_operations(&datasets::load("urand:7")?, &Context::cpu())?;
    let found = run(world, |_| results_of_operations(&datasets::load("urand:7")?, context))?;
    assert_eq!(found, right);
    Ok(())
}

#[test]
fn operations_give_the_results_of_one_process() {
    on_processes(&[2, 3], Folder::empty, |world| compare_operations(world, &Context::cpu()));
}

#[test]
fn processes_may_share_an_opencl_device() {
    if setting::opencl_for(crate::folder::SEMIRA).is_none() {
        return;
    }
    on_processes(&[2], Folder::empty, |world| {
        let context = setting::opencl().ok_or("there is no OpenCL device")?;
        compare_operations(world, &context)?;
        // A driver for CPUs takes minutes to compile every algorithm.
        if !setting::compiles_slowly(&context) {
            for spec in ["kron:14", "road:64"] {
                compare(world, spec.as_ref(), &context)?;
            }
        }
        Ok(())
    });
}

#[test]
fn each_process_holds_about_its_share() {
    on_processes(&[3], Folder::empty, |world| {
        let whole = datasets::load("kron:14")?;
        let snapshot = format!("{}.semira", world.rank());
        whole.write(&snapshot)?;
        run(world, |_| {
            for spec in ["kron:14", &snapshot] {
                // A process has four blocks of this graph, each with an offset for every row.
                let offsets = 4 * (whole.vertex_count() as u64 + 1);
                let own = datasets::load(spec)?.device_bytes() - 4 * offsets;
                let share = own as f64 / (whole.device_bytes() - offsets) as f64;
                assert!((0.25..0.42).contains(&share), "{share} of {spec}");
            }
            Ok(())
        })
    });
}

#[test]
fn what_needs_the_whole_graph_is_refused_by_name() {
    on_processes(&[2], Folder::empty, |world| {
        let outlived = run(world, |_| {
            let graph = datasets::load_with(
                "kron:6",
                &ReadOptions::default().orientation(Orientation::Directed),
            )?;
            let a = graph.weights::<u32>(&Context::cpu())?;
            let labels = Vector::indices(&a.context(), a.rows())?;
            for (error, name) in [
                (a.entry_values().err(), "entry_values"),
                (a.kronecker(&a, op::plus).err(), "kronecker"),
                (a.clone().resize((9, 9)).err(), "resize"),
                (a.contract(&labels, a.rows()).err(), "contract"),
                (graph.write("never.csv").err(), "writing a graph"),
                (graph.edited(&Default::default()).err(), "editing a graph"),
            ] {
                assert!(
                    matches!(error, Some(Error::NeedsWholeMatrix { operation, .. }) if operation == name),
                    "{name}"
                );
            }
            graph.undirected(Repeats::Least)
        })?;
        assert!(semira::pagerank(&outlived).unwrap_err().to_string().contains("only in the run"));
        Ok(())
    });
}

#[test]
fn a_failure_or_a_false_step_on_one_process_ends_all() {
    on_processes(&[3], Folder::empty, |world| {
        let is_odd_one = world.rank() == 1;
        let message_of = |odd_step: &dyn Fn(&Graph) -> Result<()>| {
            let outcome = run(world, |_| {
                let graph = datasets::load("kron:8")?;
                if is_odd_one {
                    odd_step(&graph)?;
                }
                semira::pagerank(&graph)
            });
            outcome.unwrap_err().to_string()
        };
        let prefix = if is_odd_one { "" } else { "process 1: " };
        let no_memory = message_of(&|_| Err(Error::OutOfMemory { what: "arcs", count: 5 }));
        assert_eq!(no_memory, format!("{prefix}not enough memory for 5 arcs"));
        assert!(
            message_of(&|graph| semira::triangle_count(graph).map(drop)).contains("out of step")
        );
        let panicking = std::panic::AssertUnwindSafe(|| message_of(&|_| panic!("on purpose")));
        assert_eq!(
            std::panic::catch_unwind(panicking).ok(),
            (!is_odd_one).then(|| "process 1: it has panicked".into())
        );
        Ok(())
    });
}
