//! The shared graph. Nothing here recurses, since a chain may be millions deep.

use super::{Kind, Operation, Shape};
use crate::array::Entry;
use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use striate::{Error, Result};

/// How a value was made. Cloning, comparing and hashing take constant time.
///
/// Two lineages are equal if they apply the same operations to inputs of the same names and shapes. An input that was given no
/// name has one of its own, such as `#7`. `Display` and `FromStr` write and read the text format.
#[derive(Clone)]
pub struct Lineage(Arc<Node>);

struct Node {
    operation: Operation,
    inputs: Vec<Lineage>,
    kind: Kind,
    shape: Shape,
    /// Stands for the whole graph, with inputs told apart by their names.
    fingerprint: u128,
    /// The same, with inputs told apart by which array they were. Equal identities mean equal numbers.
    identity: u128,
}

/// A hash of 128 bits with random keys, so that two graphs collide neither by chance nor by design.
fn digest(value: impl Hash) -> u128 {
    static KEYS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
    u128::from(KEYS[0].hash_one(&value)) << 64 | u128::from(KEYS[1].hash_one(&value))
}

impl Lineage {
    /// An error says why the inputs do not suit the operation.
    pub(crate) fn new(kind: Kind, operation: Operation, inputs: Vec<Self>) -> Result<Self> {
        let shape = operation.shape(&Vec::from_iter(inputs.iter().map(Self::shape)))?;
        let [fingerprint, identity] = [|node: &Node| node.fingerprint, |node: &Node| node.identity]
            .map(|of| digest((kind, &operation, Vec::from_iter(inputs.iter().map(|input| of(&input.0))))));
        Ok(Self(Arc::new(Node { operation, inputs, kind, shape, fingerprint, identity })))
    }

    /// An input that is like no other.
    pub(crate) fn unnamed(kind: Kind, shape: Shape) -> Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self::new(
            kind,
            Operation::Input(format!("#{}", COUNT.fetch_add(1, Relaxed)).into(), shape),
            Vec::new(),
        )
    }

    pub(crate) fn scalar<T: Entry>(number: T) -> Result<Self> {
        Self::new(T::KIND, Operation::scalar(number.cast()), Vec::new())
    }

    /// The same numbers, as an input of this name.
    pub(crate) fn renamed(&self, name: &str) -> Result<Self> {
        let is_allowed = |letter: char| letter.is_alphanumeric() || "_-./#".contains(letter);
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(Error::invalid_argument(format!(
                "{name:?} cannot name an input: use letters, digits, `_`, `-`, `.` and `/`"
            )));
        }
        let Node { kind, shape, identity, .. } = *self.0;
        let operation = Operation::Input(name.into(), shape);
        let fingerprint = Self::new(kind, operation.clone(), Vec::new())?.0.fingerprint;
        Ok(Self(Arc::new(Node { operation, inputs: Vec::new(), kind, shape, fingerprint, identity })))
    }

    /// The last operation, by its word in the text, such as `add` or `input`.
    pub fn operation(&self) -> &str {
        self.0.operation.word()
    }

    /// The lineages of that operation's inputs.
    pub fn inputs(&self) -> &[Self] {
        &self.0.inputs
    }

    /// Its name, if it is an input.
    pub fn name(&self) -> Option<&str> {
        if let Operation::Input(name, _) = &self.0.operation { Some(name) } else { None }
    }

    /// The names that [`recompute`](Self::recompute) needs values for, in order of first use.
    pub fn input_names(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.steps()
            .into_iter()
            .filter_map(|(step, _)| step.name())
            .filter(|name| seen.insert(*name))
            .collect()
    }

    pub(crate) fn step(&self) -> &Operation {
        &self.0.operation
    }

    pub(crate) fn kind(&self) -> Kind {
        self.0.kind
    }

    pub(crate) fn shape(&self) -> Shape {
        self.0.shape
    }

    pub(crate) fn identity(&self) -> u128 {
        self.0.identity
    }

    /// Each distinct part of the graph, with the places of its inputs, which come before it. The last is all of it.
    pub(super) fn steps(&self) -> Vec<(&Self, Vec<usize>)> {
        let (mut steps, mut places, mut pending) = (Vec::new(), HashMap::new(), vec![(self, false)]);
        while let Some((step, has_inputs)) = pending.pop() {
            if has_inputs {
                steps.push((step, step.inputs().iter().map(|input| places[input]).collect()));
                places.insert(step, steps.len() - 1);
            } else if !places.contains_key(step) {
                pending.push((step, true));
                pending.extend(step.inputs().iter().rev().map(|input| (input, false)));
            }
        }
        steps
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.inputs);
        while let Some(Lineage(node)) = orphans.pop() {
            orphans.extend(Arc::into_inner(node).iter_mut().flat_map(|node| node.inputs.drain(..)));
        }
    }
}

impl PartialEq for Lineage {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}

impl Eq for Lineage {}

impl Hash for Lineage {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.fingerprint.hash(state);
    }
}

impl fmt::Debug for Lineage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs =
            Vec::from_iter(self.inputs().iter().map(|input| input.name().unwrap_or(input.operation())));
        f.debug_struct("Lineage")
            .field("operation", self.step())
            .field("inputs", &inputs)
            .finish_non_exhaustive()
    }
}
