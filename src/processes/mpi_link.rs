//! Messages through MPI.

use super::link::{Greeting, Link};
use mpi::Rank;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

/// MPI counts in 32-bit integers, so a longer message goes in pieces. They arrive in their order.
const MOST_BYTES_IN_A_PIECE: usize = 1 << 30;

impl Link for SimpleCommunicator {
    fn greet(&self, own: Greeting) -> Vec<Greeting> {
        let mut all = vec![Greeting::default(); self.size() as usize];
        self.all_gather_into(&own[..], all.as_flattened_mut());
        all
    }

    fn transfer(&self, sent: Vec<(usize, &[u8])>, received: Vec<(usize, &mut [u8])>) {
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (from, bytes) in received {
                let from = self.process_at_rank(from as Rank);
                let pieces = bytes.chunks_mut(MOST_BYTES_IN_A_PIECE);
                requests.extend(pieces.map(|piece| from.immediate_receive_into(scope, piece)));
            }
            for (to, bytes) in sent {
                let to = self.process_at_rank(to as Rank);
                let pieces = bytes.chunks(MOST_BYTES_IN_A_PIECE);
                requests.extend(pieces.map(|piece| to.immediate_send(scope, piece)));
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }
}
