//! Long runs take no more memory than short ones.

use crate::Folder;

fn peak_megabytes(folder: &Folder, arguments: &str) -> u64 {
    let (mut child, mut peak) = (
        folder
            .command(arguments)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap(),
        0,
    );
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        peak = kilobytes.unwrap_or(peak);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(child.wait().unwrap().success() && peak > 0);
    peak / 1024
}

#[test]
fn memory_stays_flat_while_frames_are_drawn_under_the_sky() {
    let folder = Folder::new();
    let storm = "environment.time_of_day, environment.rain, environment.fog = 12, 0.5, { volumetric = true }";
    folder.write("storm.luau", format!("return {{ start = function() {storm} end }}"));
    for more in [
        "",
        r#", {"components": {"water": {}}}, {"position": [0, 2, 0], "components": {"light": {"kind": "point", "shadows": true}}}"#,
        r#", {"components": {"water": {}}}, {"components": {"terrain": {"generate": {"side": 33}, "height_range": [-1, 3]}}}"#,
        r#", {"components": {"water": {"wave_height": 0.2}, "dry_volume": {}, "decal": {"size": [3, 3, 3]}}}"#,
        r#", {"components": {"script": {"file": "storm.luau"}}}"#,
    ] {
        let block =
            r#"{"scale": [9, 1, 9], "position": [0, -1, 0], "components": {"mesh_renderer": {"mesh": "cube"}}}"#;
        let sun = r#"{"look_at": [1, -1, -1], "components": {"light": {"kind": "directional"}}}"#;
        folder.write("sky.json", format!(r#"{{"version": 1, "objects": [{block}, {sun}{more}]}}"#));
        let [short, long] = [10, 70].map(|frames| {
            peak_megabytes(&folder, &format!("render sky.json --size 16x9 --frames 0..{frames} --every 1 -o sky.gif"))
        });
        // A shader that the driver leaks is over 1.5 MB.
        assert!(long < short + 50, "{short} MB after 10 frames, {long} MB after 70");
    }
}

#[test]
fn memory_stays_flat_over_100000_frames_of_spawning_destroying_and_switching() {
    let folder = Folder::new();
    let scene = |next: &str, more: &str| {
        let script = format!(r#""script": {{"file": "game.luau", "fields": {{"next": "{next}"}}}}"#);
        format!(r#"{{"version": 1, "objects": [{{"components": {{{script}, "camera": {{}}, {more}}}}}]}}"#)
    };
    folder.write("one.json", scene("two", r#""collider": {"size": [9, 1, 9]}"#));
    folder.write("two.json", scene("one", r#""hud_text": {"text": "two"}"#));
    let parts = r#""script": {"file": "spark.luau"}, "collider": {}, "rigid_body": {}, "particles": {}, "mesh_renderer": {"mesh": "cube"}"#;
    folder.write("spark.json", format!(r#"{{"version": 1, "objects": [{{"components": {{{parts}}}}}]}}"#));
    folder.write("spark.luau", "return { start = function(self) wait(0.1) self.object.parent:destroy() end }");
    folder.write("chime.wav", include_bytes!("../../../../examples/gems/chime.wav"));
    folder.write(
        "game.luau",
        r#"return { next = "", update = function(self)
            world.spawn_prefab("spark", { position = vector.create(time.frame % 7 * 2, 0.9, 0) })
            if time.frame % 20 == 0 then audio.play("chime.wav") end
            if time.frame % 250 == 249 then scenes.switch(self.next) end
        end }"#,
    );
    let [short, long] =
        [10_000, 100_000].map(|count| peak_megabytes(&folder, &format!("sim one.json --frames {count}")));
    // 50 bytes a frame would show.
    assert!(long < short + 4, "{short} MB after 10,000 frames, {long} MB after 100,000");
}
