//! Validating a JSON value or a reflected value against a shape, reporting every problem.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::de::DeserializeOwned;

use super::{Kind, Node, Shape};
use crate::error::push_report;
use crate::links::Reference;
use crate::reflect::{Key, Value};
use crate::{Error, Problem, Result, suggest};

/// A value that can be validated, and that reports problems at its own location.
pub(super) trait Subject {
    fn kind(&self) -> Kind;
    fn number(&self) -> f64;
    /// A string's contents, or a number's digits.
    fn text(&self) -> Cow<'_, str>;
    /// The value's key in the object that holds it.
    fn key(&self) -> &str;
    /// Calls `visit` with each item or field.
    fn each_part(&self, visit: &mut dyn FnMut(&dyn Subject));
    fn report(&self, message: String);
}

impl Subject for Node<'_> {
    fn kind(&self) -> Kind {
        self.kind()
    }

    fn number(&self) -> f64 {
        self.text().parse().unwrap_or(f64::NAN)
    }

    fn text(&self) -> Cow<'_, str> {
        let text = self.text();
        if self.kind() == Kind::String { super::document::unquoted(text).unwrap_or_default() } else { text.into() }
    }

    fn key(&self) -> &str {
        self.key()
    }

    fn each_part(&self, visit: &mut dyn FnMut(&dyn Subject)) {
        match self.kind() {
            Kind::Array => self.items().for_each(|item| visit(&item)),
            _ => self.fields().iter().for_each(|field| visit(field)),
        }
    }

    fn report(&self, message: String) {
        self.report(message);
    }
}

/// A part of a reflected value.
struct Part<'a> {
    value: &'a Value,
    /// The enclosing part, and this part's key in it.
    within: Option<(&'a Part<'a>, Key<'a>)>,
    problems: &'a RefCell<Vec<Problem>>,
}

impl Subject for Part<'_> {
    #[inline]
    fn kind(&self) -> Kind {
        match self.value {
            Value::Nil => Kind::Null,
            Value::Bool(_) => Kind::Boolean,
            Value::Integer(_) | Value::Number(_) => Kind::Number,
            Value::List(_) | Value::Reference(Reference::Layers(_)) => Kind::Array,
            Value::Text(_) | Value::Reference(_) => Kind::String,
            Value::Table(_) => Kind::Object,
        }
    }

    #[inline]
    fn number(&self) -> f64 {
        self.value.as_number().unwrap_or(f64::NAN)
    }

    fn text(&self) -> Cow<'_, str> {
        match self.value {
            Value::Text(text) => Cow::Borrowed(text),
            Value::Reference(reference) => reference.to_string().into(),
            Value::Integer(whole) => whole.to_string().into(),
            _ => format!("{:?}", self.number()).into(),
        }
    }

    fn key(&self) -> &str {
        if let Some((_, Key::Name(name))) = self.within { name } else { "" }
    }

    fn each_part(&self, visit: &mut dyn FnMut(&dyn Subject)) {
        let items = self.value.items().iter().enumerate().map(|(index, item)| (Key::Index(index), item));
        let fields = self.value.entries().iter().map(|(key, field)| (Key::Name(key.as_str().unwrap_or("")), field));
        for (key, value) in items.chain(fields) {
            visit(&Part { value, within: Some((self, key)), problems: self.problems });
        }
    }

    fn report(&self, message: String) {
        let keys = std::iter::successors(self.within, |(outer, _)| outer.within).map(|(_, key)| key);
        push_report(
            &mut self.problems.borrow_mut(),
            keys.fold(Error::new(message), Error::within).problems()[0].clone(),
        );
    }
}

/// Whether a serde error is about the value's structure, and so only repeats the shape's error in Rust's terms.
pub(super) fn is_about_form(message: &str) -> bool {
    ["invalid ", "unknown ", "missing ", "duplicate ", "trailing ", "number "].iter().any(|it| message.starts_with(it))
}

impl Shape {
    /// Validates a reflected value, and returns every problem.
    pub fn problems(&self, value: &Value) -> Vec<Problem> {
        let problems = RefCell::default();
        self.check(&Part { value, within: None, problems: &problems });
        problems.into_inner()
    }

    /// Deserialises the value as a `T`, validating it against the shape and with `check`, as for a file.
    pub fn read_value<T: DeserializeOwned>(&self, value: &Value, check: fn(&T) -> Result<(), String>) -> Result<T> {
        let mut problems = self.problems(value);
        // Run serde even after a problem, because only it finds names and files that don't exist.
        let read = T::deserialize(value);
        if let (Err(error), false) = (&read, problems.is_empty()) {
            problems.extend(error.problems().iter().filter(|problem| !is_about_form(&problem.message)).cloned());
        }
        Error::unless_empty(problems).and(read).and_then(|data| check(&data).map(|()| data).map_err(Error::new))
    }

    #[inline]
    pub(crate) fn allows_number(&self, number: f64) -> bool {
        let fits = |shape: &Self| shape.accepts(Kind::Number) && shape.need(number).is_none();
        (number as f32).is_finite() && fits(self) && self.only_alternative(Kind::Number).is_none_or(fits)
    }

