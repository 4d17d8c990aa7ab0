//! The HUD in whole projects: from Luau, in prefabs, in exports, and a new project's options menu.

use serde_json::{Value, json};

use crate::Folder;

fn project(objects: Value, test: &str) -> Folder {
    let folder = Folder::new();
    folder.write("game/main.json", json!({"version": 1, "objects": objects}).to_string());
    folder.write("game/tests/hud.test.luau", format!("return {{ it = function()\n{test}\nend }}"));
    folder
}

#[test]
fn a_bar_in_a_prefab_follows_its_own_instance_and_hides_behind_a_wall() {
    let objects = json!([
        {"components": {"camera": {}}},
        {"position": [4, 0, -5], "components": {"collider": {}}, "scale": [3, 9, 1]},
    ]);
    let test = "local function bar(x) return world.spawn_prefab('wolf', { position = vector.create(x, 0, -10) }):find('bar') end
        local open, hidden = bar(-2), bar(8)
        wait()
        local corner, size = hud.area(open)
        assert(vector.magnitude(corner + size / 2 - hud.to_screen(vector.create(-2, 1, -10))) < 0.01)
        assert(hud.area(hidden) == nil and hud.to_screen(vector.create(0, 0, 5)) == nil)
        hidden.hud_rect.hide_behind = false
        assert(hud.area(hidden))
        hidden.hud_rect.follow = nil
        corner, size = hud.area(hidden)
        assert(corner + size / 2 == input.screen / 2)";
    let folder = project(objects, test);
    let rect = json!({"follow": "body", "follow_offset": [0, 1, 0], "hide_behind": true});
    let wolf = json!([
        {"id": "body", "components": {"collider": {}}, "scale": [3, 3, 3]},
        {"id": "bar", "parent": "body", "components": {"hud_bar": {}, "hud_rect": rect}},
    ]);
    folder.write("game/wolf.json", json!({"version": 1, "objects": wolf}).to_string());
    folder.run_without_gpu("test game").ok();
}

#[test]
fn scripts_hear_of_drops_and_submitted_text() {
    let objects = json!([
        {"id": "form", "components": {"hud_stack": {}, "script": {"file": "form.luau"}}},
        {"id": "axe", "parent": "form", "components": {"hud_text": {"text": "Axe"}, "hud_rect": {"draggable": true}}},
        {"id": "slot", "parent": "form", "components": {"hud_panel": {}, "hud_rect": {"drop_target": true}}},
        {"id": "name", "parent": "form", "components": {"hud_text_input": {}}},
    ]);
    let test = "test.move_cursor('axe') test.hold('MouseLeft') wait()
        test.move_cursor('slot')
        assert(hud.dragged.id == 'axe')
        test.release('MouseLeft') wait()
        assert(world.find_id('axe').parent.id == 'slot')
        test.click('name') test.type('Ada') test.press('Enter')
        assert(shared.name == 'Ada' and hud.typing == nil)";
    let folder = project(objects, test);
    let form = "return {
        on_drop = function(self, target, dragged) dragged.parent = target end,
        on_submit = function(self, field) shared.name = field.hud_text_input.text end,
    }";
    folder.write("game/form.luau", form);
    folder.run_without_gpu("test game").ok();
}

#[test]
fn translations_are_read_checked_and_exported() {
    let languages = json!({"en": "lang/en.json", "de": "lang/de.json"});
    let test = "assert(hud.language == 'en' and table.concat(hud.languages(), ' ') == 'de en')
        hud.language = 'de'
        assert(hud.translate('coins', { count = 3 }) == '3 Münzen' and hud.translate('play') == 'Play')
        assert(not pcall(function() hud.language = 'fr' end))";
    let folder = project(json!([{"components": {"hud_translations": {"languages": languages}}}]), test);
    folder.write("game/lang/en.json", r#"{"coins": "{count} coins", "play": "Play"}"#);
    folder.write("game/lang/de.json", r#"{"coins": 3}"#);
    assert!(folder.run_without_gpu("check game").fails(1).contains("de.json:1"));
    folder.write("game/lang/de.json", r#"{"coins": "{count} Münzen"}"#);
    folder.run_without_gpu("test game").ok();
    assert_eq!(folder.export(), ["lang/de.json", "lang/en.json"]);
}

#[test]
fn a_new_projects_options_are_changed_and_come_back_in_a_new_scene() {
    let folder = Folder::new();
    folder.run_without_gpu("new game").ok();
    let test = "return { it = function()
        test.press('Escape') test.click('options')
        test.click('vsync')
        assert(not graphics.vsync)
        hud.focus = world.find('quality') test.press('menu_right')
        assert(graphics.quality == 'low')
        hud.focus = world.find('music') test.press('menu_left')
        hud.focus = world.find('Jump 1') test.press('menu_accept') test.press('KeyJ')
        assert(world.find('Jump 1').hud_button.label == 'J')
        test.press('Escape')
        assert(hud.open_menu.id == 'pause_menu')

        input.bindings = {}
        audio.set_volume('music', 1)
        scenes.switch('main') wait() wait()
        assert(input.controls('jump')[1] == 'KeyJ' and math.abs(audio.volume('music') - 0.95) < 0.001)
        test.press('Escape') test.click('options') test.click('reset_controls') test.click('close_options')
        scenes.switch('main') wait() wait()
        assert(input.controls('jump')[1] == 'Space')
    end }";
    folder.write("game/tests/options.test.luau", test);
    folder.run_without_gpu("test game --filter options").ok();
}
