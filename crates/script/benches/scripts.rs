//! 10,000 scripted objects that move each frame, against bare mlua making one call for each that reads and
//! writes a position held in Rust. The two take turns, and the best frame of each counts.
//!
//! `cargo bench --workspace --bench scripts`

use std::time::{Duration, Instant};

use glam::Vec3;
use mlua::{AnyUserData, Function, Lua, UserData, UserDataFields, Vector};
use orogen_core::{Time, World};
use orogen_script::prelude::*;

const OBJECTS: usize = 10_000;
const ROUNDS: usize = 500;

const SCRIPT: &str = "
local Mover = {}
function Mover:update(dt)
    self.object.position += vector.create(dt, 0, 0)
end
return Mover";

const BARE: &str = "return function(object, dt) object.position += vector.create(dt, 0, 0) end";

struct Body(Vector);

impl UserData for Body {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("position", |_, body| Ok(body.0));
        fields.add_field_method_set("position", |_, body, position| {
            body.0 = position;
            Ok(())
        });
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("mover.luau"), SCRIPT)?;
    let mut world = World::new();
    orogen_script::register(&mut world);
    let file = world.assets.load_file::<ScriptFile>(&folder.path().join("mover.luau"))?;
    let objects: Vec<_> = (0..OBJECTS).map(|_| world.spawn("").with(Script::new(&file)).id()).collect();
    world.start();

    // Sandboxed, which is the quickest that Luau runs: it then calls `vector.create` directly.
    let lua = Lua::new();
    lua.sandbox(true)?;
    let update: Function = lua.load(BARE).eval()?;
    let bodies: Vec<AnyUserData> =
        (0..OBJECTS).map(|_| lua.create_userdata(Body(Vector::zero()))).collect::<Result<_, _>>()?;

    let (mut ours, mut bare) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        ours = ours.min(timed(|| world.step(Time::FRAME)));
        bare = bare.min(timed(|| bodies.iter().for_each(|body| update.call((body, Time::FRAME as f32)).unwrap())));
    }
    world.take_failures()?;
    let reached = Vec3::X * bodies[0].borrow::<Body>()?.0.x();
    assert!(reached.x > 3.0 && objects.iter().all(|&object| world.object(object).unwrap().position() == reached));

    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    println!("{OBJECTS} moving objects, best of {ROUNDS} frames");
    println!("Orogen's whole frame  {:.3} ms", milliseconds(ours));
    println!("bare mlua             {:.3} ms", milliseconds(bare));
    println!("ratio                 {:.2}", ours.div_duration_f64(bare));
    Ok(())
}
