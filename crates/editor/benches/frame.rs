//! The editor's own CPU time in a frame, with 1,000 objects and with 100,000. One in ten is a lamp, and all are roots.
//!
//! It counts the panels, the viewport's tools and egui's triangles, and not the renderer.

use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, pos2};
use orogen::prelude::*;
use orogen_editor::{Editor, EditorOptions};

struct Bench {
    editor: Editor,
    context: egui::Context,
    _folder: tempfile::TempDir,
}

impl Bench {
    fn new(count: u32) -> Result<Self> {
        let (folder, mut game) = (tempfile::tempdir().expect("a temporary folder"), Game::new());
        let cube = MeshRenderer::new(game.world.assets.load::<Mesh>("cube")?, Material::default());
        let side = count.isqrt();
        for number in 0..count {
            let mut object = game.world.spawn(&format!("object {number}")).at(vec3(
                (number % side) as f32,
                0.0,
                (number / side) as f32,
            ) * 3.0);
            if number % 10 == 9 { object.add(Light::point(5.0, 4.0)) } else { object.add(cube.clone()) }
        }
        game.world.save_scene(folder.path().join("main.json"))?;
        let options =
            EditorOptions { autosave_folder: Some(folder.path().join("autosaves")), ..EditorOptions::default() };
        let mut editor = Editor::open(folder.path().join("main.json"), options)?;
        let selected = editor.document().world().find(&format!("object {}", (side + 1) * (side / 2) / 10 * 10));
        editor.document_mut().selection.set(selected);
        Ok(Self { editor, context: egui::Context::default(), _folder: folder })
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

    /// The mean milliseconds of a frame while the pointer moves from `from`, with a button held or none.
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

fn main() -> Result {
    let mut benches = [Bench::new(1000)?, Bench::new(100_000)?];
    for bench in &mut benches {
        let key = Event::Key {
            key: egui::Key::F,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        [Vec::new(), vec![key], Vec::new()].into_iter().for_each(|events| _ = bench.frame(events));
    }
    for (what, button) in [
        ("hovering", None),
        ("panning", Some(PointerButton::Middle)),
        ("dragging an object", Some(PointerButton::Primary)),
    ] {
        let mut best = [f64::MAX; 2];
        for _ in 0..5 {
            for (bench, best) in benches.iter_mut().zip(&mut best) {
                let document = bench.editor.document();
                let position =
                    document.selection.primary().and_then(|id| document.world().object(id)).map(|it| it.position());
                let handle = position.and_then(|position| bench.editor.on_screen(position)).expect("it is in view");
                *best = best.min(bench.drag(handle, button));
            }
        }
        println!(
            "{what}: {:.2} ms with 1,000 objects and {:.2} ms with 100,000: {:.2}×",
            best[0],
            best[1],
            best[1] / best[0]
        );
    }
    Ok(())
}
