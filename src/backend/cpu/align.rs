//! Bringing patterns of one shape together.

use super::vectors::SharedVector;
use super::{Cpu, unite};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{Aligning, Compacted};
use crate::backend::seam::{Pattern, Rows, VectorData};
use crate::host::bits::bit;
use crate::host::rows::for_each_beside;
use crate::host::tasks::{self, TASK};

impl Aligning for Cpu {
    fn align<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        matrix: Rows<T>,
        onto: &Pattern,
    ) -> Result<()> {
        let out = SharedVector::new(out);
        let host = matrix.on_host();
        let mine = (&onto.offsets.host()[..], &onto.indices.host()[..]);
        // A task takes whole words of positions.
        tasks::map_ranges(onto.entries, TASK, &|positions| {
            for_each_beside(mine, host.structure(), positions, |at, theirs, is_there| {
                if is_there {
                    out.values.set(at, host.value(theirs));
                    out.bits.set(at / 32, out.bits.get(at / 32) | bit(at));
                }
            });
        });
        Ok(())
    }

    fn unite<T: Scalar>(
        &self,
        matrices: [Rows<T>; 2],
        operator: Option<impl Node<Out = T>>,
        check: &dyn Fn(u64) -> Result<usize>,
    ) -> Result<Compacted<T>> {
        unite::unite(matrices.map(|matrix| matrix.on_host()), operator, check)
    }
}
