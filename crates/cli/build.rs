//! Links the Linux player at a fixed address, which spares it a megabyte of relocations.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bin=orogen-player=-no-pie");
    }
}
