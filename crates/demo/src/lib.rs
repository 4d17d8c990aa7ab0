//! Beacons: a walk along a mountain lake, from afternoon into night, to light five fires.
//!
//! `orogen` runs this game when it has no arguments. It uses only the engine's public API. Its scenes are
//! `main.json` and the files in `scenes/`, and every model, picture and sound in it is made by the code in `art/`.
//!
//! ```no_run
//! fn main() -> orogen::Result {
//!     orogen::run(orogen_demo::setup)
//! }
//! ```

mod art;
mod beacon;
mod boat;
mod camp;
mod compass;
mod deer;
mod hamlet;
mod hero;
mod menus;
mod pilot;
mod progress;
mod sky;
mod trail;

use orogen::prelude::*;

pub use pilot::{Advice, advice, follow_advice};
pub use progress::Progress;

/// The number of beacons to light.
pub const BEACONS: usize = 5;

const SCENES: [(&str, &str); 5] = [
    ("valley", include_str!("scenes/valley.json")),
    ("title", include_str!("../main.json")),
    ("walk", include_str!("scenes/walk.json")),
    ("pause", include_str!("scenes/pause.json")),
    ("ending", include_str!("scenes/ending.json")),
];

/// Builds the valley and opens the title.
pub fn setup(world: &mut World) -> Result {
    prepare(world)?;
    world.switch_scene("title").map(drop)
}

/// Builds the valley, which persists across scene switches.
pub fn prepare(world: &mut World) -> Result {
    world.saves.set_game("Beacons")?;
    world.register::<compass::Compass>("compass");
    world.register::<sky::Sky>("sky");
    world.register::<hero::Hero>("hero");
    world.register::<menus::Menu>("menu");
    world.register::<menus::Glide>("glide");
    world.register::<menus::FadeIn>("fade_in");
    art::insert(&world.assets)?;
    SCENES.into_iter().for_each(|(name, json)| world.insert_scene(name, json));

    world.add_scene("valley")?;
    trail::shape_the_land(world)?;
    // The road and the river must be carved into the terrain before objects are placed on it.
    world.sync();
    hamlet::build(world)?;
    boat::build_jetty(world)?;
    (0..BEACONS).try_for_each(|number| beacon::build(world, number))?;
    for root in world.roots().collect::<Vec<_>>() {
        world.add(root, KeepAcrossScenes);
    }
    menus::restore_volume(world)
}

/// Starts the walk at a beacon, as if the player had just lit the first `lit` beacons.
pub fn resume_at(world: &mut World, lit: usize) -> Result {
    let (position, heading) = trail::before_beacon(world, lit.saturating_sub(1));
    let with =
        |count: usize| Progress { lit: std::array::from_fn(|number| number < count), position, heading, seconds: 0.0 };
    menus::set_out(world, with(lit.saturating_sub(1)))?;
    *world.global_mut() = with(lit);
    Ok(())
}

/// Returns the point that is `metres` above the ground at an X and Z.
fn above_ground(world: &World, at: Vec2, metres: f32) -> Vec3 {
    vec3(at.x, world.height_at(at.x, at.y).unwrap_or(0.0) + metres, at.y)
}

/// Spawns an object with one of the game's models. It is named after the model, and turned `heading` degrees about Y.
fn place<'a>(world: &'a mut World, model: &str, at: Vec3, heading: f32) -> Result<Object<'a>> {
    let instance = ModelInstance::new(world.assets.load::<Model>(model)?);
    Ok(world.spawn(model).at(at).rotated([0.0, heading, 0.0]).with(instance))
}

/// Gives an object an invisible box collider.
fn solid(world: &mut World, parent: GameObject, middle: [f32; 3], size: [f32; 3]) {
    world.spawn("solid").child_of(parent).at(middle).with(Collider::cuboid(size));
}

/// Changes a component of the object with this name, if both exist.
fn change<T: Component>(world: &mut World, name: &str, change: impl FnOnce(&mut T)) {
    if let Some(component) = world.find(name).and_then(|object| world.get_mut(object)) {
        change(component);
    }
}

fn set_active(world: &mut World, name: &str, is_active: bool) {
    if let Some(mut object) = world.find(name).and_then(|object| world.object_mut(object)) {
        object.set_active(is_active);
    }
}
