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

#[test]
fn a_write_clears_abandoned_temporaries_and_spares_one_that_is_being_written() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let names = || files::names_in(folder.path());
    files::write_atomic_with(&folder.path().join("slow"), |_| {
        // A copy has the name of a real temporary, and no lock: that is what a killed writer leaves.
        let live = names().remove(0);
        fs::write(folder.path().join(format!("{live}-killed")), "half").unwrap();
        fs::write(folder.path().join(".tmpAbc123"), "another program's").unwrap();
        // A folder is not listed again for a write that directly follows one to the same folder.
        files::write_atomic(&other.path().join("elsewhere"), b"").unwrap();
        files::write_atomic(&folder.path().join("quick"), b"new").unwrap();
        assert_eq!(names(), [live.as_str(), ".tmpAbc123", "quick"]);
        Ok(())
    })
    .unwrap();
    assert_eq!(names(), [".tmpAbc123", "quick", "slow"]);
}

#[test]
fn a_folder_is_filled_by_one_writer_and_a_failure_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("deep/down");
    let outcome = files::fill_new_folder(&target, |draft| {
        fs::write(draft.join("mine"), "").unwrap();
        let second = files::fill_new_folder(&target, |_| Ok(()));
        assert!(draft.join("mine").exists());
        second
    });
    assert!(outcome.unwrap_err().to_string().contains("another process is filling it"));
    assert!(files::names_in(folder.path()).is_empty());
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(files::MAX_FILE_BYTES + 1).unwrap();
    assert!(files::read(file.path()).unwrap_err().to_string().contains("the limit is 2 GiB"));
}
