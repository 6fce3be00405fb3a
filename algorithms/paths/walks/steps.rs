//! One step of every walk. Vectors here have an entry for each walk, unless they are tables.

use super::common::dice::Dice;
use super::common::neighbours::row_totals;
use super::common::weights::{checked_range, shares_of_row_maximum};
use semira::algebra::{AnySecond, Plus, op};
use semira::{Elementwise, Matrix, Result, Vector};

/// A row's chances are whole numbers that sum to about this.
const CHANCES_IN_A_ROW: f64 = (1u64 << 31) as f64;
/// After this many refused steps, a walk's bias is so strong that weighing all its ways is cheaper.
const ATTEMPTS_BEFORE_WEIGHING: u32 = 16;
/// Bounds the memory for that.
const MOST_WAYS_AT_ONCE: u64 = 1 << 24;

pub struct Steps {
    weights: Matrix<f64>,
    /// Tables by row: where its entries start, and how many it has, if any.
    offsets: Vector<u32>,
    degrees: Vector<u32>,
    /// A table of each entry's column.
    columns: Vector<u32>,
    /// A table of the wrapping sum of the chances before each entry, unless all are the same.
    chances_before: Option<Vector<u32>>,
    dice: Dice,
}

/// Turns 53 random bits into a fraction.
const UNIT: f64 = 1.0 / (1u64 << 53) as f64;

/// A random word for each walk that has an entry.
fn words(walks: impl Elementwise, roll: u64) -> impl Elementwise<Value = u64> {
    walks.map_indexed(move |_, walk| (walk.cast::<u64>() << 32 ^ roll).hash())
}

/// A random number below each bound.
fn below(bounds: impl Elementwise<Value = u32>, roll: u64) -> impl Elementwise<Value = u32> {
    bounds.map_indexed(move |bound, walk| {
        ((walk.cast::<u64>() << 32 ^ roll).hash() % bound.cast::<u64>()).cast::<u32>()
    })
}

impl Steps {
    pub fn new(weights: &Matrix<f64>, seed: u64) -> Result<Self> {
        let (least, greatest) = checked_range(weights)?;
        let (weights, chances_before) = if least >= greatest && least > 0.0 {
            (weights.with_value(1.0)?, None)
        } else {
            let shares = shares_of_row_maximum(weights)?;
            let totals = row_totals::<f64, f64>(&shares)?;
            let chances = shares.map_by_key(&totals, &totals, |_, _, share, total, _| {
                (share / total * CHANCES_IN_A_ROW + 0.5).cast::<u32>()
            })?;
            (shares, Some(chances.entry_values()?.prefix_sums()?))
        };
        let degrees = weights.row_lengths()?.select(|degree| degree.gt(0)).to_vector()?;
        let columns = weights.map_indexed(|_, column, _| column)?.entry_values()?;
        Ok(Self {
            offsets: degrees.prefix_sums()?,
            degrees,
            columns,
            chances_before,
            weights,
            dice: Dice(seed),
        })
    }

    /// A neighbour of each row, in proportion to the weights.
    pub fn plain(&mut self, rows: &Vector<u32>) -> Result<Vector<u32>> {
        let roll = self.dice.roll();
        let first = rows.look_up(&self.offsets);
        let degrees = rows.look_up(&self.degrees);
        let Some(sums) = &self.chances_before else {
            return first
                .intersect(below(degrees, roll), op::plus)
                .look_up(&self.columns)
                .to_vector();
        };
        let base = first.look_up(sums).to_vector()?;
        let totals = first.intersect(degrees, op::plus).look_up(sums).intersect(&base, op::minus);
        let drawn = below(totals, roll).to_vector()?;
        self.last_entry_up_to(&drawn, rows, sums, &base)?.look_up(&self.columns).to_vector()
    }

    /// In each row, the last entry whose value in `table`, less `base`, is at most `wanted`; or the
    /// first. It is a binary search.
    fn last_entry_up_to(
        &self,
        wanted: &Vector<u32>,
        rows: &Vector<u32>,
        table: &Vector<u32>,
        base: &Vector<u32>,
    ) -> Result<Vector<u32>> {
        let degrees = rows.look_up(&self.degrees).intersect(wanted, op::first);
        let mut found = rows.look_up(&self.offsets).intersect(degrees, op::first).to_vector()?;
        let mut open = degrees.select(|count| count.gt(1)).to_vector()?;
        while !open.is_empty()? {
            let middle = open.intersect(&found, |count, first| first + count / 2);
            let is_low = middle.look_up(table).intersect(base, op::minus).intersect(wanted, op::le);
            let moves =
                open.intersect(is_low, |count, is_low| is_low.select(count / 2, 0)).to_vector()?;
            found.accumulate(op::plus).assign(&moves)?;
            open = open.map(|count| count - count / 2).select(|count| count.gt(1)).to_vector()?;
        }
        Ok(found)
    }

