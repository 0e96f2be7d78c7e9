//! Enums with fields, and references into them.

use crate::expressions::combined;
use crate::scope::Generator;
use crate::types::{Choice, Record, Type, listed};
use std::rc::Rc;

/// A variant, as an expression.
fn built(variant: &Rc<Record>, parts: Vec<String>) -> String {
    match parts.is_empty() {
        true => variant.name.clone(),
        false => Generator::shaped(&Type::Struct(variant.clone()), parts),
    }
}

/// The same as a pattern, which needs no generic arguments.
fn matched(variant: &Rc<Record>, parts: Vec<String>) -> String {
    let name = variant.name.split("::<").next().unwrap_or_default().into();
    built(&Rc::new(Record { name, fields: variant.fields.clone() }), parts)
}

impl Generator {
    /// Draws an enum or a `Result`, and gives any definition.
    pub fn choice(&mut self) -> String {
        if self.one_in(3) {
            let parts = [self.any_type(), self.any_type()];
            let variant = |(name, ty): (&str, &Type)| {
                Rc::new(Record {
                    name: format!("{name}::<{}>", listed(&parts)),
                    fields: vec![("0".into(), ty.clone())],
                })
            };
            let variants = ["Ok", "Err"].into_iter().zip(&parts).map(variant).collect();
            self.add_type(Type::Choice(Rc::new(Choice {
                name: format!("Result<{}>", listed(&parts)),
                variants,
            })));
            return String::new();
        }
        // Variants often have a field of one type, which a `|` pattern can bind.
        let name = self.name("Choice");
        let usual = self.any_type();
        let mut variants = Vec::new();
        let mut written = Vec::new();
        let mut counts = [0, 1, 2];
        self.random.shuffle(&mut counts);
        for (letter, count) in ["A", "B", "C"].into_iter().zip(counts) {
            let prefix = self.pick(&["", "field"]);
            let field =
                |at| (format!("{prefix}{at}"), if self.one_in(2) { self.any_type() } else { usual.clone() });
            let fields = Vec::from_iter((0..count).map(field));
            let types = fields.iter().map(|(_, ty)| ty.to_string()).collect();
            let named = listed(fields.iter().map(|(name, ty)| format!("{name}: {ty}")));
            written.push(match prefix {
                "field" if count > 0 => format!("{letter} {{ {named} }}"),
                _ => built(&Rc::new(Record { name: letter.into(), fields: fields.clone() }), types),
            });
            variants.push(Rc::new(Record { name: format!("{name}::{letter}"), fields }));
        }
        let text = format!("pub enum {name} {{ {} }}\n", listed(written));
        self.add_type(Type::Choice(Rc::new(Choice { name, variants })));
        format!("#[kernel]\n#[derive(Clone, Copy, PartialEq, PartialOrd)]\n{text}")
    }

    /// Any variant, of the fields that `part` writes.
    pub fn variant(&mut self, choice: &Choice, part: &mut dyn FnMut(&mut Self, &Type) -> String) -> String {
        let variant = self.pick(&choice.variants);
        built(&variant, variant.fields.iter().map(|(_, ty)| part(self, ty)).collect())
    }

    /// A pattern for any variant, with the patterns that `part` writes for its fields.
    pub fn variant_pattern(
        &mut self,
        choice: &Choice,
        part: &mut dyn FnMut(&mut Self, &Type) -> String,
    ) -> String {
        let variant = self.pick(&choice.variants);
        matched(&variant, variant.fields.iter().map(|(_, ty)| part(self, ty)).collect())
    }

    /// A value whose variant may differ from lane to lane.
    pub fn any_variant(&mut self, choice: &Choice, depth: u32) -> String {
        let at = self.plain_index("5", depth);
        let last = choice.variants.len() - 1;
        let mut arms = Vec::new();
        for (number, variant) in choice.variants.iter().enumerate() {
            let value = built(variant, variant.fields.iter().map(|(_, ty)| self.leaf(ty)).collect());
            arms.push(if number == last {
                format!("_ => {value}")
            } else {
                format!("{number} | {} => {value}", number + 3)
            });
        }
        format!("match {at} {{ {} }}", listed(arms))
    }

