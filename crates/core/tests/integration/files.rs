use std::fs;

use orogen_core::files;

#[test]
fn text_is_read_with_any_byte_order_mark() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("장면 1.txt"), "산 and valley\r\n");
    let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    for bytes in [
        text.into(),
        format!("\u{feff}{text}").into_bytes(),
        marked().flat_map(u16::to_le_bytes).collect(),
        marked().flat_map(u16::to_be_bytes).collect(),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(files::read_text(&path).unwrap(), text);
    }
    fs::write(&path, b"fine\ncaf\xe9").unwrap();
    assert!(
        files::read_text(&path).unwrap_err().to_string().ends_with("line 2 is not UTF-8 text; save the file as UTF-8")
    );
    assert!(files::read(folder.path()).unwrap_err().to_string().contains("not a file"));
}

#[test]
#[cfg(target_os = "linux")]
fn letter_case_matters_only_where_it_tells_files_apart() {
    let folder = tempfile::tempdir().unwrap();
    ["Rock.png", "rock.PNG", "grass.png"].into_iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
    let resolve = |name| files::resolve(folder.path(), name).map_err(|error| error.problems()[0].message.clone());
    assert_eq!(resolve("GRASS.png"), Ok(folder.path().join("grass.png")));
    assert_eq!(resolve("Rock.png"), Ok(folder.path().join("Rock.png")));
    assert!(resolve("rock.png").unwrap_err().starts_with("could be `Rock.png` or `rock.PNG`"));
    assert_eq!(resolve("gras.png").unwrap_err(), "no such file; did you mean `grass.png`?");
}

#[test]
#[cfg(unix)]
fn an_atomic_write_swaps_the_file_and_keeps_links_and_permissions() {
    use std::io::Read;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    let mut opened_before = fs::File::open(&real).unwrap();

    files::write_atomic(&link, b"new").unwrap();
    let mut old = String::new();
    opened_before.read_to_string(&mut old).unwrap();
    assert_eq!((old.as_str(), fs::read_to_string(&real).unwrap().as_str()), ("old", "new"));
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