    /// Node2vec's step. A plain step is proposed, and taken with a chance that follows its bias.
    pub fn biased(
        &mut self,
        before: &Vector<u32>,
        here: &Vector<u32>,
        p: f64,
        q: f64,
    ) -> Result<Vector<u32>> {
        let greatest = p.recip().max(q.recip()).max(1.0);
        let bias =
            Bias { back: p.recip() / greatest, near: greatest.recip(), far: q.recip() / greatest };
        let zeros = Vector::full(&here.context(), here.dimension(), 0)?;
        let mut next = Vector::new(&here.context(), here.dimension())?;
        let mut waiting = here.intersect(here.look_up(&self.degrees), op::first).to_vector()?;
        let mut attempts = 0;
        while !waiting.is_empty()? {
            attempts += 1;
            if attempts % ATTEMPTS_BEFORE_WEIGHING == 0 {
                next.accumulate(op::second).assign(&self.by_weighing(before, &waiting, bias)?)?;
            } else {
                let proposed = self.plain(&waiting)?;
                let roll = self.dice.roll();
                let draws = words(&proposed, roll).map(|word| (word >> 11).cast::<f64>() * UNIT);
                let is_back = proposed.intersect(before, op::eq);
                let back =
                    draws.intersect(is_back.select(op::identity), |draw, _| draw.lt(bias.back));
                // Only a draw between the two other chances needs to know which of them holds.
                let (low, high) = (bias.near.min(bias.far), bias.near.max(bias.far));
                let in_doubt = proposed
                    .intersect(draws.select(|draw| draw.ge(low) & draw.lt(high)), op::first)
                    .to_vector()?;
                let closest = self.last_entry_up_to(&in_doubt, before, &self.columns, &zeros)?;
                let by_edge = closest
                    .look_up(&self.columns)
                    .intersect(&in_doubt, |a, b| a.eq(b).eq(bias.near > bias.far));
                let is_taken =
                    back.union(by_edge, op::first).union(draws.map(|draw| draw.lt(low)), op::first);
                next.accumulate(op::second)
                    .assign(proposed.intersect(is_taken.select(op::identity), op::first))?;
            }
            let all = waiting.copy()?;
            waiting.masked(!next.structure()).replace().assign(&all)?;
        }
        Ok(next)
    }

    /// The same step for some of the waiting walks, as many as fit. Every way on gets a random
    /// time, which is shorter the likelier it is, and the earliest wins.
    fn by_weighing(
        &mut self,
        before: &Vector<u32>,
        waiting: &Vector<u32>,
        bias: Bias,
    ) -> Result<Vector<u32>> {
        let n = self.weights.rows();
        let ways =
            waiting.look_up(&self.degrees).intersect(before.look_up(&self.degrees), op::plus);
        let slices = ways.cast::<u64>().reduce(Plus)?.div_ceil(MOST_WAYS_AT_ONCE);
        let roll = self.dice.roll();
        let here = waiting
            .intersect(words(waiting, roll).select(|word| (word % slices).eq(0)), op::first)
            .to_vector()?;
        let before = before.intersect(&here, op::first).to_vector()?;
        let edges_of =
            |rows| Matrix::<f64>::product(AnySecond, &Matrix::selection(rows, n)?, &self.weights);
        let ways = edges_of(&here)?;
        let near = ways.intersect(&edges_of(&before)?, |_, _| bias.near)?;
        let any_row = Vector::full(&here.context(), n, true)?;
        let biases = near.union(&ways.with_value(bias.far)?, op::first)?;
        let biases = biases.map_by_key(&before, &any_row, |_, row, other, before, _| {
            row.eq(before).select(bias.back, other)
        })?;
        let roll = self.dice.roll();
        let times = ways.intersect(&biases, op::times)?.map_indexed(|walk, row, chance| {
            let word = ((walk.cast::<u64>() << 32 | row.cast::<u64>()) ^ roll).hash();
            -(((word >> 11) + 1).cast::<f64>() * UNIT).ln() / chance
        })?;
        Ok(times.least_by_key(&here, &any_row, None, |_, _, _, _, _| true)?.columns)
    }
}

/// The chance that a proposed step is taken: to the vertex before, to one of its neighbours, or
/// elsewhere.
#[derive(Clone, Copy)]
struct Bias {
    back: f64,
    near: f64,
    far: f64,
}
