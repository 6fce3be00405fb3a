//! Random walks, as DeepWalk and node2vec take them (Perozzi et al., 2014; Grover and Leskovec, 2016).
//!
//! A vector has each walk's vertex, so all walks take a step at once. Their chances come from a hash
//! of the seed, the walk and the step.

mod steps;

use super::common;
use common::options::{invalid, options};
use common::positions::rows_by_position;
use common::weights::{weighted_parameter, weights_or_ones};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Query, Settings, Stages, Table, Task,
    check_host_memory,
};
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexId, Work};
use steps::Steps;

options! {
    /// Options for [`walks_with`].
    WalkOptions { length: u32 = 10, per_vertex: u32 = 1, p: f64 = 1.0, q: f64 = 1.0, weighted: bool = false, seed: u64 = 0 }
}

impl WalkOptions {
    /// The steps of a walk, which then has one more vertex. The default is 10.
    pub fn length(self, length: u32) -> Self {
        Self { length, ..self }
    }

    /// The walks that start at each vertex. The default is 1.
    pub fn per_vertex(self, per_vertex: u32) -> Self {
        Self { per_vertex, ..self }
    }

    /// Divides the chance of going straight back by `p`, and by `q` that of going where the vertex
    /// before has no edge to. The defaults are 1.
    pub fn node2vec(self, p: f64, q: f64) -> Self {
        Self { p, q, ..self }
    }

    /// Follows an edge in proportion to its weight, which must not be negative.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }

    /// Chooses the walks. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn validate(&self) -> Result<()> {
        match [("p", self.p), ("q", self.q)]
            .into_iter()
            .find(|(_, bias)| !(1e-100..=1e100).contains(bias))
        {
            Some((name, bias)) => invalid(name, format!("{bias} is not from 1e-100 to 1e100")),
            None => Ok(()),
        }
    }

    fn of(settings: &Settings) -> Self {
        let usual = Self::default();
        Self {
            length: settings.integer("length").unwrap_or(usual.length),
            per_vertex: settings.integer("per-vertex").unwrap_or(usual.per_vertex),
            p: settings.real("p").unwrap_or(usual.p),
            q: settings.real("q").unwrap_or(usual.q),
            weighted: settings.flag("weighted"),
            seed: settings.integer("seed").unwrap_or(usual.seed),
            ..usual
        }
    }
}

/// Some walks, by the ascending ids of their starts.
#[derive(Clone, Debug)]
pub struct Walks {
    ids: Vec<VertexId>,
    /// The positions among the ids, walk after walk.
    visits: Vec<u32>,
    /// Where each walk starts among those, and where the last ends.
    offsets: Vec<usize>,
}

impl Walks {
    /// The number of walks.
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The vertices of each walk.
    pub fn iter(&self) -> impl Iterator<Item = Vec<VertexId>> + '_ {
        let id = |&position: &u32| self.ids[position as usize].clone();
        self.offsets
            .windows(2)
            .map(move |walk| self.visits[walk[0]..walk[1]].iter().map(id).collect())
    }

    fn fetch(graph: &Graph, steps: Vec<Vector<u32>>) -> Result<Self> {
        let count = steps[0].dimension() as u32;
        let positions = graph.positions(&steps[0].context())?;
        let steps = steps.into_iter().map(|rows| rows.look_up(&positions).to_vector()?.into_host());
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let mut walks =
            Self { ids: graph.vertices().collect(), visits: Vec::new(), offsets: vec![0] };
        for walk in 0..count {
            walks.visits.extend(steps.iter().map_while(|step| step.get(walk)));
            walks.offsets.push(walks.visits.len());
        }
        Ok(walks)
    }

    fn table(self, graph: &Graph) -> Result<Table> {
        let lengths = || self.offsets.windows(2).map(|walk| (walk[1] - walk[0]) as u32);
        let numbers =
            (0u32..).zip(lengths()).flat_map(|(walk, length)| (0..length).map(move |_| Some(walk)));
        let (walks, steps) = (self.count(), self.visits.len() - self.count());
        Ok(Table::summary(graph)
            .with_column("walk", numbers)?
            .with_column("step", lengths().flat_map(|length| (0..length).map(Some)))?
            .keyed_by_all()
            .with_positions("vertex", self.visits)?
            .with_line("result", format!("{walks} walks of {steps} steps in all"))
            .with_figure("walks", walks)
            .with_figure("steps", steps))
    }
}

