//! The four algorithms against plain serial versions, on graphs of many shapes.

use crate::bad_operands::assert_fails;
use crate::reference::Lists;
use crate::setting::{Outcome, if_supported, on_both_back_ends};
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::{Context, Error, Graph, Result, datasets};

on_both_back_ends!(
    generated_graphs_match_the_reference,
    awkward_shapes_match_the_reference,
    a_grid_with_diagonals_has_two_triangles_a_cell,
    tiny_graphs_have_answers,
    negative_weights_give_distances_or_a_cycle,
    integer_distances_are_exact_or_refused,
    pagerank_follows_its_options,
    threads_share_a_graph,
);

fn distances(context: &Context, graph: &Graph, source: u64) -> Result<Vec<Option<Distance>>> {
    let distances = sssp_with(graph, source, &SsspOptions::default().device(context))?;
    Ok(distances.all().map(|(_, distance)| distance).collect())
}

fn triangles(context: &Context, graph: &Graph) -> Result<u64> {
    triangle_count_with(graph, &TriangleOptions::default().device(context))
}

pub fn check_all_four(context: &Context, name: &str, graph: &Graph) -> Outcome {
    let lists = Lists::of(graph)?;
    let rows = || graph.vertices().map(|id| (id.clone(), graph.row(id).unwrap() as usize));
    for source in &[graph.busiest_vertex().unwrap().0, graph.vertices().last().unwrap()] {
        let (found, expected) = (
            bfs_with(graph, source, &BfsOptions::default().device(context))?,
            lists.levels(graph.row(source)?),
        );
        assert!(
            rows().all(|(id, row)| found.get(id) == expected[row]),
            "levels of {name} from {source}"
        );
        let (found, expected) = (
            if_supported(sssp_with(graph, source, &SsspOptions::default().device(context)))?,
            lists.distances(graph.row(source)?),
        );
        let Some(found) = found else { continue };
        let agrees = |(id, row): (semira::VertexId, usize)| {
            found.get(id).map(Distance::to_f64) == expected[row]
        };
        assert!(rows().all(agrees), "distances of {name} from {source}");
    }
    let expected = lists.ranks(0.85, 5);
    for (precision, tolerance) in [(Precision::F64, 1e-10), (Precision::F32, 1e-4)] {
        let options = PageRankOptions::default().device(context).iterations(5).precision(precision);
        let Some(ranks) = if_supported(pagerank_with(graph, &options))? else { continue };
        let error: f64 =
            rows().map(|(id, row)| (ranks.get(id).unwrap() - expected[row]).abs()).sum();
        assert!(error < tolerance, "{precision:?} ranks of {name} are off by {error}");
        assert!(ranks.iter().eq(pagerank_with(graph, &options)?.iter()), "ranks of {name} vary");
    }
    assert_eq!(triangles(context, graph)?, lists.triangles(), "triangles of {name}");
    Ok(())
}

fn generated_graphs_match_the_reference(context: &Context) -> Outcome {
    ["karate", "kron:14", "urand:13", "road:200"]
        .iter()
        .try_for_each(|name| check_all_four(context, name, &datasets::load(name)?))
}

fn awkward_shapes_match_the_reference(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(8);
    let mut scattered = |count| {
        (0..count)
            .map(|_| (rng.u64(0..9000).pow(2), rng.u64(0..9000).pow(2), 1e9f64.powf(rng.f64())))
            .collect::<Vec<_>>()
    };
    let shapes = [
        ("a star", Graph::from_edges(Undirected, (1..100_000).map(|leaf| (0, leaf)))?),
        ("a funnel", Graph::from_edges(Directed, (1..100_000).map(|leaf| (leaf, 0)))?),
        ("a path", Graph::from_edges(Directed, (0..20_000).map(|from| (from, from + 1)))?),
        (
            "small parts",
            Graph::from_edges(Directed, (0..30_000).map(|v| (v, v / 3 * 3 + (v + 1) % 3)))?,
        ),
        (
            "a clique",
            Graph::from_edges(Undirected, (0..300).flat_map(|a| (0..=a).map(move |b| (a, b))))?,
        ),
        ("spread weights", Graph::from_weighted_edges(Directed, scattered(80_000))?),
        (
            "zero weights",
            Graph::from_weighted_edges(Undirected, (0..999).map(|v| (v, v * 7 % 1000, 0)))?,
        ),
    ];
    shapes.iter().try_for_each(|(name, graph)| check_all_four(context, name, graph))
}

fn a_grid_with_diagonals_has_two_triangles_a_cell(context: &Context) -> Outcome {
    let side = 700;
    let edges = (0..side * side).flat_map(|vertex| {
        let (has_right, has_below) = (vertex % side + 1 < side, vertex / side + 1 < side);
        let steps = [(1, has_right), (side, has_below), (side + 1, has_right && has_below)];
        steps.into_iter().filter(|step| step.1).map(move |(step, _)| (vertex, vertex + step))
    });
    assert_eq!(
        triangles(context, &Graph::from_edges(Undirected, edges)?)?,
        2 * (side - 1) * (side - 1)
    );
    Ok(())
}