    /// Whether the shape allows a list of these numbers.
    pub(crate) fn allows_numbers(&self, numbers: &[f32]) -> bool {
        let item = self.only_alternative(Kind::Array).unwrap_or(self).item.as_deref();
        numbers.iter().all(|&number| number.is_finite() && item.is_none_or(|item| item.need(number.into()).is_none()))
    }

    /// Reports every problem with `node`, and returns true if there is none.
    pub(super) fn check(&self, node: &dyn Subject) -> bool {
        let kind = node.kind();
        let fits_an_alternative =
            self.alternatives.is_empty() || self.alternatives.iter().any(|shape| shape.accepts(kind));
        if !self.accepts(kind) || !fits_an_alternative {
            let kinds = self.alternatives.iter().chain([self]).flat_map(|shape| &shape.kinds);
            let mut expected: Vec<String> = kinds.filter(|kind| **kind != Kind::Null).map(Kind::to_string).collect();
            expected.dedup();
            node.report(format!("expected {}, found {kind}", expected.join(" or ")));
            return false;
        }
        let own = match kind {
            Kind::Number => self.check_number(node),
            Kind::String => self.check_choice(node),
            Kind::Array => self.check_items(node),
            Kind::Object => self.check_fields(node),
            Kind::Null | Kind::Boolean => true,
        };
        own & self.only_alternative(kind).is_none_or(|shape| shape.check(node))
    }

    /// The first constraint that a number violates, if any.
    #[inline]
    fn need(&self, value: f64) -> Option<Constraint> {
        if !value.is_finite() || (self.single_precision && (value as f32).is_infinite()) {
            Some(Constraint::Finite)
        } else if self.integer && value.fract() != 0.0 {
            Some(Constraint::Whole)
        } else if let Some(low) = self.at_least.filter(|&low| value < low) {
            Some(Constraint::AtLeast(low))
        } else if let Some(low) = self.above.filter(|&low| value as f32 <= low as f32) {
            Some(Constraint::Above(low))
        } else {
            self.at_most.filter(|&high| value > high).map(Constraint::AtMost)
        }
    }

    fn check_number(&self, node: &dyn Subject) -> bool {
        let Some(need) = self.need(node.number()) else { return true };
        let text = node.text();
        let out_of_range = |range: String| format!("{text:.40} is out of range: it must be {range}");
        node.report(match need {
            Constraint::Whole => format!("expected a whole number, found {text:.40}"),
            Constraint::Finite => out_of_range("a finite number, within ±3.4e38".into()),
            Constraint::AtLeast(low) => out_of_range(format!("at least {low}")),
            Constraint::Above(low) => out_of_range(format!("more than {low}")),
            Constraint::AtMost(high) => out_of_range(format!("at most {high}")),
        });
        false
    }

    fn check_choice(&self, node: &dyn Subject) -> bool {
        if self.choices.is_empty() {
            return true;
        }
        let value = node.text();
        let known = self.choices.iter().any(|choice| *choice == value);
        if !known {
            let hint = suggest(&value, self.choices.iter().map(String::as_str));
            node.report(format!("unknown value `{value:.80}`{hint}"));
        }
        known
    }

    fn check_items(&self, node: &dyn Subject) -> bool {
        if self.item.is_none() && self.max_items.is_none() {
            return true;
        }
        let (mut count, mut sound) = (0, true);
        node.each_part(&mut |item| {
            count += 1;
            sound &= self.item.as_ref().is_none_or(|shape| shape.check(item));
        });
        let (low, high) = (self.min_items.unwrap_or(0), self.max_items.unwrap_or(u64::MAX));
        if !(low..=high).contains(&count) {
            let expected = match self.max_items {
                None => format!("at least {low}"),
                Some(high) if high == low => low.to_string(),
                Some(high) => format!("{low} to {high}"),
            };
            node.report(format!("expected {expected} items, found {count}"));
            return false;
        }
        sound
    }

    fn check_fields(&self, node: &dyn Subject) -> bool {
        if !self.closed && self.fields.is_empty() && self.other_fields.is_none() {
            return true;
        }
        let mut missing: Vec<_> = self.fields.iter().filter(|known| known.required).collect();
        let mut sound = true;
        node.each_part(&mut |field| {
            missing.retain(|known| known.name != field.key());
            match self.field(field.key()).map(|known| &known.shape).or(self.other_fields.as_deref()) {
                Some(shape) => sound &= shape.check(field),
                None if self.closed => {
                    let hint = suggest(field.key(), self.fields.iter().map(|known| known.name.as_str()));
                    field.report(format!("unknown field `{:.80}`{hint}", field.key()));
                    sound = false;
                }
                None => {}
            }
        });
        missing.iter().for_each(|known| node.report(format!("missing field `{}`", known.name)));
        sound && missing.is_empty()
    }
}

/// A constraint on a number.
enum Constraint {
    Finite,
    Whole,
    AtLeast(f64),
    Above(f64),
    AtMost(f64),
}
