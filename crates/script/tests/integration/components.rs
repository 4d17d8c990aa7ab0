use orogen_core::{Behaviour, Handle, Object, Reflect};
use orogen_scene::{Color, Cull, Light, Material, MeshRenderer};

use crate::*;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
#[serde(default)]
pub struct Turret {
    /// Shots a second.
    #[schemars(range(min = 0))]
    rate: f32,
    ammo: u32,
    target: GameObject,
    mode: Mode,
    barrels: Vec<Barrel>,
    paint: Option<Handle<Material>>,
    end: bool,
    #[serde(skip)]
    starts: u32,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Idle,
    Sweep {
        degrees: f32,
    },
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
#[serde(default)]
struct Barrel {
    #[schemars(with = "[f32; 3]")]
    offset: Vec3,
}

impl Behaviour for Turret {
    fn start(&mut self, _: &mut Object) {
        self.starts += 1;
    }

    fn keep_unsaved(&mut self, old: &mut Self) {
        self.starts = old.starts;
    }
}

#[test]
fn a_games_own_component_is_read_and_written_by_field() {
    let mut stage = Stage::new();
    stage.world.register::<Turret>("turret");
    stage.play(
        json!([{"id": "tower", "components": {"turret": {"rate": 0.1, "barrels": [{}, {"offset": [1, 0, 0]}]}}}]),
        "local turret = world.find('tower').turret
        assert(turret.rate == 0.1 and turret.target == nil and turret.mode == 'idle' and me.turret == nil)
        turret.ammo += 3
        turret.target = me
        turret.mode = { sweep = { degrees = 10 } }
        turret.mode.sweep.degrees *= 2
        turret.barrels[2].offset += vector.one
        turret.barrels[3] = turret.barrels[2]
        turret.barrels[1] = nil
        turret.paint = assets.create('material', { color = '#00ff00' })
        local sum = vector.zero
        for place, barrel in turret.barrels do sum += place * barrel.offset end
        assert(#turret.barrels == 2 and sum == vector.create(6, 3, 3) and turret.target == me)
        assert(snapshot(turret).barrels[1].offset.x == 2 and turret == world.find('tower'):get('turret'))
        fails('`turret` has no field `rat`; did you mean `rate`?', function() turret.rat = 1 end)
        fails('`turret.barrels[1]` has no field `ofset`', function() return turret.barrels[1].ofset end)
        fails('`turret.rate`: -1 is out of range', function() turret.rate = -1 end)
        fails('`turret.rate`: the number is not finite', function() turret.rate = 0 / 0 end)
        fails('`turret.ammo`: expected a whole number', function() turret.ammo = 0.5 end)
        fails('did you mean `idle`?', function() turret.mode = 'idel' end)
        fails('expected a material, found a mesh', function() turret.paint = assets.load('mesh', 'cube') end)
        fails('no `turret.barrels[9]`', function() turret.barrels[9] = {} end)
        fails('holds itself', function() local loop = {} loop[1] = loop turret.barrels = loop end)
        fails('did you mean `turret`?', function() me:add('turet') end)
        local own = me:add('turret', turret)
        assert(own.ammo == 3)
        me:remove('turret')
        fails('no longer has a `turret`', function() return own.ammo end)",
    );
    stage.run(1).unwrap();
    let turret = stage.world.get::<Turret>(stage.id("tower")).unwrap();
    assert_eq!((turret.rate, turret.ammo, turret.target, turret.starts), (0.1, 3, stage.id("main"), 1));
    assert_eq!((&turret.mode, turret.barrels[1].offset), (&Mode::Sweep { degrees: 20.0 }, Vec3::new(2.0, 1.0, 1.0)));
    assert_eq!(turret.paint.as_ref().unwrap().get().color, Color::GREEN);
}

#[test]
fn materials_lights_and_the_environment_change() {
    let cube = |id: &str| json!({"id": id, "components": {"mesh_renderer": {"mesh": "cube", "material": "clay"}}});
    let mut stage = Stage::new();
    stage.play(
        json!({"version": 1, "layers": ["props"], "materials": {"clay": {"color": "#804020"}}, "objects": [cube("a"), cube("b")]}),
        "local a, b = world.find('a').mesh_renderer, world.find('b').mesh_renderer
        assert(a.material == b.material and a.material == assets.load('material', 'clay'))
        assert(a.material.color == color.hex('#804020'))
        a.material.roughness = 0.25
        b.material = assets.copy(b.material)
        b.material.color = color.rgb(0, 0, 0.5) * 2
        b.material.raster.cull = 'none'
        b.mesh = 'sphere'
        fails('`material.roughness`', function() b.material.roughness = 'very' end)
        me:add('light', { kind = 'spot' }).color = vector.create(1, 0, 0)
        me:add('camera').layers = { 'props' }
        me.layer = 'props'
        assert(me.camera.layers[1] == me.layer)
        environment.background = '#000000'
        environment.fog = {}
        environment.haze /= 4
        draw.box(vector.zero, vector.one, '#ff0000')",
    );
    let material = |id| stage.world.get::<MeshRenderer>(stage.id(id)).unwrap().material.as_ref().unwrap().get();
    assert_eq!((material("a").roughness, material("a").color), (0.25, Color::hex(0x804020)));
    assert_eq!((material("b").roughness, material("b").color), (0.25, Color::BLUE));
    assert_eq!(material("b").raster.get().cull, Cull::None);
    assert_eq!(stage.world.get::<Light>(stage.id("main")).unwrap().color, Color::RED);
    assert!(stage.world.environment().fog.is_some() && stage.world.environment().haze == 0.25);
    assert_eq!(stage.world.debug_lines().lines().len(), 12);
}

#[test]
fn every_field_of_every_component_can_be_written_back() {
    let mut stage = Stage::new();
    let names: Vec<_> = stage.world.registry().components().map(|kind| format!("'{}'", kind.name())).collect();
    stage.play(
        json!([]),
        &format!(
            "local needs = {{ mesh_renderer = {{ mesh = 'cube' }}, terrain = {{ generate = {{ side = 17 }} }} }}
            needs.prop = {{ kind = 'pine' }}
            for _, name in {{ {} }} do
                if name == 'script' or name == 'model' or name == 'prefab' then continue end
                local part = world.spawn(name):add(name, needs[name])
                for key, value in snapshot(part) do part[key] = value end
                for key, value in part do part[key] = value end
            end",
            names.join(", ")
        ),
    );
    assert!(stage.world.object_count() >= names.len() - 2);
}

/// `snapshot` and a table of fields go by a copy of the whole component, and `.` by reflection where it can.
#[test]
fn a_field_set_in_place_is_accepted_and_read_as_it_is_in_a_whole_component() {
    let mut stage = Stage::new();
    let names: Vec<_> = stage.world.registry().components().map(|kind| format!("'{}'", kind.name())).collect();
    stage.play(
        json!([]),
        &format!(
            "local needs = {{ mesh_renderer = {{ mesh = 'cube' }}, prop = {{ kind = 'pine' }} }}
            local tries = {{ -1, 0, 0.1, 3, 1e39, true, 'none', '50%', '#102030', vector.one, -vector.one, color.rgb(1, 0, 0, 0.5) }}
            self.accepted = 0
            local function compare(make)
                local fields = snapshot(make(nil))
                for key, old in fields do
                    for _, new in tries do
                        local part, changed = make(nil), table.clone(fields)
                        changed[key] = new
                        local is_made, whole = pcall(make, changed)
                        local is_set = pcall(function() part[key] = new end)
                        assert(is_set == is_made, `{{part}}.{{key}} = {{new}}`)
                        local expected = if is_set then snapshot(whole)[key] else old
                        assert(type(expected) == 'table' or part[key] == expected, `{{part}}.{{key}} = {{new}}`)
                        self.accepted += if is_set then 1 else 0
                    end
                end
            end
            for _, name in {{ {} }} do
                if name == 'script' or name == 'model' or name == 'prefab' or name == 'terrain' then continue end
                compare(function(fields)
                    local object = world.spawn(name, {{ active = false }})
                    return object:add(name, fields or needs[name])
                end)
            end
            compare(function(fields) return assets.create('material', fields) end)",
            names.join(", ")
        ),
    );
    let accepted = stage.field("main", "accepted").as_number().unwrap();
    assert!(accepted > 300.0, "{accepted}");
}

#[test]
fn one_vertex_of_a_mesh_changes_and_a_refused_write_is_no_edit() {
    let mut stage = Stage::new();
    stage.play(
        json!([{"id": "box", "components": {"mesh_renderer": {"mesh": "cube"}}}]),
        "local cube = world.find('box').mesh_renderer.mesh
        assert(not pcall(function() cube.indices[1] = 24 end))
        local mesh = assets.create('mesh', { positions = { vector.zero, vector.create(1, 0, 0), vector.one }, indices = { 0, 1, 2 } })
        mesh.positions[2] += vector.one
        fails('not finite', function() mesh.positions[1] = vector.one / 0 end)
        fails('there are 3 positions', function() mesh.indices[1] = 3 end)
        assert(#mesh.positions == 3 and mesh.positions[4] == nil and mesh.indices[1] == 0)
        me:add('mesh_renderer', { mesh = mesh })",
    );
    let mesh = |id| stage.world.get::<MeshRenderer>(stage.id(id)).unwrap().mesh.clone();
    assert_eq!(mesh("main").get().positions, [Vec3::ZERO, Vec3::new(2.0, 1.0, 1.0), Vec3::ONE]);
    assert!(!orogen_core::AnyHandle::from(mesh("box")).is_edited());
}

#[test]
fn a_part_that_is_gone_is_an_error_and_places_count_from_one() {
    Stage::new().play(
        json!([]),
        "environment.fog = { density = 0.2 }
        local fog, bursts = environment.fog, me:add('particles', { bursts = { { count = 1 }, { count = 2 } } }).bursts
        environment.fog = nil
        fails('no longer a `environment.fog`', function() return fog.density end)
        fails('no longer a `environment.fog`', function() environment.fog = fog end)
        fails('no `environment.fog.height`', function() fog.height = 1 end)
        fails('`particles.bursts[2].time`', function() bursts[2].time = -1 end)
        bursts[1], bursts[2] = snapshot(bursts[2]), snapshot(bursts[1])
        local second = bursts[2]
        assert(second.count == 1 and bursts[1].count == 2 and environment.fog == nil)
        bursts[2] = nil
        fails('no longer a `particles.bursts[2]`', function() return second.count end)
        fails('no `particles.bursts[2].time`', function() second.time = 5 end)
        assert(#bursts == 1 and bursts[2] == nil)

        local paint = assets.create('material')
        fails('forms a cycle', function() paint.next_pass = paint end)
        assert(paint.next_pass == nil)
        fails('not finite', function() me:set_precise_position(0, 0 / 0, 0) end)
        local label = world.spawn('label', { components = { hud_text = { text = 'a' } } })
        local _, short = hud.area(label)
        label.hud_text.text = 'a longer text'
        assert(select(2, hud.area(label)).x > 5 * short.x)",
    );
}

#[test]
fn a_scene_switch_frees_the_assets_that_scripts_held() {
    let mut stage = Stage::new();
    stage.write("empty.json", r#"{"version": 1, "objects": []}"#);
    stage.write("clay.json", "{}");
    stage.world.assets.set_cache_budget(0);
    stage.play(json!([]), "self.clay = assets.load('material', 'clay.json') wait() scenes.switch('empty')");
    let clay = stage.world.assets.load::<Material>("clay.json").unwrap().downgrade();
    assert!(clay.upgrade().is_some());
    stage.run(3).unwrap();
    assert!(clay.upgrade().is_none());
}
