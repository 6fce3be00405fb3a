//! Holding a table against its graph, in plain loops. Vertices are numbered by ascending id.

use crate::Outcome;
use crate::cases::Figure;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use semira::algorithms::{BfsOptions, PageRankOptions, bfs_with, pagerank_with};
use semira::analysis::{Table, Value, Values};
use semira::{Context, Device, Graph, Matrix, VertexId};

/// Where each row costs a search or an intersection, about this many are checked.
const SAMPLE: usize = 2000;

fn lists(graph: &Graph, adjacency: Matrix<bool>) -> Outcome<Vec<Vec<u32>>> {
    let positions: Vec<_> =
        graph.positions(&Context::cpu())?.read()?.entries().map(|entry| entry.1).collect();
    let (offsets, columns, _) = adjacency.to_csr()?;
    let mut lists = vec![Vec::new(); positions.len()];
    for (span, &position) in offsets.windows(2).zip(&positions) {
        lists[position as usize] = columns[span[0] as usize..span[1] as usize]
            .iter()
            .map(|&row| positions[row as usize])
            .collect();
    }
    lists.par_iter_mut().for_each(|list| list.sort_unstable());
    Ok(lists)
}

fn outgoing(graph: &Graph) -> Outcome<Vec<Vec<u32>>> {
    lists(graph, graph.adjacency(&Context::cpu())?)
}

fn incoming(graph: &Graph) -> Outcome<Vec<Vec<u32>>> {
    lists(graph, graph.adjacency(&Context::cpu())?.transpose()?)
}

/// Without directions and loops.
fn neighbours(graph: &Graph) -> Outcome<Vec<Vec<u32>>> {
    lists(graph, graph.undirected_adjacency(&Context::cpu())?.select(|from, to, _| from.ne(to))?)
}

fn arcs(lists: &[Vec<u32>]) -> impl Iterator<Item = (usize, usize)> {
    lists
        .iter()
        .enumerate()
        .flat_map(|(from, list)| list.iter().map(move |&to| (from, to as usize)))
}

fn numbers(table: &Table, column: usize) -> &[u32] {
    match table.columns()[column].values() {
        Values::U32(numbers) | Values::Vertices(numbers) => numbers,
        _ => panic!("column {column} has no counts"),
    }
}

fn reals(table: &Table, column: usize) -> &[f64] {
    let Values::F64(reals) = table.columns()[column].values() else {
        panic!("column {column} has no reals")
    };
    reals
}

fn vertex(table: &Table, column: usize, row: usize) -> VertexId {
    let Value::Vertex(id) = table.columns()[column].get(row) else {
        panic!("column {column} has no vertices")
    };
    id
}

fn sample(table: &Table, count: usize) -> impl Iterator<Item = usize> {
    (0..table.rows()).step_by(1 + table.rows() / count)
}

fn verdict(is_right: bool, note: String) -> Outcome<String> {
    if is_right { Ok(note) } else { Err("the result is wrong".into()) }
}

/// These have no cheap proof. `--peers` holds them against igraph, and `--device` against the CPU.
pub fn by_peers(_: &Graph, _: &Table) -> Outcome<String> {
    Ok("verified only by comparison".into())
}

/// They are connected, and have the modularity that is reported.
pub fn communities(graph: &Graph, table: &Table) -> Outcome<String> {
    let around = lists(graph, graph.undirected_adjacency(&Context::cpu())?)?;
    let labels = numbers(table, 1);
    let mut pieces = UnionFind::new(labels.len());
    let mut volumes = vec![0.0; labels.len()];
    let mut inside = 0.0;
    for (a, b) in arcs(&around) {
        let ends = if a == b { 2.0 } else { 1.0 };
        volumes[labels[a] as usize] += ends;
        if labels[a] == labels[b] {
            inside += ends;
            pieces.union(a, b);
        }
    }
    let total: f64 = volumes.iter().sum();
    let modularity =
        inside / total - volumes.iter().map(|volume| (volume / total).powi(2)).sum::<f64>();
    let are_connected =
        labels.iter().enumerate().all(|(vertex, &label)| pieces.equiv(vertex, label as usize));
    verdict(
        are_connected && (modularity - Figure::Modularity.of(table)).abs() < 1e-9,
        format!("modularity {modularity:.4}"),
    )
}

pub fn strong_components(graph: &Graph, table: &Table) -> Outcome<String> {
    let mut plain = petgraph::Graph::<(), ()>::new();
    (0..graph.vertex_count()).for_each(|_| _ = plain.add_node(()));
    plain.extend_with_edges(arcs(&outgoing(graph)?).map(|(from, to)| (from as u32, to as u32)));
    let labels = numbers(table, 1);
    let is_right = petgraph::algo::kosaraju_scc(&plain).iter().all(|members| {
        let least = members.iter().min().map(|member| member.index() as u32);
        members.iter().all(|member| Some(labels[member.index()]) == least)
    });
    verdict(is_right, String::new())
}

pub fn degrees(graph: &Graph, table: &Table) -> Outcome<String> {
    let degree = |(list, own): (&Vec<u32>, u32)| {
        list.len() as u32 + u32::from(!graph.is_directed() && list.contains(&own))
    };
    verdict(
        outgoing(graph)?.iter().zip(0..).map(degree).eq(numbers(table, 1).iter().copied()),
        String::new(),
    )
}

