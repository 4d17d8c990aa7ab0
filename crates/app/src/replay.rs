//! Input files: recording what the player does, and playing it back.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};

use glam::Vec2;
use orogen_core::json::{Document, Shape};
use orogen_core::{
    Button, InputEvent, Key, MouseButton, PadAxis, PadButton, PadEvent, Result, SlotTexts, TextEvent, World, files,
};
use orogen_scene::{Graphics, GraphicsChoices, Scenes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::host;

/// One line of an input file: a frame, and what happens as it begins.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Line {
    frame: u64,
    /// The frame's length in seconds.
    #[schemars(range(min = 0))]
    delta: Option<f64>,
    key: Option<Key>,
    button: Option<MouseButton>,
    /// The gamepad that `pad_button`, `axis` and `connected` are about. Default: 0.
    #[schemars(range(max = 15))]
    pad: Option<u8>,
    pad_button: Option<PadButton>,
    down: Option<bool>,
    axis: Option<PadAxis>,
    #[schemars(range(min = -1, max = 1))]
    value: Option<f32>,
    connected: Option<bool>,
    cursor: Option<[f32; 2]>,
    motion: Option<[f32; 2]>,
    wheel: Option<[f32; 2]>,
    focus: Option<bool>,
    /// Letters that are typed into a text input.
    text: Option<String>,
    /// All of the text that an input method is now composing.
    preedit: Option<String>,
    /// The window's width and height in pixels.
    #[schemars(inner(range(min = 1, max = 65536)))]
    screen: Option<[u32; 2]>,
    /// Whether a scene that is being loaded in the background makes no progress in this frame.
    holds_loading: Option<bool>,
    /// The text of each saved game as the run began.
    saves: Option<SlotTexts>,
    /// Display settings that changed from outside the game: restored from earlier runs, or switched by F11.
    graphics: Option<GraphicsChoices>,
}

impl Line {
    fn of(frame: u64, event: InputEvent) -> Self {
        let mut line = Self { frame, ..Self::default() };
        match event {
            InputEvent::Button(Button::Key(key), down) => (line.key, line.down) = (Some(key), Some(down)),
            InputEvent::Button(Button::Mouse(button), down) => (line.button, line.down) = (Some(button), Some(down)),
            InputEvent::Button(Button::Pad(button), down) => (line.pad_button, line.down) = (Some(button), Some(down)),
            InputEvent::Pad(number, event) => {
                line.pad = Some(number);
                match event {
                    PadEvent::Connected(connected) => line.connected = Some(connected),
                    PadEvent::Button(button, down) => (line.pad_button, line.down) = (Some(button), Some(down)),
                    PadEvent::Axis(axis, value) => (line.axis, line.value) = (Some(axis), Some(value.clamp(-1.0, 1.0))),
                }
            }
            InputEvent::Cursor(at) => line.cursor = Some(at.into()),
            InputEvent::Motion(by) => line.motion = Some(by.into()),
            InputEvent::Wheel(by) => line.wheel = Some(by.into()),
            InputEvent::Screen(size) => line.screen = Some(size.into()),
            InputEvent::Focus(focused) => line.focus = Some(focused),
            InputEvent::Text(TextEvent::Letter(letter)) => line.text = Some(letter.into()),
            InputEvent::Text(TextEvent::ClearPreedit) => line.preedit = Some(String::new()),
            InputEvent::Text(TextEvent::PreeditLetter(letter)) => line.preedit = Some(letter.into()),
        }
        line
    }

