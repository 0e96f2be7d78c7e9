//! An expansion in progress, which passes from one call of `resume` to the next as tokens.

use crate::carrier;
use crate::registry::{self, Stage};
use proc_macro2::{Group, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use striate_compiler::front::Id;
use striate_compiler::front::check::{Need, OtherUnits, Stop};
use syn::LitByteStr;
use syn::parse::{Parse, ParseStream};

/// A wait is given up once no unit has taken a step for so many rounds. Then one is stuck at a name, which rustc will report.
const MOST_IDLE_ROUNDS: u64 = 3;

/// Each round counts towards rustc's limit on recursion, of 128.
const MOST_ROUNDS: u64 = 80;

/// What is being expanded.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Items,
    FunctionValue,
    /// The macro that gives a crate's `impl`s to others.
    Table,
}

pub struct State {
    pub task: Task,
    pub id: Id,
    /// The attribute's arguments, or else the path of the runtime.
    pub options: TokenStream,
    /// The item, or the function.
    pub written: TokenStream,
    /// The items that have been fetched. An empty one failed to compile.
    pub imports: Vec<(syn::Path, LitByteStr)>,
    /// How much of its output has been given.
    pub stage: Stage,
    /// How much of the other units it has waited for, and how much it is waiting for.
    pub known: Need,
    wanted: Need,
    /// Whether a wait was given up.
    pub gave_up: bool,
    rounds: u64,
    idle_rounds: u64,
    /// How many units had started in the last round, and how many steps they had taken.
    seen: [u64; 2],
}

/// Why an expansion goes no further for now.
pub enum Failure {
    Stopped(Stop),
    /// An item that it uses has failed, and has said why.
    Inherited,
    /// It has to wait for other units.
    Early(Need),
}

impl<T: Into<Stop>> From<T> for Failure {
    fn from(stop: T) -> Self {
        Self::Stopped(stop.into())
    }
}

const TASKS: [Task; 3] = [Task::Items, Task::FunctionValue, Task::Table];
const STAGES: [Stage; 3] = [Stage::Started, Stage::Declared, Stage::Checked];
const NEEDS: [Need; 4] = [Need::Nothing, Need::Names, Need::Declarations, Need::Bodies];

