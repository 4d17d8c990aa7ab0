//! A rig holds one model instance's playback state and pose, and keeps the model's objects in sync with them.
//!
//! A *part* is one of the model's objects. The parts that clips can move start with deferred poses, which the world
//! reads from the rig on demand. A part becomes *followed* once something needs the journal to report its moves. From
//! then on, the rig writes its transform in every frame.

use std::sync::Arc;

use glam::Quat;
use orogen_core::{Changed, GameObject, ObjectRef, Transform, World};
use orogen_scene::{ModelObjects, PoseFields};
use rustc_hash::FxHashSet;

use crate::humanoid::ImposedPose;
use crate::lazy_pose::{LazyPose, PoseInputs};
use crate::meshes::Meshes;
use crate::playing::Playing;
use crate::preview::Previews;
use crate::root_motion::Travel;
use crate::skeleton::Skeleton;

/// The animation state of one object. Every object with an animator, or with a deformable model, has a rig.
pub(crate) struct Rig {
    pub root: GameObject,
    pub objects: ModelObjects,
    pub skeleton: Arc<Skeleton>,
    pub playing: Option<Playing>,
    pub previews: Previews,
    /// The morph weights that the animator overrides, by their indices in a pose.
    pub held: Vec<(usize, f32)>,
    pub pose: Arc<LazyPose>,
    pub meshes: Meshes,
    /// Whether the animator or a part was changed, so that the pose may differ although no time has passed.
    pub is_stale: bool,
    /// Whether any events fired in the last frame.
    pub has_events: bool,
    /// Whether the pose has been evaluated, or another imposed, since IK last ran.
    pub is_unadjusted: bool,
    pub imposed: Option<Box<ImposedPose>>,
    /// For each node, what IK or an imposed pose has ever moved. Empty until one does.
    adjusted: Vec<PoseFields>,
    /// Whether IK or an imposed pose currently changes the pose.
    is_adjusted: bool,
    /// Whether the current pose has yet to be written to the followed nodes.
    is_unwritten: bool,
    /// Root motion that has yet to be applied to the object.
    travel: Option<Travel>,
    /// For each followed node, the transform that its object is known to have.
    shown: Vec<Transform>,
    /// For each part, whether its pose is stored and not deferred.
    is_followed: Vec<bool>,
    /// The followed nodes that clips move.
    written: Vec<usize>,
    pins: Vec<NodeOverride>,
}

/// The fields of a node that the game has overridden. They come from its object, and not from the clips or the model.
struct NodeOverride {
    node: usize,
    lasting: PoseFields,
    /// The overridden fields that the clips overwrite again in the next frame.
    passing: PoseFields,
}

impl Rig {
    /// The objects must be in their rest pose, apart from the game's edits. `is_part` tests whether an object belongs
    /// to this model.
    pub fn new(
        world: &mut World,
        root: GameObject,
        (objects, skeleton): (ModelObjects, Arc<Skeleton>),
        playing: Option<Playing>,
        is_part: impl Fn(GameObject) -> bool,
    ) -> Self {
        let mut rig = Self {
            root,
            previews: Previews::default(),
            held: Vec::new(),
            pose: Arc::new(LazyPose::new(skeleton.clone(), playing.as_ref().map(|it| it.program.clone()))),
            meshes: Meshes::default(),
            is_stale: true,
            has_events: false,
            is_unadjusted: true,
            imposed: None,
            adjusted: Vec::new(),
            is_adjusted: false,
            is_unwritten: false,
            travel: None,
            shown: skeleton.rest.transforms.clone(),
            is_followed: vec![false; objects.all().len()],
            written: Vec::new(),
            pins: Vec::new(),
            objects,
            skeleton,
            playing,
        };
        // A part that no clip moves or deforms gains nothing from being deferred.
        let mut is_animated = vec![false; rig.is_followed.len()];
        let bent: FxHashSet<_> =
            rig.objects.bent().map(|(object, ..)| object).filter(|_| rig.playing.is_some()).collect();
        for part in 0..is_animated.len() {
            is_animated[part] = rig.driven(part).any() || rig.objects.parent(part).is_some_and(|it| is_animated[it]);
            let id = rig.objects.all()[part];
            let Some(object) = world.object(id) else { continue };
            let (edited, owned) = (ModelObjects::edited(object), rig.owned(part, object));
            let is_needed = edited.any() || !rig.objects.is_bare(part, object) || !object.children().all(&is_part);
            if part < rig.shown.len() {
                rig.shown[part] = object.local();
                let lasting = edited.without(rig.driven(part)).with(ModelObjects::stated(object));
                if lasting.any() {
                    rig.pins.push(NodeOverride { node: part, lasting, passing: PoseFields::default() });
                }
            }
            if let Some(mut object) = world.object_mut(id).filter(|_| owned.any()) {
                ModelObjects::drive(&mut object, owned);
            }
            if is_needed || !(is_animated[part] || bent.contains(&id)) {
                rig.follow(world, part, |_, _| {});
            }
        }
        if rig.playing.is_some() || !rig.pins.is_empty() {
            rig.meshes.start_bending(world, &rig.objects);
        }
        for (part, &id) in rig.objects.all().iter().enumerate().rev().filter(|(part, _)| !rig.is_followed[*part]) {
            world.object_mut(id).into_iter().for_each(|mut object| object.defer_pose(rig.pose.clone(), part as u32));
        }
        rig.meshes.find_deferred(world, &rig.objects);
        rig
    }

