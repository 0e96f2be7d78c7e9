//! An open GPU, and the handle through which one of its queues is given work.

use super::pool::Pool;
use super::program::Program;
use super::ring::Ring;
use super::timeline::Timeline;
use super::{Access, Contents, Driver, Load, Mark, Memory, Opaque, Pending, Rules};
use crate::Result;
use crate::code::Specialisation;
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// A kernel's key, and how its program is specialised.
type ProgramKey = (usize, Specialisation);

/// Its locks are taken in this order: a buffer's taint, a program's variants, the ring, the timeline, the driver's own.
pub(super) struct Gpu {
    spec: String,
    name: String,
    pub programs: Mutex<BTreeMap<ProgramKey, Arc<Program>>>,
    pub cuts_loops: OnceLock<bool>,
    pub ring: Arc<Mutex<Ring>>,
    pub pool: Arc<Pool>,
}

/// One queue of a GPU. Its work takes effect in order, and after that of other queues on the same memory.
pub(crate) struct Queue {
    pub(super) gpu: Arc<Gpu>,
    /// What the driver knows it by.
    pub number: usize,
}

impl Queue {
    /// The first queue of a GPU that has just been opened.
    pub fn first(spec: String, driver: Box<dyn Driver>) -> Result<Self> {
        let name = driver.name();
        let pool = Arc::new(Pool::new(Arc::new(Timeline::new(driver))));
        let ring = Arc::new(Mutex::new(Ring::new(&pool)?));
        #[cfg(not(target_family = "wasm"))]
        super::exit::note_opened(&ring, &name);
        let gpu = Gpu { spec, name, programs: Mutex::default(), cuts_loops: OnceLock::new(), ring, pool };
        Ok(Self { gpu: Arc::new(gpu), number: 0 })
    }

    /// Another of the same GPU.
    pub fn another(&self) -> Result<Self> {
        Ok(Self { gpu: self.gpu.clone(), number: self.timeline().open_queue()? })
    }

    #[inline]
    pub fn is_of_same_gpu(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.gpu, &other.gpu)
    }

    pub fn spec(&self) -> &str {
        &self.gpu.spec
    }

    pub fn name(&self) -> &str {
        &self.gpu.name
    }

    pub fn timeline(&self) -> &Arc<Timeline> {
        &self.gpu.pool.timeline
    }

    pub fn rules(&self) -> &Rules {
        &self.timeline().rules
    }

    pub(super) fn driver(&self) -> &dyn Driver {
        &*self.timeline().driver
    }

    /// Its driver, if that is a `D`.
    pub fn driver_as<D: Driver>(&self) -> Option<&D> {
        (self.driver() as &dyn Any).downcast_ref()
    }

    pub fn allocate(&self, bytes: usize, contents: Contents) -> Result<Memory> {
        self.timeline().admit(self.number)?;
        self.gpu.pool.allocate(self.number, bytes, contents)
    }

    /// Takes in an allocation that the application made.
    pub fn adopt(&self, allocation: Opaque, bytes: usize) -> Memory {
        self.gpu.pool.adopt(allocation, bytes)
    }

    /// Has `record` give the driver a command that makes these uses of memory, once the queue has room.
    pub fn command<'m>(
        &self,
        uses: impl IntoIterator<Item = (&'m Memory, Access)>,
        load: Load<'_>,
        record: impl Fn(&dyn Driver) -> Result<()>,
    ) -> Result<()> {
        self.timeline().admit(self.number)?;
        self.timeline().command(self.number, uses, load, record).map(drop)
    }

    /// Has the GPU start on all that its queues have been given.
    pub fn flush(&self) -> Result<()> {
        self.timeline().flush().map(drop)
    }

    /// Runs `work`, holding back what it queues on shared memory too, and then flushes.
    pub fn batch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = self.timeline().holding(work);
        let flushed = self.flush();
        result.and_then(|value| flushed.map(|()| value))
    }

    /// Has the GPU read its clock when it gets here.
    pub fn timestamp(&self) -> Result<Arc<(Opaque, Mark)>> {
        let stamp = self
            .timeline()
            .command(self.number, [], Load::Transfer(0), |driver| driver.timestamp(self.number));
        stamp.map(Arc::new)
    }

    /// The time between two of those.
    pub fn between(&self, earlier: Arc<(Opaque, Mark)>, later: Arc<(Opaque, Mark)>) -> Pending<Duration> {
        let timeline = self.timeline().clone();
        Pending::at(self.timeline(), [earlier.1, later.1].into(), move || {
            timeline.driver.between(&earlier.0, &later.0)
        })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.timeline().close_queue(self.number);
    }
}