impl ToTokens for State {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            task,
            id,
            options,
            written,
            imports,
            stage,
            known,
            wanted,
            gave_up,
            rounds,
            idle_rounds,
            seen,
        } = self;
        let [task, stage, known, wanted, gave_up] =
            [*task as u64, *stage as u64, *known as u64, *wanted as u64, *gave_up as u64];
        let numbers = [task, id.0, stage, known, wanted, gave_up, *rounds, *idle_rounds, seen[0], seen[1]]
            .map(Literal::u64_unsuffixed);
        let imports = imports.iter().map(|(path, bytes)| quote!(#path #bytes));
        tokens.extend(quote!(#(#numbers)* (#options) (#written) #(#imports)*));
    }
}

/// A state, and what the macro that resumed it has added.
pub struct Resumed(pub State, pub Option<carrier::Addition>);

impl Parse for Resumed {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut numbers = [0; 10];
        for number in &mut numbers {
            *number = input.parse::<syn::LitInt>()?.base10_parse()?;
        }
        let [task, id, stage, known, wanted, gave_up, rounds, idle_rounds, started, steps] = numbers;
        let options = input.parse::<Group>()?.stream();
        let written = input.parse::<Group>()?.stream();
        let mut imports = Vec::new();
        while !input.is_empty() && !input.peek(syn::Token![@]) {
            imports.push((input.call(syn::Path::parse_mod_style)?, input.parse()?));
        }
        let [known, wanted] = [known, wanted].map(|need| NEEDS[need as usize]);
        let task = TASKS[task as usize];
        let stage = STAGES[stage as usize];
        let gave_up = gave_up == 1;
        let seen = [started, steps];
        let state = State {
            task,
            id: Id(id),
            options,
            written,
            imports,
            stage,
            known,
            wanted,
            gave_up,
            rounds,
            idle_rounds,
            seen,
        };
        Ok(Self(state, (!input.is_empty()).then(|| input.parse()).transpose()?))
    }
}

impl State {
    pub fn new(task: Task, options: TokenStream, written: TokenStream) -> Self {
        // What tells these tokens from any others, even the same ones from another use of a `macro_rules!`.
        let mut hasher = DefaultHasher::new();
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME", "CARGO_BIN_NAME"]
            .map(std::env::var_os)
            .hash(&mut hasher);
        for token in written.clone() {
            // A span's debug form has its expansion too.
            let span = token.span();
            (token.to_string(), format!("{span:?}"), span.file(), span.start().line, span.start().column)
                .hash(&mut hasher);
        }
        let id = Id(hasher.finish());
        let imports = Vec::new();
        let stage = Stage::Started;
        let known = Need::Nothing;
        let wanted = Need::Nothing;
        Self {
            task,
            id,
            options,
            written,
            imports,
            stage,
            known,
            wanted,
            gave_up: false,
            rounds: 0,
            idle_rounds: 0,
            seen: [u64::MAX; 2],
        }
    }

    /// The path of the runtime.
    pub fn runtime(&self) -> TokenStream {
        match self.task {
            Task::Items => crate::options::Options::parse(self.options.clone()).0.runtime.into_token_stream(),
            Task::FunctionValue | Task::Table => self.options.clone(),
        }
    }

    /// What it may see of the other units. Until it has waited that is nothing, so that no result depends on their order.
    pub fn other_units(&self) -> Rc<OtherUnits> {
        if self.known == Need::Nothing { Rc::default() } else { registry::get().other_units() }
    }

    /// The result of a stage, unless that looked at more of the other units than has been waited for. No more than `enough` is
    /// waited for if it is going well, since they may be waiting for this stage themselves.
    pub fn settled<T>(
        &self,
        result: Result<T, impl Into<Failure>>,
        need: Need,
        enough: Need,
    ) -> Result<T, Failure> {
        let result = result.map_err(Into::into);
        match if matches!(result, Ok(_) | Err(Failure::Stopped(Stop::Import(_)))) {
            need.min(enough)
        } else {
            need
        } {
            wanted if wanted > self.known => Err(Failure::Early(wanted)),
            Need::Declarations | Need::Bodies
                if matches!(result, Err(Failure::Stopped(Stop::Refused(_) | Stop::Invalid(_))))
                    && self.misses_others() =>
            {
                Err(Failure::Inherited)
            }
            _ => result,
        }
    }

    /// Whether some `impl`s may never have been declared, for a reason that is reported elsewhere.
    fn misses_others(&self) -> bool {
        self.gave_up || registry::get().has_failure
    }

    /// Goes on, once the other units have got far enough.
    pub fn wait(mut self, need: Need) -> TokenStream {
        self.wanted = need;
        self.go_on()
    }

    /// Takes the next step, or else comes back in the next round.
    pub fn go_on(mut self) -> TokenStream {
        if self.wanted > self.known {
            let registry = registry::get();
            let seen = [registry.started(), registry.steps];
            let have_all_started = self.known > Need::Nothing || seen[0] == self.seen[0];
            let is_ready = have_all_started && registry.meets(self.id, self.wanted, self.task == Task::Table);
            drop(registry);
            (self.idle_rounds, self.seen) = (if seen == self.seen { self.idle_rounds + 1 } else { 0 }, seen);
            if !is_ready && self.idle_rounds < MOST_IDLE_ROUNDS && self.rounds < MOST_ROUNDS {
                self.rounds += 1;
                return self.in_the_next_round();
            }
            (self.known, self.gave_up) = (self.wanted, self.gave_up || !is_ready);
        }
        registry::get().steps += 1;
        registry::get().ask(self.id, None);
        match self.task {
            Task::Items => crate::expand::step(self),
            Task::FunctionValue => crate::function_value::step(self),
            Task::Table => carrier::table(self.id),
        }
    }

    /// rustc puts off a macro that it cannot find yet until it has expanded all that it can. This one is defined by the macro after it.
    fn in_the_next_round(&self) -> TokenStream {
        let runtime = self.runtime();
        let later = format_ident!("__kernel_resumed_{}", registry::get().serial());
        let definition = quote!(#runtime::__private::verbatim! { #[allow(unused_imports)] use #runtime::__private::resume as #later; });
        match self.task {
            Task::FunctionValue => quote!({ let __op = #later! { #self }; #definition __op }),
            Task::Items | Task::Table => quote!(#later! { #self } #definition),
        }
    }
}
