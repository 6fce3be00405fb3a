//! What depends on each vertex, from some sources that reach no vertex in common.

use semira::algebra::{Max, Monoid, PlusFirst, Term, Var, op, semiring};
use semira::algorithms::bfs_levels;
use semira::{Elementwise, Layers, Matrix, Operand, Result, Sweep, Vector};

/// With more paths than this, the reciprocal of their number would lose precision.
const MOST_PLAIN_PATHS: f64 = 1e300;

/// The shortest paths from some sources: the edges that lead from one layer to a later one.
pub struct ShortestPaths<'a> {
    pub sources: &'a [u32],
    /// Each reached vertex's layer. Only the sources have 0.
    pub levels: &'a Vector<u32>,
    pub layers: &'a Layers,
    /// None if only one path leads to each vertex, so that there is nothing to count.
    pub forward: Option<Operand<'a, bool>>,
    /// The transpose.
    pub backward: Operand<'a, bool>,
}

/// What flows along an edge of the paths is its start's paths times its end's share.
pub struct Flows {
    /// How many shortest paths lead to each vertex.
    pub paths: Vector<f64>,
    /// Each vertex's (1 + dependency) / paths.
    pub shares: Vector<f64>,
    pub are_logarithms: bool,
}

/// Sums the dependencies of one search after another.
pub struct Brandes<'a> {
    adjacency: &'a Matrix<bool>,
    pub scores: Vector<f64>,
    /// Set once a search has found too many paths, as on a large grid. The next would too.
    pub counts_in_logarithms: bool,
}

impl<'a> Brandes<'a> {
    pub fn new(adjacency: &'a Matrix<bool>, counts_in_logarithms: bool) -> Result<Self> {
        let mut scores = Vector::new(&adjacency.context(), adjacency.rows())?;
        scores.fill(0.0)?;
        Ok(Self { adjacency, scores, counts_in_logarithms })
    }

    /// Adds one search to the scores, and returns its number of levels.
    pub fn add(&mut self, sources: &[u32]) -> Result<usize> {
        Ok(self.add_by_levels(sources)?.1)
    }

    /// The same, but returns the levels, their number and the flows.
    pub fn add_by_levels(&mut self, sources: &[u32]) -> Result<(Vector<u32>, usize, Flows)> {
        let levels = bfs_levels(self.adjacency, sources, None)?;
        let layers = Layers::new(&levels)?;
        let flows = self.add_along(&ShortestPaths {
            sources,
            levels: &levels,
            layers: &layers,
            forward: Some(self.adjacency.into()),
            backward: self.adjacency.t(),
        })?;
        Ok((levels, layers.count(), flows))
    }

    /// Adds what depends on each vertex along these paths.
    pub fn add_along(&mut self, along: &ShortestPaths) -> Result<Flows> {
        let Some(forward) = along.forward else {
            return self.add_plainly(along, along.levels.map(|_| 1.0).to_vector()?);
        };
        if !self.counts_in_logarithms {
            let mut paths = self.at_sources(along.sources, 1.0)?;
            paths.sweep(along.layers, Sweep::Forward, PlusFirst, forward)?;
            if paths.reduce(Max)? <= MOST_PLAIN_PATHS {
                return self.add_plainly(along, paths);
            }
        }
        self.counts_in_logarithms = true;
        self.add_in_logarithms(along, forward)
    }

    fn at_sources(&self, sources: &[u32], value: f64) -> Result<Vector<f64>> {
        let entries: Vec<_> = sources.iter().map(|&source| (source, value)).collect();
        Vector::from_entries(&self.adjacency.context(), self.adjacency.rows(), &entries)
    }

    fn add_plainly(&mut self, along: &ShortestPaths, paths: Vector<f64>) -> Result<Flows> {
        // A vertex's dependency is its paths times the shares of the vertices that follow it.
        let mut shares = paths.map(op::reciprocal).to_vector()?;
        let following = shares.sweep(along.layers, Sweep::Backward, PlusFirst, along.backward)?;
        self.add_but_at_sources(along.levels, following.intersect(&paths, op::times))?;
        Ok(Flows { paths, shares, are_logarithms: false })
    }

    /// The same steps on the logarithms of those figures, which takes about twice as long.
    fn add_in_logarithms(
        &mut self,
        along: &ShortestPaths,
        forward: Operand<bool>,
    ) -> Result<Flows> {
        let sum = semiring(PlusOfLogarithms, op::first);
        let mut paths = self.at_sources(along.sources, 0.0)?;
        let mut shares = paths.sweep(along.layers, Sweep::Forward, sum, forward)?;
        shares.assign(paths.map(op::negate))?;
        let following = shares.sweep(along.layers, Sweep::Backward, sum, along.backward)?;
        self.add_but_at_sources(along.levels, following.intersect(&paths, |a, b| (a + b).exp()))?;
        Ok(Flows { paths, shares, are_logarithms: true })
    }

    fn add_but_at_sources(
        &mut self,
        levels: &Vector<u32>,
        dependencies: impl Elementwise<Value = f64>,
    ) -> Result<()> {
        let beyond_sources = levels.select(|level| level.gt(0));
        self.scores.accumulate(op::plus).assign(dependencies.intersect(beyond_sources, op::first))
    }
}

/// The logarithm of a sum, from those of its terms.
#[derive(Clone, Copy)]
struct PlusOfLogarithms;

impl Monoid<f64> for PlusOfLogarithms {
    fn identity(self) -> f64 {
        f64::NEG_INFINITY
    }

    fn combine(self, a: Var<f64, 0>, b: Var<f64, 1>) -> impl Term<f64> {
        // The difference of two identities is NaN, which `min` passes over.
        let lesser_over_greater = (-(a - b).abs()).min(0.0).exp();
        a.max(b) + (lesser_over_greater + 1.0).ln()
    }
}
