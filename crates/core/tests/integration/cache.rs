//! The cache of unused assets.

use std::fs;
use std::path::PathBuf;

use orogen_core::{AnyHandle, Asset, AssetId, Assets, Handle, Reader, World};

/// Each line of its file is text, `load NAME` for another page, `read NAME` for a file that may be missing, or `inline`.
#[derive(Clone, Default)]
struct Page {
    text: String,
    others: Vec<Handle<Page>>,
}

impl Asset for Page {
    const KIND: &'static str = "page";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[("blank", Self::default)];
    const READ: Option<Reader<Self>> = Some(|file, assets, _| {
        let mut page = Self::default();
        for line in file.read_text()?.lines() {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("load", name) => page.others.push(assets.load(name)?),
                ("read", name) => page.text += &file.find(name).and_then(|it| it.read_text()).unwrap_or_default(),
                ("inline", _) => page.others.push(Handle::new(Self::default())),
                _ => page.text += line,
            }
        }
        Ok(page)
    });

    fn parts(&self) -> Vec<AnyHandle> {
        self.others.iter().cloned().map(AnyHandle::from).collect()
    }
}

struct Book {
    world: World,
    folder: tempfile::TempDir,
}

impl Book {
    fn new(pages: &[(&str, &str)]) -> Self {
        let book = Self { world: World::new(), folder: tempfile::tempdir().unwrap() };
        book.assets().set_root(book.folder.path());
        pages.iter().for_each(|(name, text)| book.write(name, text));
        book
    }

    fn assets(&self) -> &Assets {
        &self.world.assets
    }

    fn path(&self, name: &str) -> PathBuf {
        orogen_core::files::canonical(self.folder.path()).unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn load(&self, name: &str) -> Handle<Page> {
        self.assets().load(name).unwrap()
    }

    fn id(&self, name: &str) -> AssetId {
        self.load(name).id()
    }

    /// With that of the pages that it holds.
    fn text(&self, name: &str) -> String {
        fn whole(page: &Handle<Page>) -> String {
            page.get().others.iter().fold(page.get().text.clone(), |text, other| text + &whole(other))
        }
        whole(&self.load(name))
    }

    fn run_a_second(&mut self) {
        (0..60).for_each(|_| self.world.step(1.0 / 60.0));
    }
}

#[test]
fn an_unused_asset_is_not_read_again() {
    let mut book = Book::new(&[("a.txt", "one\nload b.txt\nread gone.txt"), ("b.txt", "two")]);
    let ids = [book.id("a.txt"), book.id("b.txt")];
    book.run_a_second();
    assert_eq!([book.id("a.txt"), book.id("b.txt")], ids);
    assert!(!book.assets().files().contains(&book.path("a.txt")));
}

#[test]
fn a_change_to_any_input_shows_even_at_once_and_at_the_same_length() {
    let book = Book::new(&[("a.txt", "0\nload b.txt\nread c.txt\nread d.txt"), ("b.txt", "0"), ("c.txt", "0")]);
    assert_eq!(book.text("a.txt"), "000");
    for digit in 1..10 {
        book.write("c.txt", &digit.to_string());
        assert_eq!(book.text("a.txt"), format!("0{digit}0"));
    }
    book.write("b.txt", "1");
    assert_eq!(book.text("a.txt"), "091");
    // The cached page still holds the old one.
    book.write("b.txt", "2");
    assert_eq!((book.text("b.txt"), book.text("a.txt")), ("2".into(), "092".into()));
    book.write("D.TXT", "found");
    assert_eq!(book.text("a.txt"), "09found2");
    fs::remove_file(book.path("b.txt")).unwrap();
    assert!(book.assets().load::<Page>("a.txt").is_err());
}

#[test]
fn an_edit_lasts_only_while_the_asset_has_a_user() {
    let book = Book::new(&[("a.txt", "a\nload b.txt\ninline\nload blank"), ("b.txt", "b")]);
    let edit = |page: &Handle<Page>| page.edit(|page| page.text.push('!'));
    let held = book.load("a.txt");
    edit(&held);
    assert_eq!(book.text("a.txt"), "a!b");
    drop(held);
    assert_eq!(book.text("a.txt"), "ab");
    for other in 0..3 {
        edit(&book.load("a.txt").get().others[other]);
        assert_eq!(book.text("a.txt"), "ab");
        edit(&book.load("a.txt").get().others[other]);
        assert_eq!([book.text("b.txt"), book.text("blank")], ["b", ""]);
    }
    // A page that was read while its dependency was edited and in use must not keep that edit alive.
    let held = book.load("b.txt");
    edit(&held);
    assert_eq!(book.text("a.txt"), "ab!");
    drop(held);
    assert_eq!([book.text("b.txt"), book.text("a.txt")], ["b", "ab"]);
}

#[test]
fn names_that_code_gives_are_looked_up_again() {
    let book = Book::new(&[("a.txt", "load blank")]);
    assert_eq!(book.text("a.txt"), "");
    for text in ["first", "second"] {
        book.assets().insert("blank", Page { text: text.into(), ..Page::default() });
        assert_eq!(book.text("a.txt"), text);
    }
    book.assets().remove::<Page>("blank");
    assert_eq!(book.text("a.txt"), "");
}

#[test]
fn the_least_recently_used_go_first_and_those_in_use_do_not_count() {
    let text = "x".repeat(100_000);
    let names = ["a.txt", "b.txt", "c.txt", "d.txt", "e.txt"];
    let mut book = Book::new(&names.map(|name| (name, &*text)));
    book.assets().set_cache_budget(250_000);
    let held = book.load("e.txt");
    let weak = ["a.txt", "b.txt", "a.txt", "c.txt"].map(|name| book.load(name).downgrade());
    book.run_a_second();
    assert_eq!(weak.each_ref().map(|it| it.upgrade().is_some()), [true, false, true, true]);

    let id = held.id();
    drop(held);
    book.run_a_second();
    assert_eq!((book.id("e.txt"), weak[0].upgrade().is_some()), (id, false));
    book.assets().set_cache_budget(0);
    assert!(weak.iter().all(|it| it.upgrade().is_none()));
}

#[test]
fn a_dependency_counts_once_towards_the_budget() {
    let large = "x".repeat(100_000);
    let mut book = Book::new(&[("large.txt", &large), ("other.txt", &large), ("old.txt", "load other.txt")]);
    book.assets().set_cache_budget(150_000);
    let old = book.load("old.txt").downgrade();
    let sharing = ["a.txt", "b.txt", "c.txt"].map(|name| {
        book.write(name, "load large.txt");
        book.load(name).downgrade()
    });
    book.run_a_second();
    assert!(old.upgrade().is_none() && sharing.iter().all(|it| it.upgrade().is_some()));
}

#[test]
fn reloading_a_file_that_only_the_cache_uses_drops_it() {
    let book = Book::new(&[("a.txt", "load b.txt"), ("b.txt", "b")]);
    let weak = book.load("a.txt").downgrade();
    fs::remove_file(book.path("b.txt")).unwrap();
    assert!(book.assets().reload(&book.path("b.txt")).is_ok() && weak.upgrade().is_none());
}
