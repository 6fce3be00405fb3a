//! The union of two matrices. Each entry of the smaller finds its place in the larger, whose
//! entries are then copied in runs between those places.

use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::Compacted;
use crate::backend::seam::{Array, Store};
use crate::host::memory::HostArray;
use crate::host::rows::{HostRows, for_each_beside};
use crate::host::tasks::{self, STREAM_TASK, TASK};

/// Where each entry of the smaller matrix belongs.
struct Places {
    /// The first position of the larger that is not before it.
    beside: HostArray<u32>,
    /// How many entries before it the larger lacks, and then their total.
    new_before: HostArray<u32>,
}

impl Places {
    fn find(large: (&[u32], &[u32]), small: (&[u32], &[u32])) -> Result<Self> {
        let count = small.1.len();
        let mut beside = HostArray::unspecified("matrix entries", count)?;
        let mut new_before = HostArray::unspecified("matrix entries", count + 1)?;
        let chunks = beside.chunks_mut(TASK).zip(new_before[1..].chunks_mut(TASK));
        tasks::for_items(chunks, &|number, (beside, new_so_far)| {
            let first = number * TASK;
            let mut new = 0;
            for_each_beside(small, large, first..first + beside.len(), |at, theirs, is_there| {
                new += u32::from(!is_there);
                beside[at - first] = theirs as u32;
                new_so_far[at - first] = new;
            });
        });
        new_before[0] = 0;
        let mut bases = vec![0];
        for chunk in new_before[1..].chunks(TASK) {
            bases.push(bases[bases.len() - 1] + chunk[chunk.len() - 1]);
        }
        tasks::for_chunks(&mut new_before[1..], TASK, &|first, chunk| {
            chunk.iter_mut().for_each(|new| *new += bases[first / TASK]);
        });
        Ok(Self { beside, new_before })
    }

    /// An entry's position in the union.
    #[inline(always)]
    fn position(&self, at: usize) -> usize {
        (self.beside[at] + self.new_before[at]) as usize
    }

    /// The first entry whose position in the union is at least this one.
    fn first_from(&self, position: usize) -> usize {
        let mut low = 0;
        let mut high = self.beside.len();
        while low < high {
            let middle = low + (high - low) / 2;
            if self.position(middle) < position { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// An array for the union. `copy` fills a run from a position of the larger matrix on, and
    /// `element` is asked for each position of the smaller, with the larger's if that has it too.
    fn merged<T: Scalar>(
        &self,
        entries: usize,
        copy: impl Fn(&mut [T], usize) + Sync,
        element: impl Fn(usize, Option<usize>) -> T + Sync,
    ) -> Result<Array<T>> {
        let mut union = HostArray::unspecified("matrix entries", entries)?;
        tasks::for_chunks(&mut union, STREAM_TASK, &|start, chunk| {
            let end = self.first_from(start + chunk.len());
            let mut filled = 0;
            for at in self.first_from(start)..end {
                let place = self.position(at) - start;
                if filled < place {
                    copy(&mut chunk[filled..place], start + filled - self.new_before[at] as usize);
                }
                let is_shared = self.new_before[at] == self.new_before[at + 1];
                chunk[place] = element(at, is_shared.then_some(self.beside[at] as usize));
                filled = place + 1;
            }
            copy(&mut chunk[filled..], start + filled - self.new_before[end] as usize);
        });
        Ok(Store::Host(union))
    }
}

pub fn unite<T: Scalar>(
    [large, small]: [HostRows<T>; 2],
    operator: Option<impl Node<Out = T>>,
    check: &dyn Fn(u64) -> Result<usize>,
) -> Result<Compacted<T>> {
    let places = Places::find(large.structure(), small.structure())?;
    let new = places.new_before[small.indices.len()];
    let entries = check(large.indices.len() as u64 + u64::from(new))?;
    let mut offsets = HostArray::unspecified("rows", large.offsets.len())?;
    tasks::tabulate(&mut offsets, |row| {
        large.offsets[row] + places.new_before[small.offsets[row] as usize]
    });
    let indices = places.merged(
        entries,
        |run, from| run.copy_from_slice(&large.indices[from..from + run.len()]),
        |at, _| small.indices[at],
    )?;
    let values = operator.map(|operator| {
        places.merged(
            entries,
            |run, from| run.iter_mut().zip(from..).for_each(|(value, at)| *value = large.value(at)),
            |at, shared| match shared {
                Some(theirs) => operator.apply(large.value(theirs), small.value(at)),
                None => small.value(at),
            },
        )
    });
    Ok(Compacted { entries, offsets: Store::Host(offsets), indices, values: values.transpose()? })
}
