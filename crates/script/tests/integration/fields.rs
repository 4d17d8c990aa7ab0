use orogen_scene::Color;
use proptest::prelude::*;

use crate::*;

const DOOR: &str = "return {
    speed = 2, label = 'door', open = false, slide = vector.create(0, 1, 0), tint = color.hex('#ff0000'),
    lever = field.object(), guards = field.objects(), stops = { 1, 2 }, stats = { hp = 5, mp = 6 }, bag = {},
    _private = 1, rules = table.freeze({}),
    grow = function(self) table.insert(self.stops, 3) self.stats.hp += 1 self.speed += 1 return #self.stops end,
    set = function(self, name, value) self[name] = value end,
    spoil = function(self) self.bag.call = print end,
}";

fn doors(objects: Value) -> (Stage, Result) {
    let mut stage = Stage::new();
    stage.write("door.luau", DOOR);
    let loaded = stage.load(objects).and_then(|()| stage.run(0));
    (stage, loaded)
}

fn door(id: &str, fields: Value) -> Value {
    json!({"id": id, "components": {"script": {"file": "door.luau", "fields": fields}}})
}

#[test]
fn the_scene_sets_fields_of_every_kind_over_the_defaults() {
    let fields = json!({
        "speed": 0.1, "label": "문", "open": true, "slide": [1, 2, 3], "tint": [0, 0.5, 1], "lever": "b",
        "guards": ["b", "a"], "stops": [], "stats": {"mp": 9}
    });
    let (mut stage, loaded) = doors(json!([]));
    loaded.unwrap();
    stage.play(
        json!([door("a", fields), door("b", json!({}))]),
        "local a, b = world.find('a').script, world.find('b').script
        assert(a.speed == 0.1 and a.label == '문' and a.open and a.slide == vector.create(1, 2, 3))
        assert(a.tint == color.rgb(0, 0.5, 1) and a.lever == b.object and a.guards[2] == a.object and #a.stops == 0)
        assert(a.stats.hp == 5 and a.stats.mp == 9)
        assert(b.speed == 2 and b.lever == nil and #b.guards == 0 and b.tint.r == 1 and b._private == 1)
        assert(a.bag ~= b.bag and a.rules == b.rules)
        assert(b:grow() == 3 and me:add_script('door.luau'):grow() == 3)",
    );
}

#[test]
fn a_file_lists_its_fields_and_their_kinds() {
    use FieldKind::*;
    let (stage, _) = doors(json!([]));
    let file = stage.world.assets.load::<ScriptFile>("door.luau").unwrap().get();
    let listed: Vec<_> = file.fields().iter().map(|field| (field.name.as_str(), field.kind.clone())).collect();
    let stats = Table([("hp".into(), Number), ("mp".into(), Number)].into());
    let expected = [
        ("bag", Any),
        ("guards", List(Object.into())),
        ("label", String),
        ("lever", Object),
        ("open", Boolean),
        ("slide", Vector),
        ("speed", Number),
        ("stats", stats),
        ("stops", List(Number.into())),
        ("tint", Color),
    ];
    assert_eq!(listed, expected);
}

#[test]
fn faulty_fields_are_named() {
    for (fields, expected) in [
        (json!({"sped": 1}), "has no field `sped`; did you mean `speed`?"),
        (json!({"speed": "fast"}), "field `speed` of script `door`: expected a number"),
        (json!({"slide": [1, 2]}), "expected three numbers"),
        (json!({"lever": "nobody"}), "no object with the id `nobody`"),
        (json!({"stops": [1, true]}), "item 2"),
        (json!({"tint": "red"}), "field `tint`"),
        (json!({"stats": {"hp": []}}), "`hp`"),
        (json!({"_private": 2}), "no field `_private`"),
    ] {
        let loaded = doors(json!([door("a", fields)])).1;
        assert_says(loaded.clone(), expected);
        assert_says(loaded, "scene.json:");
    }
}

#[test]
fn a_clone_has_the_fields_as_they_are_now_and_points_into_itself() {
    let (mut stage, _) = doors(
        json!([door("a", json!({"lever": "arm", "guards": ["arm", "far"]})), {"id": "arm", "parent": "a"}, {"id": "far"}]),
    );
    let a = stage.id("a");
    stage.world.call_script(a, "grow", &[]).unwrap();
    let copy = stage.world.clone_object(a).unwrap().id();
    let arm = stage.world.object(copy).unwrap().find("arm").unwrap();
    assert_eq!(stage.world.call_script(copy, "grow", &[]).unwrap(), 4.into());
    let script = stage.world.get::<Script>(copy).unwrap();
    assert_eq!((script.field("lever"), script.field("speed")), (Some(arm.into()), Some(4.into())));
    assert_eq!(script.field("guards"), Some(vec![arm, stage.id("far")].into()));
    assert_eq!(stage.field("a", "stops"), vec![1, 2, 3].into());
}

#[test]
fn rust_sets_fields_before_and_while_a_script_runs() {
    let (mut stage, _) = doors(json!([]));
    let script = Script::new(stage.world.assets.load("door.luau").unwrap()).with("speed", 7).unwrap();
    assert_says(script.clone().with("speed", "fast").map(drop), "holds a number");
    let door = stage.world.spawn("door").with(script).id();
    stage.world.call_script(door, "grow", &[]).unwrap();
    let script = stage.world.get_mut::<Script>(door).unwrap();
    assert_eq!(script.field("speed"), Some(8.into()));
    script.set_field("stops", vec![9]).unwrap();
    assert_eq!(stage.world.call_script(door, "grow", &[]).unwrap(), 2.into());
}

#[test]
fn saving_writes_what_changed_and_refuses_what_it_would_lose() {
    let (mut stage, _) = doors(json!([door("a", json!({"label": "door"})), door("b", json!({}))]));
    let a = stage.id("a");
    stage.world.call_script(a, "grow", &[]).unwrap();
    stage.world.save_scene("saved.json").unwrap();
    let saved: Value = serde_json::from_slice(&std::fs::read(stage.path("saved.json")).unwrap()).unwrap();
    let fields = json!({"label": "door", "speed": 3, "stats": {"hp": 6, "mp": 6}, "stops": [1, 2, 3]});
    assert_eq!(saved["objects"], json!([door("a", fields), scripted("b", "door.luau")]));
    stage.world.call_script(a, "spoil", &[]).unwrap();
    assert_says(stage.world.save_scene("saved.json"), "field `bag` of script `door` holds a function");
}

fn any_value() -> impl Strategy<Value = FieldValue> {
    let key = prop_oneof![
        any::<bool>().prop_map(FieldValue::from),
        "[$a-c]{0,2}".prop_map(FieldValue::from),
        (0..4).prop_map(FieldValue::from)
    ];
    let leaf = prop_oneof![
        key.clone(),
        prop_oneof![-1e300..1e300, Just(f64::INFINITY)].prop_map(FieldValue::from),
        prop::array::uniform3(-1e9_f32..1e9).prop_map(|parts| Vec3::from(parts).into()),
        prop::array::uniform4(0.0_f32..1.0).prop_map(|parts| Color::from(parts).into()),
        (0.0_f32..6.0).prop_map(|angle| glam::Quat::from_rotation_y(angle).into()),
    ];
    leaf.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(FieldValue::List),
            prop::collection::vec((key.clone(), inner), 0..4).prop_map(FieldValue::Pairs),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_data_in_a_field_survives_saving_and_loading(value in any_value()) {
        let (mut stage, _) = doors(json!([door("a", json!({}))]));
        let a = stage.id("a");
        stage.world.call_script(a, "set", &["bag".into(), value]).unwrap();
        let before = stage.field("a", "bag");
        stage.world.save_scene("saved.json").unwrap();
        stage.world.switch_scene("saved.json").unwrap();
        stage.run(0).unwrap();
        prop_assert_eq!(stage.field("a", "bag"), before);
    }
}
