//! Viewport state that is not part of the scene: hidden and locked objects, previews, and a prefab's lighting.

use orogen::{Animation, Animator, GameObject, LayerMask, ObjectRef, ParticleSystem, Scenes, Terrain, World};
use rustc_hash::FxHashSet;

use crate::desk::Desk;
use crate::document::Document;
use crate::view::Nearest;

/// An animation preview: a clip or an animator state that is shown in place of the object's initial pose.
#[derive(Clone)]
pub(crate) struct Pose {
    pub object: GameObject,
    pub clip: String,
    pub seconds: f32,
    pub is_playing: bool,
}

/// The viewport's state for one scene.
pub(crate) struct Staging {
    /// The hidden objects. Their descendants are hidden too.
    pub hidden: FxHashSet<GameObject>,
    pub locked: FxHashSet<GameObject>,
    pub pose: Option<Pose>,
    pub pauses_particles: bool,
    emitters: Nearest,
    /// Changes whenever the viewport image may have changed.
    pub version: u64,
}

impl Default for Staging {
    fn default() -> Self {
        let (hidden, locked, pose, pauses_particles, version) = Default::default();
        Self {
            hidden,
            locked,
            pose,
            pauses_particles,
            emitters: Nearest::new(|it| it.has::<ParticleSystem>()),
            version,
        }
    }
}

pub(crate) fn upwards(object: ObjectRef<'_>) -> impl Iterator<Item = GameObject> {
    std::iter::successors(Some(object), |below| below.world.object(below.parent()?)).map(|it| it.id())
}

impl Staging {
    /// Whether a click in the viewport can select the object.
    pub fn is_in_reach(&self, object: ObjectRef) -> bool {
        (self.hidden.is_empty() && self.locked.is_empty())
            || !upwards(object).any(|it| self.hidden.contains(&it) || self.locked.contains(&it))
    }

    /// Whether a click in the viewport stops at the object. Locked ground stops it too, so that the roads on that
    /// ground can be selected, and the objects behind a hill cannot.
    pub fn stops_clicks(&self, object: ObjectRef) -> bool {
        self.is_in_reach(object) || object.has::<Terrain>() && !upwards(object).any(|it| self.hidden.contains(&it))
    }

    /// Returns the layers that the editor's camera draws. During rendering, hidden objects are moved to the last layer,
    /// which is left out.
    pub fn layers(&self) -> LayerMask {
        LayerMask::ALL
            .layers()
            .last()
            .filter(|_| !self.hidden.is_empty())
            .map_or(LayerMask::ALL, |it| LayerMask::ALL.without(it))
    }

    /// Applies the hiding, the preview and the lighting to the world, runs `draw`, and then restores the world.
    pub fn around<R>(&self, document: &mut Document, draw: impl FnOnce(&mut World) -> R) -> R {
        let (light, world) = (document.light_for_prefab(), &mut document.game.world);
        let environment = light.map(|light| std::mem::replace(world.environment_mut(), light));
        let below = |root: ObjectRef| Vec::from_iter([root.id()].into_iter().chain(root.descendants()));
        let hidden = self.hidden.iter().filter_map(|&root| world.object(root)).flat_map(below);
        let layers = Vec::from_iter(hidden.filter_map(|id| Some((id, world.object(id)?.own_layer()))));
        for &(object, _) in &layers {
            if let Some(mut it) = world.object_mut(object) {
                it.set_layer(LayerMask::ALL.layers().last());
            }
        }
        let posed = self.pose.as_ref().and_then(|pose| {
            let animator = world.get_mut::<Animator>(pose.object)?;
            let before = animator.clone();
            animator.play(pose.clip.as_str());
            animator.seek(pose.seconds);
            world.update_poses();
            Some((pose.object, before))
        });

        let drawn = draw(world);

        if let Some((object, mut before)) = posed {
            before.seek(before.start);
            if let Some(animator) = world.get_mut(object) {
                *animator = before;
            }
            world.update_poses();
        }
        for (object, layer) in layers {
            if let Some(mut it) = world.object_mut(object) {
                it.set_layer(layer);
            }
        }
        if let Some(own) = environment {
            *world.environment_mut() = own;
        }
        drawn
    }
}

/// Advances the previews by one frame. Only the particles of the selected object and its descendants move.
pub(crate) fn advance(desk: &mut Desk) {
    let (seconds, eye) = (desk.context.input(|input| input.stable_dt.min(0.1)), desk.eye().position);
    let (selected, stage) = (desk.selected(), desk.scenes.stage_mut());
    let (staging, document) = (stage.states.get::<Staging>(), &mut stage.document);
    if document.is_played() {
        return;
    }
    let (world, mut has_moved) = (&mut document.game.world, false);
    staging.emitters.notice(world, &stage.changes);
    for &emitter in staging.emitters.around(world, eye) {
        let is_selected = world.object(emitter).is_some_and(|it| upwards(it).any(|above| Some(above) == selected));
        let moves = is_selected && !staging.pauses_particles;
        has_moved |= moves;
        if let Some(mut it) = world.object_mut(emitter) {
            ParticleSystem::preview(&mut it, if moves { seconds } else { 0.0 });
        }
    }
    let length = |pose: &Pose| world.playing(pose.object)?.clip_length(pose.clip.as_str()).ok();
    if staging.pose.take_if(|pose| Some(pose.object) != selected || length(pose).is_none()).is_some() {
        staging.version += 1;
    }
    if let Some(pose) = staging.pose.as_mut().filter(|pose| pose.is_playing) {
        (pose.seconds, has_moved) = ((pose.seconds + seconds) % length(pose).unwrap_or(1.0).max(1e-3), true);
    }
    if has_moved {
        staging.version += 1;
        desk.context.request_repaint();
    }
}
