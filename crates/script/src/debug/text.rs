//! Formatting values for people to read, and `print`.

use std::cmp::Ordering;

use mlua::{Function, LuaString, MultiValue, Value};

use crate::direct::tagged;
use crate::fault::Outcome;
use crate::reflect::View;
use crate::values::number_in;
use crate::vm::Vm;

/// The budget cost of printing a line, in steps.
const PRINT_STEPS: usize = 2000;
const DEEPEST: usize = 5;
const MOST_IN_TABLE: usize = 100;
const MOST_IN_ALL: usize = 1000;
const LONGEST_STRING: usize = 200;
/// The width in characters above which a table is split over several lines.
const WIDTH: usize = 100;

pub(crate) fn print(vm: &Vm, values: MultiValue) -> Outcome {
    let line = line(vm, &values, false)?;
    vm.budget.charge(PRINT_STEPS + line.len());
    // A file's top level also runs without a world, to discover its fields. Printing then would log everything twice.
    if vm.is_lent() {
        orogen_core::tell(line);
    }
    Ok(())
}

/// Formats values with tabs between them. Strings inside tables are always quoted.
pub(super) fn line(vm: &Vm, values: &MultiValue, quotes_strings: bool) -> Outcome<String> {
    let word = |value: &Value| match value {
        Value::String(text) if !quotes_strings => Ok(text.to_string_lossy()),
        _ => Writer { vm, above: Vec::new(), deepest: DEEPEST, left: MOST_IN_ALL }.value(value),
    };
    Ok(values.iter().map(word).collect::<Outcome<Vec<_>>>()?.join("\t"))
}

/// A value on one line, with only the first few fields of a table.
pub(super) fn brief(vm: &Vm, value: &Value) -> Outcome<String> {
    let text = Writer { vm, above: Vec::new(), deepest: 1, left: 8 }.value(value)?;
    Ok(text.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace(", }", " }"))
}

/// Returns the entries of a table or a component, sorted: number keys first, then string keys. Other keys keep Luau's
/// order.
pub(super) fn entries(vm: &Vm, value: &Value) -> Outcome<Option<Vec<(Value, Value)>>> {
    let mut all = match (value, tagged::<View>(value)) {
        (Value::Table(table), _) => table.pairs().take(MOST_SORTED).collect::<mlua::Result<Vec<_>>>()?,
        // A component whose object is gone, or an asset with no fields, is shown by its name.
        (_, Some(view)) => return Ok(view.entries(vm).ok().filter(|all| !all.is_empty())),
        _ => return Ok(None),
    };
    vm.budget.charge(all.len());
    let rank = |key: &Value| (number_in(key).is_none(), !key.is_string());
    all.sort_by(|(a, _), (b, _): &(Value, Value)| match (a, b, number_in(a).zip(number_in(b))) {
        (.., Some((a, b))) => a.total_cmp(&b),
        (Value::String(a), Value::String(b), _) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
        _ => rank(a).cmp(&rank(b)),
    });
    Ok(Some(all))
}

/// mlua holds at most a million values at once.
const MOST_SORTED: usize = 20_000;

/// How many entries [`entries`] left out.
fn uncounted(vm: &Vm, value: &Value, listed: usize) -> usize {
    let table = value.as_table().filter(|_| listed == MOST_SORTED);
    let count = table.map_or(listed, |table| table.pairs::<Value, Value>().count());
    vm.budget.charge(count);
    count - listed
}

/// A key as it is written in a table's constructor.
pub(super) fn key(vm: &Vm, key: &Value) -> Outcome<String> {
    let is_name = |name: &String| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.len() <= LONGEST_STRING
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    let name = key.as_string().map(LuaString::to_string_lossy).filter(is_name);
    name.map_or_else(|| Ok(format!("[{}]", brief(vm, key)?)), Ok)
}

struct Writer<'a> {
    vm: &'a Vm,
    /// The tables that are being written, outermost first.
    above: Vec<usize>,
    deepest: usize,
    /// How many more entries it may write.
    left: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value) -> Outcome<String> {
        let has_own_text = |table: &mlua::Table| {
            table.metatable().is_some_and(|it| it.raw_get("__tostring").is_ok_and(|it: Value| !it.is_nil()))
        };
        Ok(match value {
            Value::String(text) => {
                let text = text.to_string_lossy();
                let (shown, rest) = text.split_at(text.floor_char_boundary(LONGEST_STRING));
                format!("{shown:?}{}", if rest.is_empty() { "" } else { "..." })
            }
            // Luau's own text for these has an address, which differs between runs.
            Value::Function(function) => {
                format!("<function{}>", function.info().name.map_or_else(String::new, |it| format!(" {it}")))
            }
            Value::Thread(_) => "<coroutine>".into(),
            Value::Buffer(buffer) => format!("<buffer of {} bytes>", buffer.len()),
            Value::Vector(_) if !self.above.is_empty() => format!("({})", self.plain(value)?),
            Value::Table(table) if has_own_text(table) => self.plain(value)?,
            Value::Table(table) if self.above.contains(&table.to_pointer().addr()) => "<cycle>".into(),
            Value::Table(_) if self.above.len() >= self.deepest => "{...}".into(),
            _ if self.above.len() >= self.deepest => self.plain(value)?,
            _ => match entries(self.vm, value)? {
                Some(entries) => self.table(value, &entries)?,
                None => self.plain(value)?,
            },
        })
    }

    fn plain(&self, value: &Value) -> Outcome<String> {
        let tostring: Function = self.vm.lua.globals().get("tostring")?;
        Ok(tostring.call::<LuaString>(value)?.to_string_lossy())
    }

    fn table(&mut self, table: &Value, entries: &[(Value, Value)]) -> Outcome<String> {
        self.above.push(table.to_pointer().addr());
        let (mut parts, mut is_list) = (Vec::new(), true);
        for (name, value) in entries.iter().take(MOST_IN_TABLE) {
            let Some(left) = self.left.checked_sub(1) else { break };
            self.left = left;
            is_list &= number_in(name) == Some(parts.len() as f64 + 1.0);
            let name = match name {
                _ if is_list => String::new(),
                Value::Table(_) => "[{...}] = ".into(),
                _ => key(self.vm, name)? + " = ",
            };
            parts.push(name + &self.value(value)?);
        }
        self.above.pop();
        let more = entries.len() - parts.len() + uncounted(self.vm, table, entries.len());
        parts.extend((more > 0).then(|| format!("... {more} more")));
        let width = parts.iter().map(|part| part.len() + 2).sum::<usize>();
        Ok(if parts.is_empty() {
            "{}".into()
        } else if width <= WIDTH || (is_list && parts.iter().all(|part| !part.contains('{'))) {
            format!("{{ {} }}", parts.join(", "))
        } else {
            format!("{{\n    {},\n}}", parts.join(",\n").replace('\n', "\n    "))
        })
    }
}