    fn driven(&self, node: usize) -> PoseFields {
        let by_clips = self.playing.as_ref().and_then(|playing| playing.program.driven.get(node).copied());
        by_clips.unwrap_or_default().with(self.adjusted.get(node).copied().unwrap_or_default())
    }

    /// Returns the fields of a node's object that this rig may write.
    fn owned(&self, node: usize, object: ObjectRef) -> PoseFields {
        self.driven(node).without(ModelObjects::stated(object))
    }

    pub fn has_overrides(&self) -> bool {
        !self.pins.is_empty() || !self.held.is_empty() || self.is_adjusted
    }

    /// Whether an imposed pose has fully replaced the animation.
    pub fn is_limp(&self) -> bool {
        self.imposed.as_ref().is_some_and(|imposed| imposed.weight >= 1.0)
    }

    /// Shows `transforms` instead of the clips' pose. The rig starts driving any node that they are the first to move.
    pub fn set_adjusted(&mut self, world: &mut World, transforms: Vec<Transform>) {
        let (mut claims, mut is_adjusted) = (Vec::new(), false);
        let has_changed = self.pose.set_adjusted(transforms, |node, fields| {
            is_adjusted = true;
            claims.extend(Some((node, fields)).filter(|_| fields.without(self.driven(node)).any()));
        });
        self.is_adjusted = is_adjusted;
        for (node, fields) in claims {
            self.adjusted.resize(self.shown.len(), PoseFields::default());
            self.adjusted[node] = self.adjusted[node].with(fields);
            let id = self.objects.nodes()[node];
            world.object_mut(id).into_iter().for_each(|mut object| ModelObjects::drive(&mut object, fields));
            if self.is_followed[node] && !self.written.contains(&node) {
                self.written.push(node);
            }
            if !self.meshes.is_bending() {
                self.meshes.start_bending(world, &self.objects);
            }
        }
        if has_changed {
            self.meshes.invalidate();
            self.is_unwritten = !self.written.is_empty();
            self.write(world);
        }
    }

    /// Makes a part and its ancestors followed. Calls `each` with the nodes that were not followed before.
    fn follow(&mut self, world: &mut World, part: usize, each: impl Fn(&mut Self, usize)) {
        let mut next = Some(part);
        while let Some(part) = next.filter(|part| !std::mem::replace(&mut self.is_followed[*part], true)) {
            let id = self.objects.all()[part];
            world.object_mut(id).into_iter().for_each(|mut object| object.resolve_pose());
            if world.object(id).is_some_and(|object| self.owned(part, object).any()) {
                self.written.push(part);
                (self.is_stale, self.is_unwritten) = (true, true);
            }
            if part < self.shown.len() {
                each(self, part);
            }
            next = self.objects.parent(part);
        }
    }

    /// Follows a part that is still deferred, or that the world has resolved since the rig last ran.
    pub fn follow_deferred(&mut self, world: &mut World, part: usize) {
        self.follow(world, part, |rig, node| rig.shown[node] = rig.pose.with(|pose| pose.transforms[node]));
    }

    /// Handles a change that the game has made to a part.
    pub fn notice(&mut self, world: &mut World, part: usize, what: Changed) {
        let Some(object) = world.object(self.objects.all()[part]) else { return };
        let has_new_components = what.any(Changed::COMPONENT);
        if has_new_components {
            self.meshes.invalidate();
        }
        if !self.is_followed[part]
            && (!object.has_deferred_pose() || (has_new_components && !self.objects.is_bare(part, object)))
        {
            self.follow_deferred(world, part);
        }
        if what.any(Changed::TRANSFORM) && self.is_followed[part] && part < self.shown.len() {
            self.notice_move(world, part);
        }
    }

