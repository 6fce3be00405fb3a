//! A short test of a device, against the CPU back end.

use semira::algorithms::*;
use semira::{Device, Error, Graph, Result, VertexValues, datasets};

pub enum Verdict {
    Passed,
    Unsupported(String),
    Failed(String),
}

/// A figure for each vertex, or one for the graph.
type Figures = Vec<Option<f64>>;

struct Query {
    name: &'static str,
    /// The relative difference that rounding can explain.
    tolerance: f64,
    run: fn(&Graph, Device) -> Result<Figures>,
}

fn figures<V>(values: &VertexValues<V>, real: fn(V) -> f64) -> Figures {
    values.all().map(|(_, value)| value.map(real)).collect()
}

fn ranks(graph: &Graph, device: Device, precision: Precision) -> Result<Figures> {
    let options = PageRankOptions::default().device(device).precision(precision).iterations(10);
    Ok(figures(&*pagerank_with(graph, &options)?, f64::from))
}

const QUERIES: [Query; 5] = [
    Query {
        name: "bfs",
        tolerance: 0.0,
        run: |graph, device| {
            let source = graph.busiest_vertex().map(|(id, _)| id);
            Ok(figures(
                &*bfs_from(graph, source, &BfsOptions::default().device(device))?,
                f64::from,
            ))
        },
    },
    Query {
        name: "sssp",
        tolerance: 0.0,
        run: |graph, device| {
            let source = graph.busiest_vertex().map(|(id, _)| id);
            let distances = sssp_from(graph, source, &SsspOptions::default().device(device))?;
            Ok(figures(&distances, Distance::to_f64))
        },
    },
    Query {
        name: "pagerank f32",
        tolerance: 1e-4,
        run: |graph, device| ranks(graph, device, Precision::F32),
    },
    Query {
        name: "pagerank f64",
        tolerance: 1e-10,
        run: |graph, device| ranks(graph, device, Precision::F64),
    },
    Query {
        name: "triangles",
        tolerance: 0.0,
        run: |graph, device| {
            let count = triangle_count_with(graph, &TriangleOptions::default().device(device))?;
            Ok(vec![Some(count as f64)])
        },
    },
];

/// One graph has hubs and the other is deep, so they take different kernels.
pub struct SelfTest([(&'static str, Graph); 2]);

impl SelfTest {
    pub fn new() -> Result<Self> {
        let load = |name| datasets::load(name).map(|graph| (name, graph));
        Ok(Self([load("kron:12")?, load("road:64")?]))
    }

    pub fn run(&self, device: &Device) -> [(&'static str, Verdict); QUERIES.len()] {
        QUERIES.map(|query| {
            let verdict = match self.first_mismatch(&query, device) {
                Ok(None) => Verdict::Passed,
                Ok(Some(graph)) => {
                    Verdict::Failed(format!("the answer on {graph} is not the CPU's"))
                }
                Err(error @ Error::Unsupported { .. }) => Verdict::Unsupported(error.to_string()),
                Err(error) => Verdict::Failed(error.to_string()),
            };
            (query.name, verdict)
        })
    }

    fn first_mismatch(&self, query: &Query, device: &Device) -> Result<Option<&'static str>> {
        let agree = |pair: (&Option<f64>, &Option<f64>)| match pair {
            (Some(found), Some(right)) => (found - right).abs() <= query.tolerance * right,
            (found, right) => found == right,
        };
        for (name, graph) in &self.0 {
            let (found, right) =
                ((query.run)(graph, device.clone())?, (query.run)(graph, Device::Cpu)?);
            if !found.iter().zip(&right).all(agree) {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
