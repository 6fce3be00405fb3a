//! The karate club of W. W. Zachary, "An Information Flow Model for Conflict and Fission in Small
//! Groups", Journal of Anthropological Research 33(4), 1977.

use crate::graph::{BothWays, EdgeList, SortedIds, WeightColumn};
use crate::processes;

/// Each member, with their friends of a higher number.
const FRIENDS: &[(u32, &[u32])] = &[
    (1, &[2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 18, 20, 22, 32]),
    (2, &[3, 4, 8, 14, 18, 20, 22, 31]),
    (3, &[4, 8, 9, 10, 14, 28, 29, 33]),
    (4, &[8, 13, 14]),
    (5, &[7, 11]),
    (6, &[7, 11, 17]),
    (7, &[17]),
    (9, &[31, 33, 34]),
    (10, &[34]),
    (14, &[34]),
    (15, &[33, 34]),
    (16, &[33, 34]),
    (19, &[33, 34]),
    (20, &[34]),
    (21, &[33, 34]),
    (23, &[33, 34]),
    (24, &[26, 28, 30, 33, 34]),
    (25, &[26, 28, 32]),
    (26, &[32]),
    (27, &[30, 34]),
    (28, &[34]),
    (29, &[32, 34]),
    (30, &[33, 34]),
    (31, &[33, 34]),
    (32, &[33, 34]),
    (33, &[34]),
];

pub fn edges() -> EdgeList {
    let ends = FRIENDS.iter().flat_map(|(a, friends)| friends.iter().map(move |b| [a - 1, b - 1]));
    // The first process lists them for all.
    let ends = ends.filter(|_| processes::several().is_none_or(|group| group.is_first()));
    let ids = SortedIds::Consecutive { first: 1, count: 34 };
    EdgeList { ids, ends: ends.collect(), weights: WeightColumn::None, both_ways: BothWays::All }
}
