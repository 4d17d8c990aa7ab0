//! Checking a value against a shape, reporting every fault.

use super::{Kind, Node, Shape};
use crate::suggest;

impl Shape {
    /// Reports all that is wrong with `node` to its document, and says whether all was well.
    pub(super) fn check(&self, node: &Node) -> bool {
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
            Kind::Number => self.check_number(node.text()).map_err(|message| node.report(message)).is_ok(),
            Kind::String => self.check_choice(node),
            Kind::Array => self.check_items(node),
            Kind::Object => self.check_fields(node),
            Kind::Null | Kind::Boolean => true,
        };
        own & self.only_alternative(kind).is_none_or(|shape| shape.check(node))
    }

    fn check_number(&self, text: &str) -> Result<(), String> {
        let value: f64 = text.parse().unwrap_or(f64::NAN);
        let needs = if !value.is_finite() || (self.single_precision && (value as f32).is_infinite()) {
            "a finite number, within ±3.4e38".into()
        } else if self.integer && value.fract() != 0.0 {
            return Err(format!("expected a whole number, found {text:.40}"));
        } else if let Some(low) = self.at_least.filter(|&low| value < low) {
            format!("at least {low}")
        } else if let Some(low) = self.above.filter(|&low| value as f32 <= low as f32) {
            format!("more than {low}")
        } else if let Some(high) = self.at_most.filter(|&high| value > high) {
            format!("at most {high}")
        } else {
            return Ok(());
        };
        Err(format!("{text:.40} is out of range: it must be {needs}"))
    }

    fn check_choice(&self, node: &Node) -> bool {
        if self.choices.is_empty() {
            return true;
        }
        let value: String = serde_json::from_str(node.text()).unwrap_or_default();
        let known = self.choices.contains(&value);
        if !known {
            node.report(format!(
                "unknown value `{value:.80}`{}",
                suggest(&value, self.choices.iter().map(String::as_str))
            ));
        }
        known
    }

    fn check_items(&self, node: &Node) -> bool {
        if self.item.is_none() && self.max_items.is_none() {
            return true;
        }
        let (mut count, mut sound) = (0, true);
        for item in node.items() {
            count += 1;
            sound &= self.item.as_ref().is_none_or(|shape| shape.check(&item));
        }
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

    fn check_fields(&self, node: &Node) -> bool {
        if !self.closed && self.fields.is_empty() && self.other_fields.is_none() {
            return true;
        }
        let given = node.fields();
        let mut sound = true;
        for field in &given {
            let listed = self.fields.iter().find(|known| known.name == field.key()).map(|known| &known.shape);
            match listed.or(self.other_fields.as_deref()) {
                Some(shape) => sound &= shape.check(field),
                None if self.closed => {
                    let hint = suggest(field.key(), self.fields.iter().map(|known| known.name.as_str()));
                    field.report(format!("unknown field `{:.80}`{hint}", field.key()));
                    sound = false;
                }
                None => {}
            }
        }
        for known in self.fields.iter().filter(|known| known.required) {
            if given.iter().all(|field| field.key() != known.name) {
                node.report(format!("missing field `{}`", known.name));
                sound = false;
            }
        }
        sound
    }
}
