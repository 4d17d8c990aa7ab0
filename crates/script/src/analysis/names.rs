//! Finds names that do not exist: globals, members of libraries, and properties of `self.object`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mlua::{Table, Value};
use orogen_core::{ComponentType, Result, World, suggest};
use orogen_scene::Environment;
use ruau_syntax::visit::{Visitor, WalkControl, walk_stat};
use ruau_syntax::{BinaryOp, Expr, Location, Stat, Type, UnaryOp};

use super::ScriptAnalysis;
use super::syntax::{bare, global_path, problem};
use crate::api::Owner;
use crate::fault::Fault;
use crate::vm::Vm;

/// The names that are available to a script. They are read from a real Luau state, so they cannot go out of date.
pub(super) struct KnownNames {
    /// Each global, with its members if it is a table that scripts cannot add to.
    globals: BTreeMap<String, Option<BTreeSet<String>>>,
    /// The properties, methods and components of an object.
    of_object: BTreeSet<String>,
}

impl KnownNames {
    pub fn of(world: &World) -> Result<Self> {
        let vm = Vm::new(&world.assets)?;
        let bound = vm.bound();
        let all: Table = bound.over_globals.raw_get("__index").map_err(|error| Fault::from(error).problem())?;
        let mut globals = BTreeMap::new();
        for (name, value) in all.pairs::<String, Value>().flatten() {
            let members = value.as_table().filter(|table| table.is_readonly() && **table != all).map(|library| {
                let functions = library.pairs::<String, Value>().flatten().map(|(member, _)| member);
                functions.chain(bound.names(Owner::Library(&name)).map(String::from)).collect()
            });
            globals.insert(name, members);
        }
        let environment = serde_json::json!(Environment::default());
        globals.insert("environment".into(), environment.as_object().map(|fields| fields.keys().cloned().collect()));
        let components = world.registry().components().map(ComponentType::name);
        let of_object = bound.names(Owner::Class("Object")).chain(components).map(String::from).collect();
        Ok(Self { globals, of_object })
    }

    pub fn with_library<'a>(mut self, name: &str, members: impl IntoIterator<Item = &'a str>) -> Self {
        self.globals.insert(name.into(), Some(members.into_iter().map(String::from).collect()));
        self
    }

    pub fn check(&self, file: &Path, root: &Stat, analysis: &mut ScriptAnalysis) {
        let mut uses = Uses::default();
        walk_stat(root, &mut uses);
        let mut seen = BTreeSet::new();
        for &(path, location) in &uses.read {
            // Each file has globals of its own, so only an assignment in this file can define one.
            if uses.assigned.contains(path.0) || !seen.insert(path) {
                continue;
            }
            let (message, hint) = match (path, self.globals.get(path.0)) {
                ((name, None), None) => {
                    let known = self.globals.keys().map(String::as_str).chain(uses.assigned.iter().copied());
                    let hint = near_miss(name, known.chain(uses.locals.iter().copied().filter(|it| *it != name)));
                    (format!("unknown global `{name:.80}`"), hint)
                }
                ((library, Some(name)), Some(Some(members))) if !members.contains(name) => {
                    (format!("`{library}` has no `{name:.80}`"), near_miss(name, members.iter().map(String::as_str)))
                }
                _ => continue,
            };
            // Portable code asks whether something exists before it uses it, as in `if os then`.
            let is_feature_test = uses.tested.contains(&path) && hint.is_empty();
            let list = if is_feature_test { &mut analysis.warnings } else { &mut analysis.unknown_names };
            list.push(problem(file, location, message + &hint));
        }
        // A table of the game's own may have a field called `object` too, so these are only warnings.
        for (name, location) in uses.of_object.into_iter().filter(|(name, _)| !self.of_object.contains(*name)) {
            let hint = near_miss(name, self.of_object.iter().map(String::as_str));
            if !hint.is_empty() && !uses.makes_object_field {
                analysis.warnings.push(problem(file, location, format!("an object has no `{name:.80}`{hint}")));
            }
        }
    }
}

/// Returns a "did you mean" hint, or an empty string if no name is similar.
fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    Some(suggest(name, known)).filter(|hint| hint.ends_with('?')).unwrap_or_default()
}

type GlobalPath<'a> = (&'a str, Option<&'a str>);

#[derive(Default)]
struct Uses<'a> {
    read: Vec<(GlobalPath<'a>, Option<Location>)>,
    assigned: BTreeSet<&'a str>,
    /// The globals and members whose existence the code tests.
    tested: BTreeSet<GlobalPath<'a>>,
    locals: BTreeSet<&'a str>,
    /// Each `name` of `self.object.name`.
    of_object: Vec<(&'a str, Option<Location>)>,
    makes_object_field: bool,
}

impl<'a> Uses<'a> {
    fn assign(&mut self, target: &'a Expr) {
        match target {
            Expr::Global { name, .. } => drop(self.assigned.insert(name.as_str())),
            Expr::IndexName { index, .. } => self.makes_object_field |= index.as_str() == "object",
            _ => {}
        }
    }

    fn test(&mut self, condition: &'a Expr) {
        match bare(condition) {
            Expr::Binary { op: BinaryOp::And | BinaryOp::Or, right, .. } => self.test(right),
            other => self.tested.extend(global_path(other)),
        }
    }
}

fn is_self_object(expression: &Expr) -> bool {
    let Expr::IndexName { expr, index, .. } = expression else { return false };
    index.as_str() == "object" && matches!(&**expr, Expr::Local { local, .. } if local.name.as_str() == "self")
}

impl<'a> Visitor<'a> for Uses<'a> {
    fn visit_stat(&mut self, statement: &'a Stat) -> WalkControl {
        match statement {
            Stat::Assign { vars, .. } => vars.iter().for_each(|target| self.assign(target)),
            Stat::Function { name, .. } => self.assign(name),
            Stat::If { condition, .. } => self.test(condition),
            // A type function runs in the type checker, which has other globals.
            Stat::TypeFunction { .. } => return WalkControl::SkipChildren,
            _ => {}
        }
        WalkControl::Continue
    }

    fn visit_local(&mut self, local: &'a ruau_syntax::Local) -> WalkControl {
        self.locals.insert(local.name.as_str());
        WalkControl::Continue
    }

    fn visit_expr(&mut self, expression: &'a Expr) -> WalkControl {
        match expression {
            Expr::IndexName { expr, index, index_location, .. } if is_self_object(expr) => {
                self.of_object.push((index.as_str(), *index_location));
            }
            Expr::Global { location, .. } | Expr::IndexName { location, .. } => {
                self.read.extend(global_path(expression).map(|path| (path, *location)));
            }
            Expr::IfElse { condition: tested, .. }
            | Expr::Unary { op: UnaryOp::Not, expr: tested, .. }
            | Expr::Binary { op: BinaryOp::And | BinaryOp::Or, left: tested, .. } => self.test(tested),
            Expr::Binary { op: BinaryOp::CompareEq | BinaryOp::CompareNe, left, right, .. } => {
                if let (Expr::Nil { .. }, tested) | (tested, Expr::Nil { .. }) = (&**left, &**right) {
                    self.test(tested);
                }
            }
            Expr::Call { func, args, .. } if matches!(global_path(func), Some(("type" | "typeof", None))) => {
                args.iter().for_each(|tested| self.test(tested));
            }
            Expr::String { value, .. } => self.makes_object_field |= value == "object",
            _ => {}
        }
        WalkControl::Continue
    }

    /// The expression in a `typeof` type never runs.
    fn visit_type(&mut self, _: &'a Type) -> WalkControl {
        WalkControl::SkipChildren
    }
}
