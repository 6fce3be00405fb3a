//! Building graphs: merging, ids, weights, generators and petgraph.

use crate::bad_operands::assert_fails;
use crate::setting::Outcome;
use fastrand::Rng;
use petgraph::visit::EdgeRef;
use semira::Orientation::{Directed, Undirected};
use semira::{Context, Error, Graph, Result, VertexId, WeightRange, datasets};
use std::collections::BTreeMap;

/// Every arc by its ids, in order.
pub fn arcs(graph: &Graph) -> Result<Vec<(u64, u64, f64)>> {
    let id = |row| graph.id(row).unwrap().as_number().unwrap();
    let entries = graph.weights::<f64>(&Context::cpu())?.entries()?;
    let mut arcs: Vec<_> =
        entries.into_iter().map(|(from, to, weight)| (id(from), id(to), weight)).collect();
    arcs.sort_by_key(|&(from, to, _)| (from, to));
    Ok(arcs)
}

/// Every arc as `SOURCE>TARGET:WEIGHT`, by ascending ids.
pub fn spelt(graph: &Graph) -> Result<Vec<String>> {
    let entries = graph.weights::<f64>(&Context::cpu())?.entries()?.into_iter();
    let arcs: BTreeMap<_, _> = entries
        .map(|(from, to, weight)| ([from, to].map(|row| graph.id(row).unwrap()), weight))
        .collect();
    Ok(arcs.iter().map(|([from, to], weight)| format!("{from}>{to}:{weight}")).collect())
}

#[test]
fn a_skewed_graph_keeps_its_edges_and_its_ids() -> Outcome {
    let rng = &mut Rng::with_seed(10);
    for (orientation, spacing) in [(Directed, 1), (Undirected, 1), (Directed, u64::MAX / 9000)] {
        let mut end = || (9000.0 * rng.f64().powi(5)) as u64 * spacing;
        let edges: Vec<_> = (0..200_000).map(|number| (end(), end(), number % 97 - 9)).collect();
        let mut least = BTreeMap::new();
        for &(from, to, weight) in &edges {
            for ends in [(from, to), if orientation == Directed { (from, to) } else { (to, from) }]
            {
                let known = least.entry(ends).or_insert(f64::INFINITY);
                *known = known.min(weight.into());
            }
        }
        let graph = Graph::from_weighted_edges::<i32>(orientation, edges)?;
        let distinct =
            least.keys().filter(|(from, to)| orientation == Directed || from <= to).count() as u64;
        assert_eq!((graph.edge_count(), graph.merged_count()), (distinct, 200_000 - distinct));
        assert_eq!(graph.loop_count(), least.keys().filter(|(from, to)| from == to).count() as u64);
        assert_eq!(
            arcs(&graph)?,
            least.into_iter().map(|((from, to), w)| (from, to, w)).collect::<Vec<_>>()
        );
        assert!(graph.vertices().is_sorted());
        assert!(graph.vertices().all(|id| graph.id(graph.row(&id).unwrap()) == Some(id)));
    }
    Ok(())
}

#[test]
fn ties_go_to_the_least_id() -> Outcome {
    let graph = Graph::from_edges(
        Directed,
        (0..500).flat_map(|leaf| [(900, leaf), (800, leaf + 1), (leaf, 900)]),
    )?;
    assert_eq!(graph.busiest_vertex(), Some((800.into(), 500)));
    assert_eq!(semira::bfs(&graph, 900)?.top(2), [(0.into(), 1), (1.into(), 1)]);
    Ok(())
}

#[test]
fn weights_are_never_silently_narrowed() -> Outcome {
    let cpu = Context::cpu();
    let signed = Graph::from_weighted_edges(Directed, [(0, 1, -2i64), (1, 2, 1 << 40)])?;
    assert_eq!(signed.weight_range()?, WeightRange::Integer(-2, 1 << 40));
    let real = Graph::from_weighted_edges(Directed, [(0, 1, 0.5)])?;
    assert_fails!(
        Error::InvalidArgument { .. },
        signed.weights::<u64>(&cpu),
        signed.weights::<i32>(&cpu),
        real.weights::<i64>(&cpu),
        Graph::from_weighted_edges(Directed, [(0, 1, f64::NAN)]),
    );
    Ok(())
}