    fn notice_move(&mut self, world: &mut World, node: usize) {
        let Some(object) = world.object(self.objects.nodes()[node]) else { return };
        let edited = PoseFields::differing(&object.local(), &self.shown[node]);
        if !edited.any() {
            return;
        }
        self.shown[node] = object.local();
        let lasting = edited.without(self.owned(node, object));
        let passing = edited.without(lasting);
        match self.pins.iter_mut().find(|pin| pin.node == node) {
            Some(pin) => (pin.lasting, pin.passing) = (pin.lasting.with(lasting), pin.passing.with(passing)),
            None => self.pins.push(NodeOverride { node, lasting, passing }),
        }
        // A passing override must be overwritten even if the pose stays the same.
        (self.is_stale, self.is_unwritten) = (true, true);
        if !self.meshes.is_bending() && self.playing.is_none() {
            self.meshes.start_bending(world, &self.objects);
        }
    }

    /// Advances by `delta` seconds, if given, and updates the pose's inputs. The pose itself is computed only if a
    /// followed node or IK needs it.
    pub fn evaluate(&mut self, world: &World, delta: Option<f32>, inputs: &mut PoseInputs) {
        if !(std::mem::take(&mut self.is_stale) || (delta.is_some() && self.playing.is_some())) {
            return;
        }
        self.previews.clear();
        self.is_unadjusted = true;
        let is_limp = self.is_limp();
        inputs.samples.clear();
        if let Some(playing) = &mut self.playing {
            if let Some(delta) = delta {
                let is_active = world.object(self.root).is_some_and(|root| root.is_active());
                playing.advance(if is_active && !is_limp { delta } else { 0.0 });
                let moves = playing.program.source.root_motion.as_ref().is_some_and(|motion| !motion.in_place);
                self.travel = Some(playing.travel).filter(|travel| moves && *travel != Travel::default());
                self.pins.iter_mut().for_each(|pin| pin.passing = PoseFields::default());
            }
            self.has_events = playing.events().next().is_some();
            playing.list_samples(&mut inputs.samples);
        }
        self.pins.retain(|pin| pin.lasting.with(pin.passing).any());
        inputs.overrides.clear();
        inputs.overrides.extend(self.pins.iter().map(|pin| {
            // Leaving out the other fields keeps the inputs equal from one frame to the next.
            let fields = pin.lasting.with(pin.passing);
            (pin.node, fields, fields.pick(&self.shown[pin.node], &Transform::IDENTITY))
        }));
        inputs.weights.clone_from(&self.held);
        if self.pose.set_inputs(inputs) {
            self.meshes.invalidate();
            self.is_unwritten = true;
        }
        self.is_unwritten &= !self.written.is_empty();
        if self.is_unwritten || self.is_adjusted {
            // Compute the pose here, because `evaluate` runs on all cores and `write` does not.
            self.pose.with(|_| {});
        }
    }

    /// Moves the object by the root motion that [`evaluate`](Self::evaluate) found. A character or a dynamic body is
    /// moved by physics instead.
    pub fn travel(&mut self, world: &mut World) -> Option<()> {
        let (Travel { shift, turn }, root) = (self.travel.take()?, world.object(self.root)?);
        let to_world = root.matrix().matrix3;
        let moved = world.request_travel(self.root, to_world * shift);
        let mut object = world.object_mut(moved.unwrap_or(self.root))?;
        let mut local = object.precise_local();
        if moved.is_none() {
            local.position += (local.rotation * (local.scale * shift)).as_dvec3();
        }
        // In a mirrored object, a turn goes the other way.
        local.rotate(Quat::from_rotation_y(turn * (local.scale.x * local.scale.z).signum()));
        object.set_precise_local(local);
        Some(())
    }

    /// Writes the pose to the followed nodes, if [`evaluate`](Self::evaluate) has changed it.
    pub fn write(&mut self, world: &mut World) {
        if !std::mem::take(&mut self.is_unwritten) {
            return;
        }
        self.pose.with(|pose| {
            for &node in &self.written {
                if let Some(mut object) = world.object_mut(self.objects.nodes()[node]) {
                    object.set_local(pose.transforms[node]);
                    self.shown[node] = object.local();
                }
            }
        });
    }
}
