//! Static analysis of a material's custom WGSL, with naga.

use naga::valid::ModuleInfo;
use naga::{Expression, Module, TypeInner};

/// The features that a material's shader uses. The renderer skips the work for the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Usage {
    pub discards: bool,
    pub time: bool,
    pub tangents: bool,
    pub alpha: bool,
    pub clearcoat: bool,
    pub emissive: bool,
    pub roughness: bool,
    pub picture_behind: bool,
}

/// Whether a function has a zeroed `Surface`, or a variable of that type that it never sets as a whole.
fn makes_surface(module: &Module, function: &naga::Function) -> bool {
    let is_surface = |ty: naga::Handle<naga::Type>| module.types[ty].name.as_deref() == Some("Surface");
    let is_set = |variable| {
        let stores = function.body.iter().filter_map(|statement| match statement {
            naga::Statement::Store { pointer, .. } => Some(&function.expressions[*pointer]),
            _ => None,
        });
        stores.into_iter().any(|target| *target == Expression::LocalVariable(variable))
    };
    function.local_variables.iter().any(|(handle, variable)| is_surface(variable.ty) && !is_set(handle))
        || function.expressions.iter().any(|(_, it)| matches!(*it, Expression::ZeroValue(ty) if is_surface(ty)))
}

impl Usage {
    /// Analyses the functions that start at byte `own_start` of the module's text or later.
    pub fn of(module: &Module, info: &ModuleInfo, own_start: usize) -> Self {
        let is_own = |handle| module.functions.get_span(handle).to_range().is_some_and(|span| span.start >= own_start);
        let own: Vec<_> = module.functions.iter().filter(|(handle, _)| is_own(*handle)).collect();
        let reads = |name: &str| {
            let mut named = module.global_variables.iter().filter(|(_, it)| it.name.as_deref() == Some(name));
            named.any(|(global, _)| own.iter().any(|(function, _)| !info[*function][global].is_empty()))
        };
        // Each accessed member, as (struct name, member name). The member is `None` where the whole struct is
        // constructed.
        let mut members = Vec::new();
        for (handle, function) in &own {
            members.extend(function.expressions.iter().filter_map(|(_, expression)| match *expression {
                Expression::AccessIndex { base, index } => {
                    let base = &info[*handle][base].ty;
                    let ty = match *base.inner_with(&module.types) {
                        TypeInner::Pointer { base, .. } => base,
                        _ => base.handle()?,
                    };
                    let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return None };
                    Some((module.types[ty].name.as_deref()?, members[index as usize].name.as_deref()))
                }
                Expression::Compose { ty, .. } => Some((module.types[ty].name.as_deref()?, None)),
                _ => None,
            }));
        }
        let sets = |member| members.contains(&("Surface", Some(member))) || members.contains(&("Surface", None));
        Self {
            discards: own.iter().any(|(function, _)| info[*function].may_kill),
            time: reads("engine_seconds_ago"),
            tangents: ["tangent", "bitangent"].iter().any(|member| members.contains(&("Point", Some(member)))),
            // A `Surface` that is declared without copying the base also changes alpha.
            alpha: sets("alpha") || own.iter().any(|(_, function)| makes_surface(module, function)),
            clearcoat: sets("clearcoat"),
            emissive: sets("emissive"),
            roughness: sets("roughness"),
            picture_behind: reads("engine_screen"),
        }
    }
}