/// The rows of some walks through a matrix of weights: first their `starts`, and then a vector for
/// each step that any takes. A walk that has ended has no entry. Of the options, only the length,
/// `p`, `q` and the seed count.
///
/// # Errors
/// A start is out of bounds, or a weight is negative or not finite.
pub fn walk_rows(
    weights: &Matrix<f64>,
    starts: &Vector<u32>,
    options: &WalkOptions,
) -> Result<Vec<Vector<u32>>> {
    options.validate()?;
    let mut steps = Steps::new(weights, options.seed)?;
    let mut checked_starts = Vector::new(&starts.context(), starts.dimension())?;
    checked_starts.gather(&Vector::indices(&weights.context(), weights.rows())?, starts)?;
    let task = Task::of(options.length as usize);
    let mut rows = vec![checked_starts];
    for _ in 0..options.length {
        let next = match &rows[..] {
            [.., before, here] if (options.p, options.q) != (1.0, 1.0) => {
                steps.biased(before, here, options.p, options.q)?
            }
            [.., here] => steps.plain(here)?,
            [] => unreachable!("the starts come first"),
        };
        if next.is_empty()? {
            break;
        }
        rows.push(next);
        task.advance(1);
    }
    Ok(rows)
}

/// One walk of ten steps from each vertex, along the directions. A walk ends early where no edge
/// leads on. A step takes O(1), and O(log degree) with weights or a bias.
///
/// # Errors
/// The device fails, or lacks `f64`.
///
/// ```
/// let walks = semira::walks(&semira::datasets::load("karate")?)?;
/// assert!(walks.count() == 34 && walks.iter().all(|walk| walk.len() == 11));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn walks(graph: &Graph) -> Result<Walks> {
    walks_with(graph, &WalkOptions::default())
}

/// [`walks()`] with options.
pub fn walks_with(graph: &Graph, options: &WalkOptions) -> Result<Walks> {
    query(graph, options.clone())?.prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph, options: WalkOptions) -> Result<Query<'_, Walks>> {
    // A step reads at random, so it costs about as much as this many edges of a pass.
    const EDGES_PER_STEP: f64 = 10.0;
    // By step, by walk, and as a row of a table.
    const BYTES_PER_VISIT: u64 = 32;

    options.validate()?;
    let count = graph.vertex_count() * options.per_vertex as usize;
    let visits = count as f64 * (f64::from(options.length) + 1.0);
    if visits > u32::MAX.into() {
        return invalid(
            "per-vertex",
            format!("{count} walks of {} steps would have 2^32 rows or more", options.length),
        );
    }
    check_host_memory("visits of walks", visits as u64, BYTES_PER_VISIT)?;
    let passes = visits * EDGES_PER_STEP / graph.edge_count().max(1) as f64;
    Ok(Query::new(graph, Work::Passes(passes), move |context| {
        let weights = weights_or_ones(graph, context, options.weighted)?;
        let rows_by_id = rows_by_position(&graph.positions(context)?)?;
        let walks = Vector::indices(context, count)?;
        let starts =
            walks.map(|walk| walk / options.per_vertex).look_up(&rows_by_id).to_vector()?;
        let options = options.clone();
        Ok(Stages::new(
            move || walk_rows(&weights, &starts, &options),
            |steps| Walks::fetch(graph, steps),
        ))
    }))
}

pub(crate) struct RandomWalks;

impl Algorithm for RandomWalks {
    fn description(&self) -> Description {
        use ParameterKind::{Count, PositiveCount, Real, Seed};
        let p = Parameter::new("p", Real, "Divide the chance of going straight back by this");
        let q = Parameter::new("q", Real, "Divide the chance of going farther out by this");
        Description::new("walks", "Take random walks from every vertex")
            .meaning(
                "Walks are numbered from 0 by the ids of their starts, and step 0 is the start. A \
                 walk follows the directions, and ends early where no edge leads on. `--p` and `--q` \
                 are node2vec's. A seed gives the same walks on one device, whatever its threads. \
                 The time follows the number of steps.",
            )
            .example("karate --length 80 --per-vertex 10 --q 0.5 --output walks.csv")
            .parameter(Parameter::new("length", Count, "The steps of a walk").placeholder("L").default_help("10"))
            .parameter(Parameter::new("per-vertex", PositiveCount, "The walks that start at each vertex").default_help("1"))
            .parameter(p.placeholder("P").default_help("1"))
            .parameter(q.placeholder("Q").default_help("1"))
            .parameter(weighted_parameter("Follow an edge in proportion to its weight"))
            .parameter(Parameter::new("seed", Seed, "Choose the walks").default_help("0"))
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        WalkOptions::of(settings).validate()
    }

    fn answers_by_vertex(&self, _: &Settings) -> bool {
        false
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph, WalkOptions::of(settings))?.map(|walks| walks.table(graph)))
    }
}
