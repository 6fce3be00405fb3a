//! Searches that reach a few vertices of a large graph, whose results are kept as lists.

use crate::setting::{Outcome, on_both_back_ends};
use semira::Orientation::Directed;
use semira::algorithms::*;
use semira::{Context, Graph, Vector, VertexId, datasets};

on_both_back_ends!(
    a_short_search_is_the_start_of_a_whole_one,
    a_new_vector_has_nothing_of_an_old_one,
    negative_weights_without_a_cycle_take_one_sweep,
);

fn a_short_search_is_the_start_of_a_whole_one(context: &Context) -> Outcome {
    // One graph keeps the order of its ids, and the other does not.
    for graph in &[datasets::load("road:150")?, datasets::load("kron:14")?] {
        let by_level = BfsOptions::default().device(context);
        let by_weight = SsspOptions::default().device(context);
        for source in [4321, 9000] {
            let levels = bfs_with(graph, source, &by_level)?;
            let distances = sssp_with(graph, source, &by_weight)?;
            for reach in [0, 1, 3, 9] {
                let near = bfs_with(graph, source, &by_level.clone().max_depth(reach))?;
                let expected: Vec<_> = levels.iter().filter(|&(_, level)| level <= reach).collect();
                assert_eq!(Vec::from_iter(near.iter()), expected);
                assert_eq!(near.count(), expected.len());
                assert!(expected.iter().all(|(id, level)| near.get(id) == Some(*level)));
                let deepest = expected.iter().rev().max_by_key(|(_, level)| *level).cloned();
                assert_eq!(near.top(1).pop(), deepest);

                let limit = Distance::Integer(70 * i64::from(reach));
                let near = sssp_with(graph, source, &by_weight.clone().max_distance(limit))?;
                assert!(
                    near.iter().eq(distances.iter().filter(|&(_, distance)| distance <= limit))
                );
            }
        }
    }
    Ok(())
}

fn a_new_vector_has_nothing_of_an_old_one(context: &Context) -> Outcome {
    const LEN: usize = 70_001;
    for count in [3, 200, 5000] {
        let entries: Vec<_> = (0..count).map(|k| (k * 13, u64::from(k) << 33)).collect();
        let mut vector = Vector::new(context, LEN)?;
        assert_eq!(vector.read()?.entries().count(), 0);
        assert_eq!(vector.get(13)?, None);
        entries.iter().rev().take(200).try_for_each(|&(index, value)| vector.set(index, value))?;
        let set = &entries[entries.len().saturating_sub(200)..];
        assert_eq!(Vec::from_iter(vector.read()?.entries()), set);
        let host = Vector::from_entries(context, LEN, &entries)?.into_host()?;
        assert_eq!((host.get(26), host.get(27), host.dimension()), (Some(2 << 33), None, LEN));
    }
    Ok(())
}

fn negative_weights_without_a_cycle_take_one_sweep(context: &Context) -> Outcome {
    // Bellman and Ford would lower the last vertex once for each before it.
    const LAST: u64 = 3000;
    let fan = (1..LAST).flat_map(|a| [(0, a, 0i64), (a, a + 1, -1)]).chain([(LAST + 1, 5, -9)]);
    let options = SsspOptions::default().device(context).parents();
    let found = sssp_with(&Graph::from_weighted_edges(Directed, fan)?, 0, &options)?;
    let right = (0..=LAST).map(|id| (VertexId::from(id), Distance::Integer(1 - id.max(1) as i64)));
    assert!(found.iter().eq(right));
    assert_eq!(found.path_to(LAST).map(|path| path.len()), Some(LAST as usize + 1));
    Ok(())
}
