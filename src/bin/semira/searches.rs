//! The subcommands that search from some sources.

use crate::arguments::Search;
use crate::failure::Failure;
use crate::job::Job;
use crate::output::Cell;
use crate::reading;
use semira::algorithms::{self, BfsOptions, Distance, SsspOptions};
use semira::{Graph, IdKind, VertexId};
use serde_json::Value;
use std::collections::HashSet;

/// The vertices as the graph spells them, each once.
pub fn vertices(graph: &Graph, spellings: &[String]) -> Result<Vec<VertexId>, Failure> {
    let row = |spelling: &String| {
        let number = spelling.parse::<u64>().ok().filter(|_| graph.id_kind() == IdKind::Numbers);
        graph.row(number.map_or_else(|| spelling.trim().into(), VertexId::from))
    };
    let rows = spellings.iter().map(row).collect::<semira::Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    Ok(rows.into_iter().filter(|&row| seen.insert(row)).filter_map(|row| graph.id(row)).collect())
}

struct Ends {
    sources: Vec<VertexId>,
    target: Option<VertexId>,
}

impl Ends {
    fn of(search: &Search, graph: &Graph) -> Result<Self, Failure> {
        let mut sources = vertices(graph, &search.source)?;
        if sources.is_empty() {
            let nowhere = || Failure::Impossible("the graph has no vertex to start from".into());
            sources.push(graph.busiest_vertex().ok_or_else(nowhere)?.0);
        }
        Ok(Self { sources, target: vertices(graph, search.target.as_slice())?.pop() })
    }
}

fn joined(ids: &[VertexId], separator: &str) -> String {
    ids.iter().map(VertexId::to_string).collect::<Vec<_>>().join(separator)
}

fn finish<V: PartialOrd + Into<Cell>>(
    mut job: Job,
    search: &Search,
    Ends { sources, target }: Ends,
    column: &str,
    found: &algorithms::Search<V>,
) -> Result<(), Failure> {
    let farthest = Value::from(Cell::from(found.top(1).pop().map(|(_, value)| value)));
    let (reached, who) = (found.count(), joined(&sources, ", "));
    let who = if sources.len() > 1 {
        format!("vertices {who} reach")
    } else {
        format!("vertex {who} reaches")
    };
    job.summary.line("result", format!("{who} {reached} vertices, up to {column} {farthest}"));
    let as_json = |ids: &[VertexId]| ids.iter().cloned().map(Cell::from).collect::<Value>();
    job.summary.field("source", Cell::from(sources[0].clone())).field("sources", as_json(&sources));
    job.summary.field("reached", reached).field(&format!("max_{column}"), farthest);
    if let Some(target) = target {
        let (path, length) = (found.path_to(&target), Value::from(Cell::from(found.get(&target))));
        job.summary.line(
            "path",
            match &path {
                Some(path) => format!("{}, with {column} {length}", joined(path, " -> ")),
                None => format!("none to vertex {target}"),
            },
        );
        job.summary.field("target", Cell::from(target)).field(&format!("target_{column}"), length);
        job.summary.field("path", path.as_deref().map(as_json));
    }
    let Some(parents) = found.parents().filter(|_| search.parents) else {
        return job.finish_with(column, None, found);
    };
    job.list_top(column, None, found);
    let rows = found.all().zip(parents.all());
    let rows = rows.map(|((id, value), (_, parent))| {
        let parent = parent.filter(|_| value.is_some());
        [id.into(), value.into(), parent.into()]
    });
    job.write(["vertex", column, "parent"], rows)?;
    job.finish()
}

pub fn bfs(search: &Search, max_depth: Option<u32>) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(&search.query)?;
    let (ends, mut options) =
        (Ends::of(search, &graph)?, BfsOptions::default().device(search.query.device()));
    options = max_depth.into_iter().fold(options, BfsOptions::max_depth);
    if search.parents || ends.target.is_some() {
        options = options.parents();
    }
    let levels =
        job.answer(&search.query.run, || algorithms::prepare_bfs(&graph, &ends.sources, &options))?;
    finish(job, search, ends, "level", &levels)
}

pub fn sssp(search: &Search, max_distance: Option<Distance>) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(&search.query)?;
    reading::weights(&mut job.summary, &graph);
    let (ends, mut options) =
        (Ends::of(search, &graph)?, SsspOptions::default().device(search.query.device()));
    options = max_distance.into_iter().fold(options, SsspOptions::max_distance);
    if search.parents || ends.target.is_some() {
        options = options.parents();
    }
    let distances = job
        .answer(&search.query.run, || algorithms::prepare_sssp(&graph, &ends.sources, &options))?;
    finish(job, search, ends, "distance", &distances)
}
