//! Finds the strings that a Luau file can build, as wildcard patterns.

use std::collections::{BTreeMap, BTreeSet};

use ruau_syntax::visit::{Visitor, WalkControl, walk_expr, walk_stat};
use ruau_syntax::{BinaryOp, CompoundAssignOp, Expr, LocalId, Stat, TableItemKind, Type};

use super::syntax::{bare, global_path, position};

/// A string that a script can build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptString {
    /// The text, with `*` for each part that is known only when the script runs.
    pub pattern: String,
    /// The line and the column, counted from 1.
    pub position: Option<(usize, usize)>,
    /// What the script does with it.
    pub used_as: StringUse,
}

/// What a script does with a string, where it passes the string straight to the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StringUse {
    /// The use is not known.
    Unknown,
    /// It is the argument of `require`.
    Module,
    /// It is the name of a scene or a prefab.
    Scene,
    /// It is the file of `add_script`.
    Script,
}

pub(super) fn strings(root: &Stat) -> Vec<ScriptString> {
    let mut variables = Variables::default();
    walk_stat(root, &mut variables);
    variables.constants.retain(|local, _| !variables.reassigned.contains(local));
    let mut finder = Finder { variables, found: Vec::new() };
    walk_stat(root, &mut finder);
    finder.found
}

/// The name of a variable or a field.
fn name_of(expression: &Expr) -> Option<&str> {
    match bare(expression) {
        Expr::Local { local, .. } => Some(local.name.as_str()),
        Expr::Global { name, .. } | Expr::IndexName { index: name, .. } => Some(name.as_str()),
        _ => None,
    }
}

/// The first pass: what is known about the variables that strings are built from.
#[derive(Default)]
struct Variables<'a> {
    /// Locals that hold one string literal.
    constants: BTreeMap<LocalId, &'a str>,
    reassigned: BTreeSet<LocalId>,
    /// The names of variables and fields to which something is appended.
    prefixes: BTreeSet<&'a str>,
    /// The names of variables and fields that are appended to something.
    suffixes: BTreeSet<&'a str>,
}

impl<'a> Variables<'a> {
    fn assign(&mut self, target: &Expr) {
        if let Expr::Local { local, .. } = target {
            self.reassigned.insert(local.id);
        }
    }

    fn join(&mut self, left: &'a Expr, right: &'a Expr) {
        self.prefixes.extend(name_of(left));
        // `..` is right-associative, so the middle of `a .. b .. c` is the left side of the right operand.
        let next = if let Expr::Binary { op: BinaryOp::Concat, left, .. } = right { left } else { right };
        self.suffixes.extend(name_of(next));
    }
}

impl<'a> Visitor<'a> for Variables<'a> {
    fn visit_stat(&mut self, statement: &'a Stat) -> WalkControl {
        match statement {
            Stat::Local { vars, values, .. } => {
                for (local, value) in vars.iter().zip(values) {
                    if let Expr::String { value, .. } = bare(value) {
                        self.constants.insert(local.id, value);
                    }
                }
            }
            Stat::Assign { vars, .. } => vars.iter().for_each(|target| self.assign(target)),
            Stat::CompoundAssign { op: CompoundAssignOp::Concat, var, value, .. } => {
                self.assign(var);
                self.join(var, value);
            }
            _ => {}
        }
        WalkControl::Continue
    }

    fn visit_expr(&mut self, expression: &'a Expr) -> WalkControl {
        match expression {
            Expr::Binary { op: BinaryOp::Concat, left, right, .. } => self.join(left, right),
            Expr::InterpString { expressions, .. } => self.prefixes.extend(expressions.iter().filter_map(name_of)),
            _ => {}
        }
        WalkControl::Continue
    }
}

/// The second pass: collects the patterns.
struct Finder<'a> {
    variables: Variables<'a>,
    found: Vec<ScriptString>,
}

