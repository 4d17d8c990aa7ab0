//! Random edits to nested instances.

use orogen_scene::{Color, Material};
use proptest::prelude::*;

use super::*;
use crate::seeded;

/// What to do, to which object, and with which other object or number.
type Edit = (u8, usize, usize);

fn apply(world: &mut World, (what, object, other): Edit) {
    let objects: Vec<_> = world.objects().map(|object| object.id()).collect();
    let ([id, to], number) = ([object, other].map(|index| objects[index % objects.len()]), (other % 4) as f32);
    let layer = world.layers.get(["default", "glow"][other % 2]).ok().filter(|_| other % 3 != 0);
    let mut object = world.object_mut(id).unwrap();
    match what {
        0 => object.set_local_position([0.0, number, 0.0]),
        1 => object.set_local_rotation(orogen_core::euler_degrees([0.0, 30.0 * number, 0.0])),
        2 => object.set_active(other % 2 == 0),
        3 => object.set_name(["", "bulb", "post", "등"][other % 4]),
        4 => object.set_layer(layer),
        5 => object.add(Light::point(number + 2.0, 20.0)),
        6 => drop((object.remove::<Light>(), object.remove::<Wire>())),
        7 => object.add(Wire { to, volts: 4.0 * number, label: None }),
        8 => object.get_mut::<Light>().into_iter().for_each(|light| light.range = number + 1.0),
        9 => object.add(MeshRenderer::new(Mesh::cube(), Material::new(Color::rgb(number, 0.0, 0.0)))),
        10 => drop(world.spawn("guest").child_of(id)),
        11 => drop(world.spawn_prefab("lamp").unwrap().child_of(id)),
        _ => drop(world.clone_object(id).unwrap()),
    }
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..13u8, 0..1000usize, 0..1000usize), 0..12)
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Each round's scene is the next one's prefab, twice over.
    #[test]
    fn edits_survive_saving_nesting_and_a_new_version(rounds in [edits(), edits(), edits()]) {
        let project = Project::with_lamp();
        let mill = json!({"id": "mill", "components": {"model": {"file": "mill"}}});
        let mut world = project.play(json!([instance("a", "lamp.json"), mill]));
        for (round, edits) in rounds.into_iter().enumerate() {
            if round > 0 {
                let before = state(&world).len();
                let inner = format!("round{round}.json");
                world.save_scene(&inner).unwrap();
                world = project.play(json!([instance("a", &inner), instance("b", &inner)]));
                prop_assert_eq!(state(&world).len(), 2 * before + 2);
            }
            edits.into_iter().for_each(|edit| apply(&mut world, edit));
            project.round_trip(&world);
        }

        let mut new = lamp();
        new["objects"][0]["position"] = json!([7, 0, 0]);
        new["objects"][1]["components"]["light"]["kind"] = "spot".into();
        new["materials"]["paint"]["color"] = json!([0, 0, 1]);
        project.edit(&mut world, "lamp.json", &new).unwrap();
        let mut truth = project.game();
        truth.switch_scene("saved.json").unwrap();
        prop_assert_eq!(state(&world), state(&truth));
    }
}
