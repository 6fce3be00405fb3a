//! What a similarity makes of the neighbours that two vertices share.

use semira::algebra::{Scalar, Term, Var, constant};
use semira::{Elementwise, Matrix, Result};
use serde::{Deserialize, Serialize};

/// A measure of similarity. Each is 0 for two vertices without a common neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The common neighbours, over the neighbours of either.
    #[default]
    Jaccard,
    /// The common neighbours, over the lesser degree.
    Overlap,
    /// The common neighbours, over the root of the product of the degrees.
    Cosine,
    /// The sum of 1 / ln(degree) over the common neighbours. One of degree 1 adds nothing.
    AdamicAdar,
    /// The number of common neighbours.
    CommonNeighbours,
}

/// Adamic and Adar's terms are whole multiples of one over this, so that they add up the same in
/// any order. Each is then off by less than 1e-11 of itself, and ten million fit in a sum.
pub(super) const ON_A_GRID: f64 = (1u64 << 40) as f64;

impl Measure {
    pub(super) const NAMES: [&str; 5] =
        ["jaccard", "overlap", "cosine", "adamic-adar", "common-neighbours"];

    pub(super) fn named(name: &str) -> Option<Self> {
        let all =
            [Self::Jaccard, Self::Overlap, Self::Cosine, Self::AdamicAdar, Self::CommonNeighbours];
        Self::NAMES.iter().position(|&known| known == name).map(|number| all[number])
    }

    /// The similarity, from a sum over the common neighbours and from the two degrees. It is one
    /// formula, so that one compiled product serves every measure.
    pub(super) fn of<T: Scalar>(
        self,
        common: Var<T, 2>,
        a: Var<u32, 3>,
        b: Var<u32, 4>,
    ) -> impl Term<f64> {
        let (common, a, b) = (common.cast::<f64>(), a.cast::<f64>(), b.cast::<f64>());
        let unit = if self == Self::AdamicAdar { ON_A_GRID } else { 1.0 };
        let divisor = constant(self == Self::Cosine).select((a * b).sqrt(), unit);
        let divisor = constant(self == Self::Overlap).select(a.min(b), divisor);
        common / constant(self == Self::Jaccard).select(a + b - common, divisor)
    }
}

/// The edges, each with Adamic and Adar's term for its column.
pub(super) fn rarities(edges: &Matrix<bool>) -> Result<Matrix<u64>> {
    let terms = edges.row_lengths()?;
    let terms = terms
        .map(|degree| {
            degree
                .gt(1)
                .select((constant(ON_A_GRID) / degree.cast::<f64>().ln() + 0.5).cast::<u64>(), 0)
        })
        .to_vector()?;
    edges.map_by_key(&terms, &terms, |_, _, _, _, term| term)
}