    fn events(&self) -> impl Iterator<Item = InputEvent> {
        let buttons = [self.key.map(Button::from), self.button.map(Button::from)];
        let presses = buttons.map(|button| Some(InputEvent::Button(button?, self.down?)));
        let [cursor, motion, wheel] = [self.cursor, self.motion, self.wheel].map(|pair| pair.map(Vec2::from));
        let others = [
            motion.map(InputEvent::Motion),
            wheel.map(InputEvent::Wheel),
            self.focus.map(InputEvent::Focus),
            self.screen.map(|size| InputEvent::Screen(size.into())),
        ];
        let on_pad = [
            self.pad_button.zip(self.down).map(|(button, down)| PadEvent::Button(button, down)),
            self.axis.zip(self.value).map(|(axis, value)| PadEvent::Axis(axis, value)),
            self.connected.map(PadEvent::Connected),
        ];
        let on_pad = on_pad.map(|event| Some(InputEvent::Pad(self.pad.unwrap_or(0), event?)));
        // The cursor comes first, so that one line can give a click and its position.
        let events = [cursor.map(InputEvent::Cursor)].into_iter().chain(presses).chain(on_pad).chain(others).flatten();
        let text = self.text.iter().flat_map(|text| InputEvent::text(text));
        events.chain(text).chain(self.preedit.iter().flat_map(|text| InputEvent::preedit(text)))
    }

    fn check(&self) -> Result<(), String> {
        if (self.key.is_some() || self.button.is_some() || self.pad_button.is_some()) != self.down.is_some() {
            return Err("`down` goes with a `key`, a `button` or a `pad_button`: give both or neither".into());
        }
        if self.saves.is_some() && self.frame != 0 {
            return Err("`saves` belongs in frame 0".into());
        }
        if self.axis.is_some() != self.value.is_some() {
            return Err("`value` goes with an `axis`: give both or neither".into());
        }
        if self.pad.is_some() && self.pad_button.is_none() && self.axis.is_none() && self.connected.is_none() {
            return Err("`pad` goes with a `pad_button`, an `axis` or `connected`".into());
        }
        Ok(())
    }
}

/// The lines that are still to be played.
#[derive(Default)]
pub(crate) struct Playback {
    lines: VecDeque<Line>,
    /// Whether the next frame holds back the loading of a scene.
    pub holds_loading: bool,
}

impl Playback {
    pub fn open(path: &Path) -> Result<Self> {
        let (document, shape) = (Document::read(&host::system::find_file(path)?)?, Shape::of::<Line>());
        let mut lines: Vec<Line> = document.lines().filter_map(|line| line.read_checked(&shape, Line::check)).collect();
        lines.sort_by_key(|line| line.frame);
        document.finish().map(|()| Self { lines: lines.into(), holds_loading: false })
    }

    pub fn take_saves(&mut self) -> Option<SlotTexts> {
        self.lines
            .iter_mut()
            .filter_map(|line| line.saves.take())
            .reduce(|all, more| all.into_iter().chain(more).collect())
    }

    /// The size of the screen in frame 0, which `start` sees too.
    pub fn first_screen(&self) -> Option<InputEvent> {
        let sizes = self.lines.iter().take_while(|line| line.frame == 0).filter_map(|line| line.screen);
        sizes.last().map(|size| InputEvent::Screen(size.into()))
    }

    /// Applies the display settings of frame 0, which `start` sees too.
    pub fn apply_first_graphics(&mut self, graphics: &mut Graphics) {
        let first = self.lines.iter_mut().take_while(|line| line.frame == 0);
        first.filter_map(|line| line.graphics.take()).for_each(|choices| choices.apply(graphics));
    }

    pub fn is_playing(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Removes a frame's lines, and applies their display settings. Returns the frame's events, and its length if the
    /// file gives one.
    pub fn take(&mut self, frame: u64, graphics: &mut Graphics) -> (Vec<InputEvent>, Option<f64>) {
        let (mut events, mut delta) = (Vec::new(), None);
        while let Some(line) = self.lines.pop_front_if(|line| line.frame <= frame) {
            events.extend(line.events());
            line.graphics.inspect(|choices| choices.apply(graphics));
            self.holds_loading |= line.holds_loading == Some(true);
            delta = line.delta.or(delta);
        }
        (events, delta)
    }

    /// Sends the next frame's events, and returns its length if the file has that.
    pub fn feed(&mut self, world: &mut World) -> Option<f64> {
        let (events, delta) = self.take(world.time.frame_count(), world.graphics_mut());
        events.into_iter().for_each(|event| world.input.send(event));
        delta
    }
}

pub(crate) struct Recording {
    path: PathBuf,
    file: Box<dyn Write>,
    shape: Shape,
}

impl Recording {
    pub fn create(path: &Path, world: &World) -> Result<Self> {
        let saves = Some(world.saves.as_found()?).filter(|slots| !slots.is_empty());
        let file = host::create_file(path)?;
        let mut recording = Self { path: path.to_owned(), file, shape: Shape::of::<Line>() };
        recording.write(saves.map(|saves| Line { saves: Some(saves), ..Line::default() }).into_iter())?;
        Ok(recording)
    }

