//! Turns tokens into a syntax tree. Names and opcodes are left for `declare` and `decode` to check.

use crate::LoadError;
use crate::lexer::{Token, is_identifier, tokenize};
use crate::program::BlockLimit;
use crate::types::{Kind, Type};

/// A whole file.
pub(crate) struct Source<'a> {
    pub(crate) version: (u32, u32),
    pub(crate) target: u32,
    pub(crate) tables: Vec<Initialized<'a>>,
    pub(crate) entries: Vec<Entry<'a>>,
}

/// `.align 8 .b32 name[4]`, after a state space.
pub(crate) struct Array<'a> {
    pub(crate) alignment: u32,
    pub(crate) ty: Type,
    pub(crate) name: Token<'a>,
    pub(crate) length: u32,
}

/// An array, and the values in braces after it.
pub(crate) struct Initialized<'a> {
    pub(crate) array: Array<'a>,
    pub(crate) values: Vec<u64>,
}

/// A kernel.
pub(crate) struct Entry<'a> {
    pub(crate) name: Token<'a>,
    pub(crate) parameters: Vec<(Token<'a>, Type)>,
    pub(crate) block_limit: Option<BlockLimit>,
    pub(crate) body: Vec<Statement<'a>>,
}

pub(crate) enum Statement<'a> {
    /// `.reg .b32 %r<4>;` declares `%r0` to `%r3`.
    Registers {
        prefix: Token<'a>,
        ty: Type,
        count: u32,
    },
    Local(Array<'a>),
    Shared(Array<'a>),
    Label(Token<'a>),
    Instruction(Written<'a>),
}

/// An instruction as it is written.
pub(crate) struct Written<'a> {
    /// A predicate, and the value at which the instruction runs.
    pub(crate) guard: Option<(&'a str, bool)>,
    pub(crate) opcode: Token<'a>,
    pub(crate) operands: Vec<Operand<'a>>,
}

pub(crate) enum Operand<'a> {
    Name(&'a str),
    Literal(Literal),
    Address { base: &'a str, offset: i32 },
    Vector(Vec<Operand<'a>>),
}

/// The bits of an immediate.
#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Integer(u64),
    F32(u32),
    F64(u64),
}

pub(crate) fn parse(text: &str) -> Result<Source<'_>, LoadError> {
    let tokens = tokenize(text)?;
    let mut parser = Parser { rest: &tokens, line: 1 };
    parser.expect(".version")?;
    let version = parser.take("a version from 6.0 to 8.8", |word| {
        let (major, minor) = word.split_once('.')?;
        let version = (major.parse().ok()?, minor.parse().ok()?);
        matches!(version, (6, 0..=5) | (7 | 8, 0..=8)).then_some(version)
    })?;
    parser.expect(".target")?;
    let target = parser.take("a target that this version has", |word| {
        let target = word.strip_prefix("sm_")?.parse().ok()?;
        (first_version_with(target)? <= version).then_some(target)
    })?;
    parser.expect(".address_size")?;
    parser.expect("64")?;
    let mut tables = Vec::new();
    while parser.eat(".global") {
        tables.push(parser.initialized()?);
    }
    let mut entries = Vec::new();
    while !parser.rest.is_empty() {
        entries.push(parser.entry()?);
    }
    Ok(Source { version, target, tables, entries })
}

/// The oldest version, of those accepted, in which a target exists.
fn first_version_with(target: u32) -> Option<(u32, u32)> {
    Some(match target {
        50 | 52 | 53 | 60 | 61 | 62 | 70 => (6, 0),
        72 => (6, 1),
        75 => (6, 3),
        80 => (7, 0),
        86 => (7, 1),
        87 => (7, 4),
        89 | 90 => (7, 8),
        100 | 101 => (8, 6),
        120 => (8, 7),
        103 | 121 => (8, 8),
        _ => return None,
    })
}

struct Parser<'t, 'a> {
    rest: &'t [Token<'a>],
    /// The line of the last token taken.
    line: usize,
}

impl<'a> Parser<'_, 'a> {
    fn entry(&mut self) -> Result<Entry<'a>, LoadError> {
        self.expect(".visible")?;
        self.expect(".entry")?;
        let name = self.identifier()?;
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            parser.expect(".param")?;
            let ty = parser.ty("a parameter type", |ty| ty != Type::Pred)?;
            Ok((parser.identifier()?, ty))
        })?;
        let block_limit = if self.eat(".maxntid") {
            Some(BlockLimit::AtMost(self.extents()?))
        } else if self.eat(".reqntid") {
            Some(BlockLimit::Exactly(self.extents()?))
        } else {
            None
        };
        self.expect("{")?;
        let mut body = Vec::new();
        while !self.eat("}") {
            body.push(self.statement()?);
        }
        Ok(Entry { name, parameters, block_limit, body })
    }

    fn initialized(&mut self) -> Result<Initialized<'a>, LoadError> {
        let array = self.array()?;
        self.expect("=")?;
        self.expect("{")?;
        let values = self.list("}", |parser| parser.take("an unsigned integer", integer))?;
        self.expect(";")?;
        Ok(Initialized { array, values })
    }

    fn array(&mut self) -> Result<Array<'a>, LoadError> {
        self.expect(".align")?;
        let alignment = self.count()?;
        let ty = self.ty("a bit type, such as `.b8`", |ty| ty.kind() == Kind::Bits)?;
        let name = self.identifier()?;
        self.expect("[")?;
        let length = self.count()?;
        self.expect("]")?;
        if length == 0 {
            return Err(LoadError::new(self.line, "an array cannot be empty"));
        }
        Ok(Array { alignment, ty, name, length })
    }

    fn extents(&mut self) -> Result<[u32; 3], LoadError> {
        let mut extents = [self.count()?, 1, 1];
        for extent in &mut extents[1..] {
            if self.eat(",") {
                *extent = self.count()?;
            }
        }
        if extents.contains(&0) {
            return Err(LoadError::new(self.line, "a block cannot be empty"));
        }
        Ok(extents)
    }

    fn statement(&mut self) -> Result<Statement<'a>, LoadError> {
        if self.eat(".reg") {
            let ty = self.ty("`.pred` or a type of 32 or 64 bits", |ty| !matches!(ty.bits(), 8 | 16))?;
            let prefix = self.identifier()?;
            self.expect("<")?;
            let count = self.count()?;
            self.expect(">")?;
            self.expect(";")?;
            return Ok(Statement::Registers { prefix, ty, count });
        }
        if self.eat(".local") {
            let array = self.array()?;
            self.expect(";")?;
            return Ok(Statement::Local(array));
        }
        if self.eat(".shared") {
            let array = self.array()?;
            self.expect(";")?;
            return Ok(Statement::Shared(array));
        }
        if self.rest.get(1).is_some_and(|token| token.text == ":") {
            let label = self.identifier()?;
            self.expect(":")?;
            return Ok(Statement::Label(label));
        }
        let mut guard = None;
        if self.eat("@") {
            let runs_at = !self.eat("!");
            guard = Some((self.identifier()?.text, runs_at));
        }
        let opcode = self.word("an instruction", |word| word.starts_with(char::is_alphabetic))?;
        let operands = self.list(";", Self::operand)?;
        Ok(Statement::Instruction(Written { guard, opcode, operands }))
    }

    fn operand(&mut self) -> Result<Operand<'a>, LoadError> {
        if self.eat("{") {
            return self.list("}", Self::scalar).map(Operand::Vector);
        }
        if !self.eat("[") {
            return self.scalar();
        }
        let base = self.identifier()?.text;
        let mut offset = 0;
        if self.eat("+") {
            let sign = if self.eat("-") { -1 } else { 1 };
            offset = self.take("an offset that fits 32 signed bits", |word| {
                i32::try_from(sign * i128::from(integer(word)?)).ok()
            })?;
        }
        self.expect("]")?;
        Ok(Operand::Address { base, offset })
    }

    fn scalar(&mut self) -> Result<Operand<'a>, LoadError> {
        if self.eat("-") {
            let magnitude = self.take("an integer", integer)?;
            return Ok(Operand::Literal(Literal::Integer(magnitude.wrapping_neg())));
        }
        self.take("an operand", |word| {
            if word.starts_with(|c: char| c.is_ascii_alphabetic() || "_$%".contains(c)) {
                Some(Operand::Name(word))
            } else {
                literal(word).map(Operand::Literal)
            }
        })
    }

    /// Items with commas between them, up to and including `end`.
    fn list<T>(
        &mut self,
        end: &str,
        item: impl Fn(&mut Self) -> Result<T, LoadError>,
    ) -> Result<Vec<T>, LoadError> {
        if self.eat(end) {
            return Ok(Vec::new());
        }
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        self.expect(end)?;
        Ok(items)
    }

    fn ty(&mut self, expected: &str, allowed: fn(Type) -> bool) -> Result<Type, LoadError> {
        self.take(expected, |word| Type::named(word.strip_prefix('.')?).filter(|&ty| allowed(ty)))
    }

    fn count(&mut self) -> Result<u32, LoadError> {
        self.take("a count", |word| integer(word)?.try_into().ok())
    }

    fn identifier(&mut self) -> Result<Token<'a>, LoadError> {
        self.word("a name", is_identifier)
    }

    fn word(&mut self, expected: &str, allowed: fn(&str) -> bool) -> Result<Token<'a>, LoadError> {
        let text = self.take(expected, |word| allowed(word).then_some(word))?;
        Ok(Token { text, line: self.line })
    }

    fn expect(&mut self, text: &str) -> Result<(), LoadError> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.advance(|word| (word == text).then_some(())).is_some()
    }

    fn take<T>(&mut self, expected: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T, LoadError> {
        self.advance(read).ok_or_else(|| self.unexpected(expected))
    }

    /// Moves past the next token if `read` makes something of it.
    fn advance<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let (token, rest) = self.rest.split_first()?;
        let value = read(token.text)?;
        (self.rest, self.line) = (rest, token.line);
        Some(value)
    }

    fn unexpected(&self, expected: &str) -> LoadError {
        match self.rest.first() {
            Some(Token { text, line }) => {
                LoadError::new(*line, format!("expected {expected}, found `{text}`"))
            }
            None => LoadError::new(self.line, format!("expected {expected}, found the end of the text")),
        }
    }
}

fn literal(word: &str) -> Option<Literal> {
    match word.split_at_checked(2) {
        Some(("0f" | "0F", bits)) if bits.len() == 8 => u32::from_str_radix(bits, 16).ok().map(Literal::F32),
        Some(("0d" | "0D", bits)) if bits.len() == 16 => u64::from_str_radix(bits, 16).ok().map(Literal::F64),
        _ => integer(word).map(Literal::Integer),
    }
}

/// As in C, a leading zero makes a number octal.
fn integer(word: &str) -> Option<u64> {
    let (digits, radix) = match word.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        _ if word.starts_with('0') => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
