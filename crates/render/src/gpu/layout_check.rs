//! Declaring a Rust struct that mirrors one in WGSL, with a test that the two have the same layout.

/// Declares a `Pod` struct as the mirror of `NAME in SOURCE`, where `SOURCE` is the text of a whole WGSL module.
///
/// It adds a test that each WGSL member has a field of the same name at the same offset, and that the sizes agree.
/// The Rust side may have more fields, for padding.
macro_rules! gpu_struct {
    (
        $wgsl:literal in $source:expr;
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type,)*
        }

        #[cfg(test)]
        #[test]
        #[allow(non_snake_case)]
        fn $name() {
            let fields = [$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*];
            $crate::gpu::assert_same_layout(&$source, $wgsl, &fields, size_of::<$name>());
        }
    };
}

/// `fields` are the names, offsets and sizes on the Rust side.
#[cfg(test)]
pub(crate) fn assert_same_layout(source: &str, name: &str, fields: &[(&str, usize, usize)], size: usize) {
    let module = naga::front::wgsl::parse_str(source).unwrap_or_else(|it| panic!("{}", it.emit_to_string(source)));
    let found = module.types.iter().find(|(_, it)| it.name.as_deref() == Some(name)).map(|(_, it)| &it.inner);
    let Some(naga::TypeInner::Struct { members, span }) = found else { panic!("the shader has no struct `{name}`") };
    for member in members {
        let member_name = member.name.as_deref().unwrap_or_default();
        let field = fields.iter().find(|(field, ..)| *field == member_name);
        let &(_, offset, bytes) = field.unwrap_or_else(|| panic!("no field mirrors `{name}.{member_name}`"));
        assert_eq!(offset, member.offset as usize, "the offset of `{name}.{member_name}`");
        let needed = module.types[member.ty].inner.size(module.to_ctx()) as usize;
        assert!(bytes >= needed, "`{name}.{member_name}` has {needed} bytes, and its field {bytes}");
    }
    // A uniform's slice is padded to 16 bytes, so its mirror may be too.
    assert!(
        [*span as usize, span.next_multiple_of(16) as usize].contains(&size),
        "`{name}` has {span} bytes, not {size}"
    );
}
