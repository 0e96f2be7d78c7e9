//! Asks for an item that an expansion lacks, or says why that would be in vain.

use crate::carrier::carrier_name;
use crate::registry;
use crate::state::{Failure, State, Task};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use striate_compiler::front::check::{DeclarationSite, Need, Stop, Unit};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// Each call of a carrier counts twice towards rustc's limit on recursion. Past so many, the crate's own items come from the registry.
const MOST_CALLS: usize = 24;

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

impl State {
    /// The same failure, unless it asks for an item that is known not to come.
    pub fn unless_in_vain(&self, failure: Failure) -> Failure {
        let Failure::Stopped(Stop::Import(path)) = &failure else { return failure };
        let name = last_name(path);
        let registry = registry::get();
        let problem = match DeclarationSite::of(path) {
            Some(found) if found.is_marked && registry.waits_for(&name, self.id) => format!(
                "`{name}` uses this item in turn, and a kernel cannot recurse\n\
                 help: use a loop; or if no function comes to call itself, put both in one `#[kernel] mod`"
            ),
            Some(found) if !found.is_marked && found.is_certain && !registry.has_name(&name) => {
                match self.known {
                    Need::Nothing => return Failure::Early(Need::Names),
                    _ => format!(
                        "a kernel can use `{name}` only if that has `#[kernel]`\nhelp: put it on `{} {name}`, in line {} of {}",
                        found.keyword, found.line, found.file
                    ),
                }
            }
            _ => return failure,
        };
        syn::Error::new_spanned(path, problem).into()
    }

    /// If there is no carrier, rustc says that it cannot find the macro. The alias makes that say why.
    pub fn fetch(mut self, path: syn::Path) -> TokenStream {
        let name = last_name(&path);
        let runtime = self.runtime();
        let is_ours = || {
            self.imports.len() >= MOST_CALLS
                && DeclarationSite::of(&path).is_some_and(|found| found.is_marked && found.is_certain)
        };
        let exported = is_ours().then(|| registry::get().exported(&name)).flatten();
        if let Some(bytes) = exported {
            // As for any import, rustc confirms that the path names this item.
            self.imports.push((path, syn::LitByteStr::new(&bytes, proc_macro2::Span::call_site())));
            return self.go_on();
        }
        registry::get().ask(self.id, Some(name.clone()));
        // The alias has to differ from those of other items, here and in any module that is imported whole.
        let item = syn::parse2::<syn::Item>(self.written.clone()).ok();
        let user = match item.as_ref().and_then(Unit::name_of) {
            Some(user) => format!("_for_{}", user.unraw()),
            None if self.task == Task::Items => format!("_{}", registry::get().serial()),
            None => String::new(),
        };
        let line = path.span().start().line;
        let count = self.imports.len();
        let span = path.segments.last().map_or(path.span(), |last| last.ident.span());
        let alias = format_ident!("put_the_kernel_attribute_on_{name}{user}_{line}_{count}", span = span);
        let route = DeclarationSite::route(&path, carrier_name);
        self.in_place(quote! {
            #[allow(unused_imports)]
            use #route as #alias;
            #alias! { [#runtime::__private::resume] #self #path }
        })
    }
}
