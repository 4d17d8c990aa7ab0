//! The calls into `page.js`, which `orogen export` puts beside the game.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = orogenPage)]
extern "C" {
    /// The canvas to draw in.
    pub fn canvas() -> web_sys::HtmlCanvasElement;

    /// The page's address as a command line.
    #[wasm_bindgen(js_name = commandLine)]
    pub fn command_line() -> Vec<String>;

    /// The length of a file that the page has downloaded.
    #[wasm_bindgen(js_name = fileLength)]
    pub fn file_length(name: &str) -> Option<f64>;

    /// Reads part of a file that the page has downloaded.
    #[wasm_bindgen(js_name = readFile)]
    pub fn read_file(name: &str, start: f64, end: f64) -> Vec<u8>;

    /// Adds to a file that the player can download.
    #[wasm_bindgen(js_name = appendToFile)]
    pub fn append_to_file(name: &str, bytes: &[u8]);

    /// Says whether the game wants the pointer locked. The browser allows that only after a click.
    #[wasm_bindgen(js_name = wantPointer)]
    pub fn want_pointer(is_wanted: bool);

    /// Whether the player has clicked or pressed a key, after which the page may make sound.
    #[cfg(feature = "audio")]
    #[wasm_bindgen(js_name = maySound)]
    pub fn may_sound() -> bool;

    /// Writes a line to the console.
    pub fn log(level: &str, line: &str);

    /// Shows a line over the game for a while.
    pub fn notify(line: &str);

    /// Hides the loading screen.
    pub fn show();

    /// Says that the game has ended.
    pub fn end();

    /// Shows why the game cannot go on.
    pub fn fail(cause: &str);
}
