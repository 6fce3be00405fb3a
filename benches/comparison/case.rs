//! One graph, as the engine holds it and as its peers get it.

use crate::gap::Gap;
use crate::plain;
use petgraph::csr::Csr;
use semira::algorithms::{BfsOptions, bfs_with};
use semira::{Device, Graph, Orientation, ReadOptions, VertexId, VertexValues, datasets};
use std::cell::OnceCell;
use std::fmt::Debug;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::sync::OnceLock;
use tempfile::TempDir;

/// The default source, and seeded ones among the vertices that it reaches.
const SOURCES: usize = 8;

/// A type for the peers' weights and distances.
pub trait Length:
    petgraph::algo::Measure + Copy + Into<f64> + FromStr<Err: Debug> + Send + Sync
{
    const ONE: Self;
    const UNREACHED: Self;
    /// Orders lengths that are not negative.
    fn key(self) -> impl Ord + Copy;
}

impl Length for u32 {
    const ONE: Self = 1;
    const UNREACHED: Self = Self::MAX;
    fn key(self) -> impl Ord + Copy {
        self
    }
}

impl Length for f64 {
    const ONE: Self = 1.0;
    const UNREACHED: Self = Self::INFINITY;
    fn key(self) -> impl Ord + Copy {
        self.to_bits()
    }
}

/// An undirected edge is two arcs, since `from_sorted_edges` builds only directed graphs.
pub type Arcs<W> = Csr<(), W>;

pub struct Source {
    pub name: String,
    pub graph: Graph,
    /// The peers number the vertices by ascending id.
    ids: Vec<VertexId>,
    /// What `semira convert` needs to get the same graph.
    arguments: Vec<String>,
    pub folder: TempDir,
    matrix_market: OnceLock<PathBuf>,
}

impl Source {
    /// What `semira` takes as a graph, or `undirected:FILE`.
    pub fn load(spec: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let (mut options, mut arguments) = (ReadOptions::default(), Vec::new());
        let path = spec.strip_prefix("undirected:").unwrap_or(spec);
        if path != spec {
            options = options.orientation(Orientation::Undirected);
            arguments.push("--undirected".into());
        }
        arguments.extend(["--".into(), path.into()]);
        let graph = datasets::load_with(path, &options)?;
        graph.weight_range()?;
        if graph.edge_count() == 0 {
            return Err(format!("{path} has no edges").into());
        }
        Ok(Self {
            name: Path::new(path).file_name().unwrap_or_default().to_string_lossy().into(),
            ids: graph.vertices().collect(),
            graph,
            arguments,
            folder: tempfile::tempdir()?,
            matrix_market: OnceLock::new(),
        })
    }

    pub fn matrix_market(&self) -> &Path {
        self.matrix_market.get_or_init(|| {
            let path = self.folder.path().join("graph.mtx");
            let mut convert = Command::new(env!("CARGO_BIN_EXE_semira"));
            convert.arg("convert").args(&self.arguments).arg(&path).stdout(Stdio::null());
            assert!(convert.status().expect("semira runs").success());
            path
        })
    }

    /// Calls `visit` with the two ends, from 0, and any weight of each entry in that file.
    pub fn for_each_entry(&self, mut visit: impl FnMut(u32, u32, Option<&str>)) {
        let lines = BufReader::new(std::fs::File::open(self.matrix_market()).unwrap()).lines();
        for line in lines.map(Result::unwrap).filter(|line| !line.starts_with('%')).skip(1) {
            let mut cells = line.split(' ');
            let [from, to] = [(); 2].map(|()| cells.next().unwrap().parse::<u32>().unwrap() - 1);
            visit(from, to, cells.next());
        }
    }

    pub fn id(&self, vertex: u32) -> &VertexId {
        &self.ids[vertex as usize]
    }
}

/// A result in the peers' order, with infinity where there is no value.
pub fn in_order<V>(values: &VertexValues<V>, real: fn(V) -> f64) -> Vec<f64> {
    values.all().map(|(_, value)| value.map_or(f64::INFINITY, real)).collect()
}

/// Whatever is costly is made on first use, so that a filtered run skips it.
pub struct Case<'a, W> {
    pub source: &'a Source,
    pub starts: Vec<u32>,
    pub gap: Option<Gap<'a>>,
    arcs: OnceCell<Arcs<W>>,
}

impl<'a, W: Length> Case<'a, W> {
    pub fn new(source: &'a Source) -> Self {
        let (graph, mut rng) = (&source.graph, fastrand::Rng::with_seed(2));
        let default = graph.busiest_vertex().expect("the graph has edges").0;
        let levels = bfs_with(graph, &default, &BfsOptions::default().device(Device::Cpu)).unwrap();
        let reached: Vec<_> = levels.iter().map(|(id, _)| id).collect();
        let seeded = (1..SOURCES).map(|_| &reached[rng.usize(..reached.len())]);
        let number = |id| source.ids.binary_search(id).unwrap() as u32;
        let starts = [&default].into_iter().chain(seeded).map(number).collect();
        Self { source, starts, gap: Gap::find(source), arcs: OnceCell::new() }
    }

    pub fn arcs(&self) -> &Arcs<W> {
        self.arcs.get_or_init(|| {
            let (graph, mut arcs) = (&self.source.graph, Vec::new());
            self.source.for_each_entry(|from, to, weight| {
                let weight = weight.map_or(W::ONE, |weight| weight.parse().unwrap());
                arcs.push((from, to, weight));
                arcs.extend((!graph.is_directed()).then_some((to, from, weight)));
            });
            plain::csr(graph.vertex_count(), arcs)
        })
    }
}
