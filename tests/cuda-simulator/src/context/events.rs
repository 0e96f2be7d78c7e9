//! A context's events.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Context, Handle, Work, new_handle};
use crate::error::{Error, Result};
use crate::queue::Place;
use crate::tally::tally;

pub(super) struct Event {
    is_timed: bool,
    /// Its latest record, and the context's clock when that ran.
    record: Option<(Place, Arc<OnceLock<Duration>>)>,
}

impl Context {
    pub(crate) fn create_event(&mut self, is_timed: bool) -> Handle {
        let handle = new_handle();
        self.events.insert(handle, Event { is_timed, record: None });
        tally().events += 1;
        handle
    }

    pub(crate) fn destroy_event(&mut self, event: Handle) -> Result {
        self.events.remove(&event).map(drop).ok_or(Error::INVALID_HANDLE)
    }

    pub(crate) fn record(&mut self, event: Handle, stream: Handle) -> Result {
        let stream = self.stream(stream)?;
        let time = Arc::new(OnceLock::new());
        let event = self.events.get_mut(&event).ok_or(Error::INVALID_HANDLE)?;
        event.record = Some((self.queue.push(stream, None, Work::Record(time.clone())), time));
        Ok(())
    }

    pub(crate) fn follow(&mut self, stream: Handle, event: Handle) -> Result {
        self.queue.push(self.stream(stream)?, self.place_of(event)?, Work::Follow);
        Ok(())
    }

    pub(crate) fn query_event(&mut self, event: Handle) -> Result {
        self.poll(self.place_of(event)?.into_iter().collect())
    }

    pub(crate) fn synchronize_event(&mut self, event: Handle) -> Result {
        self.wait(self.place_of(event)?.into_iter().collect())
    }

    pub(crate) fn time_of(&self, event: Handle) -> Result<Duration> {
        match self.events.get(&event) {
            Some(Event { is_timed: true, record: Some((_, time)) }) => {
                time.get().copied().ok_or(Error::NOT_READY)
            }
            _ => Err(Error::INVALID_HANDLE),
        }
    }

    fn place_of(&self, event: Handle) -> Result<Option<Place>> {
        Ok(self.events.get(&event).ok_or(Error::INVALID_HANDLE)?.record.as_ref().map(|&(place, _)| place))
    }
}
