//! The initial state, the threads' headers, and where threads and variables live.

use std::ops::Range;

use wavetank_core::legalizer::Spaces;

use super::{MAX_ITEMS, MAX_THREADS, ParseError, Parser, Result, thread_number};
use crate::{Note, Parameter, Place, Thread, Variable};

/// What the words before a declared name say.
#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    space: Option<Spaces>,
    coarse: bool,
    pub flat: bool,
    pub volatile: bool,
}

/// `0:r = 1` in the initial state.
pub struct Preset<'a> {
    pub thread: usize,
    pub register: &'a str,
    pub value: i32,
    line: u32,
}

impl<'a> Parser<'a> {
    /// An access needs its variable's space, which any thread's header can change, so bodies are read last.
    pub(super) fn variables_and_threads(&mut self) -> Result<()> {
        let presets = if self.eat("{") { self.initial_state()? } else { Vec::new() };
        let mut bodies = Vec::new();
        while bodies.is_empty() || thread_number(self.peek()).is_some() {
            self.thread_header()?;
            bodies.push(self.skip_body()?);
        }
        if let Some(&Preset { thread, line, .. }) = presets.iter().find(|preset| preset.thread >= bodies.len()) {
            return Err(ParseError { line, cause: format!("there is no thread {thread}") });
        }
        if self.eat_any(&["scopeTree", "scopes"]) {
            self.eat(":");
            self.scope_tree(Place::default(), &mut 0)?;
        }
        self.settle_spaces(&bodies);

        let end = self.at;
        let mut labels = Vec::new();
        for (thread, body) in bodies.iter().enumerate() {
            self.at = body.start;
            labels.push(self.thread_body(thread, &presets)?);
        }
        self.at = end;
        self.note_placement(&labels);
        Ok(())
    }

    /// Reads a type, if one comes next.
    pub(super) fn qualifiers(&mut self) -> Result<Option<Qualifiers>> {
        let start = self.at;
        let mut qualifiers = Qualifiers::default();
        loop {
            let word = self.peek().to_ascii_lowercase();
            match word.trim_start_matches("__").trim_start_matches("atomic_") {
                "global" | "global_fga" | "global_fgb" | "constant" => qualifiers.space = Some(Spaces::GLOBAL),
                "local" => qualifiers.space = Some(Spaces::LDS),
                "generic" => qualifiers.flat = true,
                "coarse_grained" => qualifiers.coarse = true,
                "volatile" => qualifiers.volatile = true,
                "int" | "signed" | "const" | "private" | "restrict" | "_atomic" => {}
                "flag" if word == "atomic_flag" => {}
                "uint" | "unsigned" | "long" | "ulong" | "bool" | "size_t" => self.note(Note::ReadAsInt(word)),
                "float" | "double" | "half" | "char" | "uchar" | "short" | "ushort" => {
                    return Err(self.expected("an integer type of at least 32 bits"));
                }
                _ => return Ok((self.at > start).then_some(qualifiers)),
            }
            self.at += 1;
        }
    }

    /// The variable of this name, made if it is new. Until `settle_spaces`, its space is all that it was declared in.
    fn declare_variable(&mut self, name: &str, qualifiers: Qualifiers) -> Result<usize> {
        let variable = self.find_variable(name).unwrap_or(self.test.variables.len());
        if variable == MAX_ITEMS {
            return Err(self.error(format!("a test has at most {MAX_ITEMS} variables")));
        } else if variable == self.test.variables.len() {
            let (name, space) = (name.to_owned(), Spaces::empty());
            self.test.variables.push(Variable { name, space, coarse: false, initial: vec![0], users: Vec::new() });
        }
        self.test.variables[variable].space |= qualifiers.space.unwrap_or(Spaces::empty());
        self.test.variables[variable].coarse |= qualifiers.coarse;
        Ok(variable)
    }

