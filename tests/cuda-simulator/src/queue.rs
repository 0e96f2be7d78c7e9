//! Work that has been submitted but has not run, and the order that streams and events impose on it.

use std::collections::HashMap;

/// A stream, as far as ordering goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// Names a piece of work. Later work has a greater one.
pub(crate) type Place = u64;

/// How many times work is found unfinished before a poll runs it.
pub(crate) const PATIENCE: u32 = 8;

struct Entry<T> {
    work: T,
    /// What must run first, oldest first. Some of it may have.
    after: Vec<Place>,
    polls: u32,
}

/// The pending work of all of a context's streams.
pub(crate) struct Queue<T> {
    entries: HashMap<Place, Entry<T>>,
    /// The last work of each stream that has any pending.
    last: HashMap<Stream, Place>,
    next: Place,
}

impl<T> Queue<T> {
    pub(crate) fn new() -> Self {
        Self { entries: HashMap::new(), last: HashMap::new(), next: 0 }
    }

    /// Adds work to a stream. It also waits for `event`, which may be on any.
    pub(crate) fn push(&mut self, stream: Stream, event: Option<Place>, work: T) -> Place {
        let place = self.next;
        let mut after = self.ahead_of(stream);
        after.extend(event);
        after.sort_unstable();
        self.entries.insert(place, Entry { work, after, polls: 0 });
        self.last.insert(stream, place);
        self.next += 1;
        place
    }

    /// What new work on `stream` would directly wait for.
    pub(crate) fn ahead_of(&self, stream: Stream) -> Vec<Place> {
        self.last.iter().filter(|(other, _)| stream.waits_for(**other)).map(|(_, &place)| place).collect()
    }

    /// The last work of every stream.
    pub(crate) fn ends(&self) -> Vec<Place> {
        self.last.values().copied().collect()
    }

    /// Counts a poll, and gives whether that work has had enough of them, or has run.
    pub(crate) fn poll(&mut self, place: Place) -> bool {
        self.entries.get_mut(&place).is_none_or(|entry| {
            entry.polls += 1;
            entry.polls > PATIENCE
        })
    }

    pub(crate) fn is_pending(&self, place: Place) -> bool {
        self.entries.contains_key(&place)
    }

    /// Removes `goals` and all that they wait for, and nothing else. Wherever there is a choice, the newest
    /// comes first with what it needs, so that work which lacks a wait overtakes what it should have waited for.
    pub(crate) fn take(&mut self, mut goals: Vec<Place>) -> Vec<T> {
        goals.sort_unstable();
        let mut order = Vec::new();
        while let Some(&place) = goals.last() {
            if let Some(earlier) = self.entries.get_mut(&place).and_then(|entry| entry.after.pop()) {
                goals.push(earlier);
            } else {
                goals.pop();
                order.extend(self.entries.remove(&place).map(|entry| entry.work));
            }
        }
        self.last.retain(|_, place| self.entries.contains_key(place));
        order
    }
}

#[cfg(test)]
mod tests {
    use super::Stream::{Blocking, Legacy, NonBlocking};
    use super::*;

    fn numbered() -> Queue<usize> {
        let mut queue = Queue::new();
        let streams = [Blocking(1), NonBlocking(3), Legacy, Blocking(1), Blocking(2), NonBlocking(3)];
        for (number, stream) in streams.into_iter().enumerate() {
            queue.push(stream, None, number);
        }
        queue
    }

    fn take_before(queue: &mut Queue<usize>, stream: Stream) -> Vec<usize> {
        queue.take(queue.ahead_of(stream))
    }

    #[test]
    fn a_non_blocking_stream_waits_only_for_itself() {
        let mut queue = numbered();
        assert_eq!(take_before(&mut queue, NonBlocking(3)), [1, 5]);
        assert_eq!(queue.take(queue.ends()), [0, 2, 4, 3]);
    }

    #[test]
    fn the_legacy_stream_waits_for_blocking_streams() {
        assert_eq!(take_before(&mut numbered(), Legacy), [0, 2, 4, 3]);
    }

    #[test]
    fn blocking_streams_wait_for_each_other_only_through_the_legacy_stream() {
        assert_eq!(take_before(&mut numbered(), Blocking(2)), [0, 2, 4]);
    }

    #[test]
    fn an_event_brings_in_its_stream_as_far_as_itself() {
        let mut queue = numbered();
        queue.push(NonBlocking(4), Some(1), 6);
        assert_eq!(take_before(&mut queue, NonBlocking(4)), [1, 6]);
    }

    #[test]
    fn work_overtakes_all_that_it_does_not_wait_for() {
        for (event, order) in [(None, [1, 0]), (Some(0), [0, 1])] {
            let mut queue = Queue::new();
            queue.push(NonBlocking(1), None, 0);
            queue.push(NonBlocking(2), event, 1);
            assert_eq!(queue.take(queue.ends()), order);
        }
    }
}
