//! Fills in the templates, giving the source of each of glam's topics.

use super::Glam;

const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// The positions that a method such as `zyx` picks, and how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle([u8; 4], u8);

impl Glam {
    /// The structs of all the types.
    pub(in crate::front) fn definitions() -> String {
        Self::all().map(|glam| glam.filled(include_str!("definitions.template"))).collect()
    }

    /// Its own methods and constants.
    pub(in crate::front) fn members(self) -> String {
        let files: &[_] = match self.0 {
            "Quat" => &[include_str!("quaternions.template")],
            _ if self.is_matrix() => &[include_str!("matrices.template")],
            _ if self.is_mask() => &[include_str!("masks.template")],
            _ if self.has("float") => {
                &[include_str!("vectors.template"), include_str!("float_vectors.template")]
            }
            _ => &[include_str!("vectors.template"), include_str!("integer_vectors.template")],
        };
        files.iter().map(|file| self.filled(file)).collect()
    }

    /// Its `impl`s of traits.
    pub(in crate::front) fn impls(self) -> String {
        let tokens = crate::front::standard::sources::OPERATORS.iter().map(|(name, token, _)| {
            let part = self.chosen(include_str!("operators.template"), &[name]);
            part.replace("$Trait", name).replace("$method", &name.to_lowercase()).replace("$op", token)
        });
        self.filled(&tokens.collect::<String>()) + &self.filled(include_str!("impls.template"))
    }

    /// The swizzle of this name, if it has one.
    pub(in crate::front) fn swizzle(self, name: &str) -> Option<Swizzle> {
        let mut swizzle = Swizzle([0; 4], name.len() as u8);
        for (slot, letter) in swizzle.0.iter_mut().zip(name.chars()) {
            *slot = "xyzw"[..self.dimension()].find(letter)? as u8;
        }
        (self.has("vector") && (2..=4).contains(&name.len())).then_some(swizzle)
    }

    /// An `impl` with that one method. There are hundreds, of which a kernel calls a few.
    pub(in crate::front) fn swizzled(self, Swizzle(positions, len): Swizzle) -> String {
        let axes = &positions.map(|position| AXES[usize::from(position)])[..len.into()];
        let result = if axes.len() == self.dimension() { "Self".into() } else { format!("$Vec{len}") };
        let name = axes.concat();
        let fields = axes.join(", self.");
        self.filled(&format!("impl $V {{ fn {name}(self) -> {result} {{ {result}::new(self.{fields}) }} }}"))
    }

    /// What comes before `Vec` in the names of the vectors of its scalar, and that scalar.
    fn scalar(self) -> (&'static str, &'static str) {
        match &self.0[..1] {
            "D" => ("D", "f64"),
            "I" => ("I", "i32"),
            "U" => ("U", "u32"),
            "B" => ("B", "bool"),
            _ => ("", "f32"),
        }
    }

    fn has(self, tag: &str) -> bool {
        let (_, scalar) = self.scalar();
        match tag {
            "matrix" => self.is_matrix(),
            "mask" => self.is_mask(),
            "vector" => self.0.contains("Vec") && !self.is_mask(),
            "float" => scalar.starts_with('f'),
            "integer" => scalar.starts_with(['i', 'u']),
            "simd" => matches!(self.0, "Vec3A" | "Vec4"),
            _ => tag == self.0 || tag == scalar || tag.parse() == Ok(self.dimension()),
        }
    }

    /// The parts of a template that are for this type, given some more tags.
    fn chosen(self, template: &str, more: &[&str]) -> String {
        let holds = |test: &str| {
            let mut tags = test.trim_start_matches('!').split('|');
            tags.any(|tag| more.contains(&tag) || self.has(tag)) != test.starts_with('!')
        };
        let mut text = String::new();
        let mut is_wanted = true;
        for line in template.lines() {
            match line.strip_prefix("// for ") {
                Some(tests) => is_wanted = tests.split(' ').all(holds),
                None if is_wanted && !line.trim_start().starts_with("//") => text.extend([line, "\n"]),
                None => {}
            }
        }
        text
    }

    fn filled(self, template: &str) -> String {
        let (prefix, scalar) = self.scalar();
        let count = self.dimension();
        let field = if self.is_matrix() { format!("Vec{count}") } else { scalar.into() };
        self.repeated(&self.chosen(template, &[]))
            .replace("$Mask", &format!("BVec{count}{}", if self.has("simd") { "A" } else { "" }))
            .replace("$Vec", &format!("{prefix}Vec"))
            .replace("$V", self.0)
            .replace("$T", &field)
            .replace("$N", &count.to_string())
    }

    /// Writes out each `$(…)*`. They do not nest.
    fn repeated(self, template: &str) -> String {
        let mut pieces = template.split("$(");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let mut depth = 0;
            let end = piece.find(|letter| {
                depth += i32::from(letter == '(') - i32::from(letter == ')');
                depth < 0
            });
            let (body, after) = piece.split_at(end.expect("a repetition is closed"));
            let rest = after[1..].trim_start_matches([',', '+', '*', '&', '|']);
            let each = AXES[..self.dimension()].iter().enumerate().map(|(position, axis)| {
                let field = if self.is_matrix() { format!("{axis}_axis") } else { (*axis).into() };
                let body = body.replace("$c", &field).replace("$C", &axis.to_uppercase());
                body.replace("$i", &position.to_string())
            });
            let separator = &after[1..after.len() - rest.len() - 1];
            text += &(Vec::from_iter(each).join(&format!(" {separator} ")) + rest);
        }
        text
    }
}
