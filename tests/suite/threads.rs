//! The CPU back end with one thread and with many, whatever this machine has. Each number takes
//! paths of its own.

use crate::algorithms::check_all_four;
use crate::analyses::check_forest;
use crate::graphs::arcs;
use crate::reference::Lists;
use crate::setting::Outcome;
use crate::textbook::{Textbook, are_close, in_order};
use fastrand::Rng;
use rayon::prelude::*;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::{Cancellation, Context, Device, Graph, Vector, VertexId, datasets};

const THREADS: [usize; 3] = [1, 3, 16];

fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Hubs with more entries than one thread should take, at the end of a long path.
fn comet(mut weight: impl FnMut(&mut Rng) -> f64) -> semira::Result<Graph> {
    let rng = &mut Rng::with_seed(11);
    let mut ends: Vec<_> = (40_000..42_000).map(|tail| (tail + 1, tail)).collect();
    ends.extend((0..150_000).map(|_| ((40_001.0 * rng.f64().powi(6)) as u64, rng.u64(0..40_001))));
    Graph::from_weighted_edges(Undirected, ends.into_iter().map(|(a, b)| (a, b, weight(rng))))
}

/// Rings of 400 vertices, each a step from the last: a search with many rounds worth sharing.
fn tube() -> semira::Result<Graph> {
    let mouth = (0..400).map(|vertex| (40_000, vertex));
    let walls = (400..40_000).flat_map(|v| [(v - 400, v), (v - 400, v / 400 * 400 + v * 7 % 400)]);
    Graph::from_edges(Undirected, mouth.chain(walls))
}

#[test]
fn answers_are_right_on_any_number_of_threads() -> Outcome {
    let graphs = [
        ("kron", datasets::load("kron:14")?),
        ("road", datasets::load("road:400")?),
        ("a wide tube", tube()?),
        ("tiny reals", comet(|rng| 1e-200 * rng.f64())?),
        ("spread reals", comet(|rng| 1e12f64.powf(rng.f64()))?),
        ("mostly zeros", comet(|rng| f64::from(rng.u32(0..8) / 7))?),
    ];
    for threads in THREADS {
        for (name, graph) in &graphs {
            with_threads(threads, || check_all_four(&Context::cpu(), name, graph).unwrap());
        }
    }
    Ok(())
}

#[test]
fn graphs_and_ranks_have_the_same_bits_on_any_number_of_threads() {
    let [one, more @ ..] = THREADS.map(|threads| {
        with_threads(threads, || {
            let graph = comet(Rng::f64).unwrap();
            let options = PageRankOptions::default().device(Device::Cpu).iterations(5);
            let ranks: Vec<_> = pagerank_with(&graph, &options).unwrap().iter().collect();
            (arcs(&graph).unwrap(), ranks)
        })
    });
    assert!(more.iter().all(|other| *other == one));
}

#[test]
fn negative_weights_give_distances_on_many_threads() -> Outcome {
    // A potential makes weights negative, and no cycle.
    let (rng, potential) = (&mut Rng::with_seed(12), |vertex: u64| (vertex * 7919 % 50) as i64);
    let edges = (0..120_000).map(|number| {
        let (from, to) = (if number < 20_000 { 0 } else { rng.u64(0..30_000) }, rng.u64(0..30_000));
        (from, to, rng.i64(0..99) + potential(from) - potential(to))
    });
    let graph = Graph::from_weighted_edges(Directed, edges)?;
    let (weights, source) = (graph.weights::<f64>(&Context::cpu())?, graph.row(0)?);
    let expected = Lists::of(&graph)?.distances(source);
    for threads in THREADS {
        let found = with_threads(threads, || sssp_distances(&weights, &[source], None)?.read())?;
        assert!((0..).zip(&expected).all(|(row, &distance)| found.get(row) == distance));
    }
    Ok(())
}

