//! Building a graph in memory, asking it for its edges, and making others from it, against a map of edges.

use crate::setting::Outcome;
use crate::writers::{random_graph, written};
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::{k_core, largest_component, within_hops};
use semira::petgraph::graph::NodeIndex;
use semira::{
    Context, EdgeColumns, Edits, Error, Graph, ReadOptions, Repeats, Result, Side, VertexId,
};
use std::collections::{BTreeMap, BTreeSet};

/// Every arc with its weight, so an undirected edge twice.
type Arcs = BTreeMap<(VertexId, VertexId), f64>;

/// By way of the matrix, and not of what is tested here.
fn arcs_of(graph: &Graph) -> Result<Arcs> {
    let entries = graph.weights::<f64>(&Context::cpu())?.entries()?.into_iter();
    Ok(entries
        .map(|(from, to, weight)| ((graph.id(from).unwrap(), graph.id(to).unwrap()), weight))
        .collect())
}

fn random_graphs() -> impl Iterator<Item = (Rng, Graph)> {
    (0..60).map(Rng::with_seed).map(|mut rng| {
        let graph = random_graph(&mut rng, 1500).unwrap();
        (rng, graph)
    })
}

#[test]
fn a_graph_answers_for_its_edges() -> Outcome {
    for (_, graph) in random_graphs() {
        let arcs = arcs_of(&graph)?;
        let once = arcs.iter().filter(|((from, to), _)| graph.is_directed() || from <= to);
        let once: Vec<_> =
            once.map(|((from, to), &weight)| (from.clone(), to.clone(), weight)).collect();
        assert_eq!(graph.weighted_edges()?.collect::<Vec<_>>(), once);
        assert!(graph.edges().eq(once.into_iter().map(|(from, to, _)| (from, to))));
        for id in graph.vertices().take(20) {
            let after: Vec<_> =
                arcs.keys().filter(|arc| arc.0 == id).map(|arc| arc.1.clone()).collect();
            let before: Vec<_> =
                arcs.keys().filter(|arc| arc.1 == id).map(|arc| arc.0.clone()).collect();
            assert_eq!(
                (graph.out_degree(&id)?, graph.in_degree(&id)?),
                (after.len(), before.len())
            );
            assert!(graph.neighbours(&id)?.eq(after) && graph.predecessors(&id)?.eq(before));
            for other in graph.vertices().take(20) {
                let weight = arcs.get(&(id.clone(), other.clone())).copied();
                assert_eq!(
                    (graph.has_edge(&id, &other), graph.edge_weight(&id, &other)?),
                    (weight.is_some(), weight)
                );
            }
        }
        assert!(
            !graph.has_vertex("none")
                && !graph.has_edge("none", "none")
                && graph.neighbours("none").is_err()
        );
    }
    Ok(())
}

#[test]
fn derived_graphs_keep_ids_and_weights() -> Outcome {
    for (mut rng, graph) in random_graphs() {
        let arcs = arcs_of(&graph)?;
        let turned: Arcs =
            arcs.iter().map(|((from, to), &weight)| ((to.clone(), from.clone()), weight)).collect();
        assert_eq!(arcs_of(&graph.reversed()?)?, turned);

        let mut both = arcs.clone();
        for (arc, weight) in turned {
            both.entry(arc).and_modify(|own| *own = own.max(weight)).or_insert(weight);
        }
        let undirected = graph.undirected(Repeats::Greatest)?;
        assert!(!undirected.is_directed() && arcs_of(&undirected)? == both);

        let kept: BTreeSet<_> = graph.vertices().filter(|_| rng.bool()).collect();
        let part = graph.subgraph(&kept)?;
        let mut inside = arcs.clone();
        inside.retain(|(from, to), _| kept.contains(from) && kept.contains(to));
        assert!(
            part.vertices().eq(kept)
                && arcs_of(&part)? == inside
                && part.is_directed() == graph.is_directed()
        );

        let positive =
            graph.weights::<f64>(&Context::cpu())?.select(|_, _, weight| weight.gt(0.0))?;
        let filtered = graph.with_weights(Directed, &positive)?;
        assert!(filtered.vertices().eq(graph.vertices()));
        assert!(
            arcs_of(&filtered)?
                .into_iter()
                .eq(arcs.into_iter().filter(|&(_, weight)| weight > 0.0))
        );
    }
    let ids = |graph: Graph| graph.vertices().filter_map(|id| id.as_number()).collect::<Vec<_>>();
    let graph = Graph::from_edges(Directed, [(1, 2), (5, 6), (6, 7), (7, 5), (8, 7)])?;
    assert_eq!(ids(largest_component(&graph)?), [5, 6, 7, 8]);
    assert_eq!(ids(k_core(&graph, 2)?), [5, 6, 7]);
    assert_eq!(ids(within_hops(&graph, [1, 8], 1)?), [1, 2, 7, 8]);
    assert!(matches!(graph.subgraph([3]), Err(Error::UnknownVertex { .. })));
    Ok(())
}

