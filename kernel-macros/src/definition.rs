//! Runs the back ends, and embeds what they write as the static `__KERNEL`.

use crate::options::Options;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use striate_compiler::Kernel;
use striate_compiler::back::rust;
use striate_compiler::front::{Callee, Ty};
use striate_compiler::record::Record;
use syn::ItemFn;

pub fn expand(
    item: &ItemFn,
    Options { runtime, tuning, .. }: &Options,
    callee: &Callee,
    has_callees: bool,
) -> syn::Result<TokenStream> {
    let ident = &item.sig.ident;
    let failed = |reason: String| {
        syn::Error::new(ident.span(), format!("Striate could not compile this kernel: {reason}"))
    };
    let kernel = Kernel::new(&callee.function, *tuning).map_err(failed)?;
    let (shaders, code) = (shaders(&kernel).map_err(failed)?, rust::code(&kernel));

    let (name, takes_thread) = (&callee.function.name, callee.signature.params.contains(&Ty::Thread));
    let parameters = kernel.function().params().map(|(id, param)| {
        let (name, is_read) = (&param.name, kernel.reads(id));
        quote!(#runtime::__private::Parameter { name: #name, is_read: #is_read })
    });
    let parameters: Vec<TokenStream> = parameters.collect();
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let record =
        Record { package, file: ident.span().file(), line: ident.span().start().line as u32, kernel }
            .encode();
    let (len, record) = (record.len(), Literal::byte_string(&record));
    Ok(quote! {
        use #runtime::__private::cpu as __cpu;

        struct __Code;

        impl __cpu::Code for __Code {
            #code
        }

        // Kept even if nothing launches the kernel, since `gen-ptx` finds kernels by their records.
        #[used]
        static __RECORD: [::core::primitive::u8; #len] = *#record;

        static __KERNEL: #runtime::Kernel = #runtime::__private::define(#runtime::__private::Definition {
            name: #name,
            parameters: &[#(#parameters),*],
            takes_thread: #takes_thread,
            record: &__RECORD,
            shaders: #shaders,
            cpu: __cpu::Program::of::<__Code>(),
            shadowed_callee: if #has_callees { ::core::option::Option::Some(#ident::__shadowed_callee) } else { ::core::option::Option::None },
        });
    })
}

#[cfg(feature = "shaders")]
fn shaders(kernel: &Kernel) -> Result<TokenStream, String> {
    let shaders = striate_compiler::back::shader::compile(kernel)?;
    let spirv: Vec<u8> = shaders.spirv.into_iter().flat_map(u32::to_le_bytes).collect();
    let (wgsl, spirv) = (shaders.wgsl, Literal::byte_string(&spirv));
    Ok(quote!(::core::option::Option::Some((#wgsl, #spirv))))
}

#[cfg(not(feature = "shaders"))]
fn shaders(_: &Kernel) -> Result<TokenStream, String> {
    Ok(quote!(::core::option::Option::None))
}
