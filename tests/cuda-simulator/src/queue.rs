//! Work that has been submitted but has not run, and the order that streams impose on it.

/// A stream, as far as ordering goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    /// The default stream, which takes turns with every blocking stream.
    Legacy,
    Blocking(usize),
    NonBlocking(usize),
}

impl Stream {
    /// Whether work on this stream waits for earlier work on `other`.
    fn waits_for(self, other: Self) -> bool {
        self == other
            || matches!((self, other), (Self::Legacy, Self::Blocking(_)) | (Self::Blocking(_), Self::Legacy))
    }
}

/// The pending work of all of a context's streams, oldest first.
pub(crate) struct Queue<T>(Vec<(Stream, T)>);

impl<T> Queue<T> {
    pub(crate) fn new() -> Self {
        Self(Vec::new())
    }

    pub(crate) fn push(&mut self, stream: Stream, work: T) {
        self.0.push((stream, work));
    }

    /// Removes everything, oldest first.
    pub(crate) fn take_all(&mut self) -> Vec<T> {
        self.0.drain(..).map(|(_, work)| work).collect()
    }

    /// Removes what must finish before new work on `stream` starts, oldest first, and nothing else.
    pub(crate) fn take_before(&mut self, stream: Stream) -> Vec<T> {
        // Going back in time, each piece of work that is needed brings in what it waits for.
        let mut waiting = vec![stream];
        let (mut needed, mut kept) = (Vec::new(), Vec::new());
        for (stream, work) in self.0.drain(..).rev() {
            if waiting.iter().any(|later| later.waits_for(stream)) {
                if !waiting.contains(&stream) {
                    waiting.push(stream);
                }
                needed.push(work);
            } else {
                kept.push((stream, work));
            }
        }
        self.0.extend(kept.into_iter().rev());
        needed.reverse();
        needed
    }
}

#[cfg(test)]
mod tests {
    use super::Stream::{Blocking, Legacy, NonBlocking};
    use super::*;

    fn numbered() -> Queue<usize> {
        let streams = [Blocking(1), NonBlocking(3), Legacy, Blocking(1), Blocking(2), NonBlocking(3)];
        Queue(streams.into_iter().zip(0..).collect())
    }

    #[test]
    fn a_non_blocking_stream_waits_only_for_itself() {
        let mut queue = numbered();
        assert_eq!(queue.take_before(NonBlocking(3)), [1, 5]);
        assert_eq!(queue.take_all(), [0, 2, 3, 4]);
    }

    #[test]
    fn the_legacy_stream_waits_for_blocking_streams() {
        assert_eq!(numbered().take_before(Legacy), [0, 2, 3, 4]);
    }

    #[test]
    fn blocking_streams_wait_for_each_other_only_through_the_legacy_stream() {
        assert_eq!(numbered().take_before(Blocking(2)), [0, 2, 4]);
    }
}
