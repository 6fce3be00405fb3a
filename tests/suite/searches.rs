//! Parents, several sources and cut-offs, and the variants of PageRank, against plain versions.

use crate::analyses::assorted_graphs;
use crate::bad_operands::assert_fails;
use crate::reference::Lists;
use crate::setting::{Outcome, on_both_back_ends};
use semira::Orientation::Directed;
use semira::algorithms::*;
use semira::{Context, Error, Graph, VertexId};

on_both_back_ends!(
    searches_find_the_nearest_source_within_their_limit,
    paths_survive_zero_and_negative_weights,
    pagerank_takes_weights_and_a_teleport_vector,
);

/// Each path must be made of edges, and be as long as the value at its end.
fn assert_paths<V>(
    graph: &Graph,
    found: &Search<V>,
    sources: &[VertexId],
    real: fn(V) -> f64,
    weigh: fn(f64) -> f64,
) -> Outcome {
    let lists = Lists::of(graph)?;
    let weight = |step: &[VertexId]| {
        let [from, to] = [0, 1].map(|end| graph.row(&step[end]).unwrap());
        weigh(lists.0[from as usize].iter().find(|arc| arc.0 == to).expect("an edge").1)
    };
    for (id, value) in found.all() {
        let path = found.path_to(&id);
        assert!(path.iter().all(|path| sources.contains(&path[0]) && path.last() == Some(&id)));
        assert_eq!(
            path.map(|path| path.windows(2).map(weight).sum::<f64>()),
            value.map(real),
            "to {id}"
        );
    }
    Ok(())
}

fn searches_find_the_nearest_source_within_their_limit(context: &Context) -> Outcome {
    for graph in assorted_graphs()?.iter().filter(|graph| graph.vertex_count() > 0) {
        let (lists, first) = (Lists::of(graph)?, graph.busiest_vertex().unwrap().0);
        let sources = [first.clone(), graph.vertices().last().unwrap(), first];
        let nearest = |search: &dyn Fn(u32) -> Vec<Option<f64>>, limit: Option<f64>| {
            let each = sources.each_ref().map(|id| search(graph.row(id).unwrap()));
            let least = |row: u32| each.iter().filter_map(|all| all[row as usize]).reduce(f64::min);
            let within = |id| {
                least(graph.row(id).unwrap()).filter(|&d| limit.is_none_or(|limit| d <= limit))
            };
            graph.vertices().map(within).collect::<Vec<_>>()
        };
        for depth in [None, Some(0), Some(2)] {
            let options = depth
                .into_iter()
                .fold(BfsOptions::default().device(context).parents(), BfsOptions::max_depth);
            let levels = bfs_from(graph, &sources, &options)?;
            let plain =
                |row| lists.levels(row).into_iter().map(|level| level.map(f64::from)).collect();
            assert!(
                levels
                    .all()
                    .map(|(_, level)| level.map(f64::from))
                    .eq(nearest(&plain, depth.map(f64::from)))
            );
            assert_paths(graph, &levels, &sources, f64::from, |_| 1.0)?;
        }
        for limit in [None, Some(0.0), Some(3.5), Some(200.0)] {
            let options = limit
                .into_iter()
                .fold(SsspOptions::default().device(context).parents(), SsspOptions::max_distance);
            let distances = sssp_from(graph, &sources, &options)?;
            assert!(
                distances
                    .all()
                    .map(|(_, d)| d.map(Distance::to_f64))
                    .eq(nearest(&|row| lists.distances(row), limit))
            );
            assert_paths(graph, &distances, &sources, Distance::to_f64, |weight| weight)?;
        }
    }
    Ok(())
}