#[test]
fn edits_give_the_graph_of_the_edited_list() -> Outcome {
    let large = ["kron:13", "road:200"]
        .map(|name| (Rng::with_seed(1), semira::datasets::load(name).unwrap()));
    for (mut rng, graph) in random_graphs().chain(large) {
        let mut ids: Vec<_> = graph.vertices().collect();
        let mut vertices = BTreeSet::from_iter(ids.clone());
        let is_text = graph.id_kind() == semira::IdKind::Text;
        ids.extend(
            [0, 77, 1 << 40].map(|id: u64| if is_text { id.to_string().into() } else { id.into() }),
        );
        let count = rng.usize(..=graph.edge_count() as usize / 10 + 2);
        let mut removed: Vec<_> = graph.edges().filter(|_| rng.u8(..8) == 0).collect();
        let mut pair = || {
            (
                ids[rng.usize(..ids.len())].clone(),
                ids[ids.len() - 1 - rng.usize(..ids.len()) / 2].clone(),
            )
        };
        removed.extend((0..count).map(|_| pair()));
        let added: Vec<_> = (0..count).map(|number| (pair(), number as f64 + 0.5)).collect();

        let mut arcs = arcs_of(&graph)?;
        let ways = |(from, to): (VertexId, VertexId)| {
            (!graph.is_directed())
                .then(|| (to.clone(), from.clone()))
                .into_iter()
                .chain([(from, to)])
        };
        removed.iter().cloned().flat_map(ways).for_each(|arc| _ = arcs.remove(&arc));
        let has_weights = rng.bool();
        for (edge, weight) in added.clone() {
            vertices.extend([edge.0.clone(), edge.1.clone()]);
            arcs.extend(ways(edge).map(|arc| (arc, if has_weights { weight } else { 1.0 })));
        }
        let edits = match has_weights {
            true => Edits::default()
                .adding_weighted(added.into_iter().map(|((from, to), weight)| (from, to, weight))),
            false => Edits::default().adding(added.into_iter().map(|(edge, _)| edge)),
        };
        let edited = graph.edited(&edits.removing(removed))?;
        assert!(edited.vertices().eq(vertices) && arcs_of(&edited)? == arcs);
        // Opening a snapshot checks the order of the entries, and their symmetry.
        let opened =
            Graph::read_from(&written(&edited, "g.semira")?[..], "g", &ReadOptions::default())?;
        assert_eq!(
            (opened.edges().count() as u64, opened.is_directed()),
            (edited.edge_count(), graph.is_directed())
        );
    }
    let numbers = Graph::from_edges(Directed, [(1, 2)])?;
    assert!(numbers.edited(&Edits::default().adding([("ann", "bo")])).is_err());
    assert!(numbers.edited(&Edits::default().adding_weighted([(1, 2, f64::NAN)])).is_err());
    Ok(())
}

#[test]
fn labels_are_kept_exactly_or_refused() -> Outcome {
    let labels = ["", " a", "a", "a\n", "from", "007", "7", "<\r&\"\t"];
    let graph = Graph::from_labelled_edges(Directed, labels.iter().zip(&labels[1..]))?;
    assert_eq!(semira::bfs(&graph, "")?.get(labels[7]), Some(7));
    let tables = ["g.parquet", "g.arrow"].into_iter().filter(|_| cfg!(feature = "arrow"));
    for name in tables.chain(cfg!(feature = "graphml").then_some("g.graphml")).chain(["g.semira"]) {
        let opened = Graph::read_from(&written(&graph, name)?[..], name, &ReadOptions::default())?;
        assert_eq!(arcs_of(&opened)?, arcs_of(&graph)?, "{name}");
    }
    assert_eq!(arcs_of(&serde_json::from_str(&serde_json::to_string(&graph)?)?)?, arcs_of(&graph)?);
    assert!(written(&graph, "g.csv").unwrap_err().to_string().contains("snapshot"));
    Ok(())
}