    /// Notes display settings that changed from outside the game before a frame.
    pub fn add_graphics(&mut self, frame: u64, choices: GraphicsChoices) -> Result {
        self.write(
            (!choices.is_empty()).then(|| Line { frame, graphics: Some(choices), ..Line::default() }).into_iter(),
        )
    }

    /// Records a frame. It is written as the frame begins, so the recording of a game that crashes includes the crash.
    pub fn add(&mut self, frame: u64, events: &[InputEvent], delta: f64) -> Result {
        let mut lines: Vec<Line> = Vec::new();
        for &event in events {
            match (event, lines.last_mut().and_then(|line| line.preedit.as_mut())) {
                (InputEvent::Text(TextEvent::PreeditLetter(letter)), Some(preedit)) => preedit.push(letter),
                _ => lines.push(Line::of(frame, event)),
            }
        }
        self.write(lines.into_iter().chain([Line { frame, delta: Some(delta), ..Line::default() }]))
    }

    pub fn add_held_loading(&mut self, frame: u64) -> Result {
        self.write([Line { frame, holds_loading: Some(true), ..Line::default() }].into_iter())
    }

    fn write(&mut self, lines: impl Iterator<Item = Line>) -> Result {
        let text: String = lines.map(|line| Ok(format!("{}\n", self.shape.write(&line)?))).collect::<Result<_>>()?;
        self.file.write_all(text.as_bytes()).map_err(|error| files::unwritable(&self.path, error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_preedit_are_played_back_as_they_were_recorded() {
        let [first, second] = ["하", "한글"].map(InputEvent::preedit);
        let events: Vec<_> =
            first.chain(second).chain(InputEvent::preedit("")).chain(InputEvent::text("한\"a")).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        Recording::create(file.path(), &World::new()).unwrap().add(0, &events, 0.02).unwrap();
        assert_eq!(Playback::open(file.path()).unwrap().take(0, &mut Graphics::default()).0, events);
    }

    #[test]
    fn a_gamepads_events_are_played_back_as_they_were_recorded_or_written() {
        let events = [
            InputEvent::Pad(2, PadEvent::Connected(true)),
            InputEvent::Pad(0, PadEvent::Button(PadButton::South, true)),
            InputEvent::Pad(2, PadEvent::Axis(PadAxis::LeftStickY, -1.0 / 3.0)),
            InputEvent::Pad(2, PadEvent::Connected(false)),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        Recording::create(file.path(), &World::new()).unwrap().add(7, &events, 0.02).unwrap();
        assert_eq!(Playback::open(file.path()).unwrap().take(7, &mut Graphics::default()), (events.into(), Some(0.02)));

        std::fs::write(file.path(), r#"{"frame": 0, "pad_button": "South", "down": true}"#).unwrap();
        assert_eq!(Playback::open(file.path()).unwrap().take(0, &mut Graphics::default()).0, [events[1]]);
        for (line, expected) in [(r#""axis": "LeftStickX""#, "`value` goes with"), (r#""pad": 16"#, "at most 15")] {
            std::fs::write(file.path(), format!(r#"{{"frame": 0, {line}}}"#)).unwrap();
            assert!(Playback::open(file.path()).is_err_and(|error| error.to_string().contains(expected)));
        }
    }
}