    /// A `match` in which `arm` is given each variant's number, and names for its fields.
    fn each_variant(
        &mut self,
        value: &str,
        choice: &Choice,
        arm: impl Fn(&mut Self, usize, Vec<String>) -> String,
    ) -> String {
        let arms = choice.variants.iter().enumerate().map(|(number, variant)| {
            let names = Vec::from_iter(variant.fields.iter().map(|_| self.name("part")));
            format!("{} => {}", matched(variant, names.clone()), arm(self, number, names))
        });
        format!("match {value} {{ {} }}", listed(arms))
    }

    pub fn digest_of_variant(&mut self, value: &str, choice: &Choice) -> String {
        self.each_variant(value, choice, |g, number, names| {
            let fields = names.iter().zip(&choice.variants[number].fields);
            let digests = fields.map(|(name, (_, ty))| g.digest_of(name, ty));
            combined([format!("{}u32", number + 1)].into_iter().chain(digests).collect())
        })
    }

    /// Changes an enum where it is, and then compares it with one that is built anew, which has nothing stale in it.
    pub fn variant_edit(&mut self) -> Option<String> {
        let ty = self.type_that(|ty| matches!(ty, Type::Choice(_)))?;
        let Type::Choice(choice) = &ty else { return None };
        let mut text = String::new();
        if self.place(&ty, true).is_none() {
            let value = self.any_variant(choice, 0);
            text = self.local(&ty, &value);
        }
        let whole = self.variable_that(|variable| variable.mutable && variable.ty.holds(&ty))?;
        let place = self.projected(whole.text.clone(), &whole.ty, &ty);
        let types =
            Vec::from_iter(choice.variants.iter().flat_map(|variant| &variant.fields).map(|(_, ty)| ty));
        let part = self.pick(&types);
        let cases = Vec::from_iter(choice.variants.iter().filter_map(|variant| {
            let at = variant.fields.iter().rposition(|(_, ty)| ty == part)?;
            Some(matched(
                variant,
                (0..variant.fields.len()).map(|i| if i == at { "inner" } else { "_" }.into()).collect(),
            ))
        }));
        let cases = cases.join(" | ");
        let value = self.leaf(part);
        text += &match self.random.u8(..5) {
            0 => {
                let spare = self.name("v");
                self.declare(&spare, part, true);
                let new = self.name("new");
                let chosen = format!("match &mut {place} {{ {cases} => inner, _ => &mut {spare} }}");
                let other = self.nested(|g| {
                    g.scope.variables.pop();
                    g.leaf(part)
                });
                format!(
                    "let (mut {spare}, {new}): ({part}, {part}) = ({value}, {other}); *({chosen}) = {new};"
                )
            }
            1 => {
                // What a pattern has copied outlasts the variant.
                let other = self.any_variant(choice, 0);
                let kept =
                    format!("match {place} {{ {cases} => {{ {place} = {other}; inner }} _ => {value} }}");
                self.local(part, &kept)
            }
            2 => {
                let cond = self.expression(&Type::Bool, 0);
                let other = self.variant(choice, &mut Self::leaf);
                let old = format!(
                    "{{ let (cond, mut new) = ({cond}, {other}); let old = &mut {place}; if cond {{ std::mem::swap(old, &mut new); }} new }}"
                );
                self.local(&ty, &old)
            }
            _ => self.nested(|g| {
                g.scope.variables.retain(|variable| variable.text != whole.text);
                let inner = g.name("inner");
                // Twice, so that it is drawn often.
                (0..2).for_each(|_| g.declare(&format!("(*{inner})"), part, true));
                let value = g.expression(part, 1);
                let arm = g.arm(1);
                let cases = cases.replace("inner", &inner);
                format!("if let {cases} = &mut {place} {{ *{inner} = {value}; {arm} }}")
            }),
        };
        let anew =
            self.each_variant("old", choice, |_, number, names| built(&choice.variants[number], names));
        let test = format!("{{ let old = {place}; old {} ({anew}) }}", self.pick(&["==", "==", "<=", ">"]));
        Some(format!("{text}\n{}", self.local(&Type::Bool, &test)))
    }

    /// In a function that returns a `Result`, a `?` on one.
    pub fn question(&mut self) -> Option<String> {
        let ty = self.scope.result.clone().filter(|ty| ty.to_string().starts_with("Result"))?;
        let Type::Choice(choice) = &ty else { return None };
        let value = self.expression(&ty, 1);
        Some(self.local(&choice.variants[0].fields[0].1, &format!("{value}?")))
    }
}
