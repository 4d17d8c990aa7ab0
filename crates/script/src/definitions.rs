//! Type definitions for editors, from the API as it is bound and from the registry.

use std::collections::BTreeMap;

use orogen_core::{Result, World};
use orogen_scene::Environment;

use crate::api::{Entry, Owner};
use crate::reflect::{Member, Type, TypeSet};
use crate::vm::Vm;

/// The operators of the classes, which are not entries.
const OPERATORS: [(&str, &str); 3] = [
    ("Color", "function __mul(self, by: number): Color"),
    ("Rotation", "function __mul(self, by: Rotation): Rotation"),
    ("Rotation", "function __mul(self, by: vector): vector"),
];

/// Globals that Luau declares itself. An editor would stop resolving `require` if it were declared again.
const LUAUS_OWN: [&str; 2] = ["print", "require"];

const KEYWORDS: [&str; 21] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil", "not", "or",
    "repeat", "return", "then", "true", "until", "while",
];

/// Returns a luau-lsp definition file for everything that `world`'s scripts can use, including its registered
/// components. Save it as `orogen.d.luau`.
pub fn script_definitions(world: &World) -> Result<String> {
    let (vm, registry) = (Vm::new(&world.assets)?, world.registry());
    let components: Vec<_> = registry.components().collect();
    let sections: Vec<_> = registry.sections().map(|section| (section.create().asset_type().kind, section)).collect();
    let types = TypeSet::of(|generator| {
        let mut all: Vec<_> = components.iter().map(|kind| kind.schema(generator)).collect();
        all.extend(sections.iter().map(|(_, section)| section.schema(generator)));
        all.push(generator.subschema_for::<Environment>());
        all
    });
    let (component_types, others) = types.roots.split_at(components.len());
    let bound = vm.bound();
    let mut writer = Writer {
        text: "-- The script API of Orogen, for luau-lsp. `orogen definitions` writes it.\n".into(),
        entries: &bound.entries,
        declared: bound.types.join("\n"),
        assets: sections.iter().map(|(kind, _)| *kind).zip(others).collect(),
    };

    writer.words("ComponentName", components.iter().map(|kind| kind.name()));
    writer.words("AssetKind", sections.iter().map(|(kind, _)| *kind));
    let owners = || bound.entries.iter().map(|entry| entry.owner);
    for name in unique(owners().filter_map(|owner| if let Owner::Class(name) = owner { Some(name) } else { None })) {
        let parts = components.iter().map(|kind| kind.name()).zip(component_types);
        writer.class(name, parts.filter(|(part, _)| name == "Object" && vm.find(Owner::Class(name), part).is_none()));
    }
    bound.types.iter().for_each(|text| writer.line(&format!("\n{text}")));
    writer.line("\n--- What the engine gives every script.\nexport type Script = { object: Object }");
    for (name, kind) in &types.named {
        let component = component_types.iter().position(|root| *root == Type::Named(name.clone()));
        writer.named(name, kind, component.map(|at| Owner::Component(components[at].name())));
    }
    for name in unique(owners().filter_map(|owner| if let Owner::Library(name) = owner { Some(name) } else { None })) {
        writer.line(&format!("\ndeclare {name}: {{"));
        writer.members(Owner::Library(name), "");
        writer.line("}");
    }
    for entry in bound.entries.iter().filter(|entry| entry.owner == Owner::Globals && !LUAUS_OWN.contains(&entry.name))
    {
        writer.line(&format!("\n--- {}\ndeclare function {}{}", entry.about, entry.name, entry.signature));
    }
    let environment = writer.luau(&others[sections.len()]);
    writer.line(&format!("\n--- The background, ambient light and fog.\ndeclare environment: {environment}"));
    writer.line("\n--- One table for all scripts, which outlives scenes and reloads.\ndeclare shared: { [any]: any }");
    writer
        .line("\n--- Plays the game. Only the files in `tests` have it, as `orogen test` runs them.\ndeclare test: {");
    crate::testing::LIBRARY.iter().for_each(|(name, kind, about)| writer.member(about, &format!("{name}: {kind},")));
    writer.line("}");
    Ok(writer.text)
}

fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.fold(Vec::new(), |seen, name| if seen.contains(&name) { seen } else { [seen, vec![name]].concat() })
}

fn quoted(text: &str) -> String {
    format!("{text:?}")
}

fn key(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && name.starts_with(|first: char| !first.is_ascii_digit());
    if is_plain && !KEYWORDS.contains(&name) { name.to_owned() } else { format!("[{}]", quoted(name)) }
}

/// Splits `<T>(a: T): T` into its generics, its parameters and its result.
fn split(signature: &str) -> (&str, &str, &str) {
    let (generics, rest) = signature.split_once('(').unwrap_or_default();
    let mut depth = 1;
    let end = rest.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    });
    let (parameters, result) = rest.split_at(end.unwrap_or_default());
    (generics, parameters, result.strip_prefix("): ").unwrap_or("()"))
}

