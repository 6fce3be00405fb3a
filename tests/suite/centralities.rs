//! The centralities, against their definitions.

use crate::bad_operands::assert_fails;
use crate::random_graphs::*;
use crate::reference::Lists;
use crate::setting::{Outcome, on_both_back_ends};
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::analysis::Gauge;
use semira::{Context, Error, Graph, datasets};

on_both_back_ends!(
    opencl_if_asked:
    closeness_and_harmonic_sum_the_distances_that_lead_in,
    betweenness_by_length_counts_shortest_paths,
    edges_of_a_busy_component_among_small_ones_sum_their_sources,
    edges_count_more_paths_than_a_real_holds,
    spectral_scores_satisfy_their_equations,
    each_sources_ranking_is_its_personalised_one,
    weights_that_cannot_be_used_are_refused,
);

fn path_options(context: &Context, weighted: bool) -> PathCentralityOptions {
    let options = PathCentralityOptions::default().device(context);
    if weighted { options.weighted() } else { options }
}

fn closeness_and_harmonic_sum_the_distances_that_lead_in(context: &Context) -> Outcome {
    let mut graphs = random_graphs(context, 0)?;
    // It is so deep that the CPU searches from one source at a time.
    graphs.push(Graph::from_edges(Undirected, (1..140).map(|to| (to - 1, to)))?);
    for (graph, samples) in graphs.iter().zip([u32::MAX, u32::MAX, 9].into_iter().cycle()) {
        let n = graph.vertex_count();
        let sources = BetweennessOptions::default().samples(samples.try_into()?).sources(graph);
        let sources = Vec::from_iter(sources.iter().map(|id| graph.row(id).unwrap() as usize));
        for weighted in [false, true] {
            let distances = all_distances(&arcs(graph, weighted)?);
            let right = (0..n).map(|to| {
                let others = sources.iter().filter(|&&from| from != to);
                let asked = others.clone().count().max(1) as f64;
                let found = Vec::from_iter(others.filter_map(|&from| distances[from][to]));
                let (count, sum) = (found.len() as f64, found.iter().sum::<f64>());
                let reciprocals: f64 = found.iter().filter(|&&d| d > 0.0).map(|d| d.recip()).sum();
                (
                    if sum > 0.0 { count / sum * count / asked } else { 0.0 },
                    reciprocals * (n - 1) as f64 / asked,
                )
            });
            let (closeness, harmonic): (Vec<_>, Vec<_>) = right.unzip();
            let options = path_options(context, weighted).samples(samples.try_into()?);
            assert_near(
                &by_row(graph, &closeness_with(graph, &options)?),
                &closeness,
                1e-12,
                graph,
            );
            let gauge = Gauge::new();
            assert_near(
                &by_row(graph, &gauge.run(|| harmonic_with(graph, &options))?),
                &harmonic,
                1e-12,
                graph,
            );
            assert_eq!(gauge.reading(), Some((sources.len() as u64, sources.len() as u64)));
        }
    }
    Ok(())
}

/// The number of shortest paths from each row to each.
fn path_counts(lists: &Lists, distances: &[Vec<Option<f64>>]) -> Vec<Vec<f64>> {
    let counts_from = |(source, distances): (usize, &Vec<Option<f64>>)| {
        let is_tight = |&(a, b, weight): &(usize, usize, f64)| {
            distances[a].is_some_and(|d| Some(d + weight) == distances[b])
        };
        let mut tight = Vec::from_iter(triples(lists).filter(is_tight));
        tight.sort_by(|x, y| distances[x.0].partial_cmp(&distances[y.0]).unwrap());
        let mut counts = vec![0.0; distances.len()];
        counts[source] = 1.0;
        tight.into_iter().for_each(|(a, b, _)| counts[b] += counts[a]);
        counts
    };
    distances.iter().enumerate().map(counts_from).collect()
}

