//! Every source gives the same answers about the same files.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use orogen_core::{Asset, AssetFile, AssetSource, Assets, FolderSource, MemorySource, files};

#[test]
fn a_folder_and_memory_find_and_read_alike() {
    let (folder, memory) = (tempfile::tempdir().unwrap(), MemorySource::default());
    for (name, text) in [("모델/Tree One.txt", "\u{feff}0123456789"), ("모델/deep/bark.txt", "bark"), ("top.txt", "")]
    {
        files::make_room_for(&folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        memory.insert(name, text.as_bytes());
    }
    let sources: [Arc<dyn AssetSource>; 2] = [Arc::new(FolderSource::new(folder.path())), Arc::new(memory)];
    for source in sources {
        let top = AssetFile::new(source.clone(), "top.txt");
        let (tree, accesses) = files::trace(|| top.find(r"모델\tree one.TXT").inspect(|it| drop(it.read())).unwrap());
        assert_eq!(accesses.iter().filter(|access| access.file == *tree).count(), 2);
        assert_eq!((tree.read_text().unwrap(), tree.length().unwrap()), ("0123456789".into(), 13));
        assert_eq!([5..7, 11..99, 50..60].map(|range| tree.read_part(range).unwrap()), [&b"23"[..], b"89", b""]);
        assert_eq!(tree.find("deep/../../TOP.txt").unwrap().canonical(), top.canonical());
        assert_eq!(source.names_in(Path::new("모델")), ["Tree One.txt", "deep"]);
        assert!(tree.find("deep/barc.txt").err().unwrap().to_string().contains("did you mean `bark.txt`"));
        assert!(tree.find("deep").unwrap().read().unwrap_err().to_string().contains("not a file"));
    }
}

#[test]
fn a_reader_and_a_source_belong_to_one_store() {
    #[derive(Clone)]
    struct Length(u64);

    impl Asset for Length {
        const KIND: &'static str = "length";
    }

    let (memory, assets, other) = (MemorySource::default(), Assets::default(), Assets::default());
    [&assets, &other].into_iter().for_each(|it| it.set_source(memory.clone()));
    assets.set_reader(|file, _, _| file.length().map(Length));
    for length in [3, 4] {
        memory.insert("a.txt", vec![0; length]);
        assert_eq!(assets.load::<Length>("a.txt").unwrap().get().0, length as u64);
    }
    assert!(other.load::<Length>("a.txt").is_err());
}
