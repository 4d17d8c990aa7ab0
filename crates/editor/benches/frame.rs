//! The editor's own CPU time in a frame of a small project and of a large one.
//!
//! It includes the panels, the viewport's tools and egui's tessellation, but not the renderer.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, pos2};
use orogen::prelude::*;
use orogen_editor::{Editor, EditorOptions};

struct Bench {
    editor: Editor,
    context: egui::Context,
    _folder: tempfile::TempDir,
}

/// Spawns `count` root objects, of which one in ten is a lamp. The one in the middle is named `subject`.
fn objects(world: &mut World, _: &Path, count: u32) -> Result {
    let (cube, side) = (MeshRenderer::new(world.assets.load::<Mesh>("cube")?, Material::default()), count.isqrt());
    for number in 0..count {
        let name =
            if number == (side + 1) * (side / 2) / 10 * 10 { "subject".into() } else { format!("object {number}") };
        let mut object = world.spawn(&name).at(vec3((number % side) as f32, 0.0, (number / side) as f32) * 3.0);
        if number % 10 == 9 { object.add(Light::point(5.0, 4.0)) } else { object.add(cube.clone()) }
    }
    Ok(())
}

/// Writes `count` images to the folder that the Assets panel shows.
fn assets(world: &mut World, folder: &Path, count: u32) -> Result {
    for number in 0..count {
        image::RgbImage::new(16, 16).save(folder.join(format!("image {number}.png"))).expect("it can be written");
    }
    objects(world, folder, 100)
}

/// Spawns a terrain from `tiles` SRTM tiles, refined to 1 m. With 0 tiles, it has 257 × 257 samples, 1 m apart.
fn ground(world: &mut World, folder: &Path, tiles: u32) -> Result {
    let hills = |x: f32, z: f32| 8.0 * (x / 17.0).sin() * (z / 23.0).cos();
    let mut terrain = Terrain::from_fn(257, 257, 1.0, hills)?;
    if tiles > 0 {
        let height = |at: u32| 900.0 + 30.0 * hills((at % 1201) as f32, (at / 1201) as f32);
        let bytes = Vec::from_iter((0..1201 * 1201).flat_map(|at| (height(at) as i16).to_be_bytes()));
        for file in (0..tiles).map(|tile| folder.join(format!("tiles/N{}E00{}.hgt", 42 + tile / 3, tile % 3))) {
            orogen::files::make_room_for(&file).and_then(|()| orogen::files::write_atomic(&file, &bytes))?;
        }
        terrain = Terrain::load(&world.assets, &folder.join("tiles"), Default::default())?.refined();
    }
    world.spawn("ground").with(terrain);
    let height = world.height_at(0.0, 0.0).unwrap_or_default();
    world
        .spawn("subject")
        .at(Vec3::Y * height)
        .scaled([40.0, 0.1, 40.0])
        .with(MeshRenderer::new(Mesh::cube(), Material::default()));
    Ok(())
}

type Fill = fn(&mut World, &Path, u32) -> Result;

impl Bench {
    /// Opens a project, and presses these keys with `subject` selected.
    fn new(fill: Fill, count: u32, keys: &[Key]) -> Result<Self> {
        let (folder, mut game) = (tempfile::tempdir().expect("a temporary folder"), Game::new());
        fill(&mut game.world, folder.path(), count)?;
        game.world.save_scene(folder.path().join("main.json"))?;
        let options =
            EditorOptions { autosave_folder: Some(folder.path().join(".autosaves")), ..EditorOptions::default() };
        let mut editor = Editor::open(folder.path().join("main.json"), options)?;
        let selected = editor.document().world().find("subject");
        editor.document_mut().selection.set(selected);
        let mut bench = Self { editor, context: egui::Context::default(), _folder: folder };
        for &key in keys {
            let key = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
            [Vec::new(), vec![key], Vec::new()].into_iter().for_each(|events| _ = bench.frame(events));
        }
        Ok(bench)
    }

    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let screen_rect = Some(egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1920.0, 1080.0)));
        let began = Instant::now();
        let mut output =
            self.context.run_ui(egui::RawInput { screen_rect, events, ..Default::default() }, |ui| self.editor.ui(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, 1.0));
        began.elapsed()
    }

    /// Returns the mean frame time in milliseconds while the pointer moves from `from`, optionally with a button held.
    fn drag(&mut self, from: egui::Pos2, button: Option<PointerButton>) -> f64 {
        const FRAMES: u32 = 200;

        let press = |pressed| {
            Vec::from_iter(button.map(|button| Event::PointerButton {
                pos: from,
                button,
                pressed,
                modifiers: Modifiers::NONE,
            }))
        };
        [vec![Event::PointerMoved(from)], Vec::new(), press(true)]
            .into_iter()
            .for_each(|events| _ = self.frame(events));
        let moves =
            (0..FRAMES).map(|step| self.frame(vec![Event::PointerMoved(from + egui::vec2(step as f32 % 50.0, 0.0))]));
        let total: Duration = moves.sum();
        self.frame(vec![Event::PointerMoved(from)]);
        (total + self.frame(press(false))).as_secs_f64() * 1e3 / f64::from(FRAMES + 1)
    }
}

/// Prints the best of five drags from `subject` in each project.
fn compare(what: &str, benches: &mut [Bench; 2], button: Option<PointerButton>) {
    let mut best = [f64::MAX; 2];
    for _ in 0..5 {
        for (bench, best) in benches.iter_mut().zip(&mut best) {
            let world = bench.editor.document().world();
            let position = world.find("subject").and_then(|id| world.object(id)).map(|it| it.position());
            let handle = position.and_then(|position| bench.editor.on_screen(position)).expect("it is in view");
            *best = best.min(bench.drag(handle, button));
        }
    }
    println!("{what}: {:.2} and {:.2} ms, {:.2}×", best[0], best[1], best[1] / best[0]);
}

fn main() -> Result {
    let pair = |fill: Fill, [small, large]: [u32; 2], keys: &[Key]| -> Result<_> {
        Ok([Bench::new(fill, small, keys)?, Bench::new(fill, large, keys)?])
    };
    let mut benches = pair(objects, [1000, 100_000], &[Key::F])?;
    compare("1,000 and 100,000 objects, hovering", &mut benches, None);
    compare("1,000 and 100,000 objects, panning", &mut benches, Some(PointerButton::Middle));
    compare("1,000 and 100,000 objects, dragging one", &mut benches, Some(PointerButton::Primary));
    compare("10 and 10,000 assets, hovering", &mut pair(assets, [10, 10_000], &[Key::F])?, None);

    let mut benches = pair(ground, [0, 9], &[Key::F, Key::T])?;
    compare("a small and a streamed terrain, a stroke of 15 m", &mut benches, Some(PointerButton::Primary));
    assert!(benches.iter().all(|bench| bench.editor.document().step_labels()[0] == Some("Sculpt")));
    Ok(())
}