fn betweenness_by_length_counts_shortest_paths(context: &Context) -> Outcome {
    for (graph, weighted) in
        random_graphs(context, 1)?.iter().zip([true, true, false].into_iter().cycle())
    {
        let (n, lists) = (graph.vertex_count(), arcs(graph, weighted)?);
        let distances = all_distances(&lists);
        let counts = path_counts(&lists, &distances);
        // The share of the paths from s to t that go to a, on by this length to b, and on to t.
        let share = |(s, t): (usize, usize), (a, b, length): (usize, usize, f64)| {
            let through =
                distances[s][a].zip(distances[b][t]).map(|(first, last)| first + length + last);
            if through.is_some() && through == distances[s][t] {
                counts[s][a] * counts[b][t] / counts[s][t]
            } else {
                0.0
            }
        };
        let pairs = || (0..n).flat_map(|s| (0..n).map(move |t| (s, t)));
        let options = path_options(context, weighted);

        let of_edges = edge_betweenness(graph, &options)?;
        assert_eq!(of_edges.count() as u64, graph.edge_count());
        let found = triples(&lists)
            .map(|(a, b, _)| of_edges.get(id(graph, a as u32), id(graph, b as u32)).unwrap());
        let right = triples(&lists).map(|arc| pairs().map(|pair| share(pair, arc)).sum());
        assert_near(&Vec::from_iter(found), &Vec::from_iter(right), 1e-10, graph);

        if weighted {
            let per_pair = if graph.is_directed() { 1.0 } else { 0.5 };
            let through = |v| {
                pairs()
                    .filter(|&(s, t)| s != v && t != v)
                    .map(|pair| per_pair * share(pair, (v, v, 0.0)))
                    .sum()
            };
            let options = BetweennessOptions::default().device(context);
            let found = by_row(graph, &weighted_betweenness(graph, &options)?);
            assert_near(&found, &Vec::from_iter((0..n).map(through)), 1e-10, graph);
        }
    }
    Ok(())
}

fn edges_of_a_busy_component_among_small_ones_sum_their_sources(context: &Context) -> Outcome {
    const BUSY: u32 = 40;

    // Every third row is in one component, and the others are pairs.
    let busy = (0..BUSY).flat_map(|k| [1, 7].map(|step| (3 * k, 3 * ((k + step) % BUSY), 1.0)));
    let pairs = (0..BUSY).map(|k| (3 * k + 1, 3 * k + 2, 1.0));
    let n = 3 * BUSY as usize;
    let lengths =
        semira::Matrix::from_entries(context, (n, n), &Vec::from_iter(busy.chain(pairs)))?;
    let sources = Vec::from_iter(0..3 * BUSY);
    let mut right = lengths.with_value(0.0)?;
    for &source in &sources {
        right = right
            .union(&edge_betweenness_scores(&lengths, &[source])?, semira::algebra::op::plus)?;
    }
    let found = edge_betweenness_scores(&lengths, &sources)?;
    assert_eq!(found.count(), lengths.count());
    let errors = found.union(&right, |a, b| (a - b).abs())?;
    assert!(errors.reduce(semira::algebra::Max)? < 1e-9);
    Ok(())
}

fn edges_count_more_paths_than_a_real_holds(context: &Context) -> Outcome {
    const DIAMONDS: u32 = 1100;

    let edges = (0..DIAMONDS)
        .flat_map(|k| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (3 * k + a, 3 * k + b, 1.0)));
    let n = 3 * DIAMONDS as usize + 1;
    let lengths = semira::Matrix::from_entries(context, (n, n), &Vec::from_iter(edges))?;
    // Half the paths to all but the first three vertices use it, and the one to its end.
    let first = edge_betweenness_scores(&lengths, &[0])?.get(0, 1)?.unwrap();
    assert!((first - (1.0 + (n - 3) as f64 / 2.0)).abs() < 1e-6, "{first}");
    Ok(())
}

fn scaled(values: Vec<f64>, size: fn(&[f64]) -> f64) -> Vec<f64> {
    let size = size(&values);
    values.into_iter().map(|value| value / size).collect()
}

