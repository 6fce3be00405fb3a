//! What carries the messages.

use crate::folder::Folder;
use crate::launch::on_processes;
use crate::link::Link;
use semira::distributed::mpi::traits::Communicator;

#[test]
fn a_message_may_pass_two_to_the_31_bytes() {
    const LEN: usize = (1 << 31) + 12345;
    // The pages between the marks are never written, and so cost the sender no memory.
    const STRIDE: usize = (1 << 26) - 1;

    on_processes(&[2], Folder::empty, |world| {
        assert_eq!(world.greet([world.rank() as u64, 7, 8]), [[0, 7, 8], [1, 7, 8]]);
        let marks = (0..LEN).step_by(STRIDE).chain([LEN - 1]).zip(1..);
        let mut bytes = vec![0u8; LEN];
        if world.rank() == 0 {
            marks.for_each(|(place, mark)| bytes[place] = mark);
            world.transfer(vec![(1, &bytes)], Vec::new());
        } else {
            world.transfer(Vec::new(), vec![(0, &mut bytes)]);
            marks.for_each(|(place, mark)| assert_eq!(bytes[place], mark));
        }
        Ok(())
    });
}
