//! What is timed on a graph.

use crate::{Outcome, checks};
use fastrand::Rng;
use semira::algorithms::BetweennessOptions;
use semira::analysis::{Settings, Table, Value, Values};
use semira::{Context, Graph, Orientation, VertexId};

/// A search from each vertex of a larger graph takes the peers many minutes.
const MOST_VERTICES_FOR_EXACT: usize = 120_000;
const MOST_VERTICES_FOR_EXACT_BETWEENNESS: usize = 35_000;
const SAMPLES: u32 = 64;

pub struct Case {
    pub name: &'static str,
    pub command: &'static str,
    pub settings: Settings,
    /// What a peer's result must agree in.
    pub figure: Figure,
    /// Holds the result against the graph, and may add a note.
    pub check: fn(&Graph, &Table) -> Outcome<String>,
    pub is_same_everywhere: bool,
    /// What the peers need to know: a number, or the positions of some vertices.
    pub for_peers: Vec<f64>,
    pub own_graph: Option<Graph>,
}

pub enum Figure {
    Sum(&'static str),
    Field(&'static str),
    /// It is shown, since no two libraries find the same.
    Modularity,
}

impl Figure {
    pub fn of(&self, table: &Table) -> f64 {
        match self {
            Self::Sum(name) => match table.column(name).map(|column| column.values()) {
                Some(Values::F64(values)) => values.iter().sum(),
                Some(Values::I64(values)) => values.iter().sum::<i64>() as f64,
                Some(Values::U32(values)) => values.iter().copied().map(f64::from).sum(),
                _ => f64::NAN,
            },
            Self::Modularity => Self::Field("modularity").of(table),
            Self::Field(name) => match table.figures().iter().find(|figure| figure.0 == *name) {
                Some(&(_, Value::Integer(integer))) => integer as f64,
                Some(&(_, Value::Real(real))) => real,
                _ => f64::NAN,
            },
        }
    }
}

fn case(name: &'static str, figure: Figure, check: fn(&Graph, &Table) -> Outcome<String>) -> Case {
    let command = name.split(' ').next().unwrap_or(name);
    Case {
        name,
        command,
        settings: Settings::default(),
        figure,
        check,
        is_same_everywhere: true,
        for_peers: Vec::new(),
        own_graph: None,
    }
}

impl Case {
    fn set(self, name: &str, value: impl Into<Value>) -> Self {
        Self { settings: self.settings.set(name, value), ..self }
    }

    fn telling_peers(self, for_peers: Vec<f64>) -> Self {
        Self { for_peers, ..self }
    }
}

/// For Katz centrality. The greatest eigenvalue is at most the root of the number of arcs.
pub fn alpha_for(graph: &Graph) -> f64 {
    0.5 / (2.0 * graph.edge_count() as f64).sqrt()
}

pub fn of(graph: &Graph, picks: &dyn Fn(&str) -> bool) -> Outcome<Vec<Case>> {
    use Figure::{Field, Modularity, Sum};

    let ids: Vec<_> = graph.vertices().collect();
    let positions = |some: &[VertexId]| {
        some.iter().map(|id| ids.partition_point(|other| other < id) as f64).collect::<Vec<_>>()
    };
    let sample = |count: u32| -> Outcome<_> {
        Ok(BetweennessOptions::default().samples(count.try_into()?).sources(graph))
    };
    let mut rng = Rng::with_seed(3);
    let ends: Vec<_> = (0..20_000).map(|_| ids[rng.usize(..ids.len())].clone()).collect();
    let pairs: Vec<_> = ends.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
    let alpha = alpha_for(graph);
    let sampled = |case: Case| -> Outcome<_> {
        Ok(case.set("samples", SAMPLES).telling_peers(positions(&sample(SAMPLES)?)))
    };
    let walks = |name| case(name, Field("walks"), checks::walks).set("length", 20);

    let mut cases = vec![
        case("leiden", Modularity, checks::communities),
        case("louvain", Modularity, checks::communities),
        case("strong-components", Field("components"), checks::strong_components),
        case(
            "degrees",
            Sum(if graph.is_directed() { "in_degree" } else { "degree" }),
            checks::degrees,
        ),
        case("eigenvector", Sum("eigenvector"), checks::eigenvector),
        case("katz", Sum("katz"), checks::katz).set("alpha", alpha).telling_peers(vec![alpha]),
        case("hits", Sum("hub"), checks::hits),
        sampled(
            case("betweenness weighted, of 64 sources", Sum("betweenness"), checks::by_peers)
                .set("weighted", true),
        )?,
        sampled(
            case("betweenness by edge, of 64 sources", Sum("betweenness"), checks::by_peers)
                .set("edges", true),
        )?,
        case("similarity of each edge", Sum("similarity"), checks::jaccard),
        case("similarity nearest 10", Sum("similarity"), checks::jaccard).set("nearest", 10),
        case("truss", Field("max_truss"), checks::truss),
        case("distances of 10,000 pairs", Sum("distance"), checks::distances)
            .set("pairs", pairs)
            .telling_peers(positions(&ends)),
        Case {
            is_same_everywhere: false,
            ..case("pagerank of 1,000 sources", Sum("rank"), checks::rankings)
                .set("each-source", sample(1000)?)
        },
        walks("walks of 20 steps"),
        Case {
            is_same_everywhere: false,
            ..walks("walks by node2vec").set("p", 0.5).set("q", 2.0)
        },
        case("colouring", Field("colours"), checks::colours),
        case("harmonic of 1,024 sources", Sum("harmonic"), checks::by_peers)
            .set("samples", 1024)
            .telling_peers(positions(&sample(1024)?)),
        Case {
            settings: Settings::default().summary_only(),
            ..case("diameter", Field("diameter"), checks::by_peers)
        },
    ];
    if ids.len() <= MOST_VERTICES_FOR_EXACT {
        cases.push(case("closeness exact", Sum("closeness"), checks::by_peers));
        cases.push(case("harmonic exact", Sum("harmonic"), checks::by_peers));
    }
    if ids.len() <= MOST_VERTICES_FOR_EXACT_BETWEENNESS {
        let exact = |name| case(name, Sum("betweenness"), checks::by_peers);
        cases.push(exact("betweenness weighted and exact").set("weighted", true));
        cases.push(exact("betweenness by edge and exact").set("edges", true));
    }
    if picks("topological-order") {
        let own_graph = Some(without_cycles(graph)?);
        cases.push(Case {
            own_graph,
            ..case("topological-order", Field("generations"), checks::generations)
        });
    }
    cases.retain(|case| picks(case.name));
    Ok(cases)
}

/// The arcs that lead to a greater id.
fn without_cycles(graph: &Graph) -> Outcome<Graph> {
    let cpu = Context::cpu();
    let positions = graph.positions(&cpu)?.read()?;
    let at = |row| positions.get(row).map_or(0, u64::from);
    let arcs =
        graph.adjacency(&cpu)?.entries()?.into_iter().map(|(from, to, _)| (at(from), at(to)));
    Ok(Graph::from_edges(Orientation::Directed, arcs.filter(|(from, to)| from < to))?)
}
