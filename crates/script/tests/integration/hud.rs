use orogen_core::{InputEvent, MouseButton};
use orogen_hud::prelude::{Hud, HudText};

use crate::*;

#[test]
fn a_click_reaches_the_nearest_script_above_its_button() {
    let mut stage = Stage::new();
    stage.write(
        "menu.luau",
        "return { on_click = function(self, button)
            assert(hud.clicked(button) and hud.open_menu == self.object and hud.at(input.cursor) == button)
            world.spawn('note', { components = { hud_text = { text = `{button.hud_button.label} 눌림` } } })
        end }",
    );
    let menu = json!({"id": "menu", "components": {"hud_menu": {"pause": true}, "script": {"file": "menu.luau"}}});
    stage.load(json!([menu, {"id": "go", "parent": "menu", "components": {"hud_button": {"label": "Go"}}}])).unwrap();
    stage.run(1).unwrap();
    let area = stage.world.hud_area(stage.id("go")).unwrap();
    stage.world.input.send(InputEvent::Cursor(area.corner + area.size / 2.0));
    stage.world.input.press(MouseButton::Left);
    stage.run(1).unwrap();
    stage.world.input.release(MouseButton::Left);
    stage.run(2).unwrap();
    let notes: Vec<_> = stage.world.each::<HudText>().map(|(_, note)| note.text.as_str()).collect();
    assert_eq!(notes, ["Go 눌림"]);
}

#[test]
fn a_saved_game_gives_its_data_back() {
    let mut stage = Stage::new();
    stage.play(
        json!([]),
        "assert(saves.load('one') == nil and not saves.exists('one'))
        input.rebind('jump', 1, 'KeyJ')
        saves.save('one', { at = vector.one, lit = { [3] = true }, best = math.huge, keys = input.bindings })
        saves.save('../two', { level = 2 })
        input.bindings = nil
        local data = saves.load('one')
        input.bindings = data.keys
        assert(data.at == vector.one and data.lit[3] and data.best == math.huge and input.controls('jump')[1] == 'KeyJ')
        fails('cannot hold an object', function() saves.save('one', { me }) end)
        fails('found a function', function() saves.save('one', { print }) end)
        assert(saves.load('one').lit[3] and #saves.list() == 2 and saves.delete('one'))",
    );
    assert_eq!(stage.world.saves.load("../two").unwrap(), Some(json!({"level": 2})));
}