impl<'a> Finder<'a> {
    /// Appends an expression's pattern. A part that is not a known string becomes `*`, and is searched separately.
    fn append(&mut self, expression: &'a Expr, pattern: &mut String) {
        match bare(expression) {
            Expr::String { value, .. } => pattern.push_str(&without_formats(value)),
            Expr::Local { local, .. } if self.variables.constants.contains_key(&local.id) => {
                pattern.push_str(&without_formats(self.variables.constants[&local.id]));
            }
            Expr::Binary { op: BinaryOp::Concat, left, right, .. } => {
                self.append(left, pattern);
                self.append(right, pattern);
            }
            Expr::InterpString { strings, expressions, .. } => {
                for (place, text) in strings.iter().enumerate() {
                    pattern.push_str(text);
                    expressions.get(place).into_iter().for_each(|part| self.append(part, pattern));
                }
            }
            other => {
                pattern.push('*');
                walk_expr(other, self);
            }
        }
    }

    /// Records the string that an expression builds. `variable` is the variable or field in which it is stored.
    fn note(&mut self, expression: &'a Expr, used_as: StringUse, variable: Option<&str>) {
        let mut pattern = String::new();
        self.append(expression, &mut pattern);
        let is_in = |names: &BTreeSet<&str>| variable.is_some_and(|name| names.contains(name));
        let is_prefix = is_in(&self.variables.prefixes) || pattern.ends_with(['/', '\\']);
        let longer = [(is_prefix, format!("{pattern}*")), (is_in(&self.variables.suffixes), format!("*{pattern}"))];
        let patterns = longer.into_iter().filter_map(|(applies, longer)| applies.then_some(longer)).chain([pattern]);
        let position = position(expression.location());
        let texts = patterns.filter(|pattern| pattern.contains(|letter| letter != '*'));
        self.found.extend(texts.map(|pattern| ScriptString { pattern, position, used_as }));
    }
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn visit_stat(&mut self, statement: &'a Stat) -> WalkControl {
        match statement {
            Stat::Local { vars, values, .. } => {
                for (place, value) in values.iter().enumerate() {
                    let variable = vars.get(place).filter(|local| !self.variables.constants.contains_key(&local.id));
                    self.note(value, StringUse::Unknown, variable.map(|local| local.name.as_str()));
                }
            }
            Stat::Assign { vars, values, .. } => {
                vars.iter().for_each(|target| walk_expr(target, self));
                for (place, value) in values.iter().enumerate() {
                    self.note(value, StringUse::Unknown, vars.get(place).and_then(name_of));
                }
            }
            _ => return WalkControl::Continue,
        }
        WalkControl::SkipChildren
    }

    fn visit_expr(&mut self, expression: &'a Expr) -> WalkControl {
        match expression {
            Expr::String { .. } | Expr::InterpString { .. } | Expr::Binary { op: BinaryOp::Concat, .. } => {
                self.note(expression, StringUse::Unknown, None);
            }
            Expr::Call { func, args, .. } => {
                walk_expr(func, self);
                for (place, argument) in args.iter().enumerate() {
                    self.note(argument, if place == 0 { first_argument_of(func) } else { StringUse::Unknown }, None);
                }
            }
            Expr::Table { items, .. } => {
                for item in items {
                    // The key of `{ key = value }` is a string only in the syntax tree.
                    let field = match &item.key {
                        Some(Expr::String { value, .. }) if item.kind == TableItemKind::Record => Some(value.as_str()),
                        key => {
                            key.iter().for_each(|key| walk_expr(key, self));
                            None
                        }
                    };
                    self.note(&item.value, StringUse::Unknown, field);
                }
            }
            _ => return WalkControl::Continue,
        }
        WalkControl::SkipChildren
    }

    fn visit_type(&mut self, _: &'a Type) -> WalkControl {
        WalkControl::SkipChildren
    }
}

fn first_argument_of(function: &Expr) -> StringUse {
    match global_path(function) {
        Some(("require", None)) => StringUse::Module,
        Some(("world", Some("spawn_prefab")) | ("scenes", Some("switch" | "add" | "load"))) => StringUse::Scene,
        _ if matches!(function, Expr::IndexName { index, .. } if index.as_str() == "add_script") => StringUse::Script,
        _ => StringUse::Unknown,
    }
}

/// Replaces each conversion of `string.format`, such as `%02d`, with `*`.
fn without_formats(text: &str) -> String {
    let (mut pattern, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        if letter == '%' && letters.peek().is_some_and(|next| "0123456789.dis*".contains(*next)) {
            letters.find(|it| it.is_alphabetic() || *it == '*');
            pattern.push('*');
        } else {
            pattern.push(letter);
        }
    }
    pattern
}
