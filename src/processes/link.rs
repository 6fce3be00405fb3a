//! What carries the messages.

/// What each process says at a meeting.
pub type Greeting = [u64; 3];

/// Every process must make the matching call.
pub trait Link {
    /// Gives each process's greeting.
    fn greet(&self, own: Greeting) -> Vec<Greeting>;
    /// Sends and receives at once. Each message has the number of the process at its other end.
    fn transfer(&self, sent: Vec<(usize, &[u8])>, received: Vec<(usize, &mut [u8])>);
}