fn joined(first: &str, rest: &str) -> String {
    if first.is_empty() || rest.is_empty() { format!("{first}{rest}") } else { format!("{first}, {rest}") }
}

struct Writer<'a> {
    text: String,
    entries: &'a [Entry],
    /// The API's type declarations. Types from the registry must not reuse their names.
    declared: String,
    assets: BTreeMap<&'a str, &'a Type>,
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn member(&mut self, about: &str, declaration: &str) {
        about.split(['\n', '\r']).filter(|line| !line.is_empty()).for_each(|line| self.line(&format!("\t--- {line}")));
        self.line(&format!("\t{declaration}"));
    }

    fn words<'a>(&mut self, name: &str, words: impl Iterator<Item = &'a str>) {
        let words: Vec<_> = words.map(quoted).collect();
        self.line(&format!(
            "\nexport type {name} = {}",
            if words.is_empty() { "never".into() } else { words.join(" | ") }
        ));
    }

    fn about(entry: &Entry) -> String {
        format!("{}{}", entry.about, if entry.is_property && !entry.can_be_set() { " Read only." } else { "" })
    }

    fn class<'a>(&mut self, name: &str, components: impl Iterator<Item = (&'a str, &'a Type)>) {
        self.line(&format!("\ndeclare extern type {name} with"));
        for entry in self.entries.iter().filter(|entry| entry.owner == Owner::Class(name)) {
            let (_, parameters, result) = split(entry.signature);
            let method = format!("function {}({}): {result}", entry.name, joined("self", parameters));
            self.member(
                &Self::about(entry),
                &if entry.is_property { format!("{}{}", entry.name, entry.signature) } else { method },
            );
        }
        OPERATORS.iter().filter(|(class, _)| *class == name).for_each(|(_, operator)| self.member("", operator));
        for (component, kind) in components {
            self.member(
                "A component, which is nil if the object has none.",
                &format!("{}: {}", key(component), self.luau(kind)),
            );
        }
        self.line("end");
    }

    /// The entries of a library or a component, as members of a table type.
    fn members(&mut self, owner: Owner, receiver: &str) {
        for entry in self.entries.iter().filter(|entry| entry.owner == owner) {
            let (generics, parameters, result) = split(entry.signature);
            let function =
                format!(": {generics}({}) -> {result}", joined(receiver, parameters).replace("...: ", "..."));
            self.member(
                &Self::about(entry),
                &format!("{}{},", entry.name, if entry.is_property { entry.signature } else { &function }),
            );
        }
    }

    fn named(&mut self, name: &str, kind: &Type, component: Option<Owner>) {
        let name = self.name(name);
        let Type::Record(members) = kind else {
            return self.line(&format!("\nexport type {name} = {}", self.luau(kind)));
        };
        self.line(&format!("\nexport type {name} = {{"));
        for Member { name, kind, about, .. } in members {
            if !self.entries.iter().any(|entry| Some(entry.owner) == component && entry.name == name) {
                self.member(about, &format!("{}: {},", key(name), self.luau(kind)));
            }
        }
        component.into_iter().for_each(|owner| self.members(owner, &format!("self: {name}")));
        self.line("}");
    }

    fn name(&self, name: &str) -> String {
        let name: String =
            name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        let is_taken = ["Script", "ComponentName", "AssetKind"].contains(&name.as_str())
            || self.entries.iter().any(|entry| entry.owner == Owner::Class(&name))
            || self.declared.contains(&format!("type {name} "));
        if is_taken { name + "Fields" } else { name }
    }

    fn luau(&self, kind: &Type) -> String {
        match kind {
            Type::Any => "any".into(),
            Type::Nil => "nil".into(),
            Type::Boolean => "boolean".into(),
            Type::Number => "number".into(),
            Type::String => "string".into(),
            Type::Word(word) => quoted(word),
            Type::Vector(_) => "vector".into(),
            Type::Color => "Color".into(),
            Type::Object => "Object".into(),
            // An asset with no fields is read as a handle and set by name, so its type is `any`.
            Type::Asset(kind) => self.assets.get(kind.as_str()).map_or("any".into(), |kind| self.luau(kind)),
            Type::List(item) => format!("{{ {} }}", self.luau(item)),
            Type::Map(value) => format!("{{ [string]: {} }}", self.luau(value)),
            Type::Named(name) => self.name(name),
            Type::Record(members) => {
                let members: Vec<_> =
                    members.iter().map(|it| format!("{}: {}", key(&it.name), self.luau(&it.kind))).collect();
                format!("{{ {} }}", members.join(", "))
            }
            Type::Union(all) => {
                let all: Vec<_> = all.iter().map(|kind| self.luau(kind)).collect();
                unique(all.iter().map(String::as_str)).join(" | ")
            }
        }
    }
}
