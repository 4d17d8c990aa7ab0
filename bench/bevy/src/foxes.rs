//! The `foxes` scene, after Bevy's `many_foxes` example.

use std::path::Path;

use bevy::asset::RecursiveDependencyLoadState;
use bevy::prelude::*;
use bevy::transform::systems::StaticTransformOptimizations;
use bevy::world_serialization::WorldInstanceReady;

use crate::kit::{Kit, golden, grid, side_of};
use crate::runner::Runner;

/// Seconds into its clip at which a fox starts. Removed once it plays.
#[derive(Component)]
struct StartsAt(f32);

/// `file` is in centimetres, as Khronos's Fox is.
pub fn build(runner: &mut Runner, kit: &Kit, count: u32, file: &Path) -> Result<(), String> {
    let (scene, clip) = load(runner, file).map_err(|error| format!("{}: {error}", file.display()))?;
    let (world, side) = (runner.app.world_mut(), side_of(count));
    let (graph, run) = AnimationGraph::from_clip(clip);
    let graph: Handle<AnimationGraph> = world.add_asset(graph);
    world.add_observer(
        move |ready: On<WorldInstanceReady>,
              starts: Query<&StartsAt>,
              children: Query<&Children>,
              mut players: Query<&mut AnimationPlayer>,
              mut commands: Commands| {
            let Ok(start) = starts.get(ready.entity) else { return };
            for child in children.iter_descendants(ready.entity) {
                if let Ok(mut player) = players.get_mut(child) {
                    player.play(run).repeat().set_seek_time(start.0);
                    commands.entity(child).insert(AnimationGraphHandle(graph.clone()));
                }
            }
            commands.entity(ready.entity).remove::<StartsAt>();
        },
    );
    world.spawn_batch((0..count).map(|index| {
        let transform = Transform::from_translation(grid(index, side, 2.0)).with_scale(Vec3::splat(0.01));
        (WorldAssetRoot(scene.clone()), transform, StartsAt(golden(index)))
    }));
    // Looking for still subtrees only costs time where everything moves.
    world.insert_resource(StaticTransformOptimizations::Disabled);

    let side = side as f32;
    kit.floor(world, 3.0 * side);
    kit.sun(world, Some(4.0 * side));
    kit.camera(&mut runner.app, move |_| (vec3(0.0, side, 2.0 * side), vec3(0.0, -1.0, -1.8)));
    runner.wait_for("the foxes", |world| world.query::<&StartsAt>().iter(world).next().is_none().then_some(()))
}

/// The model's scene, and its clip `Run` or else its first.
fn load(runner: &mut Runner, file: &Path) -> Result<(Handle<WorldAsset>, Handle<AnimationClip>), String> {
    let assets = runner.app.world().resource::<AssetServer>().clone();
    let model: Handle<Gltf> = assets.load(file.canonicalize().map_err(|error| error.to_string())?);
    runner.wait_for("the model", |_| match assets.recursive_dependency_load_state(&model) {
        RecursiveDependencyLoadState::Loaded => Some(Ok(())),
        RecursiveDependencyLoadState::Failed(error) => Some(Err(error.to_string())),
        _ => None,
    })??;
    let model = runner.app.world().resource::<Assets<Gltf>>().get(&model).ok_or("it is not a glTF model")?;
    let scene = model.default_scene.as_ref().or(model.scenes.first()).ok_or("it has no scene")?;
    let clip = model.named_animations.get("Run").or(model.animations.first()).ok_or("it has no animation")?;
    Ok((scene.clone(), clip.clone()))
}
