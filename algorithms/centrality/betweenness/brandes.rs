//! What depends on each vertex, from some sources that reach no vertex in common.

use semira::algebra::{Max, Monoid, PlusFirst, Term, Var, op, semiring};
use semira::algorithms::bfs_levels;
use semira::{Elementwise, Layers, Matrix, Result, Sweep, Vector};

/// With more paths than this, the reciprocal of their number would lose precision.
const MOST_PLAIN_PATHS: f64 = 1e300;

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
        let levels = bfs_levels(self.adjacency, sources, None)?;
        let layers = Layers::new(&levels)?;
        if !self.counts_in_logarithms {
            self.counts_in_logarithms = !self.add_plainly(sources, &levels, &layers)?;
        }
        if self.counts_in_logarithms {
            self.add_in_logarithms(sources, &levels, &layers)?;
        }
        Ok(layers.count())
    }

    fn at_sources(&self, sources: &[u32], value: f64) -> Result<Vector<f64>> {
        let entries: Vec<_> = sources.iter().map(|&source| (source, value)).collect();
        Vector::from_entries(&self.adjacency.context(), self.adjacency.rows(), &entries)
    }

    /// Says whether the paths were few enough.
    fn add_plainly(
        &mut self,
        sources: &[u32],
        levels: &Vector<u32>,
        layers: &Layers,
    ) -> Result<bool> {
        let mut paths = self.at_sources(sources, 1.0)?;
        let mut shares = paths.sweep(layers, Sweep::Forward, PlusFirst, self.adjacency)?;
        if paths.reduce(Max)? > MOST_PLAIN_PATHS {
            return Ok(false);
        }
        // A vertex's share is (1 + its dependency) / its paths, and its dependency is its paths
        // times the shares of the vertices that follow it.
        shares.assign(paths.map(op::reciprocal))?;
        let following = shares.sweep(layers, Sweep::Backward, PlusFirst, self.adjacency.t())?;
        self.add_but_at_sources(levels, following.intersect(&paths, op::times))?;
        Ok(true)
    }

    /// The same steps on the logarithms of those figures, which takes about twice as long.
    fn add_in_logarithms(
        &mut self,
        sources: &[u32],
        levels: &Vector<u32>,
        layers: &Layers,
    ) -> Result<()> {
        let sum = semiring(PlusOfLogarithms, op::first);
        let mut paths = self.at_sources(sources, 0.0)?;
        let mut shares = paths.sweep(layers, Sweep::Forward, sum, self.adjacency)?;
        shares.assign(paths.map(op::negate))?;
        let following = shares.sweep(layers, Sweep::Backward, sum, self.adjacency.t())?;
        self.add_but_at_sources(levels, following.intersect(&paths, |a, b| (a + b).exp()))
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
