//! The `Reflect` derive macro. Games use it as `orogen::Reflect`, where the trait of the same name is documented.

use proc_macro2::TokenStream;
use quote::quote;
use serde_derive_internals::ast::{Container, Data, Field, Style};
use serde_derive_internals::attr::TagType;
use serde_derive_internals::{Ctxt, Derive};
use syn::{Attribute, DeriveInput, Ident, parse_macro_input, parse_quote};

/// Derives `Reflect`, which gives scripts direct access to a struct's fields.
#[proc_macro_derive(Reflect, attributes(reflect, serde))]
pub fn reflect(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input);
    expand(&input, &quote!(::orogen::reflect)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Derives `Reflect` in a crate that depends on `orogen-core` and not on `orogen`.
#[proc_macro_derive(CoreReflect, attributes(reflect, serde))]
pub fn core_reflect(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input);
    expand(&input, &quote!(::orogen_core::reflect)).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(input: &DeriveInput, module: &TokenStream) -> syn::Result<TokenStream> {
    let context = Ctxt::new();
    let container = Container::from_ast(&context, input, Derive::Serialize, &parse_quote!(__private));
    context.check()?;
    let fields = container.as_ref().map_or(Ok(Vec::new()), direct_fields)?;

    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let bounds = bounds.into_iter().flat_map(|clause| &clause.predicates);
    let keys: Vec<_> = fields.iter().map(|field| field.attrs.name().serialize_name().to_string()).collect();
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let types: Vec<_> = fields.iter().map(|field| field.ty).collect();
    let methods = (!fields.is_empty()).then(|| {
        quote! {
            #[inline]
            fn form(&self) -> #module::Form<'_> {
                #module::Form::Record
            }

            fn field(&self, key: #module::Key<'_>) -> ::core::option::Option<&dyn #module::Field> {
                use #module::derive::{AsParts as _, AsWhole as _};
                match key {
                    #(#module::Key::Name(#keys) => ::core::option::Option::Some(
                        (&#module::derive::Probe::<#types>::NEW).erase(&self.#members)
                    ),)*
                    _ => ::core::option::Option::None,
                }
            }

            fn field_mut(&mut self, key: #module::Key<'_>) -> ::core::option::Option<&mut dyn #module::Field> {
                use #module::derive::{AsParts as _, AsWhole as _};
                match key {
                    #(#module::Key::Name(#keys) => ::core::option::Option::Some(
                        (&#module::derive::Probe::<#types>::NEW).erase_mut(&mut self.#members)
                    ),)*
                    _ => ::core::option::Option::None,
                }
            }
        }
    });
    Ok(quote! {
        #[automatically_derived]
        impl #generics #module::Reflect for #name #arguments where #(#bounds,)* #(#types: #module::derive::Data,)* {
            #methods
        }
    })
}

/// Returns the fields that can be reflected in place: those that serde writes under their own key, without conversion.
fn direct_fields<'a>(container: &'a Container) -> syn::Result<Vec<&'a Field<'a>>> {
    let Data::Struct(Style::Struct, fields) = &container.data else { return Ok(Vec::new()) };
    let attributes = &container.attrs;
    let is_converted = attributes.type_from().or(attributes.type_try_from()).or(attributes.type_into()).is_some();
    let has_other_form = is_converted || attributes.transparent() || !matches!(attributes.tag(), TagType::External);
    if !is_direct(&container.original.attrs)?.unwrap_or(!has_other_form) {
        return Ok(Vec::new());
    }
    let mut direct = Vec::new();
    for field in fields {
        let serde = &field.attrs;
        let is_skipped = serde.skip_serializing() || serde.skip_deserializing();
        let has_other_form = serde.flatten() || serde.serialize_with().or(serde.deserialize_with()).is_some();
        if is_direct(&field.original.attrs)?.unwrap_or(!is_skipped && !has_other_form) {
            direct.push(field);
        }
    }
    Ok(direct)
}

/// Returns true for `#[reflect(direct)]`, false for `#[reflect(skip)]`, and `None` if there is neither.
fn is_direct(attributes: &[Attribute]) -> syn::Result<Option<bool>> {
    let Some(attribute) = attributes.iter().find(|it| it.path().is_ident("reflect")) else { return Ok(None) };
    match attribute.parse_args::<Ident>()? {
        option if option == "direct" => Ok(Some(true)),
        option if option == "skip" => Ok(Some(false)),
        other => Err(syn::Error::new(other.span(), "expected `direct` or `skip`")),
    }
}