#[test]
fn a_visit_resumes_after_any_round() -> Outcome {
    let (graph, cpu) = (comet(|_| 1.0)?, Context::cpu());
    let (matrix, source, n) = (graph.adjacency(&cpu)?, graph.row(40_003)?, graph.vertex_count());
    let expected = Lists::of(&graph)?.levels(source);
    for (threads, rounds) in THREADS.into_iter().flat_map(|t| (1..10).map(move |r| (t, r))) {
        let (mut levels, mut frontier) =
            (Vector::new(&cpu, n)?, Vector::from_entries(&cpu, n, &[(source, 0)])?);
        with_threads(threads, || {
            levels.fixpoint(&mut frontier).max_rounds(rounds.into()).visit_numbering(0, &matrix)?;
            let (early, left) = (levels.read()?, frontier.read()?);
            for (row, &level) in (0..).zip(&expected) {
                assert_eq!(early.get(row), level.filter(|&level| level < rounds));
                assert_eq!(left.get(row).is_some(), level == Some(rounds));
            }
            levels.fixpoint(&mut frontier).visit_numbering(rounds, &matrix)
        })?;
        let levels = levels.into_host()?;
        assert!((0..).zip(&expected).all(|(row, &level)| levels.get(row) == level));
    }
    Ok(())
}

#[test]
fn queries_run_inside_a_busy_pool() -> Outcome {
    let graph = datasets::load("kron:13")?;
    with_threads(4, || {
        (0..12)
            .into_par_iter()
            .for_each(|_| check_all_four(&Context::cpu(), "kron", &graph).unwrap());
    });
    Ok(())
}

#[test]
fn analyses_are_right_and_the_same_on_any_number_of_threads() -> Outcome {
    for graph in &[datasets::load("kron:14")?, datasets::load("road:300")?] {
        let plain = Textbook::of(graph)?;
        let sampled = BetweennessOptions::default().samples(20.try_into()?);
        let position = |id: &VertexId| id.as_number().unwrap() as u32;
        let sources: Vec<_> =
            sampled.sources(graph).iter().map(|id| position(id) as usize).collect();
        let [one, more @ ..] = THREADS.map(|threads| {
            with_threads(threads, || {
                let cpu = &Context::cpu();
                let labels =
                    |parts: Partition| Vec::from_iter(in_order(&parts).iter().map(position));
                Ok::<_, semira::Error>((
                    labels(components_with(graph, &ComponentOptions::default().device(cpu))?),
                    in_order(&cores_with(graph, &CoreOptions::default().device(cpu))?),
                    labels(communities_with(
                        graph,
                        &CommunityOptions::default().device(cpu).iterations(2),
                    )?),
                    in_order(&betweenness_with(graph, &sampled.clone().device(cpu))?),
                    in_order(&clustering_with(graph, &ClusteringOptions::default().device(cpu))?),
                    spanning_forest_with(graph, &ForestOptions::default().device(cpu))?,
                ))
            })
        });
        let one = one?;
        let (components, cores, communities, scores, coefficients, _) = &one;
        assert!(*components == plain.components() && *cores == plain.cores());
        assert!(*communities == plain.communities(2));
        assert!(are_close(scores, &plain.betweenness(&sources)));
        let mut sample = coefficients.iter().enumerate().step_by(13);
        assert!(sample.all(|(vertex, &found)| are_close(&[found], &[plain.clustering(vertex)])));
        check_forest(&Context::cpu(), graph)?;
        for other in more {
            assert!(other? == one, "{graph:?}");
        }
    }
    Ok(())
}

#[test]
fn jobs_side_by_side_keep_their_order_and_their_cancellation() -> Outcome {
    let cpu = Context::cpu();
    let job = |len| Vector::indices(&cpu, len)?.count();
    assert_eq!(with_threads(3, || cpu.side_by_side(40, job))?, Vec::from_iter(0..40));
    let cancellation = Cancellation::new();
    cancellation.cancel();
    let stops = |len| Ok(matches!(job(len), Err(semira::Error::Cancelled)));
    assert_eq!(with_threads(3, || cancellation.run(|| cpu.side_by_side(400, stops)))?, [true; 400]);
    Ok(())
}