fn sums(lists: &[Vec<u32>], scores: &[f64]) -> Vec<f64> {
    lists.par_iter().map(|list| list.iter().map(|&other| scores[other as usize]).sum()).collect()
}

/// An iteration that says it has converged must have found scores in proportion to `next`.
fn is_settled(table: &Table, next: &[f64]) -> Outcome<String> {
    let scores = reals(table, 1);
    let total: f64 = scores.iter().sum();
    let scale = total / next.iter().sum::<f64>();
    let error: f64 =
        scores.iter().zip(next).map(|(score, next)| (score - next * scale).abs()).sum();
    verdict(!table.warnings().is_empty() || error < 1e-4 * total, table.lines()[0].1.clone())
}

pub fn eigenvector(graph: &Graph, table: &Table) -> Outcome<String> {
    is_settled(table, &sums(&incoming(graph)?, reals(table, 1)))
}

pub fn katz(graph: &Graph, table: &Table) -> Outcome<String> {
    let (incoming, alpha) = (incoming(graph)?, crate::cases::alpha_for(graph));
    let step = |scores: Vec<f64>, _| {
        sums(&incoming, &scores).iter().map(|sum| 1.0 + alpha * sum).collect()
    };
    is_settled(table, &(0..30).fold(vec![1.0; incoming.len()], step))
}

pub fn hits(graph: &Graph, table: &Table) -> Outcome<String> {
    is_settled(table, &sums(&outgoing(graph)?, &sums(&incoming(graph)?, reals(table, 1))))
}

pub fn jaccard(graph: &Graph, table: &Table) -> Outcome<String> {
    let around = neighbours(graph)?;
    let is_right = sample(table, SAMPLE).all(|row| {
        let [a, b] = [0, 1].map(|end| &around[numbers(table, end)[row] as usize]);
        let common = a.iter().filter(|other| b.binary_search(other).is_ok()).count();
        reals(table, 2)[row] == common as f64 / (a.len() + b.len() - common) as f64
    });
    verdict(is_right, String::new())
}

/// An edge of number k is in k - 2 triangles of edges with k or more, and not in k - 1 with more than k.
pub fn truss(graph: &Graph, table: &Table) -> Outcome<String> {
    let around = neighbours(graph)?;
    let edges: Vec<_> = numbers(table, 0).iter().zip(numbers(table, 1)).collect();
    let number = |a: u32, b: u32| {
        Some(numbers(table, 2)[edges.binary_search(&(&a.min(b), &a.max(b))).ok()?])
    };
    let is_right = sample(table, SAMPLE).all(|row| {
        let ((&a, &b), k) = (edges[row], numbers(table, 2)[row]);
        let weakest =
            || around[a as usize].iter().filter_map(|&c| Some(number(a, c)?.min(number(b, c)?)));
        weakest().filter(|&other| other >= k).count() as u32 >= k - 2
            && (weakest().filter(|&other| other > k).count() as u32) < k - 1
    });
    verdict(is_right, String::new())
}

pub fn distances(graph: &Graph, table: &Table) -> Outcome<String> {
    for row in sample(table, 50) {
        let levels =
            bfs_with(graph, vertex(table, 0, row), &BfsOptions::default().device(Device::Cpu))?;
        verdict(
            Value::from(levels.get(vertex(table, 1, row))) == table.columns()[2].get(row),
            String::new(),
        )?;
    }
    Ok(String::new())
}

pub fn rankings(graph: &Graph, table: &Table) -> Outcome<String> {
    for row in sample(table, 10) {
        let options = PageRankOptions::default()
            .device(Device::Cpu)
            .personalized([(vertex(table, 0, row), 1.0)]);
        let rank = pagerank_with(graph, &options)?.get(vertex(table, 1, row));
        verdict(
            rank.is_some_and(|rank| (rank - reals(table, 2)[row]).abs() < 1e-7),
            String::new(),
        )?;
    }
    Ok(table.lines()[0].1.clone())
}

pub fn walks(graph: &Graph, table: &Table) -> Outcome<String> {
    let outgoing = outgoing(graph)?;
    let (steps, vertices) = (numbers(table, 1), numbers(table, 2));
    let follows_an_edge =
        |row: usize| outgoing[vertices[row - 1] as usize].binary_search(&vertices[row]).is_ok();
    verdict(
        (0..table.rows()).into_par_iter().all(|row| steps[row] == 0 || follows_an_edge(row)),
        String::new(),
    )
}

pub fn colours(graph: &Graph, table: &Table) -> Outcome<String> {
    let colours = numbers(table, 1);
    verdict(
        arcs(&neighbours(graph)?).all(|(a, b)| colours[a] != colours[b]),
        table.lines()[0].1.clone(),
    )
}

pub fn generations(graph: &Graph, table: &Table) -> Outcome<String> {
    let found = numbers(table, 1);
    let after = |before: &Vec<u32>| {
        before.iter().map(|&other| found[other as usize] + 1).max().unwrap_or(0)
    };
    verdict(
        incoming(graph)?.iter().map(after).eq(found.iter().copied()),
        table.lines()[0].1.clone(),
    )
}
