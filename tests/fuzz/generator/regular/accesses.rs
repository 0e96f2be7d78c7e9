//! Bodies that read a few elements by strides or across edges, and store what they make of them.

use super::{Kernel, Kind, digest};

/// The number of an item's row, counted through all layers.
const ROW: &str = "(t.z() * t.height() + t.y())";

/// Conditions that hold in all of a row or in none of it.
const ROW_TESTS: [&str; 4] =
    ["t.y() > 0", "t.y() + 1 < t.height()", "t.y() % 2 == 0", "t.y() >= 1 && t.y() < t.height() - 1"];

impl Kernel {
    pub(super) fn reads_and_a_store(&mut self) -> String {
        // A kernel with no wider value may get narrow lanes.
        let is_narrow = ["u8", "i8", "u16", "i16"].contains(&self.element) && self.one_in(2);
        let total = if is_narrow { self.element } else { "u32" };
        let mut text = format!("let mut sum = 0{total};\n");
        // What an item does before it meets an edge must not be done again.
        if self.one_in(8) {
            self.take("counts", "&[AtomicU32]".into(), "&mut own[..]".into(), false);
            text += "counts[t.index()]@count;\n";
        }
        if self.kind == Kind::Edges && self.one_in(2) {
            let radius = self.pick(&["1", "2", "(u % 13) as i32", "(u % 13) as i32", "(u % 4) as i32"]);
            let early = if self.one_in(4) { format!("{} += sum as u32;", self.out()) } else { String::new() };
            let read = self.read(Some("d"), total);
            let mut walk = format!("for d in -radius..=radius {{\n{read}{early}}}\n");
            if self.one_in(3) {
                walk = format!("if {} {{ {walk} }}\n", self.pick(&ROW_TESTS));
            }
            text += &format!("let radius: i32 = {radius};\n{walk}");
        } else {
            (0..self.random.u8(1..4)).for_each(|_| text += &self.read(None, total));
        }
        if self.kind == Kind::Coordinates {
            // The index is needed again in another phase.
            let steps = self.random.u32(..2);
            let kept = self.index("t.x()", None, steps).number();
            let read = self.flat("kept as usize % t.count()", "count");
            let read = digest(&read, self.element);
            text += &format!("let kept = {kept};\n@sync\nsum += (kept ^ {read}) as {total};\n");
        }
        // With little arithmetic, a kernel that gathers or scatters would run on the scalar lane.
        text + "sum = (sum ^ sum >> 5) * 109;\nsum = (sum ^ sum >> 3) * 57;\n" + &self.store(is_narrow)
    }

    /// A condition that leaves some lanes idle.
    fn mask(&mut self) -> String {
        match self.random.u8(..3) {
            0 => format!("{} % 3 != 0", self.datum()),
            _ => self
                .pick(&["t.x() >= u as usize", "t.x() + 2 < t.width()", "t.index() < 2 * u as usize"])
                .into(),
        }
    }

    /// A statement that adds an element, or an index itself, to `sum`, whose type is `total`.
    fn read(&mut self, offset: Option<&str>, total: &str) -> String {
        let steps = self.random.u32(..4).saturating_sub(u32::from(offset.is_some()));
        let (value, ty) = match self.random.u8(..10) {
            0..8 if self.kind == Kind::Strides => (self.strided(), self.element),
            0 => (self.index("t.x()", offset, steps + 1).number(), "u32"),
            1..3 => {
                let index = self.index("t.index()", offset, steps);
                let access = self.flat("$i", "count");
                (self.within(index, "t.count()", &access), self.element)
            }
            3..8 => {
                let row =
                    self.pick(&[ROW, ROW, "$r.saturating_sub(1)", "(($r + 1) % (t.height() * t.depth()))"]);
                let index = self.index("t.x()", offset, steps);
                let access = self.flat(&format!("{} * t.width() + $i", row.replace("$r", ROW)), "count");
                (self.within(index, "t.width()", &access), self.element)
            }
            _ => {
                let index = self.index("t.x()", offset, steps / 2);
                let array = self.array();
                (self.within(index, &format!("{}usize", self.array_len), &array), self.element)
            }
        };
        let value = if ty == total { value } else { format!("{} as {total}", digest(&value, ty)) };
        let statement = format!("sum = sum * 31 + {value};");
        if self.one_in(5) { format!("if {} {{ {statement} }}\n", self.mask()) } else { statement + "\n" }
    }

