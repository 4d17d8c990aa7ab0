//! Saving and restoring the running world.

use orogen_scene::SavedWorlds;
use orogen_terrain::Ground;

use crate::*;

const GAME: &str = "local Game = { wave = 0, boss = field.object() }
function Game:start()
    self.wave, self.count = 1, 0
    self.object.position = vector.create(0, 5, 0)
    self.sign = world.spawn('sign', { components = { hud_text = { text = 'start' } } })
    self.orcs = {}
    shared.kills, shared.starts = 0, (shared.starts or 0) + 1
    local orcs = self.orcs
    self.object:every(0.1, function()
        self.count += 1
        self.sign.hud_text.text = self.count
        self.boss = world.spawn_prefab('orc', { position = vector.create(self.count, 3, 0), fields = { hp = self.count } })
        self.boss:find('orc').mesh_renderer.material = assets.create('material', { roughness = 1 / self.count })
        table.insert(orcs, self.boss)
        if self.count % 3 == 0 then
            table.remove(orcs, 1):destroy()
            shared.kills += 1
            self.wave += 1
            ground.raise(vector.create(self.count % 7, 0, 2), 3, 0.25)
            environment.haze += 0.5
        end
    end)
end
function Game:update(dt) self.object:rotate(vector.create(7, 50, 3) * dt) end
function Game:on_restore() shared.was_told = saves.exists('slot') or nil end
return Game";

fn game() -> Stage {
    let mut stage = Stage::new();
    stage.write("game.luau", GAME);
    stage.write("orc.luau", "return { hp = 1, update = function(self, dt) self.hp += dt end }");
    let mut orc =
        json!({"id": "orc", "components": {"script": {"file": "orc.luau"}, "mesh_renderer": {"mesh": "cube"}}});
    if cfg!(feature = "physics") {
        (orc["components"]["collider"], orc["components"]["rigid_body"]) =
            (json!({}), json!({"angular_velocity": [90, 20, 0]}));
    }
    stage.write("orc.json", json!({"version": 1, "objects": [orc]}).to_string());
    let land = json!({"id": "land", "components": {"terrain": {"generate": {"side": 33, "seed": 1}, "cell_size": [1, 1], "height_range": [0, 1]}}});
    stage.load(json!([land, scripted("game", "game.luau")])).unwrap();
    stage
}

fn slot(stage: &Stage, name: &str) -> Value {
    stage.world.saves.load(name).unwrap().unwrap()
}

#[test]
fn a_world_restored_in_another_folder_saves_as_the_same_file_and_goes_on() {
    for frames in [0, 5, 19, 47, 100] {
        let (mut first, mut second) = (game(), game());
        first.run(frames).unwrap();
        first.world.save_world("other").unwrap();
        second.run(33).unwrap();
        second.world.saves.save("other", &slot(&first, "other")).unwrap();
        second.world.restore_world("other").unwrap();
        second.world.take_failures().unwrap();
        second.world.save_world("again").unwrap();
        for part in ["scene", "state", "files", "checksum"] {
            assert_eq!(slot(&first, "other")[part], slot(&second, "again")[part], "after {frames} frames");
        }
        assert_eq!(first.world.object_count(), second.world.object_count());
        assert_eq!(first.world.height_at(3.0, 2.0), second.world.height_at(3.0, 2.0));

        // Its timer runs again, on the table and the sign that were saved.
        let count = |stage: &Stage| stage.field("game", "count").as_number().unwrap();
        second.run(60).unwrap();
        assert_eq!(count(&second), count(&first) + 10.0);
        assert_eq!(second.world.find_all("sign").count(), 1);
        let orcs = second.field("game", "orcs");
        assert!(
            matches!(&orcs, FieldValue::List(all) if 2 * all.len() == second.world.find_all("orc").count()),
            "{orcs:?}"
        );
    }
}

