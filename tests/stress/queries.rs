//! Every algorithm of the list, in one shape.

use fastrand::Rng;
use semira::Orientation::Directed;
use semira::algorithms::descriptions;
use semira::analysis::{self, Algorithm, ParameterKind, Settings, Table, Value};
use semira::{Context, Graph, Result, VertexId};

pub type Answer = Vec<Option<f64>>;
type Run = dyn Fn(&Graph, &Context) -> Result<Answer>;

pub struct Query {
    pub name: String,
    pub run: Box<Run>,
}

impl Query {
    fn of(name: String, algorithm: &'static dyn Algorithm, settings: Settings) -> Self {
        let run = move |graph: &Graph, on: &Context| {
            Ok(numbers_in(&analysis::run(algorithm, graph, &settings.clone().device(on))?))
        };
        Self { name, run: Box::new(run) }
    }

    pub fn named(name: &str) -> Self {
        every_query().into_iter().find(|query| query.name == name).unwrap()
    }

    pub fn on(&self, graph: &Graph, context: &Context) -> Result<Answer> {
        (self.run)(graph, context)
    }
}

/// Column after column, but for the vertices themselves. Without columns, the figures.
fn numbers_in(table: &Table) -> Answer {
    let number = |value: Value| match value {
        Value::Integer(integer) => Some(integer as f64),
        Value::Real(real) => Some(real),
        Value::Vertex(id) => id.as_number().map(|id| id as f64),
        _ => None,
    };
    if table.columns().is_empty() {
        return table.figures().iter().map(|(_, figure)| number(figure.clone())).collect();
    }
    let columns = table.columns().iter().filter(|column| column.name() != "vertex");
    columns.flat_map(|column| (0..table.rows()).map(|row| number(column.get(row)))).collect()
}

/// Between them, these use every kernel that any algorithm does, but for those of grouped rows. The
/// others only combine the same operations in new ways, and each way is a program to compile.
const WITH_EVERY_KERNEL: [&str; 10] = [
    "bfs",
    "sssp",
    "pagerank",
    "betweenness",
    "communities",
    "triangles",
    "components",
    "clustering",
    "cores",
    "spanning-forest",
];

/// [`every_query`] of those algorithms.
pub fn queries() -> Vec<Query> {
    let is_chosen = |name: &str| WITH_EVERY_KERNEL.contains(&name.trim_start_matches("plain "));
    every_query().into_iter().filter(|query| is_chosen(&query.name)).collect()
}

/// Each algorithm with every flag on, from vertex 0, and cut short. One that then takes another
/// course than it does unasked also comes as "plain NAME".
pub fn every_query() -> Vec<Query> {
    let mut all = Vec::new();
    for &algorithm in descriptions() {
        let description = algorithm.description();
        let mut full = Settings::default();
        let mut plain = Settings::default().summary_only();
        let mut has_flags = false;
        for parameter in &description.parameters {
            match (parameter.kind, parameter.name) {
                // The graphs here have weights of zero, which betweenness refuses.
                (ParameterKind::Flag, _) if description.name == "betweenness" => {}
                // It only leaves rows out, and the cases look at every vertex's.
                (ParameterKind::Flag, "reached") => {}
                (ParameterKind::Flag | ParameterKind::ExtraColumn, name) => {
                    has_flags |= parameter.kind == ParameterKind::Flag;
                    full = full.set(name, true)
                }
                (ParameterKind::Vertices, name) => full = full.set(name, vec![VertexId::from(0)]),
                (_, name @ "sources") => {
                    full = full.set(name, vec![VertexId::from(0)]);
                    plain = plain.set("pairs", vec![(VertexId::from(0), VertexId::from(0))]);
                }
                (_, name @ ("iterations" | "samples")) => full = full.set(name, 1),
                (_, name @ "tolerance") => plain = plain.set(name, 0.05),
                _ => {}
            }
        }
        all.push(Query::of(description.name.into(), algorithm, full));

        let ring = ring_with_chords(3, 0, 1).unwrap();
        let unasked = analysis::run(algorithm, &ring, &plain.clone().device(Context::cpu()));
        if has_flags || unasked.is_ok_and(|table| table.columns().is_empty()) {
            all.push(Query::of(format!("plain {}", description.name), algorithm, plain));
        }
    }
    all
}

#[track_caller]
pub fn assert_same(found: &Answer, right: &Answer, case: &str) {
    let agree = |pair: (&Option<f64>, &Option<f64>)| match pair {
        (Some(found), Some(right)) => (found - right).abs() <= 1e-9 * right.abs(),
        (found, right) => found == right,
    };
    assert!(found.len() == right.len() && found.iter().zip(right).all(agree), "{case}");
}

/// Holds the [`queries`] on a device against the CPU.
pub fn check_all(graph: &Graph, context: &Context) -> Result<()> {
    for query in queries() {
        assert_same(&query.on(graph, context)?, &query.on(graph, &Context::cpu())?, &query.name);
    }
    Ok(())
}

/// A directed ring with random chords, whose weights go from `least` up.
pub fn ring_with_chords(vertices: u64, chords: usize, least: i64) -> Result<Graph> {
    let rng = &mut Rng::with_seed(vertices);
    let mut ends: Vec<_> = (0..vertices).map(|from| (from, (from + 1) % vertices)).collect();
    ends.extend((0..chords).map(|_| (rng.u64(..vertices), rng.u64(..vertices))));
    Graph::from_weighted_edges(
        Directed,
        ends.into_iter().map(|(a, b)| (a, b, least + rng.i64(0..9))),
    )
}
