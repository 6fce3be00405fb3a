//! Seeded graphs. An edge's random numbers follow from its own number, so threads change nothing.

use crate::base::cancellation;
use crate::graph::{BothWays, EdgeList, SortedIds, WeightColumn};
use crate::host::memory::{check_host_memory, zeroed};
use crate::host::tasks;
use crate::{Result, processes};
use bytemuck::Zeroable;
use std::ops::Range;

/// The sizes whose vertices fit a matrix.
pub const MAX_SCALE: u32 = 31;
pub const MAX_SIDE: u32 = 65_000;

const EDGES_PER_VERTEX: u64 = 16;

/// SplitMix64 (Steele, Lea and Flood, 2014).
struct Random(u64);

impl Random {
    fn for_edge(number: usize) -> Self {
        Self(Self(number as u64).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, bound: u32) -> u32 {
        (((self.next() >> 32) * u64::from(bound)) >> 32) as u32
    }
}

/// A function of each of some numbers, unless it is cancelled.
fn draw<T: Send + Zeroable>(
    numbers: Range<usize>,
    value: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>> {
    // Some tenths of a second's worth for one thread.
    const NUMBERS_PER_LOOK: usize = 1 << 22;

    let mut drawn = zeroed("edges", numbers.len())?;
    for (part, first) in drawn.chunks_mut(NUMBERS_PER_LOOK).zip(numbers.step_by(NUMBERS_PER_LOOK)) {
        cancellation::check()?;
        tasks::tabulate(part, |at| value(first + at));
    }
    Ok(drawn)
}

/// The numbers of the edges that this process draws, if it has the memory for them.
fn share_of(candidates: u64) -> Result<Range<usize>> {
    // An edge's ends and weight, and then its two arcs.
    const BYTES_PER_EDGE: u64 = 20;

    let (own, count) = processes::several().map_or((0, 1), |group| (group.own, group.count));
    let [start, end] = [own, own + 1].map(|process| candidates * process as u64 / count as u64);
    check_host_memory("edges", end - start, BYTES_PER_EDGE).map(|()| start as usize..end as usize)
}

/// Draws the edges with some numbers, and drops the loops among them.
fn generate(
    vertices: usize,
    share: Range<usize>,
    edge: impl Fn(usize, &mut Random) -> [u32; 2] + Sync,
) -> Result<EdgeList> {
    let mut ends = draw(share, |number| edge(number, &mut Random::for_edge(number)))?;
    ends.retain(|[source, target]| source != target);
    let first = match processes::several() {
        Some(group) => {
            group.meet("drawn edges", ends.len() as u64)?[..group.own].iter().sum::<u64>() as usize
        }
        None => 0,
    };
    let weights =
        draw(first..first + ends.len(), |number| 1 + Random::for_edge(!number).below(255))?;
    let weights = if ends.is_empty() { WeightColumn::None } else { WeightColumn::Small(weights) };
    Ok(EdgeList {
        ids: SortedIds::Consecutive { first: 0, count: vertices },
        ends,
        weights,
        both_ways: BothWays::All,
    })
}

/// Each bit of an edge's ends picks a quadrant, with probabilities 0.57, 0.19, 0.19 and 0.05.
pub fn kronecker(scale: u32) -> Result<EdgeList> {
    let share = share_of(EDGES_PER_VERTEX << scale)?;
    let mut shuffled: Vec<u32> = (0..1 << scale).collect();
    let mut random = Random(scale.into());
    (1..shuffled.len())
        .rev()
        .for_each(|last| shuffled.swap(last, random.below(last as u32 + 1) as usize));
    generate(1 << scale, share, |_, random| {
        let ends = (0..scale).fold([0, 0], |[source, target], _| {
            let percent = random.below(100);
            let is_lower = percent >= 76;
            let is_right = (57..76).contains(&percent) | (percent >= 95);
            [2 * source + usize::from(is_lower), 2 * target + usize::from(is_right)]
        });
        ends.map(|end| shuffled[end])
    })
}

pub fn uniform(scale: u32) -> Result<EdgeList> {
    generate(1 << scale, share_of(EDGES_PER_VERTEX << scale)?, |_, random| {
        [(); 2].map(|()| random.below(1 << scale))
    })
}

/// Each vertex may link to its right and downwards. An edge that is left out is drawn as a loop.
pub fn road(side: u32) -> Result<EdgeList> {
    let vertices = side as usize * side as usize;
    generate(vertices, share_of(2 * vertices as u64)?, |number, random| {
        let vertex = (number / 2) as u32;
        let (coordinate, step) =
            if number % 2 == 0 { (vertex % side, 1) } else { (vertex / side, side) };
        let is_kept = coordinate + 1 < side && random.below(10) < 7;
        [vertex, if is_kept { vertex + step } else { vertex }]
    })
}
