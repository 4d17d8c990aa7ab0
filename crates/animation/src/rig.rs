//! One model's pose, and keeping its objects in step with that.

use std::sync::Arc;

use glam::{Affine3A, Quat};
use orogen_core::{GameObject, ObjectRef, Transform, World};
use orogen_scene::{Deformed, ModelObjects, PoseFields};

use crate::playing::Playing;
use crate::pose::{FlatPose, Sample};
use crate::preview::Previews;
use crate::root_motion::Travel;
use crate::skeleton::Skeleton;

/// Each object with an animator has one, and so does each with a model that can bend.
pub(crate) struct Rig {
    pub root: GameObject,
    pub objects: ModelObjects,
    pub skeleton: Arc<Skeleton>,
    pub playing: Option<Playing>,
    pub previews: Previews,
    /// Morph weights that the animator holds, by their places in a pose.
    pub held: Vec<(usize, f32)>,
    pub pose: FlatPose,
    /// What `pose` was made of.
    samples: Vec<Sample>,
    /// The pose must be made again even from the same samples.
    pub is_stale: bool,
    /// Its animator was written to, so the samples may be others.
    pub was_changed: bool,
    /// The pose was made again, and the world has yet to get it.
    is_unwritten: bool,
    /// It moved on, and the object has yet to follow.
    travel: Option<Travel>,
    /// For each node, the transform that its object is known to have.
    shown: Vec<Transform>,
    /// For each node, whether something depends on its object's pose.
    is_followed: Vec<bool>,
    /// The followed nodes that clips move.
    written: Vec<usize>,
    pins: Vec<Pin>,
    /// Empty while the model is at rest with no animator, and so drawn like any other.
    bent: Vec<Bent>,
}

/// Fields of a node that come from its object, and not from the clips or the model.
struct Pin {
    node: usize,
    lasting: PoseFields,
    /// Those that the clips take back in the next frame.
    passing: PoseFields,
}

/// The next value of one [`Deformed`], whose lists are swapped with these.
struct Bent {
    object: GameObject,
    node: usize,
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
    differs: bool,
}

/// One for each thread.
#[derive(Default)]
pub(crate) struct Scratch {
    samples: Vec<Sample>,
    poses: [FlatPose; 2],
    matrices: Vec<Affine3A>,
}

impl Rig {
    /// The objects must be at rest but for the game's own edits. `is_node` tells this model's nodes.
    pub fn new(
        world: &mut World,
        root: GameObject,
        (objects, skeleton): (ModelObjects, Arc<Skeleton>),
        playing: Option<Playing>,
        is_node: impl Fn(GameObject) -> bool,
    ) -> Self {
        let mut rig = Self {
            root,
            previews: Previews::default(),
            held: Vec::new(),
            pose: FlatPose::default(),
            samples: Vec::new(),
            is_stale: true,
            was_changed: false,
            is_unwritten: false,
            travel: None,
            shown: skeleton.rest.transforms.clone(),
            is_followed: vec![false; skeleton.parents.len()],
            written: Vec::new(),
            pins: Vec::new(),
            bent: Vec::new(),
            objects,
            skeleton,
            playing,
        };
        rig.pose.copy(&rig.skeleton.rest);
        for node in 0..rig.shown.len() {
            let Some(object) = world.object(rig.objects.nodes()[node]) else { continue };
            rig.shown[node] = object.local();
            let edited = ModelObjects::edited(object);
            let lasting = edited.without(rig.driven(node)).with(ModelObjects::stated(object));
            if lasting.any() {
                rig.pins.push(Pin { node, lasting, passing: PoseFields::default() });
            }
            if edited.any() || !ModelObjects::is_bare(object) || !object.children().all(&is_node) {
                rig.follow(world, node);
            }
        }
        if rig.playing.is_some() || !rig.pins.is_empty() {
            rig.start_bending(world);
        }
        rig
    }

    fn driven(&self, node: usize) -> PoseFields {
        self.playing.as_ref().map(|playing| playing.program.driven[node]).unwrap_or_default()
    }

    /// The fields of a node's object that are this rig's to write.
    fn owned(&self, node: usize, object: ObjectRef) -> PoseFields {
        self.driven(node).without(ModelObjects::stated(object))
    }

    fn start_bending(&mut self, world: &mut World) {
        let model = self.objects.model();
        for (object, node, primitive) in self.objects.bent() {
            let (Some(mut part), Some(mesh)) = (world.object_mut(object), model.nodes[node].mesh) else { continue };
            ModelObjects::drive(&mut part, PoseFields::default());
            let (joints, weights) = Default::default();
            part.add(Deformed { model: model.clone(), primitive: (mesh, primitive), joints, weights });
            self.bent.push(Bent { object, node, joints: Vec::new(), weights: Vec::new(), differs: false });
        }
    }

    pub fn is_followed(&self, node: usize) -> bool {
        self.is_followed[node]
    }

