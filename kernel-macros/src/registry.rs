//! What the `#[kernel]`s of a crate know of one another.
//!
//! No path leads to an `impl`, so no carrier can. Each is put here instead: rustc expands all of a crate's macros in one process.
//! A unit that needs the `impl`s waits until they have all come. rustc then confirms each call, so one that is missed is an error.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};
use striate_compiler::front::check::{Need, OtherUnits};
use striate_compiler::front::{Id, Library, decode};

/// How far a unit has got.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stage {
    Started,
    /// Its types and traits have their carriers, and its `impl`s are known.
    Declared,
    /// Its functions have theirs. Only code is left to write.
    Checked,
}

#[derive(Default)]
pub struct Registry {
    ids: BTreeSet<Id>,
    serials: u64,
    /// Each unit's stage, and whether it has an `impl` or a trait.
    units: BTreeMap<Id, (Stage, bool)>,
    /// The units that have an item of each name, and the bytes of the last such item that has a carrier.
    names: BTreeMap<String, (Vec<Id>, Option<Vec<u8>>)>,
    /// The name that each unit is asking a carrier for.
    asking: BTreeMap<Id, String>,
    /// The `impl`s and traits of each unit, and of each other crate that has been asked. Tokens do not outlast their macro, so these are bytes.
    shared: BTreeMap<Id, Vec<u8>>,
    /// How often the names and the `impl`s have changed.
    changes: u64,
    /// How many steps the units have taken, waiting aside.
    pub steps: u64,
    /// Whether a unit that has an `impl` or a trait has failed to declare it, and has said why.
    pub has_failure: bool,
    /// What names the macro that gives all this to other crates, once there is to be one.
    pub table: Option<Id>,
}

pub fn get() -> MutexGuard<'static, Registry> {
    static REGISTRY: std::sync::LazyLock<Mutex<Registry>> = std::sync::LazyLock::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    /// An id that no other expansion has. One file may be the source of two modules.
    pub fn unique(&mut self, mut id: Id) -> Id {
        while !self.ids.insert(id) {
            id = id.child("again");
        }
        id
    }

    /// A number for a name that shows in messages, and so should be the same on every machine.
    pub fn serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    /// Adds a unit, and gives it an id.
    pub fn start(&mut self, id: Id, names: impl Iterator<Item = String>, has_members: bool) -> Id {
        let id = self.unique(id);
        self.units.insert(id, (Stage::Started, has_members));
        names.for_each(|name| self.names.entry(name).or_default().0.push(id));
        self.changes += 1;
        id
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub fn export(&mut self, name: String, bytes: &[u8]) {
        self.names.entry(name).or_default().1 = Some(bytes.to_vec());
    }

    /// The bytes of the crate's one item of a name.
    pub fn exported(&self, name: &str) -> Option<Vec<u8>> {
        self.names.get(name).filter(|(units, _)| units.len() == 1)?.1.clone()
    }

    pub fn ask(&mut self, id: Id, name: Option<String>) {
        match name {
            Some(name) => self.asking.insert(id, name),
            None => self.asking.remove(&id),
        };
    }

    /// Whether the crate's one item of a name will have no carrier until a unit has its own.
    pub fn waits_for(&self, name: &str, id: Id) -> bool {
        let pending = |name: &str| match self.names.get(name)? {
            (units, None) if units.len() == 1 => Some(units[0]),
            _ => None,
        };
        let chain = std::iter::successors(pending(name), |unit| pending(self.asking.get(unit)?));
        chain.take(self.units.len()).skip(1).any(|unit| unit == id)
    }

    pub fn started(&self) -> u64 {
        self.units.len() as u64
    }

    pub fn reach(&mut self, id: Id, stage: Stage) {
        self.units.entry(id).and_modify(|(own, _)| *own = stage);
    }

    pub fn fail(&mut self, id: Id) {
        self.has_failure |= self.units.get(&id) == Some(&(Stage::Started, true));
        self.reach(id, Stage::Checked);
    }

    pub fn has_members(&self, id: Id) -> bool {
        self.units.get(&id).is_some_and(|(_, has_members)| *has_members)
    }

    pub fn share(&mut self, id: Id, library: Vec<u8>) {
        self.shared.insert(id, library);
        self.changes += 1;
    }

    /// Whether a table is this crate's, or has been added.
    pub fn has_table(&self, table: Id) -> bool {
        self.table == Some(table) || self.shared.contains_key(&table)
    }

    /// Whether the other units have got far enough for one that has a need. With `all`, those that have no `impl` count too.
    pub fn meets(&self, asker: Id, need: Need, all: bool) -> bool {
        let stage = match need {
            Need::Nothing | Need::Names => Stage::Started,
            Need::Declarations => Stage::Declared,
            Need::Bodies => Stage::Checked,
        };
        self.units
            .iter()
            .all(|(id, (own, has_members))| *id == asker || *own >= stage || !(all || *has_members))
    }

    pub fn other_units(&self) -> Rc<OtherUnits> {
        thread_local!(static DECODED: RefCell<(u64, Rc<OtherUnits>)> = RefCell::default());
        DECODED.with_borrow_mut(|(changes, decoded)| {
            if *changes != self.changes {
                let mut library = Library::default();
                self.shared
                    .values()
                    .filter_map(|bytes| decode(bytes))
                    .for_each(|shared| library.absorb(shared));
                (*changes, *decoded) = (
                    self.changes,
                    Rc::new(OtherUnits { library, names: self.names.keys().cloned().collect() }),
                );
            }
            decoded.clone()
        })
    }
}
