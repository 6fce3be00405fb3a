//! One graph of the hierarchy: moving its vertices between communities, and merging them into parts.
//!
//! A vertex of degree k gains `w - resolution × k × volume / all degrees` by joining a group, where
//! w is the weight of its edges there and a volume is a sum of degrees. If all vertices moved at
//! once, neighbours would swap places for ever. So they take turns, in random batches.

use super::common::dice::Dice;
use semira::algebra::{AnyPair, Plus, Term, Var, op};
use semira::{Elementwise, Matrix, Result, Trees, Vector};

/// Vertices of one batch do not see each other's moves. Two batches lost up to 0.002 of modularity.
const BATCHES: u64 = 4;
/// What further rounds would gain, the next level gains more cheaply. Eight found no more than four.
const MOST_ROUNDS: u32 = 4;
/// Rounds end once the vertices that moved have no more than this share of all degrees.
const SETTLED_SHARE: f64 = 0.05;
/// A move must gain this share of a vertex's degree, which is more than `f32` rounds by.
const LEAST_GAIN: f32 = 1e-6;

fn is_in_batch(row: Var<u32, 1>, roll: u64, batch: u64) -> impl Term<bool> {
    ((row.cast::<u64>() << 32 ^ roll).hash() & (BATCHES - 1)).eq(batch)
}

/// A label and a sum of degrees in one key.
fn packed(label: Var<u32, 0>, degree: Var<u32, 1>) -> impl Term<u64> {
    label.cast::<u64>() << 32 | degree.cast::<u64>()
}

/// The low half of a key. A cast alone would saturate.
const LOW_HALF: u64 = u32::MAX as u64;

/// These stand for a new label where a vertex is better off alone, and where it stays.
const ALONE: u32 = u32::MAX - 1;
const STAY: u32 = u32::MAX;

pub struct Level {
    /// Symmetric. The diagonal plays no part.
    pub edges: Matrix<u32>,
    /// With the edges inside each vertex.
    pub degrees: Vector<u32>,
    /// The resolution, over the sum of all degrees.
    pub penalty: f32,
}

impl Level {
    /// The rows that have an edge.
    pub fn linked(&self) -> Result<Vector<u32>> {
        self.edges.row_lengths()?.select(|length| length.gt(0)).to_vector()
    }

    /// Labels start as rows. A vertex that is better off alone takes its row plus the number of rows.
    /// Returns the sum of the degrees that moved in the first round.
    pub fn move_vertices(&self, labels: &mut Vector<u32>, dice: &mut Dice) -> Result<u32> {
        let Self { edges, degrees, penalty } = self;
        let context = edges.context();
        let n = edges.rows();
        let settled = (SETTLED_SHARE * f64::from(degrees.reduce(Plus)?)) as u32;
        let gain = |_: Var<u32, 0>,
                    label: Var<u32, 1>,
                    weight: Var<u32, 2>,
                    key: Var<u64, 3>,
                    volume: Var<u32, 4>| {
            let degree = (key & LOW_HALF).cast::<u32>();
            let is_own = (key >> 32).cast::<u32>().eq(label);
            let others = is_own.select(volume - degree, volume).cast::<f32>();
            let cost = others * *penalty - is_own.select(LEAST_GAIN, 0.0);
            weight.cast::<f32>() - degree.cast::<f32>() * cost
        };

        let mut volumes = Vector::full(&context, 2 * n, 0)?;
        volumes.accumulate(op::plus).scatter(Plus, degrees, labels)?;
        let mut awake = self.linked()?;
        let mut keys = Vector::new(&context, n)?;
        let mut new_labels = Vector::new(&context, n)?;
        let mut moved = Vector::new(&context, n)?;
        let mut moved_in_round = Vector::new(&context, n)?;
        let mut moved_at_first = None;
        for _ in 0..MOST_ROUNDS {
            let roll = dice.roll();
            moved_in_round.clear()?;
            for batch in 0..BATCHES {
                let turn = awake.select_indexed(|_, row| is_in_batch(row, roll, batch));
                keys.assign(turn.intersect(labels.intersect(degrees, packed), op::second))?;
                let best = edges.best_group(labels, &keys, &volumes, gain)?;

                let wanted = best
                    .labels
                    .intersect(&best.scores, |label, gain| gain.lt(0.0).select(ALONE, label));
                let changes = wanted
                    .intersect(&*labels, |new, old| new.eq(old).select(STAY, new))
                    .select(|new| new.ne(STAY))
                    .intersect(
                        labels.look_up(&volumes).intersect(degrees, op::eq),
                        |new, is_alone| (new.eq(ALONE) & is_alone).select(STAY, new),
                    )
                    .select(|new| new.ne(STAY));
                new_labels.assign(
                    changes.map_indexed(|new, row| new.eq(ALONE).select(row + n as u32, new)),
                )?;

                // Sums wrap, so adding the negated degrees takes them away.
                moved.assign(new_labels.intersect(degrees, |_, degree| !degree + 1))?;
                volumes.accumulate(op::plus).scatter(Plus, &moved, labels)?;
                moved.assign(new_labels.intersect(degrees, op::second))?;
                volumes.accumulate(op::plus).scatter(Plus, &moved, &new_labels)?;
                labels.accumulate(op::second).assign(&new_labels)?;
                moved_in_round.accumulate(op::second).assign(&moved)?;
            }
            let moved_degrees = moved_in_round.reduce(Plus)?;
            moved_at_first.get_or_insert(moved_degrees);
            if moved_degrees <= settled {
                break;
            }
            awake.vxm(AnyPair, &moved_in_round, edges)?;
        }
        Ok(moved_at_first.unwrap_or(0))
    }

    /// The least row of each vertex's part. A vertex that is still alone joins the best part of its
    /// community. It does so along an edge, so every part is connected.
    pub fn merge_within(&self, communities: &Vector<u32>, dice: &mut Dice) -> Result<Vector<u32>> {
        let Self { edges, degrees, penalty } = self;
        let gain = |_: Var<u32, 0>,
                    _: Var<u32, 1>,
                    weight: Var<u32, 2>,
                    mine: Var<u64, 3>,
                    theirs: Var<u64, 4>| {
            let degree = (mine & LOW_HALF).cast::<f32>();
            let volume = (theirs & LOW_HALF).cast::<f32>();
            (mine >> 32)
                .eq(theirs >> 32)
                .select(weight.cast::<f32>() - degree * (volume * *penalty), -1.0)
        };

        let roll = dice.roll();
        let mut parts = Trees::new(&edges.context(), edges.rows())?;
        let mut volumes = degrees.copy()?;
        let mut part_keys = Vector::new(&edges.context(), edges.rows())?;
        let mut keys = part_keys.copy()?;
        for batch in 0..BATCHES {
            part_keys.assign(communities.intersect(&volumes, packed))?;
            let turn = volumes.select_indexed(|_, row| is_in_batch(row, roll, batch));
            let alone = turn.intersect(degrees, op::eq).select(op::identity);
            keys.assign(alone.intersect(&part_keys, op::second))?;
            let best = edges.best_group(parts.roots(), &keys, &part_keys, gain)?;
            let joining =
                best.labels.intersect(best.scores.select(|score| score.ge(0.0)), op::first);
            parts.join_pairs(&joining.to_vector()?)?;
            if batch + 1 < BATCHES {
                volumes = parts.reduce(Plus, degrees)?;
            }
        }
        Ok(parts.into_roots())
    }
}
