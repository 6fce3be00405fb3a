//! What a command's summary must say, by plain loops.

use crate::Outcome;
use crate::verify::Arcs;
use semira::{Context, Graph, VertexId};
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::HashMap;

pub struct Expected {
    vertices: u64,
    edges: u64,
    pub source: VertexId,
    /// The vertices that the source reaches, and their greatest level.
    reach: (u64, u64),
    arcs: Arcs<bool>,
    ids: Vec<u64>,
    /// After the iterations of the first summary, with the greatest.
    ranks: OnceCell<(u64, HashMap<u64, f64>, f64)>,
}

impl Expected {
    /// The graph is undirected, and its ids are numbers.
    pub fn of(graph: &Graph) -> Outcome<Self> {
        let arcs = Arcs::of(&graph.adjacency(&Context::cpu())?)?;
        let (source, _) = graph.edges().next().ok_or("the graph has no edge")?;
        let number = |row| graph.id(row)?.as_number();
        let ids = (0..graph.vertex_count() as u32).map(number).collect::<Option<_>>();
        Ok(Self {
            vertices: graph.vertex_count() as u64,
            edges: graph.edge_count(),
            reach: arcs.reach(graph.row(&source)? as usize),
            source,
            arcs,
            ids: ids.ok_or("the ids are not numbers")?,
            ranks: OnceCell::new(),
        })
    }

    pub fn check_counts(&self, summary: &Value) -> Outcome<()> {
        let are_right = summary["vertices"] == self.vertices && summary["edges"] == self.edges;
        require(are_right, summary)
    }

    /// It is that of `bfs` or of `pagerank`.
    pub fn check(&self, summary: &Value) -> Outcome<()> {
        self.check_counts(summary)?;
        let Some(iterations) = summary["iterations"].as_u64() else {
            let (reached, depth) = self.reach;
            return require(
                summary["reached"] == reached && summary["max_level"] == depth,
                summary,
            );
        };
        let (first_iterations, ranks, greatest) = self.ranks.get_or_init(|| {
            let ranks = self.arcs.ranks(iterations as u32);
            let greatest = ranks.iter().copied().fold(0.0, f64::max);
            (iterations, self.ids.iter().copied().zip(ranks).collect(), greatest)
        });
        let is_near = |found: &Value, right: f64| {
            found.as_f64().is_some_and(|found| (found - right).abs() <= 1e-4 * right)
        };
        let is_right = |entry: &Value| {
            // A label is a word and then the number.
            let digits = entry["vertex"].to_string().replace(|c: char| !c.is_ascii_digit(), "");
            let right = digits.parse().ok().and_then(|id| ranks.get(&id));
            right.is_some_and(|&right| is_near(&entry["rank"], right))
        };
        let top = &summary["top"];
        require(
            iterations == *first_iterations
                && summary["converged"] == true
                && is_near(&top[0]["rank"], *greatest)
                && top.as_array().is_some_and(|top| top.iter().all(is_right)),
            summary,
        )
    }
}

fn require(is_right: bool, summary: &Value) -> Outcome<()> {
    if is_right { Ok(()) } else { Err(format!("this summary is wrong: {summary}").into()) }
}
