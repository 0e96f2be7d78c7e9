//! What the crate's source says of an item that is about to be imported.

use super::neighbours::Site;
use super::paths;

/// Where an item seems to be declared.
pub struct DeclarationSite {
    /// `fn`, `struct` or the like.
    pub keyword: String,
    /// Whether it has `#[kernel]`.
    pub is_marked: bool,
    /// Whether the path leads to it, and it does not only have the name.
    pub is_certain: bool,
    /// The name of its file.
    pub file: String,
    /// Its line.
    pub line: usize,
}

impl DeclarationSite {
    /// Those of the item that a path names, if it seems to be this crate's.
    pub fn of(path: &syn::Path) -> Option<Self> {
        let names = paths::names(path);
        let site = Site::of(&path.segments.first()?.ident)?;
        let found = site.far(&names)?;
        let is_certain = names.len() > 1 || site.near(&names[0]).is_some();
        let (file, line) = found.site.place();
        Some(Self { keyword: found.keyword, is_marked: found.is_marked, is_certain, file, line })
    }

    /// The path of the macro that stands beside an item, given what that is called.
    pub fn route(path: &syn::Path, macro_name: impl Fn(&syn::Ident) -> syn::Ident) -> syn::Path {
        let mut route = path.clone();
        if let Some((name, site)) = path.get_ident().and_then(|name| Some((name, Site::of(name)?))) {
            let with_span = |text: &str| {
                syn::PathSegment::from(syn::Ident::new(text.trim_start_matches("r#"), name.span()))
            };
            match site.near(&name.to_string()).filter(|found| site.is_in_module_of(found)) {
                // A `use` of `self` brings in no macro, nor does one of a name that the macro cannot have.
                Some(found) if found.keyword == "use" => {
                    let is_renamed = found
                        .path
                        .last()
                        .map(|last| with_span(last).ident)
                        .is_some_and(|last| macro_name(&last) != last);
                    if is_renamed || found.text.contains("self") {
                        route.segments = found.path.iter().map(|name| with_span(name)).collect();
                    }
                }
                // rustc would not tell this from what a glob brings in.
                Some(found) if found.is_in_module => route.segments.insert(0, with_span("self")),
                _ => {}
            }
        }
        route.segments.last_mut().into_iter().for_each(|last| last.ident = macro_name(&last.ident));
        route
    }
}