    /// From now on, keeps the objects of a node and of all above it in their poses.
    pub fn follow(&mut self, world: &mut World, node: usize) {
        let mut next = Some(node);
        while let Some(node) = next.filter(|node| !std::mem::replace(&mut self.is_followed[*node], true)) {
            let id = self.objects.nodes()[node];
            let fields = world.object(id).map(|object| self.owned(node, object)).filter(|fields| fields.any());
            if let Some((fields, mut object)) = fields.zip(world.object_mut(id)) {
                ModelObjects::drive(&mut object, fields);
                self.written.push(node);
                self.is_stale = true;
            }
            next = self.skeleton.parents[node].map(|parent| parent as usize);
        }
    }

    /// Takes up what the game has done to the transform of a node's object, if anything.
    pub fn notice_move(&mut self, world: &mut World, node: usize) {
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
            None => self.pins.push(Pin { node, lasting, passing }),
        }
        self.is_stale = true;
        self.follow(world, node);
        if self.bent.is_empty() && self.playing.is_none() {
            self.start_bending(world);
        }
    }

    /// Runs a frame of `delta` seconds, if there is one, and makes the pose if that has changed.
    pub fn evaluate(&mut self, world: &World, delta: Option<f32>, scratch: &mut Scratch) {
        if !(std::mem::take(&mut self.was_changed) || self.is_stale || delta.is_some()) {
            return;
        }
        self.previews.clear();
        if let Some(playing) = &mut self.playing {
            if let Some(delta) = delta {
                let is_active = world.object(self.root).is_some_and(|root| root.is_active());
                playing.advance(if is_active { delta } else { 0.0 });
                let moves = playing.program.source.root_motion.as_ref().is_some_and(|motion| !motion.in_place);
                self.travel = Some(playing.travel).filter(|travel| moves && *travel != Travel::default());
                self.pins.iter_mut().for_each(|pin| self.is_stale |= std::mem::take(&mut pin.passing).any());
            }
            playing.list_samples(&mut scratch.samples);
            if scratch.samples != self.samples {
                self.samples.clone_from(&scratch.samples);
                self.is_stale = true;
            }
        }
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        self.pose.copy(&self.skeleton.rest);
        if let Some(playing) = &self.playing {
            self.pose.play(&playing.program, &self.samples, &mut scratch.poses);
        }
        for Pin { node, lasting, passing } in &self.pins {
            let transform = &mut self.pose.transforms[*node];
            *transform = lasting.with(*passing).pick(&self.shown[*node], transform);
        }
        self.held.iter().for_each(|(place, weight)| self.pose.weights[*place] = *weight);
        self.bend(world, &mut scratch.matrices);
        self.is_unwritten = true;
    }

    /// Does for each bent object what `Model::joint_matrices` does, into lists that are kept.
    fn bend(&mut self, world: &World, matrices: &mut Vec<Affine3A>) {
        let model = &*self.skeleton.model;
        matrices.clear();
        for index in 0..self.bent.len() {
            let (done, [bent, ..]) = self.bent.split_at_mut(index) else { continue };
            bent.joints.clear();
            if let Some(same) = done.last().filter(|last| last.node == bent.node) {
                bent.joints.extend(&same.joints);
            } else if let Some(skin) = model.nodes[bent.node].skin.map(|skin| &model.skins[skin]) {
                if matrices.is_empty() {
                    self.pose.matrices(&self.skeleton, matrices);
                }
                let joints = skin.joints.iter().zip(&skin.inverse_binds);
                bent.joints.extend(joints.map(|(joint, bind)| matrices[*joint] * *bind));
                let node = Some(matrices[bent.node]).filter(|node| *node != Affine3A::IDENTITY);
                if let Some(to_node) = node.map(|node| node.inverse()).filter(Affine3A::is_finite) {
                    bent.joints.iter_mut().for_each(|joint| *joint = to_node * *joint);
                }
            }
            bent.weights.clear();
            bent.weights.extend(&self.pose.weights[self.skeleton.weights[bent.node].clone()]);
            let now = world.get::<Deformed>(bent.object);
            bent.differs = now.is_some_and(|now| now.joints != bent.joints || now.weights != bent.weights);
        }
    }

    /// Moves the object by the root motion that [`evaluate`](Self::evaluate) found. Physics makes the move for a
    /// character or a dynamic body.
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

    /// Gives the world the pose that [`evaluate`](Self::evaluate) has changed.
    pub fn write(&mut self, world: &mut World) {
        if !std::mem::take(&mut self.is_unwritten) {
            return;
        }
        for &node in &self.written {
            if let Some(mut object) = world.object_mut(self.objects.nodes()[node]) {
                object.set_local(self.pose.transforms[node]);
                self.shown[node] = object.local();
            }
        }
        for bent in self.bent.iter_mut().filter(|bent| bent.differs) {
            if let Some(deformed) = world.get_mut::<Deformed>(bent.object) {
                std::mem::swap(&mut deformed.joints, &mut bent.joints);
                std::mem::swap(&mut deformed.weights, &mut bent.weights);
            }
        }
    }
}