fn paths_survive_zero_and_negative_weights(context: &Context) -> Outcome {
    let edges =
        [(5, 3, 9), (3, 2, 0), (2, 1, 0), (1, 3, 0), (1, 4, -8), (4, 6, -2), (6, 4, 2), (6, 0, 4)];
    let (graph, sources) =
        (Graph::from_weighted_edges(Directed, edges)?, [5, 6].map(VertexId::from));
    let options = SsspOptions::default().device(context).parents();
    let distances = sssp_from(&graph, &sources, &options)?;
    assert_eq!(distances.get(6), Some(Distance::Integer(-1)));
    assert_paths(&graph, &distances, &sources, Distance::to_f64, |weight| weight)?;

    let near = sssp_with(&graph, 5, &options.clone().max_distance(1.0))?;
    assert!(near.iter().map(|(id, _)| id).eq([4, 5, 6].map(VertexId::from)));
    assert_eq!(near.path_to(4), Some([5, 3, 2, 1, 4].map(VertexId::from).into()));
    let huge = Graph::from_weighted_edges(
        Directed,
        [(0, 1, (1 << 53) + 1), (1, 2, i64::MAX), (2, 3, -1)],
    )?;
    assert_eq!(sssp_with(&huge, 0, &options.clone().max_distance((1 << 53) + 1))?.count(), 2);
    assert_fails!(
        Error::InvalidArgument { .. },
        sssp_with(&graph, 5, &options.clone().max_distance(f64::NAN)),
        sssp_from(&graph, [0; 0], &options),
    );
    Ok(())
}

fn pagerank_takes_weights_and_a_teleport_vector(context: &Context) -> Outcome {
    for graph in assorted_graphs()?.iter().filter(|graph| graph.vertex_count() > 0) {
        let (n, lists) = (graph.vertex_count(), Lists::of(graph)?);
        let [first, last] = [graph.vertices().next().unwrap(), graph.vertices().last().unwrap()];
        for (weighted, personal) in [(true, false), (false, true), (true, true)] {
            let mut options =
                PageRankOptions::default().device(context).precision(Precision::F64).iterations(6);
            let mut teleport = vec![if personal { 0.0 } else { 1.0 / n as f64 }; n];
            if personal {
                options = options.personalized([(&first, 1.0), (&last, 2.0), (&first, 5.0)]);
                teleport[graph.row(&first)? as usize] += 0.75;
                teleport[graph.row(&last)? as usize] += 0.25;
            }
            let ranks = pagerank_with(graph, &if weighted { options.weighted() } else { options })?;
            let expected =
                lists.walk(0.85, 6, &teleport, |weight| if weighted { weight } else { 1.0 });
            let error: f64 = ranks
                .iter()
                .map(|(id, rank)| (rank - expected[graph.row(id).unwrap() as usize]).abs())
                .sum();
            assert!(error < 1e-12, "{graph:?} is off by {error}: {weighted}, {personal}");
        }
    }
    let (graph, options) = (Graph::from_weighted_edges(Directed, [(0, 1, -1)])?, || {
        PageRankOptions::default().device(context)
    });
    assert_fails!(
        Error::InvalidArgument { .. },
        pagerank_with(&graph, &options().weighted()),
        pagerank_with(
            &Graph::from_weighted_edges(Directed, [(0, 1, 1e-50)])?,
            &options().weighted().precision(Precision::F32)
        ),
        pagerank_with(&graph, &options().personalized([(0, 0.0)])),
        pagerank_with(&graph, &options().personalized([(0, 2.0), (1, -1.0)])),
    );
    assert_fails!(
        Error::UnknownVertex { .. },
        pagerank_with(&graph, &options().personalized([(9, 1.0)]))
    );
    Ok(())
}

#[test]
fn distances_compare_by_value() {
    let odd = (1 << 53) + 1;
    let rising: [Distance; 6] =
        [(-0.5).into(), 0.into(), 1.5.into(), (odd as f64).into(), odd.into(), 1e19.into()];
    assert!(rising.is_sorted_by(|a, b| a < b && a != b));
    assert!(Distance::from(2) == 2.0.into() && Distance::from(2) != f64::NAN.into());
}