    /// An element whose index is a multiple of the item's. The slice ends with the furthest that any read needs.
    fn strided(&mut self) -> String {
        let stride = self.pick(&[1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 8]);
        let first = self.random.usize(..4);
        let len = format!("{stride} * (count - 1) + {first} + 1");
        let (guard, item) = match self.random.u8(..8) {
            0 | 1 => (None, "(t.count() - 1 - t.index())"),
            2 => (None, "(t.y() * t.width() + t.width() - 1 - t.x())"),
            // The indices of idle lanes wrap, or are past the end.
            3 => (Some("t.index() >= u as usize"), "(t.index() - u as usize)"),
            4 => (Some("t.index() + (u as usize) < t.count()"), "(t.index() + u as usize)"),
            _ => (None, self.pick(&["t.index()", "t.index()", "t.x()"])),
        };
        let access = match self.random.u8(..6) {
            0 => self.flat(&format!("({item} as i32 * {stride} + {first}) as usize"), &len),
            1 => self.flat(&format!("({item} as u32 * {stride} + {first}) as usize"), &len),
            2 if self.parameters.iter().all(|parameter| parameter.name != "tuples") => {
                let tuples =
                    format!("{}.as_chunks::<{stride}>().0", self.numbers(&format!("{stride} * count")));
                self.take("tuples", format!("&[[{}; {stride}]]", self.element), tuples, false);
                format!("tuples[{item}][{} % {stride}]", self.pick(&["1", "2", "u as usize"]))
            }
            _ => self.flat(&format!("{stride} * {item} + {first}"), &len),
        };
        match guard {
            Some(guard) => format!("(if {guard} {{ {access} }} else {{ 3 as {} }})", self.element),
            None => access,
        }
    }

    /// Element `$i` of an array that all items of a row share: in a slice, in a struct, or passed by value.
    fn array(&mut self) -> String {
        let element = self.element;
        let len = self.array_len;
        let arrays = format!("crate::data::NUMBERS.{element}.as_chunks::<{len}>().0");
        match self.random.u8(..4) {
            0 => {
                self.take("taps", format!("[{element}; {len}]"), format!("{arrays}[1]"), false);
                "taps[$i]".into()
            }
            1 => {
                let records =
                    format!("&[2, 3].map(|i| Record {{ tag: {arrays}[0][i], values: {arrays}[i] }})[..]");
                self.take("records", "&[Record]".into(), records, false);
                "records[t.y() % 2].values[$i]".into()
            }
            _ => {
                self.take("w", format!("&[[{element}; {len}]]"), format!("&{arrays}[..extent[1]]"), false);
                format!("w[{ROW}][$i]")
            }
        }
    }

    /// A statement that stores `sum` where no other item does.
    fn store(&mut self, is_narrow: bool) -> String {
        let element = self.element;
        let is_plain = !self.one_in(3) && (self.kind != Kind::Strides || self.one_in(3));
        let (guard, place, value) = if is_plain && is_narrow {
            let numbers = format!("{}.as_flattened_mut()", self.cells(1));
            (None, self.own("cells", "&mut ", element, numbers), "sum".into())
        } else if is_plain {
            (None, self.out(), "sum".into())
        } else {
            let (guard, place) = self.place_in_cells();
            (guard, place, if is_narrow { "sum".into() } else { format!("(sum ^ sum >> 16) as {element}") })
        };
        let statement = format!("{place} {} {value};", self.pick(&["=", "=", "+="]));
        match guard.or_else(|| self.one_in(5).then(|| self.mask())) {
            Some(guard) => format!("if {guard} {{ {statement} }}"),
            None => statement,
        }
    }

    /// An element of a `&mut [T]`, and any condition that it needs.
    fn place_in_cells(&mut self) -> (Option<String>, String) {
        let element = self.element;
        let len = self.array_len;
        let stride = self.pick(&[1, 2, 2, 3, 4, 5]);
        let numbers = format!("{}.as_flattened_mut()", self.cells(stride));
        if self.one_in(4) {
            let arrays = format!("{numbers}.as_chunks_mut::<{len}>().0");
            self.take("cells", format!("&mut [[{element}; {len}]]"), arrays, false);
            let column = if self.one_in(3) { format!("{len} - 1 - t.x()") } else { "t.x()".into() };
            return (
                Some(format!("t.x() < {len} && {ROW} < cells.len()")),
                format!("cells[{ROW}][{column}]"),
            );
        }
        self.take("cells", format!("&mut [{element}]"), numbers, false);
        let (guard, item) = self.pick(&[
            (None, "t.index()"),
            (None, "t.index()"),
            (None, "(t.count() - 1 - t.index())"),
            (None, "((t.index() + u as usize) % t.count())"),
            (Some("t.index() >= u as usize"), "(t.index() - u as usize)"),
            (Some("t.index() + (u as usize) < t.count()"), "(t.index() + u as usize)"),
        ]);
        (guard.map(String::from), format!("cells[{stride} * {item} + {}]", self.random.usize(..stride)))
    }
}