#[test]
fn columns_and_rows_build_the_same_graph() -> Outcome {
    let expected = arcs_of(&Graph::from_weighted_edges(Undirected, [(0, 2, 4), (2, 1, 5)])?)?;
    let columns = EdgeColumns::new(&[2u32, 1, 0], &[0, 2, 2]).weights(&[1, 5, 3]).vertices(&[3]);
    for graph in [
        Graph::from_columns(Undirected, columns.repeats(Repeats::Sum))?,
        Graph::from_weighted_csr(Undirected, &[0, 1, 1, 3, 3], &[2, 1, 0], &[4, 5, 4])?,
    ] {
        assert_eq!((arcs_of(&graph)?, graph.vertex_count()), (expected.clone(), 4));
    }
    assert!(Graph::from_columns(Directed, EdgeColumns::new(&["a"], &[])).is_err());
    assert!(
        Graph::from_columns(Directed, EdgeColumns::new(&["a"], &["b"]).weights(&[1, 2])).is_err()
    );
    for (offsets, targets) in
        [(&[][..], &[][..]), (&[0, 2], &[0]), (&[0, 1], &[1]), (&[0, 2, 1], &[0])]
    {
        assert!(Graph::from_csr(Directed, offsets, targets).is_err(), "{offsets:?}");
    }

    // Labels are looked up a million at a time.
    let numbers: Vec<u64> = (0..600_000u64).map(|at| at * at % 70_001).collect();
    let labels: Vec<_> = numbers.iter().map(|number| format!("{number:05}")).collect();
    let by_label =
        Graph::from_columns(Directed, EdgeColumns::new(&labels[1..], &labels[..599_999]))?;
    let by_number =
        Graph::from_columns(Directed, EdgeColumns::new(&numbers[1..], &numbers[..599_999]))?;
    assert!(by_label.edges().eq(by_number.edges().map(|(from, to)| {
        [from, to].map(|id| VertexId::from(format!("{:05}", id.as_number().unwrap()))).into()
    })));
    Ok(())
}

#[test]
fn a_bipartite_graph_keeps_its_sides() -> Outcome {
    let graph =
        Graph::from_columns(Undirected, EdgeColumns::new(&[1u64, 1, 2], &[1, 7, 1]).bipartite())?;
    let shown =
        |graph: &Graph| graph.edges().map(|(from, to)| format!("{from} {to}")).collect::<Vec<_>>();
    assert_eq!(shown(&graph), ["source:1 target:1", "source:1 target:7", "source:2 target:1"]);
    let levels = semira::bfs(&graph, 7)?;
    assert_eq!(
        [levels.get("source:1"), levels.get(VertexId::from(1).on(Side::Target))],
        [Some(1), Some(2)]
    );
    assert!(semira::bfs(&graph, 1).unwrap_err().to_string().contains("both sides"));

    let reopened = |name, options| Graph::read_from(&written(&graph, name)?[..], name, &options);
    for same in [
        reopened("g.semira", ReadOptions::default())?,
        reopened("g.csv", ReadOptions::default().bipartite())?,
        serde_json::from_str(&serde_json::to_string(&graph)?)?,
        graph.subgraph(graph.vertices())?,
    ] {
        assert!(same.is_bipartite() && shown(&same) == shown(&graph));
    }
    let edited = graph.edited(&Edits::default().adding([("source:0", "source:2")]))?;
    assert_eq!(shown(&edited)[0], "source:0 source:2");
    assert!(
        written(&edited, "g.csv").is_err()
            && graph.edited(&Edits::default().adding([(9, 7)])).is_err()
    );
    Ok(())
}

#[test]
fn results_are_lent_and_iterated() -> Outcome {
    let mut plain = semira::petgraph::stable_graph::StableDiGraph::<(), ()>::new();
    let [a, b, c] = [(); 3].map(|()| plain.add_node(()));
    plain.add_edge(b, c, ());
    let graph = Graph::from_petgraph(&plain)?;
    let levels = semira::bfs(&graph, b)?;
    assert_eq!(
        (levels.get(a), levels.as_slice(), levels.as_options()),
        (None, None, &[None, Some(0), Some(1)][..])
    );
    let reached = (&levels).into_iter().map(|(id, _)| NodeIndex::try_from(id));
    assert_eq!(reached.collect::<Result<Vec<_>>>()?, [b, c]);
    assert!(NodeIndex::<u8>::try_from(VertexId::from(300)).is_err());
    let ranks = semira::pagerank(&graph)?;
    assert!(
        (&ranks).into_iter().map(|(_, rank)| rank).eq(ranks.as_slice().unwrap().iter().copied())
    );
    Ok(())
}
