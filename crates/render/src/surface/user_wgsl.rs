//! Checking a user's WGSL once it is joined to the engine's, with errors that point into the user's file.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::Vec4;
use orogen_core::{Error, Handle, Origin, Problem, Result};
use orogen_scene::{Material, Parameter, Shader};

/// The shader capabilities that every device has.
pub(crate) const CAPABILITIES: naga::valid::Capabilities = naga::valid::Capabilities::SHADER_FLOAT16_IN_FLOAT32;

/// Declares `parameters`, and `load_parameters` to fill it from a row of `engine_parameters`.
pub(crate) fn parameter_declarations(parameters: &BTreeMap<String, Parameter>) -> String {
    let (mut fields, mut loads) = (String::new(), String::new());
    for (index, (name, value)) in parameters.iter().enumerate() {
        let count = value.components().1;
        let _ = write!(fields, "{name}: {}, ", ["f32", "vec2f", "vec3f", "vec4f"][count - 1]);
        let _ = write!(loads, "engine_parameters[row][{index}].{}, ", &"xyzw"[..count]);
    }
    format!(
        "struct Parameters {{ {fields}engine_end: f32 }}\nvar<private> parameters: Parameters;\n\
         fn load_parameters(row: u32) {{ parameters = Parameters({loads}0.0); }}\n"
    )
}

/// A row of `engine_parameters`.
pub(crate) fn parameter_values(parameters: &BTreeMap<String, Parameter>) -> [Vec4; Material::MAX_PARAMETERS] {
    let mut values = parameters.values().map(|value| value.components().0);
    std::array::from_fn(|_| values.next().unwrap_or_default())
}

/// The words of a WGSL text, without its comments.
fn words(source: &str) -> Vec<&str> {
    let (mut words, mut rest, mut comment_depth) = (Vec::new(), source, 0);
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = if rest.starts_with("/*") || (comment_depth > 0 && rest.starts_with("*/")) {
            comment_depth += if first == '/' { 1 } else { -1 };
            2
        } else if comment_depth == 0 && rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if comment_depth == 0 && is_word(first) {
            words.push_mut(rest.split(|c| !is_word(c)).next().unwrap_or(rest)).len()
        } else {
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    words
}

/// Finds the definition of a function, and returns its name as a slice of `source`. The engine's part of the shader
/// depends on which functions exist, so this must work before naga can parse the whole.
pub(super) fn definition<'a>(source: &'a str, name: &str) -> Option<&'a str> {
    words(source).windows(2).find(|pair| *pair == ["fn", name]).map(|pair| pair[1])
}

/// A user's shader, and what the engine expects of it.
pub(crate) struct UserWgsl<'a> {
    pub shader: &'a Handle<Shader>,
    pub source: &'a str,
    /// The generated declarations of the shader's parameters and textures.
    pub declarations: &'a str,
    /// The kind of asset that owns the shader: "material" or "post effect".
    pub owner: &'static str,
    /// The name and signature of each function that the engine calls. The shader must define at least one.
    pub functions: &'a [(&'static str, &'static str)],
}

impl UserWgsl<'_> {
    /// An error at a byte of the user's text.
    pub fn error(&self, at: Option<usize>, message: String) -> Error {
        let place = at.map(|at| naga::Span::new(at as u32, at as u32).location(self.source));
        let position = place.map(|place| (place.line_number as usize, place.line_position as usize));
        let file = match self.shader.origin() {
            Origin::File(file) => file.clone(),
            _ => format!("{:?}", self.shader).into(),
        };
        Problem { file: Some(file), position, ..Problem::new(message) }.into()
    }

    /// `text` is the whole shader, which ends with the declarations and then the user's text. The user's text comes
    /// last so that naga reports a name clash there.
    pub fn validate(&self, text: &str) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
        const LONGEST: usize = 1 << 20;

        let Self { source: own, owner, .. } = *self;
        let own_start = text.len() - own.len();
        let signatures = self.functions.iter().map(|(_, it)| format!("`{it}`")).collect::<Vec<_>>().join(" or ");
        let start_of = |name: &str| Some(definition(own, name)?.as_ptr().addr() - own.as_ptr().addr());
        let first_function = self.functions.iter().find_map(|(name, _)| start_of(name));
        let fail = |spans: &[naga::Span], message: String| {
            let offsets = || spans.iter().filter_map(|span| Some(span.to_range()?.start));
            // The last span is the innermost.
            let at = offsets().filter_map(|offset| offset.checked_sub(own_start)).next_back();
            let (at, message) = match at {
                None if offsets().any(|offset| offset >= own_start - self.declarations.len()) => {
                    (None, format!("{message}; rename the {owner}'s parameter or texture"))
                }
                None if message.contains("at Vertex is invalid") => (
                    start_of("vertex"),
                    "`vertex` cannot use `discard`, derivatives or `sample_NAME`; use `sample_NAME_level`".into(),
                ),
                None if message.contains("at Compute is invalid") => {
                    (first_function, "`effect` cannot use `discard` or derivatives".into())
                }
                None if !spans.is_empty() => {
                    (first_function, format!("the engine calls {signatures}, and this doesn't fit ({message})"))
                }
                _ => (at, message),
            };
            self.error(at, message)
        };

        if own.len() > LONGEST {
            return Err(fail(&[], "it is longer than the limit of 1 MiB".into()));
        }
        if first_function.is_none() {
            return Err(fail(&[], format!("it must define {signatures}")));
        }
        let module = naga::front::wgsl::parse_str(text).map_err(|error| {
            let spans: Vec<_> = error.labels().map(|(span, _)| span).collect();
            let is_parameter = spans
                .iter()
                .filter_map(|span| text.get(..span.to_range()?.start))
                .any(|before| before.ends_with("parameters."));
            let hint =
                if is_parameter { format!("; give the {owner} a parameter of that name") } else { String::new() };
            fail(&spans.into_iter().rev().collect::<Vec<_>>(), format!("{}{hint}", error.message()))
        })?;
        let bound = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        let mut inputs = (bound.map(|(handle, _)| module.global_variables.get_span(handle)))
            .chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle)));
        if let Some(span) = inputs.find(|span| span.to_range().is_some_and(|range| range.start >= own_start)) {
            let message = format!(
                "a {owner}'s shader has no bindings or overrides of its own; use its `parameters` and `textures`"
            );
            return Err(fail(&[span], message));
        }
        drop(inputs);
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), CAPABILITIES);
        let info = validator.validate(&module).map_err(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
            let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            // naga's own numbering of expressions and types means nothing to the user.
            let words = message.split(' ').filter(|word| !word.starts_with('[') && !word.starts_with("Some(["));
            let message = words.collect::<Vec<_>>().join(" ");
            fail(&error.spans().map(|(span, _)| *span).collect::<Vec<_>>(), message)
        })?;
        Ok((module, info))
    }
}
