//! Building a program for a target with cargo: the compilers and flags that the engine's C and C++ need there.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use orogen::{Error, Result, files};
use serde_json::json;

use super::Target;

/// Adds a target's options and environment to a `cargo build` or `cargo install`.
pub fn configure(cargo: &mut Command, target: Target) -> Result {
    let Some(triple) = target.triple()? else { return Ok(()) };
    let libraries = output_of(Command::new("rustc").args(["--print", "target-libdir", "--target", triple]), RUST)?;
    if !Path::new(&libraries).is_dir() {
        return Err(Error::new(format!("Rust has no library for {triple}; run `rustup target add {triple}`")));
    }
    let mut toolchain = Toolchain { cargo, triple };
    let flags = match target {
        Target::Web => toolchain.for_web()?,
        _ if triple.ends_with("msvc") => vec!["-Ctarget-feature=+crt-static".into()],
        _ => toolchain.for_mingw()?,
    };
    // A JSON list of strings is TOML too.
    cargo.args(["--target", triple, "--config"]).arg(format!("target.{triple}.rustflags={}", json!(flags)));
    Ok(())
}

const RUST: &str = "Rust, from https://rustup.rs";
const MINGW: &str = "MinGW-w64. On Debian and Ubuntu: `sudo apt install g++-mingw-w64-x86-64-posix`";
const CLANG: &str = "Clang 22 with WASI's C and C++ libraries, and set OROGEN_CLANG to it if it is not called \
    clang-22. On Debian: `sudo apt install clang-22 llvm-22 libc++-22-dev-wasm32 libc++abi-22-dev-wasm32 \
    libclang-rt-22-dev-wasm32 wasi-libc`";

struct Toolchain<'a> {
    cargo: &'a mut Command,
    triple: &'a str,
}

impl Toolchain<'_> {
    /// Sets one of the variables that the `cc` crate reads.
    fn set(&mut self, name: &str, value: &str) {
        self.cargo.env(format!("{name}_{}", self.triple.replace('-', "_")), value);
    }

    /// Returns the flags for rustc.
    fn for_mingw(&mut self) -> Result<Vec<String>> {
        let library = output_of(Command::new("x86_64-w64-mingw32-g++").arg("-print-file-name=libstdc++.a"), MINGW)?;
        // The linker prefers the DLL wherever it finds both, so it first searches a folder that has only the static
        // library.
        let folder = support_folder("mingw", &[("libstdc++.a", &files::read(library.as_ref())?)])?;
        Ok(vec![format!("-Lnative={}", folder.display())])
    }

    /// Rust's target for browsers has no C library. So C and C++ are compiled for WASI, whose objects link with it.
    fn for_web(&mut self) -> Result<Vec<String>> {
        const WASI: &str = "--target=wasm32-wasi -Wno-deprecated";
        const LIBRARIES: [&str; 4] = ["libc++.a", "libc++abi.a", "libwasi-emulated-process-clocks.a", "libc.a"];

        let program = std::env::var("OROGEN_CLANG").unwrap_or_else(|_| "clang-22".into());
        let clang = |arguments: &[&str]| output_of(Command::new(&program).args(WASI.split(' ')).args(arguments), CLANG);
        let sources =
            [("runtime.c", &include_bytes!("web/runtime.c")[..]), ("setjmp.h", include_bytes!("web/setjmp.h"))];
        let folder = support_folder("web", &sources)?;
        let [source, object] = ["runtime.c", "runtime.o"].map(|name| folder.join(name).display().to_string());
        clang(&["-O2", "-fno-builtin", "-mexception-handling", "-c", &source, "-o", &object])?;

        let mut inputs = vec![object];
        for name in LIBRARIES {
            inputs.push(clang(&[&format!("-print-file-name={name}")])?);
        }
        inputs.push(clang(&["-print-libgcc-file-name"])?);
        if let Some(missing) = inputs.iter().find(|file| !Path::new(file).is_file()) {
            return Err(Error::new(format!("{program} has no {missing} for WebAssembly; install {CLANG}")));
        }
        let libraries = files::folder_of(inputs[1].as_ref());
        let headers = files::folder_of(files::folder_of(libraries)).join("include").join("wasm32-wasi");

        self.set("CC", &program);
        self.set("CXX", &program);
        self.set("AR", &clang(&["-print-prog-name=llvm-ar"])?);
        self.set("CXXSTDLIB", "c++");
        // WASI's headers come before the incomplete ones that meshopt brings for this target.
        self.set("CFLAGS", &format!("{WASI} -nostdinc++ -nostdlibinc -I{}", headers.display()));
        // Luau raises errors with longjmp here, as WASI's C++ library has no exceptions.
        let luau = "-DLUA_USE_LONGJMP=1 -mllvm -wasm-enable-sjlj -fexceptions -fignore-exceptions";
        // Makes an out-of-range float convert to an integer as it does on x86, which replays need.
        let numbers = "-mno-nontrapping-fptoint";
        self.set("CXXFLAGS", WASI);
        // Luau is rebuilt when this variable changes, but not when CXXFLAGS does.
        self.cargo.env("LUAU_CXXFLAGS", format!("{luau} {numbers} -D_WASI_EMULATED_PROCESS_CLOCKS"));
        // The folder is passed separately, since the flags cannot hold a path with a space.
        self.cargo.env("LUAU_INCLUDE_DIRS", &folder);

        // The stack size is that of a desktop program's main thread. wasm-bindgen needs the sections that `strip` would
        // remove, and removes them itself afterwards.
        let flags = ["-Ctarget-feature=+simd128", "-Clink-arg=-zstack-size=8388608", "-Cstrip=none"].map(String::from);
        let search = format!("-Lnative={}", libraries.display());
        Ok(flags.into_iter().chain([search]).chain(inputs.iter().map(|file| format!("-Clink-arg={file}"))).collect())
    }
}

/// Writes files into a support folder, and returns its path. The path is stable, as a new one would make cargo rebuild
/// everything.
fn support_folder(name: &str, contents: &[(&str, &[u8])]) -> Result<PathBuf> {
    let folder = orogen::host::data_folder()?.join(concat!(".toolchain-", env!("CARGO_PKG_VERSION"))).join(name);
    for (name, bytes) in contents {
        files::make_room_for(&folder.join(name))?;
        files::write_atomic(&folder.join(name), bytes)?;
    }
    Ok(folder)
}

/// Runs a tool, and returns what it printed. `source` says where to get it.
fn output_of(command: &mut Command, source: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        Ok(output) => Err(Error::new(format!("{program} failed ({})", output.status))),
        Err(error) => Err(Error::new(format!("{program} cannot be run ({error}); install {source}"))),
    }
}

/// Runs cargo, and returns what it printed on standard output.
pub fn run_cargo(cargo: &mut Command) -> Result<String> {
    output_of(cargo, RUST)
}
