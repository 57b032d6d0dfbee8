//! What follows the threads: `locations`, `filter` and the final condition.

use super::{Parser, Result, is_name};
use crate::Note;
use crate::condition::{Location, Proposition, Quantifier, address_of};

impl Parser<'_> {
    pub(super) fn final_clauses(&mut self) -> Result<()> {
        loop {
            if self.eat("locations") {
                self.expect("[")?;
                while !self.eat("]") {
                    let location = self.location()?;
                    self.test.listed.push(location);
                    self.eat_any(&[";", ","]);
                }
            } else if self.test.filter.is_none() && self.eat("filter") {
                self.test.filter = Some(self.proposition()?);
            } else {
                break;
            }
        }
        if !self.peek().is_empty() {
            self.test.quantifier = self.quantifier()?;
            self.test.condition = self.proposition()?;
            self.eat(";");
        }
        if !self.peek().is_empty() {
            return Err(self.expected("the end of the file"));
        }

        let test = &self.test;
        let filtered = test.filter.iter().flat_map(Proposition::locations);
        let mut observed: Vec<_> = filtered.chain(test.shown()).collect();
        observed.sort_by_cached_key(|&location| match location {
            Location::Register { thread, register } => (thread, &test.threads[thread].registers[register], 0),
            Location::Address { thread, variable } => (thread, &test.variables[variable].name, 0),
            Location::Memory { variable, index } => (usize::MAX, &test.variables[variable].name, index),
        });
        observed.dedup();
        self.test.observed = observed;
        Ok(())
    }

    /// Propositions about what the test observes, each ended by `;` or the end of the text.
    pub(super) fn state(&mut self) -> Result<Proposition> {
        let mut parts = vec![self.proposition()?];
        while self.eat(";") && !self.peek().is_empty() {
            parts.push(self.proposition()?);
        }
        if !self.peek().is_empty() {
            return Err(self.expected("`;`"));
        }
        let state = Proposition::All(parts);
        match state.locations().into_iter().find(|location| !self.test.observed.contains(location)) {
            Some(location) => Err(self.error(format!("the test does not observe {}", self.test.name_of(location)))),
            None => Ok(state),
        }
    }

    fn quantifier(&mut self) -> Result<Quantifier> {
        if self.eat_any(&["~", "not", "!"]) {
            self.expect("exists").map(|()| Quantifier::NotExists)
        } else if self.eat("exists") {
            Ok(Quantifier::Exists)
        } else if self.eat("forall") {
            Ok(Quantifier::ForAll)
        } else {
            Err(self.expected("a thread, `locations`, `filter`, `exists`, `~exists` or `forall`"))
        }
    }

    fn proposition(&mut self) -> Result<Proposition> {
        self.nested(|parser| {
            let conjunction = |parser: &mut Self| parser.joined(&["/\\", "&&"], Proposition::All, Self::literal);
            let left = parser.joined(&["\\/", "||"], Proposition::Any, conjunction)?;
            if !parser.eat("=>") {
                return Ok(left);
            }
            Ok(Proposition::Any(vec![Proposition::Not(left.into()), parser.proposition()?]))
        })
    }

    fn joined(
        &mut self,
        separators: &[&str],
        join: fn(Vec<Proposition>) -> Proposition,
        part: fn(&mut Self) -> Result<Proposition>,
    ) -> Result<Proposition> {
        let mut parts = vec![part(self)?];
        while self.eat_any(separators) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn literal(&mut self) -> Result<Proposition> {
        if self.eat_any(&["~", "not", "!"]) {
            Ok(Proposition::Not(self.nested(Self::literal)?.into()))
        } else if self.eat("(") {
            let inner = self.proposition()?;
            self.expect(")")?;
            Ok(inner)
        } else if let Some(truth) = self.eat_with(|text| text.to_ascii_lowercase().parse().ok()) {
            Ok(Proposition::Constant(truth))
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Proposition> {
        let left = self.location()?;
        let negated = self.eat("!=");
        if !negated && !self.eat("==") {
            self.expect("=")?;
        }
        let names_variable = self.find_variable(self.peek()).is_some();
        let equality = if matches!(left, Location::Address { .. }) && (self.eat("&") || is_name(self.peek())) {
            Proposition::Is(left, address_of(self.variable()?))
        } else if names_variable || self.peek() == "[" || self.token(1).text == ":" {
            Proposition::Same(left, self.location()?)
        } else {
            Proposition::Is(left, self.integer()?)
        };
        Ok(if negated { Proposition::Not(equality.into()) } else { equality })
    }

    /// `0:r`, `x`, `[x]` or `x[1]`.
    fn location(&mut self) -> Result<Location> {
        if self.token(1).text == ":" {
            return self.thread_location();
        }
        let bracketed = self.eat("[");
        let (variable, mut index) = (self.variable()?, 0);
        if self.eat("[") {
            index = self.index(self.test.variables[variable].initial.len(), "this index")?;
            self.expect("]")?;
        }
        if bracketed {
            self.expect("]")?;
        }
        Ok(Location::Memory { variable, index })
    }

    fn thread_location(&mut self) -> Result<Location> {
        let thread = self.thread()?;
        self.expect(":")?;
        let name = self.name()?;
        if let Some(register) = self.find_register(thread, name) {
            Ok(Location::Register { thread, register })
        } else if let Some(parameter) = self.find_parameter(thread, name) {
            self.note(Note::Address { thread, name: name.to_owned() });
            Ok(Location::Address { thread, variable: parameter.variable })
        } else {
            Err(self.error(format!("P{thread} has no register `{name}`")))
        }
    }

    fn variable(&mut self) -> Result<usize> {
        let name = self.name()?;
        self.find_variable(name).ok_or_else(|| self.error(format!("there is no variable `{name}`")))
    }
}