fn spectral_scores_satisfy_their_equations(context: &Context) -> Outcome {
    let length = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
    let sum = |values: &[f64]| values.iter().sum();
    let (mut eigenvectors, mut refusals) = (0, 0);
    for (graph, weighted) in
        random_graphs(context, 0)?.iter().skip(1).zip([true, true, false].into_iter().cycle())
    {
        let (n, lists) = (graph.vertex_count(), arcs(graph, weighted)?);
        let carried = |scores: &[f64], is_forward: bool| {
            let mut sums = vec![0.0; n];
            for (a, b, weight) in triples(&lists) {
                let (from, to) = if is_forward { (a, b) } else { (b, a) };
                sums[to] += weight * scores[from];
            }
            sums
        };
        let options = SpectralOptions::default().device(context).tolerance(1e-11);
        let options = if weighted { options.weighted() } else { options };

        let alpha = 0.9 / carried(&vec![1.0; n], true).into_iter().fold(1.0, f64::max);
        let walks = (0..400).fold(vec![1.0; n], |x, _| {
            carried(&x, true).iter().map(|sum| 1.0 + alpha * sum).collect()
        });
        assert_near(
            &by_row(graph, &*katz_with(graph, alpha, &options)?),
            &scaled(walks, length),
            1e-9,
            graph,
        );

        let scores = hits_with(graph, &options)?;
        if triples(&lists).any(|arc| arc.2 > 0.0) {
            let step = |hubs: Vec<f64>, _| scaled(carried(&carried(&hubs, true), false), sum);
            let hubs = (0..scores.hubs.iterations()).fold(vec![1.0; n], step);
            assert_near(&by_row(graph, &scores.hubs), &hubs, 1e-9, graph);
            assert_near(
                &by_row(graph, &scores.authorities),
                &scaled(carried(&hubs, true), sum),
                1e-9,
                graph,
            );
        }

        let has_cycle = sum(&(0..n).fold(vec![1.0; n], |x, _| carried(&x, true))) > 0.0;
        if !has_cycle {
            assert_fails!(
                Error::InvalidArgument { name: "graph", .. },
                eigenvector_with(graph, &options)
            );
            assert!(katz_with(graph, 2.0, &options)?.converged());
            refusals += 1;
            continue;
        }
        let scores = eigenvector_with(graph, &options)?;
        if scores.converged() {
            // Of the eigenvectors that are nowhere negative, it must be that of the greatest value.
            let found = by_row(graph, &scores);
            let eigenvalue = length(&carried(&found, true));
            assert_near(&scaled(carried(&found, true), length), &found, 1e-8, graph);
            assert!(found.iter().all(|&score| score >= 0.0));
            assert!(katz_with(graph, 0.9 / eigenvalue, &options)?.converged(), "{graph:?}");
            assert_fails!(
                Error::InvalidArgument { name: "alpha for this graph", .. },
                katz_with(graph, 1.01 / eigenvalue, &options)
            );
            eigenvectors += 1;
        }
    }
    assert!(eigenvectors > 4 * refusals && eigenvectors > 4);
    Ok(())
}

fn each_sources_ranking_is_its_personalised_one(context: &Context) -> Outcome {
    const TOP: usize = 4;

    for (graph, weighted) in
        random_and_renumbered_graphs(context)?.iter().zip([true, true, false].into_iter().cycle())
    {
        let options = PageRankOptions::default().precision(Precision::F64).iterations(9);
        let options = if weighted { options.weighted() } else { options };
        let sources = Vec::from_iter(graph.vertices().take(70));
        let rankings = pagerank_from_each(graph, &sources, TOP, &options.clone().device(context))?;
        for source in sources {
            let alone = options.clone().device(Context::cpu()).personalized([(&source, 1.0)]);
            let ranks = pagerank_with(graph, &alone)?;
            let right = Vec::from_iter(
                ranks.top(TOP).into_iter().map(|(_, rank)| rank).filter(|&rank| rank > 0.0),
            );
            let listed = Vec::from_iter(rankings.iter().filter(|row| row.0 == source));
            assert_near(&Vec::from_iter(listed.iter().map(|row| row.2)), &right, 1e-12, graph);
            assert_near(
                &Vec::from_iter(listed.iter().filter_map(|row| ranks.get(&row.1))),
                &right,
                1e-12,
                graph,
            );
        }
    }
    let karate = datasets::load("karate")?;
    let options = PageRankOptions::default().device(context);
    let ended = |options| {
        pagerank_from_each(&karate, &[1.into()], TOP, &options).map(|found| found.convergence())
    };
    assert!(ended(options.clone())?.converged && !ended(options.max_iterations(5))?.converged);
    Ok(())
}

fn weights_that_cannot_be_used_are_refused(context: &Context) -> Outcome {
    let with = |weight: f64| {
        Graph::from_weighted_edges(Directed, [(1, 2, 1.0), (2, 3, weight), (3, 1, 1.0)])
    };
    let options = path_options(context, true);
    closeness_with(&with(0.0)?, &options)?;
    assert_fails!(
        Error::InvalidArgument { name: "weight", .. },
        closeness_with(&with(-0.5)?, &options)
    );
    for weight in [-0.5, 0.0, 1e-30] {
        assert_fails!(
            Error::InvalidArgument { name: "weight", .. },
            weighted_betweenness(&with(weight)?, &BetweennessOptions::default().device(context))
        );
    }
    let options = SpectralOptions::default().device(context).weighted();
    assert_fails!(Error::InvalidArgument { name: "weight", .. }, hits_with(&with(-0.5)?, &options));
    assert!(eigenvector_with(&with(1e300)?, &options)?.iter().all(|(_, score)| score.is_finite()));
    Ok(())
}