#[test]
fn generators_follow_their_recipes() -> Outcome {
    let share = |name, candidates: f64| {
        datasets::load(name).map(|graph| graph.edge_count() as f64 / candidates)
    };
    assert!((share("road:300", 2.0 * 300.0 * 299.0)? - 0.7).abs() < 0.005);
    assert!((share("urand:14", 16.0 * 16384.0)? - 1.0).abs() < 0.005);
    let is_grid_step =
        |&(a, b, _): &(u64, u64, f64)| (a / 30).abs_diff(b / 30) + (a % 30).abs_diff(b % 30) == 1;
    assert!(arcs(&datasets::load("road:30")?)?.iter().all(is_grid_step));

    // The quadrant of 0.57 + 0.19 is taken 14 times over by about 11,000 of the 524,288 ends.
    let kron = datasets::load("kron:14")?;
    let (hub, degree) = kron.busiest_vertex().unwrap();
    assert!((3300..3900).contains(&degree) && hub != 0.into(), "{hub} has {degree}");
    assert_eq!((kron.vertex_count(), kron.loop_count(), kron.is_directed()), (1 << 14, 0, false));
    assert_eq!(kron.weight_range()?, WeightRange::Integer(1, 255));

    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    assert_eq!(arcs(&one_thread.install(|| datasets::load("kron:14"))?)?, arcs(&kron)?);
    assert_fails!(
        Error::InvalidArgument { .. },
        datasets::load("kron:99"),
        datasets::load("road:x")
    );
    Ok(())
}

#[test]
fn karate_is_zacharys() -> Outcome {
    let graph = datasets::load("karate")?;
    assert_eq!(
        (graph.vertex_count(), graph.edge_count(), semira::triangle_count(&graph)?),
        (34, 78, 45)
    );
    assert_eq!(graph.busiest_vertex(), Some((34.into(), 17)));
    Ok(())
}

#[test]
fn a_graph_goes_to_petgraph_and_back() -> Outcome {
    let graph = datasets::load("kron:9")?;
    let theirs = graph.to_petgraph::<u32, petgraph::Undirected>()?;
    assert_eq!((theirs.node_count(), theirs.edge_count() as u64), (512, graph.edge_count()));
    assert_eq!(
        arcs(&Graph::from_weighted_petgraph(&theirs, |edge| *edge.weight())?)?,
        arcs(&graph)?
    );

    let source = graph.busiest_vertex().unwrap().0;
    let start = theirs.node_indices().find(|&node| theirs[node] == source).unwrap();
    let expected = petgraph::algo::dijkstra(&theirs, start, None, |edge| *edge.weight());
    let expected: BTreeMap<VertexId, f64> =
        expected.into_iter().map(|(node, d)| (theirs[node].clone(), d.into())).collect();
    assert!(
        semira::sssp(&graph, source)?
            .iter()
            .map(|(id, distance)| (id, distance.to_f64()))
            .eq(expected)
    );

    let arrow = Graph::from_edges(Directed, [(70, 5)])?;
    let theirs = arrow.to_petgraph::<f64, petgraph::Directed>()?;
    let ends: Vec<_> = theirs
        .edge_references()
        .map(|edge| (theirs[edge.source()].clone(), theirs[edge.target()].clone()))
        .collect();
    assert_eq!(ends, [(70.into(), 5.into())]);
    assert_fails!(Error::InvalidArgument { .. }, arrow.to_petgraph::<f64, petgraph::Undirected>());
    Ok(())
}

#[test]
fn each_of_petgraphs_types_converts() -> Outcome {
    let mut stable =
        petgraph::stable_graph::StableDiGraph::<(), ()>::from_edges([(0, 1), (3, 2), (2, 1)]);
    stable.remove_node(1.into());
    let graph = Graph::from_petgraph(&stable)?;
    assert_eq!(graph.vertices().filter_map(|id| id.as_number()).collect::<Vec<_>>(), [0, 2, 3]);
    assert_eq!(arcs(&graph)?, [(3, 2, 1.0)]);

    let map = petgraph::graphmap::UnGraphMap::<&str, f32>::from_edges([("a", "b", 0.5)]);
    assert_eq!(
        arcs(&Graph::from_weighted_petgraph(&map, |edge| *edge.2)?)?,
        [(0, 1, 0.5), (1, 0, 0.5)]
    );
    let csr = petgraph::csr::Csr::<(), ()>::from_sorted_edges(&[(0, 2), (2, 1)]).unwrap();
    assert_eq!(arcs(&Graph::from_petgraph(&csr)?)?, [(0, 2, 1.0), (2, 1, 1.0)]);
    Ok(())
}