fn tiny_graphs_have_answers(context: &Context) -> Outcome {
    let nothing = Graph::from_edges(Directed, [])?;
    let ranks = pagerank_with(&nothing, &PageRankOptions::default().device(context))?;
    assert_eq!((ranks.count(), ranks.converged(), triangles(context, &nothing)?), (0, true, 0));
    assert_fails!(Error::UnknownVertex { .. }, bfs(&nothing, 0), sssp(&nothing, 0));
    check_all_four(
        context,
        "no edges",
        &Graph::read_from(&b"p sp 70 0\n"[..], "g.gr", &Default::default())?,
    )?;
    check_all_four(context, "a vertex", &datasets::load("road:1")?)?;
    check_all_four(context, "a loop", &Graph::from_edges(Directed, [(u64::MAX, u64::MAX)])?)
}

fn negative_weights_give_distances_or_a_cycle(context: &Context) -> Outcome {
    // Shifting weights by a potential makes many negative, and no cycle.
    let (rng, n) = (&mut Rng::with_seed(9), 400);
    let potential: Vec<i64> = (0..n).map(|_| rng.i64(0..1000)).collect();
    let edges: Vec<_> = (0..3 * n).map(|at| (at % n, rng.u64(0..n), rng.i64(0..9))).collect();
    let shift = |from: u64, to: u64| potential[from as usize] - potential[to as usize];
    let shifted = Graph::from_weighted_edges(
        Directed,
        edges.iter().map(|&(a, b, w)| (a, b, w + shift(a, b))),
    )?;
    let plain = distances(context, &Graph::from_weighted_edges(Directed, edges)?, 0)?;
    let expected = plain
        .iter()
        .zip(0..)
        .map(|(d, to)| d.map(|d| Distance::Integer(d.to_f64() as i64 + shift(0, to))));
    assert_eq!(distances(context, &shifted, 0)?, expected.collect::<Vec<_>>());

    let chain = Graph::from_weighted_edges(Directed, (0..12).map(|from| (from, from + 1, -0.5)))?;
    assert_eq!(distances(context, &chain, 0)?[12], Some(Distance::Real(-6.0)));

    let far_cycle =
        Graph::from_weighted_edges(Directed, [(0, 1, 900), (1, 2, -5), (2, 1, 4), (3, 4, -1)])?;
    assert_eq!(distances(context, &far_cycle, 3)?[4], Some(Distance::Integer(-1)));
    assert_fails!(
        Error::NegativeCycle,
        distances(context, &far_cycle, 0),
        distances(context, &Graph::from_weighted_edges(Directed, [(0, 0, -1)])?, 0),
        distances(
            context,
            &Graph::from_weighted_edges(Undirected, [(0, 1, 2.0), (1, 2, -0.5)])?,
            0
        ),
    );
    Ok(())
}

fn integer_distances_are_exact_or_refused(context: &Context) -> Outcome {
    let twice = |weight: i64| {
        distances(
            context,
            &Graph::from_weighted_edges(Directed, [(0, 1, weight), (1, 2, weight)])?,
            0,
        )
    };
    for weight in [1 << 30, 1 << 31, 4_000_000_001, (1 << 61) + 1, -(1 << 61) - 1] {
        assert_eq!(twice(weight)?[2], Some(Distance::Integer(2 * weight)));
    }
    assert_fails!(Error::DistanceOverflow { .. }, twice(i64::MAX / 2 + 1), twice(i64::MIN / 2 - 1));
    Ok(())
}

fn pagerank_follows_its_options(context: &Context) -> Outcome {
    let path = Graph::from_edges(Directed, [(0, 1), (1, 2)])?;
    let by_default =
        pagerank_with(&path, &PageRankOptions::default().device(context))?.get(2).unwrap();
    assert!((by_default - 0.474_412).abs() < 1e-5);
    assert_eq!(f64::from(by_default as f32) != by_default, context.supports_f64());
    let options = || PageRankOptions::default().device(context).precision(Precision::F64);
    let ranks = pagerank_with(&path, &options())?;
    assert!(ranks.converged() && ranks.iterations() < 200);
    for ((_, rank), expected) in ranks.iter().zip([0.184_416_78, 0.341_171_05, 0.474_412_17]) {
        assert!((rank - expected).abs() < 1e-7);
    }
    let ending = |options| {
        pagerank_with(&path, &options).map(|ranks| (ranks.iterations(), ranks.converged()))
    };
    assert_eq!(ending(options().max_iterations(2))?, (2, false));
    assert_eq!(ending(options().iterations(90))?, (90, true));
    assert_eq!(ending(options().tolerance(2.0))?, (1, true));
    assert_eq!(
        pagerank_with(&path, &options().damping(0.0))?.top(2),
        [(0.into(), 1.0 / 3.0), (1.into(), 1.0 / 3.0)]
    );
    assert_fails!(
        Error::InvalidArgument { .. },
        ending(options().damping(1.5)),
        ending(options().damping(f64::NAN)),
        ending(options().tolerance(f64::NAN)),
    );
    Ok(())
}

fn threads_share_a_graph(context: &Context) -> Outcome {
    // Each graph is new, so the threads also race to upload and to transpose it.
    let new_graph = || {
        let rng = &mut Rng::with_seed(10);
        let edges = (0..20_000).map(|_| (rng.u64(..3000), rng.u64(..3000), rng.u32(1..99)));
        Graph::from_weighted_edges(Directed, edges)
    };
    let (graph, start) = (new_graph()?, std::sync::Barrier::new(8));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                check_all_four(context, "shared", &graph).unwrap();
            });
        }
    });
    let (graph, pool) = (new_graph()?, rayon::ThreadPoolBuilder::new().num_threads(8).build()?);
    pool.broadcast(|_| check_all_four(context, "shared in a pool", &graph).unwrap());
    Ok(())
}
