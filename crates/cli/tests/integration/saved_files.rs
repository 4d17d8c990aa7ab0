//! Text files as editors and other systems really save them.

use crate::{Folder, SCENE};

const INPUT: &str =
    "{\"frame\": 1, \"key\": \"KeyW\", \"down\": true}\n{\"frame\": 7, \"key\": \"KeyW\", \"down\": false}\n";
const GRID: &str =
    "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 0\ncellsize 30\nNODATA_value -9999\n1.5 2 3\n4 -9999 6\n";

fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("a byte-order mark and CRLF", windows.clone().into()),
        ("UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian UTF-16", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("no last line end", text.trim_end().into()),
        ("blank lines and spaces at the ends", format!("\n{}\n\n", text.replace('\n', " \t\n")).into()),
        ("tabs", text.replace(' ', "\t").into()),
    ]
}

#[test]
fn scenes_input_and_grids_read_the_same_however_they_were_saved() {
    let folder = Folder::new();
    folder.write("keys.jsonl", INPUT);
    for (name, text, command) in [
        ("내 장면.JSON", SCENE, "sim --frames 9 --input keys.jsonl"),
        ("내 입력.JSONL", INPUT, "sim scene.json --frames 9 --input"),
        ("내 지형.ASC", GRID, "info --json --at 0,0"),
    ] {
        let result = || crate::outcome(folder.command(command).arg(name.to_lowercase()));
        folder.write(name, text);
        let clean = result().json();
        for (way, bytes) in ways_to_save(text) {
            folder.write(name, bytes);
            assert_eq!(result().json(), clean, "{name} with {way}");
        }
    }
}
