//! The default name under which a game's saves and logs are stored.

use std::path::Path;

/// Returns a name for a game that gives none. Many are called `main` or `game`, so it includes a hash of the whole
/// path.
pub fn name_by_path(file: &Path) -> String {
    // On Windows this keeps the `\\?\` prefix, unlike `files::canonical`. Another spelling would lose players' slots.
    let file = Path::new(".").join(file).canonicalize().unwrap_or_else(|_| file.to_owned());
    // FNV-1a, as the standard library's hash may change with the compiler.
    let bytes = file.as_os_str().as_encoded_bytes().iter();
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    format!("{}-{hash:016x}", &stem[..stem.floor_char_boundary(40)])
}
