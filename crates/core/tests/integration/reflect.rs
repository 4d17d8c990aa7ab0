//! Reflection, with `serde_json` and the standard library's number formatting as the truth.

use std::collections::BTreeMap;

use glam::Vec3;
use orogen_core::json::Shape;
use orogen_core::reflect::{self, Field, Form, Key, Plain, Value, shortest};
use orogen_core::{Asset, GameObject, Handle, Layer, LayerMask, Reflect, World};
use proptest::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default, rename_all = "camelCase")]
struct Lamp {
    #[schemars(range(min = 0, max = 10))]
    top_speed: f32,
    #[serde(rename = "loop")]
    looping: bool,
    count: Option<u8>,
    #[schemars(with = "[f32; 3]")]
    aim: Vec3,
    bulbs: Vec<Bulb>,
    socket: Socket,
    by_number: BTreeMap<u32, Mode>,
    #[serde(flatten)]
    rest: Rest,
    #[serde(skip)]
    uses: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
struct Bulb {
    name: String,
    mode: Mode,
}

/// It does not derive `Reflect`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Socket {
    volts: (i16, f64),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Rest {
    seed: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Mode {
    #[default]
    Off,
    Dim(f32),
    Blink(u8, u8),
    Fade {
        to: f32,
    },
    #[serde(untagged)]
    Level(u32),
}

fn lamps() -> impl Strategy<Value = Lamp> {
    let finite = || prop::num::f32::NORMAL | prop::num::f32::ZERO;
    let mode = move || {
        prop_oneof![
            Just(Mode::Off),
            finite().prop_map(Mode::Dim),
            any::<(u8, u8)>().prop_map(|(on, off)| Mode::Blink(on, off)),
            finite().prop_map(|to| Mode::Fade { to }),
            any::<u32>().prop_map(Mode::Level),
        ]
    };
    let bulbs = prop::collection::vec((".{0,6}", mode()).prop_map(|(name, mode)| Bulb { name, mode }), 0..4);
    let by_number = prop::collection::btree_map(any::<u32>(), mode(), 0..3);
    (finite(), any::<(bool, Option<u8>, i16, u64)>(), bulbs, by_number).prop_map(
        |(top_speed, (looping, count, volts, seed), bulbs, by_number)| {
            let (aim, socket, rest) = (Vec3::splat(top_speed), Socket { volts: (volts, 0.1) }, Rest { seed });
            Lamp { top_speed, looping, count, aim, bulbs, socket, by_number, rest, uses: 0 }
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn a_value_has_the_form_of_the_json_and_turns_back(lamp in lamps()) {
        let value = Value::of(&lamp).unwrap();
        prop_assert_eq!(Lamp::deserialize(&value).unwrap(), lamp.clone());
        let json = value.to_json().unwrap();
        prop_assert_eq!(serde_json::from_value::<Lamp>(json.clone()).unwrap(), lamp.clone());
        let keys = |json: &serde_json::Value| json.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
        prop_assert_eq!(keys(&json), keys(&serde_json::to_value(&lamp).unwrap()));

        let root: &dyn Field = &lamp;
        for (key, part) in value.entries() {
            prop_assert_eq!(root.value_at(&[Key::Name(key.as_str().unwrap())]).unwrap(), Some(part.clone()));
        }
    }
}

#[test]
fn an_f32_gets_the_digits_that_printing_gives_it() {
    let by_bits = (0..u32::MAX).step_by(4099).map(f32::from_bits);
    let typed = (-20_000..20_000).flat_map(|whole| [10.0, 1e3, 1e7].map(|scale| (f64::from(whole) / scale) as f32));
    let powers = (-30..30).map(|exponent| 2_f32.powi(exponent));
    for number in by_bits.chain(typed).chain(powers).filter(|number| !number.is_nan()) {
        assert_eq!(shortest(number), number.to_string().parse::<f64>().unwrap(), "{number}");
    }
}

#[test]
fn a_field_is_set_in_place_or_not_at_all() {
    let mut lamp = Lamp { bulbs: vec![Bulb::default()], uses: 7, ..Lamp::default() };
    let mut set = |path: &[Key], new: Plain| {
        reflect::set(&mut lamp, Shape::shared::<Lamp>(), path, &new, |lamp| lamp.top_speed != 5.0 && lamp.aim.x >= 0.0)
    };
    let number = |number| Plain::Value(Value::of_number(number));
    assert!(set(&[Key::Name("topSpeed")], number(2.5)));
    assert!(set(&[Key::Name("loop")], Plain::Value(Value::Bool(true))));
    assert!(set(&[Key::Name("count")], number(3.0)));
    assert!(set(&[Key::Name("aim")], Plain::Vector([1.0, 2.0, 3.0])));
    assert!(set(&[Key::Name("bulbs"), Key::Index(0), Key::Name("name")], Plain::Value("left".into())));

    for refused in [11.0, -1.0, f64::NAN, 5.0] {
        assert!(!set(&[Key::Name("topSpeed")], number(refused)), "{refused}");
    }
    assert!(!set(&[Key::Name("count")], number(0.5)) && !set(&[Key::Name("count")], number(256.0)));
    assert!(!set(&[Key::Name("aim")], Plain::Vector([-1.0, 0.0, 0.0])));
    assert!(!set(&[Key::Name("aim")], Plain::Vector([f32::INFINITY, 0.0, 0.0])));
    assert!(!set(&[Key::Name("bulbs"), Key::Index(1), Key::Name("name")], Plain::Value("right".into())));
    for unreflected in ["top_speed", "uses", "seed", "rest", "socket", "bulbs"] {
        assert!(!set(&[Key::Name(unreflected)], number(1.0)), "{unreflected}");
    }

    let bulbs = vec![Bulb { name: "left".into(), mode: Mode::Off }];
    let aim = Vec3::new(1.0, 2.0, 3.0);
    assert_eq!(lamp, Lamp { top_speed: 2.5, looping: true, count: Some(3), aim, bulbs, uses: 7, ..Lamp::default() });
    assert_eq!(lamp.field(Key::Name("bulbs")).unwrap().form(), Form::List(1));
    let volts = [Key::Name("socket"), Key::Name("volts"), Key::Index(0)];
    assert_eq!((&lamp as &dyn Field).value_at(&volts).unwrap(), Some(Value::Integer(0)));
}

#[test]
fn every_fault_in_a_value_has_its_place() {
    let json = serde_json::json!({"topSpeed": 11, "seed": 1, "bulbs": [{"name": "a", "mode": "Off"}, {"name": 3, "mode": "Off"}]});
    let error = Shape::shared::<Lamp>().read_value::<Lamp>(&Value::of(&json).unwrap(), |_| Ok(())).unwrap_err();
    assert_eq!(
        error.to_string(),
        "topSpeed: 11 is out of range: it must be at most 10\nbulbs[1].name: expected a string, found a number"
    );
}

#[test]
fn references_pass_through_a_value_with_no_names() {
    #[derive(Clone)]
    struct Tune;
    impl Asset for Tune {
        const KIND: &'static str = "tune";
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Either {
        Words(String),
        Tune(Handle<Tune>),
    }

    let mut world = World::new();
    let (object, layer) = (world.spawn("bell").id(), world.layers.define("bells").unwrap());
    let data = (Either::Tune(Handle::new(Tune)), [object, GameObject::NONE], layer, LayerMask::from(layer));
    let value = Value::of(&data).unwrap();
    assert_eq!(value.references().count(), 4);
    assert_eq!(<(Either, [GameObject; 2], Layer, LayerMask)>::deserialize(&value).unwrap(), data);
    assert!(value.to_json().is_err() && serde_json::to_string(&object).is_err());
    assert_eq!(
        String::deserialize(&Value::of(&object).unwrap()).unwrap_err().to_string(),
        "expected a string, found an object"
    );
}
