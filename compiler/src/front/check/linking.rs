//! Gathers what a function needs: from its unit, from the `impl`s of others, and from the standard library.

use super::*;
use crate::Tuning;
use crate::front::standard::{self, Topic};
use crate::front::{Export, Library, emit};
use std::rc::Rc;

impl Unit<'_> {
    /// Adds some items to a library, with all that they use and that is here or in the `others`.
    fn gather(&self, library: &mut Library, mut roots: Vec<Id>, others: &[&Library]) {
        let mut fetched: Vec<Rc<Library>> = Vec::new();
        while !roots.is_empty() {
            let sources = [&self.library].into_iter().chain(others.iter().copied());
            library.take_from(&Vec::from_iter(sources.chain(fetched.iter().map(|one| &**one))), roots);
            (roots, fetched) =
                library.missing().filter_map(|(id, _)| Some((id, standard::function(id)?))).unzip();
        }
    }

    /// A function with all that it calls, and the `impl`s that its types may pick.
    pub(super) fn linked(&self, entry: Id) -> Library {
        let mut library = Library::default();
        let mut roots = vec![entry];
        let mut topics = Vec::new();
        while !roots.is_empty() {
            let around = self.other_units.iter().map(|around| &around.library);
            self.gather(
                &mut library,
                std::mem::take(&mut roots),
                &Vec::from_iter(around.chain(topics.iter().map(|one: &Rc<_>| &**one))),
            );
            if library.traits.is_empty() {
                break;
            }
            let wanted = Topic::impls_of(library.types.keys().chain(library.traits.keys()).copied());
            topics = [Topic::Derived, Topic::Impls]
                .into_iter()
                .chain(wanted)
                .map(standard::declarations)
                .collect();
            for (id, found) in [&self.library]
                .into_iter()
                .chain(topics.iter().map(|one| &**one))
                .flat_map(|source| &source.impls)
            {
                let is_here = |id: &Id| library.types.contains_key(id) || library.traits.contains_key(id);
                let of = found.header.of;
                if !found.header.types.iter().flat_map(Ty::named).chain([of]).all(|id| is_here(&id)) {
                    continue;
                }
                let called =
                    found.members.iter().filter(|name| library.members.contains_key(&of.child(name)));
                roots.extend(
                    called.map(|name| id.child(name)).filter(|member| !library.members.contains_key(member)),
                );
                if library.impls.insert(*id, found.clone()).is_none() {
                    roots.extend(found.bounds.iter().chain([&found.header]).flat_map(|bound| bound.named()));
                }
            }
        }
        let is_ours = |(id, name): (&Id, &String)| *id != standard::id(name);
        let dispatches = library.members.values().any(|member| member.of_trait.is_some())
            && library.types.iter().map(|(id, def)| (id, &def.name)).any(is_ours);
        if dispatches
            || library.traits.iter().map(|(id, def)| (id, &def.name)).any(is_ours)
            || !library.is_whole()
        {
            self.needs(Need::Bodies);
        }
        library
    }

    /// Finds what a function that is only called cannot do, so that the error is at its own tokens. One that needs
    /// its caller's types for that is tried where it is called.
    pub fn try_helper(&self, function: Id) -> Result<()> {
        let Signature { bounds, params, .. } = self.library.signature(function);
        let is_iterator = |ty: &Ty| matches!(ty, Ty::Iterator(_) | Ty::Associated(..));
        let is_open = |bound: &crate::front::Predicate| bound.of != standard::id("Copy");
        if bounds.iter().any(is_open) || params.iter().any(|ty| self.library.holds(ty, &is_iterator)) {
            return Ok(());
        }
        let template = self.template(function, Tuning::default());
        if template.library.is_whole() { Ok(emit::trial(&template.open())?) } else { Ok(()) }
    }

    /// Tries each function of the `impl`s and traits likewise, but for those that may be left to the host.
    pub fn try_members(&self) -> Result<()> {
        let members =
            self.sources.iter().filter(|(_, source)| source.context.owner.is_some() && !source.is_optional);
        members
            .filter(|(id, _)| self.library.functions.contains_key(id))
            .try_for_each(|(id, _)| self.try_helper(*id))
    }

    /// An item with all that those who use it need, but for what other units have.
    pub fn export(&self, item: Item) -> Export {
        let mut library = Library::default();
        self.gather(&mut library, item.roots(), &[]);
        Export { item, library }
    }

    /// Its `impl`s and traits, with as much of them as has been checked.
    pub fn shared(&self) -> Library {
        let mut library = Library::default();
        let mut roots = self.declared.clone();
        for id in &self.declared {
            let members = match self.library.impls.get(id) {
                Some(found) => {
                    roots.extend(found.bounds.iter().chain([&found.header]).flat_map(|bound| bound.named()));
                    &library.impls.entry(*id).or_insert(found.clone()).members
                }
                None => &self.library.traits[id].members,
            };
            roots.extend(members.iter().map(|name| id.child(name)));
        }
        self.gather(&mut library, roots, &[]);
        library
    }
}

impl Library {
    /// Whether it has the tree of every function that is called.
    pub fn is_whole(&self) -> bool {
        self.missing().all(|(_, signature)| signature.of_trait.is_some())
    }
}