#[test]
fn a_damaged_slot_is_an_error_that_leaves_the_game_as_it_was() {
    let mut stage = game();
    stage.run(40).unwrap();
    stage.world.save_world("slot").unwrap();
    stage.run(20).unwrap();
    let (text, before) = (slot(&stage, "slot").to_string(), stage.world.state_hash().unwrap());
    for at in (0..text.len()).step_by(text.len() / 60) {
        let mut changed = text.clone().into_bytes();
        changed[at] = if changed[at] == b'1' { b'2' } else { b'1' };
        for damaged in [String::from_utf8(changed).unwrap(), text[..at].to_owned()] {
            stage.world.saves.keep_in_memory([("slot".to_owned(), Some(damaged))].into());
            assert_says(stage.world.restore_world("slot"), "slot `slot` cannot be");
        }
    }
    assert_says(stage.world.restore_world("missing"), "there is no such slot");
    stage.world.saves.keep_in_memory([("slot".to_owned(), Some(text))].into());
    std::fs::remove_file(stage.path("orc.json")).unwrap();
    assert_says(stage.world.restore_world("slot"), "orc.json");
    stage.run(0).unwrap();
    assert_eq!(stage.world.state_hash().unwrap(), before);
}

#[test]
fn a_start_that_saves_and_restores_does_neither_while_it_is_restored() {
    let mut stage = Stage::new();
    let body = "me.keep_across_scenes = true
        if saves.exists('auto') then saves.restore_world('auto') end
        saves.save_world('auto')
        world.spawn('coin')
        if not saves.restoring then
            wait(0.1)
            world.spawn('late')
            saves.restore_world('auto')
        end";
    stage.play(json!([]), body);
    stage.run(30).unwrap();
    let count = |name: &str| stage.world.find_all(name).count();
    assert_eq!([count("main"), count("coin"), count("late")], [1, 1, 0]);
    assert!(stage.world.get::<orogen_scene::KeepAcrossScenes>(stage.id("main")).is_some());
}

#[test]
fn scripts_are_told_once_all_is_back() {
    let mut stage = game();
    stage.run(10).unwrap();
    stage.world.save_world("slot").unwrap();
    stage.world.restore_world("slot").unwrap();
    stage.world.save_world("again").unwrap();
    assert!(slot(&stage, "again")["state"].as_str().unwrap().contains(r#""starts":1,"was_told":true"#));
}

#[test]
fn what_has_changed_in_a_streamed_scene_is_restored_near_and_far() {
    for distance in [0.0, 900.0] {
        let mut stage = Stage::new();
        let things = ["plain", "moved", "broken", "taken"].map(|name| json!({"id": name}));
        stage.write("camp.json", json!({"version": 1, "objects": things}).to_string());
        let holder = json!({"id": "camp", "components": {"streamed_scene": {"file": "camp.json"}}});
        let body = "wait()
            world.find('moved').position = vector.create(1, 2, 3)
            world.find('broken'):destroy()
            world.find('taken').parent = me";
        stage.play(
            json!([holder, {"id": "eye", "components": {"camera": {}}}]),
            &format!("if saves.restoring then return end wait() {body}"),
        );
        let go = |stage: &mut Stage, x: f32| {
            let eye = stage.id("eye");
            stage.world.object_mut(eye).unwrap().set_position([x, 0.0, 0.0]);
            stage.run(5).unwrap();
        };
        go(&mut stage, 0.0);
        go(&mut stage, distance);
        stage.world.save_world("slot").unwrap();
        stage.world.restore_world("slot").unwrap();
        stage.world.save_world("again").unwrap();
        assert_eq!(slot(&stage, "slot"), slot(&stage, "again"));

        go(&mut stage, 0.0);
        let active = |name: &str| {
            Vec::from_iter(
                stage.world.find_all(name).filter_map(|it| stage.world.object(it).filter(|it| it.is_active())),
            )
        };
        assert_eq!(["plain", "moved", "broken", "taken"].map(|name| active(name).len()), [1, 1, 0, 1]);
        assert_eq!(
            (active("moved")[0].position(), active("taken")[0].parent()),
            (Vec3::new(1.0, 2.0, 3.0), Some(stage.id("main")))
        );
    }
}
