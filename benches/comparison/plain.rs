//! The textbook algorithms over petgraph's `Csr`, serial and with arrays. They are this project's
//! code, not petgraph's, and their answers are the ones that every rival must give.

use crate::case::{Arcs, Length};
use petgraph::csr::Csr;
use rayon::slice::ParallelSliceMut;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub fn csr<W: Copy + Send>(vertices: usize, mut arcs: Vec<(u32, u32, W)>) -> Csr<(), W> {
    arcs.par_sort_unstable_by_key(|&(from, to, _)| (from, to));
    arcs.dedup_by_key(|&mut (from, to, _)| (from, to));
    let mut csr = Csr::from_sorted_edges(&arcs).expect("sorted and distinct");
    while csr.node_count() < vertices {
        csr.add_node(());
    }
    csr
}

pub fn entries<W: Copy>(arcs: &Csr<(), W>) -> impl Iterator<Item = (u32, u32, W)> {
    (0..arcs.node_count() as u32).flat_map(|from| {
        let row = arcs.neighbors_slice(from).iter().zip(arcs.edges_slice(from));
        row.map(move |(&to, &weight)| (from, to, weight))
    })
}

pub fn reals<W: Length>(lengths: Vec<W>) -> Vec<f64> {
    let real = |length: W| if length == W::UNREACHED { f64::INFINITY } else { length.into() };
    lengths.into_iter().map(real).collect()
}

pub fn levels<W>(arcs: &Csr<(), W>, start: u32) -> Vec<u32> {
    let (mut levels, mut queue, mut head) = (vec![u32::MAX; arcs.node_count()], vec![start], 0);
    levels[start as usize] = 0;
    while let Some(&from) = queue.get(head) {
        let level = levels[from as usize] + 1;
        for &to in arcs.neighbors_slice(from) {
            if levels[to as usize] == u32::MAX {
                levels[to as usize] = level;
                queue.push(to);
            }
        }
        head += 1;
    }
    levels
}

pub fn distances<W: Length>(arcs: &Arcs<W>, start: u32) -> Vec<W> {
    let mut distances = vec![W::UNREACHED; arcs.node_count()];
    distances[start as usize] = W::default();
    let mut heap = BinaryHeap::from([Reverse((W::default().key(), start))]);
    while let Some(Reverse((key, from))) = heap.pop() {
        let distance = distances[from as usize];
        if key != distance.key() {
            continue;
        }
        for (&to, &weight) in arcs.neighbors_slice(from).iter().zip(arcs.edges_slice(from)) {
            if distance + weight < distances[to as usize] {
                distances[to as usize] = distance + weight;
                heap.push(Reverse(((distance + weight).key(), to)));
            }
        }
    }
    distances
}

/// Power iteration in `f32`, pulling along `reversed`.
pub fn ranks<W>(arcs: &Csr<(), W>, reversed: &Csr<(), ()>, iterations: u32) -> Vec<f32> {
    let n = arcs.node_count();
    let (mut ranks, mut shares) = (vec![1.0 / n as f32; n], vec![0.0; n]);
    for _ in 0..iterations {
        let mut stranded = 0.0;
        for (vertex, (share, &rank)) in (0..).zip(shares.iter_mut().zip(&ranks)) {
            match arcs.out_degree(vertex) {
                0 => stranded += f64::from(rank),
                degree => *share = rank / degree as f32,
            }
        }
        let jumps = ((0.15 + 0.85 * stranded) / n as f64) as f32;
        for (vertex, rank) in (0..).zip(&mut ranks) {
            let inflow = reversed.neighbors_slice(vertex).iter().map(|&from| shares[from as usize]);
            *rank = jumps + 0.85 * inflow.sum::<f32>();
        }
    }
    ranks
}

/// Points each edge at its end of higher degree, and looks for each vertex's marked neighbours.
/// It counts only from one vertex in `stride`.
pub fn triangles(undirected: &Csr<(), ()>, first: usize, stride: usize) -> u64 {
    let (n, order) = (undirected.node_count(), |vertex| (undirected.out_degree(vertex), vertex));
    let (mut starts, mut higher) = (vec![0], Vec::new());
    for from in 0..n as u32 {
        let row = undirected.neighbors_slice(from).iter().copied();
        higher.extend(row.filter(|&to| order(to) > order(from)));
        starts.push(higher.len());
    }
    let row =
        |vertex: usize| higher[starts[vertex]..starts[vertex + 1]].iter().map(|&v| v as usize);
    let (mut marks, mut count) = (vec![false; n], 0);
    for vertex in (first..n).step_by(stride) {
        row(vertex).for_each(|other| marks[other] = true);
        row(vertex).for_each(|other| count += row(other).filter(|&third| marks[third]).count());
        row(vertex).for_each(|other| marks[other] = false);
    }
    count as u64
}