    fn initial_state(&mut self) -> Result<Vec<Preset<'a>>> {
        let mut presets = Vec::new();
        while !self.eat("}") {
            let qualifiers = self.qualifiers()?.unwrap_or_default();
            if self.token(1).text == ":" {
                let line = self.line();
                let thread = self.eat_with(thread_number).ok_or_else(|| self.expected("a thread's number"))?;
                self.expect(":")?;
                let register = self.name()?;
                let value = if self.eat("=") { self.integer()? } else { 0 };
                presets.push(Preset { thread, register, value, line });
            } else {
                self.initial_variable(qualifiers)?;
            }
            if !self.eat_any(&[";", ","]) && self.peek() != "}" {
                return Err(self.expected("`;`"));
            }
        }
        self.eat(";");
        Ok(presets)
    }

    /// `x = 1`, `[x] = 1` or `x[2] = {1, 2}`.
    fn initial_variable(&mut self, qualifiers: Qualifiers) -> Result<()> {
        let bracketed = self.eat("[");
        let name = self.name()?;
        if self.find_variable(name).is_some() {
            return Err(self.error(format!("`{name}` is initialised twice; an array is `{name}[2] = {{1, 2}}`")));
        }
        let variable = self.declare_variable(name, qualifiers)?;
        let mut length = Some(1);
        if bracketed {
            self.expect("]")?;
        } else if self.eat("[") {
            length = if self.peek() == "]" { None } else { Some(self.index(MAX_ITEMS + 1, "an array's length")?) };
            self.expect("]")?;
        }
        let mut values = Vec::new();
        if self.eat("=") {
            if self.eat("{") {
                while !self.eat("}") {
                    values.push(self.integer()?);
                    self.eat(",");
                }
            } else if length != Some(1) {
                return Err(self.expected("`{`"));
            } else if self.eat("ATOMIC_VAR_INIT") {
                self.expect("(")?;
                values.push(self.integer()?);
                self.expect(")")?;
            } else {
                values.push(self.integer()?);
            }
        }
        let length = length.unwrap_or(values.len().min(MAX_ITEMS));
        if length == 0 || values.len() > length {
            return Err(self.error(format!("`{name}` has {length} elements and {} values", values.len())));
        }
        values.resize(length, 0);
        self.test.variables[variable].initial = values;
        Ok(())
    }

    fn thread_header(&mut self) -> Result<()> {
        let number = self.test.threads.len();
        self.expect(&format!("P{number}"))?;
        if number == MAX_THREADS {
            return Err(self.error(format!("a test has at most {MAX_THREADS} threads")));
        }
        let place = if self.eat("@") { self.place()? } else { Place::default() };
        let mut siblings = self.test.threads.iter().filter(|other| other.place.same_workgroup(place));
        if siblings.any(|sibling| sibling.place.cluster != place.cluster) {
            return Err(self.error(format!("workgroup {} is in two clusters", place.workgroup)));
        }
        self.test.threads.push(Thread { place, parameters: Vec::new(), registers: Vec::new(), body: Vec::new() });
        self.expect("(")?;
        self.eat("void");
        while !self.eat(")") {
            let qualifiers = self.qualifiers()?.ok_or_else(|| self.expected("a parameter such as `global int* x`"))?;
            self.expect("*")?;
            self.qualifiers()?;
            let name = self.name()?;
            if self.find_parameter(number, name).is_some() {
                return Err(self.error(format!("P{number} has two parameters named `{name}`")));
            }
            let variable = self.declare_variable(name, qualifiers)?;
            let Qualifiers { flat, volatile, .. } = qualifiers;
            self.test.threads[number].parameters.push(Parameter { variable, flat, volatile });
            if self.peek() != ")" {
                self.expect(",")?;
            }
        }
        Ok(())
    }

    /// `sg 0, wg 1, cl 0, dev 0`, each part optional.
    fn place(&mut self) -> Result<Place> {
        let mut place = Place::default();
        loop {
            let level = self.name()?.to_ascii_lowercase();
            let number = self.index(1 << 16, "a place's number")? as u32;
            if !set_level(&mut place, &level, number) {
                return Err(self.error(format!("expected `sg`, `wg`, `cl` or `dev`, found `{level}`")));
            }
            if !self.eat(",") {
                return Ok(place);
            }
        }
    }

    /// herd's `(device (work_group P0 P1) (work_group P2))`. Each bracket gets a number of its own.
    fn scope_tree(&mut self, mut place: Place, brackets: &mut u32) -> Result<()> {
        self.expect("(")?;
        let level = self.name()?.to_ascii_lowercase();
        let is_frame = matches!(&*level, "system" | "all_svm_devices" | "work_item" | "wi");
        if !is_frame && !set_level(&mut place, &level, *brackets) {
            return Err(self.error(format!("`{level}` is not a level of the scope tree")));
        }
        *brackets += 1;
        while !self.eat(")") {
            if self.peek() == "(" {
                self.nested(|parser| parser.scope_tree(place, brackets))?;
            } else {
                let thread = self.thread()?;
                self.test.threads[thread].place = place;
            }
        }
        Ok(())
    }

    /// The number of a thread that exists.
    pub(super) fn thread(&mut self) -> Result<usize> {
        let threads = self.test.threads.len();
        let thread = self.eat_with(|text| thread_number(text).filter(|&thread| thread < threads));
        thread.ok_or_else(|| self.expected(&format!("a thread from 0 to {}", threads - 1)))
    }

    fn skip_body(&mut self) -> Result<Range<usize>> {
        let (start, line) = (self.at, self.line());
        self.expect("{")?;
        let mut open = 1;
        while open > 0 {
            match self.peek() {
                "" => return Err(ParseError { line, cause: "this thread's `{` is never closed".to_owned() }),
                "{" => open += 1,
                "}" => open -= 1,
                _ => {}
            }
            self.at += 1;
        }
        Ok(start..self.at)
    }

    fn settle_spaces(&mut self, bodies: &[Range<usize>]) {
        for variable in 0..self.test.variables.len() {
            let Variable { name, space: declared, .. } = self.test.variables[variable].clone();
            let uses = |&thread: &usize| {
                let named = self.tokens[bodies[thread].clone()].iter().any(|token| token.text == name);
                named && self.find_parameter(thread, &name).is_some()
            };
            let users: Vec<usize> = (0..bodies.len()).filter(uses).collect();
            let place = |thread: usize| self.test.threads[thread].place;
            let mut space = Spaces::GLOBAL;
            if declared == Spaces::GLOBAL | Spaces::LDS {
                self.note(Note::LocalAndGlobal(name));
            } else if declared == Spaces::LDS {
                if users.iter().any(|&user| !place(user).same_workgroup(place(users[0]))) {
                    self.note(Note::LocalAcrossWorkgroups(name));
                } else if !users.is_empty() {
                    space = Spaces::LDS;
                }
            }
            let variable = &mut self.test.variables[variable];
            (variable.space, variable.users) = (space, users);
        }
    }

    fn note_placement(&mut self, barrier_labels: &[Vec<&str>]) {
        for (second, labels) in barrier_labels.iter().enumerate() {
            if self.test.shares_wave(second) {
                self.note(Note::SharedSubGroup);
            }
            let differs = |&first: &usize| {
                self.test.threads[first].place.same_workgroup(self.test.threads[second].place)
                    && barrier_labels[first].iter().zip(labels).any(|(ours, theirs)| ours != theirs)
            };
            if let Some(first) = (0..second).find(differs) {
                self.note(Note::BarrierLabels(first, second));
            }
        }
    }
}

/// Whether `level` names a part of a place.
fn set_level(place: &mut Place, level: &str, number: u32) -> bool {
    match level {
        "sg" | "sub_group" => place.wave = Some(number),
        "wg" | "work_group" => place.workgroup = number,
        "cl" | "cluster" => place.cluster = Some(number),
        "dev" | "device" => place.device = number,
        _ => return false,
    }
    true
}
