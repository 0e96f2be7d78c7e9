//! Keeps what has been made of each kernel's IR, for the rest of the process.

use super::Kernel;
use crate::Result;
use crate::base::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// A kernel, and the capacities of its shared slices.
type Key = (usize, Vec<u64>);

pub(crate) struct InstanceCache<T>(Mutex<BTreeMap<Key, Arc<T>>>);

impl<T> InstanceCache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// The entry for a launch whose shared slices have these lengths. If there is none, `make` gets capacities that hold them.
    pub fn get(
        &self,
        kernel: &'static Kernel,
        lengths: Vec<u64>,
        make: impl FnOnce(&[u64]) -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = (kernel.key(), Vec::from_iter(lengths.into_iter().map(u64::next_power_of_two)));
        if let Some(known) = lock(&self.0).get(&key) {
            return Ok(known.clone());
        }
        let made = Arc::new(make(&key.1)?);
        Ok(lock(&self.0).entry(key).or_insert(made).clone())
    }
}
