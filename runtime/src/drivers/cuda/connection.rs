//! All that one device holds of the driver's, and when that is given back.
//!
//! The driver may wait for the whole GPU when it frees memory. So what is dropped is only retired, and is freed once the
//! streams are idle, or when there is a wait anyway.

use super::context::{Context, Restore};
use super::library::Outcome;
use super::staging::{Span, Staging};
use super::streams::{Frontier, Streams};
use crate::Result;
use crate::base::lock;
use crate::execution::Mark;
use cudarc::driver::CudaStream;
use std::fmt::Display;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

/// With more bytes than this retired, a thread that has slept frees them even if the GPU is busy.
const MOST_RETIRED_BYTES: usize = 64 << 20;

/// Something whose destructor needs the context to be current, and may wait.
struct Retired {
    _resource: Box<dyn Send>,
    bytes: usize,
    busy_until: Frontier,
}

/// How far the caller of [`Connection::tidy`] may wait.
#[derive(Clone, Copy)]
pub(super) enum MayWait {
    None,
    /// If much memory would come of it.
    Some,
    Any,
}

/// Its locks are taken in the order of its fields.
pub(super) struct Parts {
    retired: Mutex<Vec<Retired>>,
    staging: Mutex<Staging>,
    pub streams: Mutex<Streams>,
    pub context: Context,
}

pub(super) struct Connection(ManuallyDrop<Parts>);

impl std::ops::Deref for Connection {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Connection {
    pub fn new(context: Context, stream: Arc<CudaStream>) -> Arc<Self> {
        let parts = Parts {
            retired: Mutex::default(),
            staging: Mutex::default(),
            streams: Mutex::default(),
            context,
        };
        lock(&parts.streams).add(stream);
        Arc::new(Self(ManuallyDrop::new(parts)))
    }

    /// Has `calls` give a queue's stream work, which will be done at the mark.
    pub fn enqueue<T>(
        &self,
        queue: usize,
        doing: impl Display,
        calls: impl FnOnce(&CudaStream, Mark) -> Outcome<T>,
    ) -> Result<T> {
        let (stream, mark) = lock(&self.streams).open(queue);
        self.context.run(doing, || calls(&stream, mark))
    }

    /// Host memory for a copy that will be done at `mark`. The context must be current.
    pub fn stage(&self, bytes: usize, mark: Mark) -> Outcome<Span> {
        let mut staging = lock(&self.staging);
        let known = lock(&self.streams).reached();
        if let Some(span) = staging.find(bytes, mark, &known) {
            return Ok(span);
        }
        let reached = lock(&self.streams).refresh()?;
        staging.find(bytes, mark, &reached).map_or_else(|| staging.grow(bytes, mark), Ok)
    }

    /// Keeps something of this size at least until all work so far is done.
    pub fn retire(&self, resource: impl Send + 'static, bytes: usize) {
        let busy_until = lock(&self.streams).ends();
        lock(&self.retired).push(Retired { _resource: Box::new(resource), bytes, busy_until });
    }

    /// Frees what is retired and no longer in use, unless that could wait too long. The context must be current.
    pub fn tidy(&self, may_wait: MayWait) -> Outcome {
        let mut retired = lock(&self.retired);
        let mut staging = lock(&self.staging);
        if retired.is_empty() && !staging.has_surplus() {
            return Ok(());
        }
        let mut streams = lock(&self.streams);
        let is_idle = streams.are_idle()?;
        let reached = streams.refresh()?;
        let is_unused = |retired: &Retired| is_idle || reached.covers(&retired.busy_until);
        let is_worth_a_wait = match may_wait {
            MayWait::None => false,
            MayWait::Some => {
                retired.iter().filter(|one| is_unused(one)).map(|one| one.bytes).sum::<usize>()
                    > MOST_RETIRED_BYTES
            }
            MayWait::Any => true,
        };
        if is_idle || is_worth_a_wait {
            let unused =
                (Vec::from_iter(retired.extract_if(.., |one| is_unused(one))), staging.surplus(&reached));
            drop((retired, staging, streams));
            drop(unused);
        }
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // If the context cannot be entered, the calls below fail too, and what they would free goes with it.
        let _entered = self.context.enter().unwrap_or_else(|_| Restore::new());
        lock(&self.streams).drain();
        // SAFETY: the parts are not used again. They go here, while the context is current.
        unsafe { ManuallyDrop::drop(&mut self.0) };
    }
}

/// Something of the driver's that queued work may use. It is retired when it is dropped.
pub(super) struct DeferredDrop<T: Send + 'static> {
    resource: Option<T>,
    bytes: usize,
    connection: Arc<Connection>,
}

impl<T: Send> DeferredDrop<T> {
    pub fn new(connection: &Arc<Connection>, resource: T, bytes: usize) -> Self {
        Self { resource: Some(resource), bytes, connection: connection.clone() }
    }

    pub fn get(&self) -> &T {
        self.resource.as_ref().expect("only `drop` takes it")
    }
}

impl<T: Send> Drop for DeferredDrop<T> {
    fn drop(&mut self) {
        self.connection.retire(self.resource.take(), self.bytes);
    }
}
