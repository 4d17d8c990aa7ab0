//! Loading in the background. The reader goes on only when a test lets it, so nothing here is timed.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use orogen_core::progress::{Task, listen};
use orogen_core::{Asset, Error, Handle, Loading, Problem, Reader, Result, World};

/// The reader's ends of two channels: it says where it is, and waits to be let on.
#[derive(Clone)]
struct Gate(Sender<String>, Arc<Mutex<Receiver<()>>>);

impl Asset for Gate {
    const KIND: &'static str = "gate";
}

#[derive(Clone, Debug)]
struct Poem(String);

impl Asset for Poem {
    const KIND: &'static str = "poem";
    const READ: Option<Reader<Self>> = Some(|path, assets, _| {
        let (text, gate) = (path.read_text()?, assets.load::<Gate>("gate")?.get());
        let task = Task::reading(path, text.lines().count() as u64);
        for line in text.lines() {
            match line {
                "panic" => panic!("out of {}", line.len()),
                "fail" => return Err(Error::in_file(path, "it does not rhyme")),
                "warn" => assets.warn(Problem::new("it is short")),
                _ => gate.0.send(line.to_owned()).ok().and_then(|()| gate.1.lock().unwrap().recv().ok()).unwrap_or(()),
            }
            task.advance(1);
        }
        Ok(Poem(text))
    });
}

struct Stage {
    world: World,
    reached: Receiver<String>,
    go_on: Sender<()>,
    _folder: tempfile::TempDir,
}

fn stage(poems: &[(&str, &str)]) -> Stage {
    let (folder, world) = (tempfile::tempdir().unwrap(), World::new());
    poems.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let ((tell, reached), (go_on, waits)) = (channel(), channel());
    world.assets.set_root(folder.path());
    world.assets.insert("gate", Gate(tell, Arc::new(waits.into())));
    Stage { world, reached, go_on, _folder: folder }
}

/// As a game does, so that it is the other thread that loads.
fn polled(loading: &Loading<Poem>) -> Result<Handle<Poem>> {
    std::iter::repeat_with(std::thread::yield_now).find_map(|()| loading.poll()).unwrap()
}

#[test]
fn frames_go_on_while_a_load_makes_progress() {
    let Stage { world, reached, go_on, .. } = &mut stage(&[("a.txt", "one\ntwo\nthree\nfour")]);
    let loading = world.assets.load_in_background::<Poem>("a.txt");
    for (line, share) in [("one", 0.0), ("two", 0.25), ("three", 0.5), ("four", 0.75)] {
        assert_eq!(reached.recv().unwrap(), line);
        world.step(0.01);
        assert!(loading.poll().is_none());
        assert_eq!(loading.progress(), share);
        go_on.send(()).unwrap();
    }
    let poem = polled(&loading).unwrap();
    assert_eq!((loading.progress(), poem.get().0.as_str()), (1.0, "one\ntwo\nthree\nfour"));
    assert_eq!((loading.wait(), world.assets.load("A.TXT")), (Ok(poem.clone()), Ok(poem)));
}

#[test]
fn errors_and_warnings_are_those_of_load_and_a_panic_is_an_error() {
    let Stage { world, .. } = &mut stage(&[("bad.txt", "fail"), ("worse.txt", "panic"), ("good.txt", "warn")]);
    let [bad, missing, worse, good] =
        ["bad.txt", "god.txt", "worse.txt", "good.txt"].map(|name| world.assets.load_in_background::<Poem>(name));
    assert_eq!(polled(&bad).unwrap_err(), world.assets.load::<Poem>("bad.txt").unwrap_err());
    assert_eq!(polled(&missing).unwrap_err(), world.assets.load::<Poem>("god.txt").unwrap_err());
    assert!(polled(&worse).unwrap_err().to_string().ends_with("worse.txt: the poem reader panicked: out of 5"));
    assert_eq!(polled(&good).unwrap().get().0, "warn");
    assert_eq!(world.take_warnings(), [Problem::new("it is short")]);
}

#[test]
fn a_dropped_load_is_freed_and_one_whose_turn_had_not_come_is_not_read() {
    let Stage { world, reached, go_on, .. } = &stage(&[("a.txt", "a"), ("b.txt", "b"), ("c.txt", "c"), ("d.txt", "")]);
    let [a, b, c, d] = ["a.txt", "b.txt", "c.txt", "d.txt"].map(|name| world.assets.load_in_background::<Poem>(name));
    assert_eq!(reached.recv().unwrap(), "a");
    // Neither waiting nor a change of root is held up by, or upsets, the loads before it.
    world.assets.set_root("elsewhere");
    assert_eq!(d.wait().unwrap().get().0, "");
    drop((a, b, d));
    go_on.send(()).unwrap();
    assert_eq!(reached.recv().unwrap(), "c");
    go_on.send(()).unwrap();
    assert_eq!(polled(&c).unwrap().get().0, "c");
    assert_eq!(world.assets.files().iter().map(|file| file.file_name().unwrap()).collect::<Vec<_>>(), ["c.txt"]);
}

#[test]
fn the_jobs_in_a_part_of_a_task_are_heard_as_its_steps() {
    let (tell, heard) = channel();
    let _listening = listen(move |job, share| tell.send(format!("{job} {share}")).unwrap());
    let task = Task::new("all", 4);
    task.advance_to(1);
    task.part(2, || {
        let inner = Task::reading(Path::new("inner"), 2);
        inner.advance(1);
        Task::new("another", 4).advance(1);
    });
    task.advance(1);
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["all 0.25", "all 0.5", "all 0.75", "all 1"]);
}

#[test]
fn waiting_loads_go_by_priority_and_then_by_age() {
    let names = ["first", "low", "old", "new", "urgent", "promoted"];
    let Stage { world, reached, go_on, .. } = &mut stage(&names.map(|name| (name, name)));
    let load = |name, priority| world.assets.load_in_background_with_priority::<Poem>(name, priority);
    let _running = load("first", 0);
    assert_eq!(reached.recv().unwrap(), "first");
    let waiting = [load("low", -1), load("old", 0), load("new", 0), load("urgent", 5), load("promoted", -9)];
    waiting[4].set_priority(3);
    let order = [(); 5].map(|()| go_on.send(()).ok().and_then(|()| reached.recv().ok()).unwrap());
    go_on.send(()).unwrap();
    assert_eq!(order, ["urgent", "promoted", "old", "new", "low"]);
}
