//! A rig's pose, which is computed only when something reads it.
//!
//! A frame stores only the pose's inputs. The pose is a pure function of them, so it is the same whoever reads it
//! first, and reading it changes nothing in the simulation.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use orogen_core::{PoseSource, Transform};
use orogen_scene::PoseFields;

use crate::pose::{FlatPose, Sample};
use crate::program::Program;
use crate::skeleton::Skeleton;

pub(crate) struct LazyPose {
    skeleton: Arc<Skeleton>,
    program: Option<Arc<Program>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    inputs: PoseInputs,
    pose: FlatPose,
    is_current: bool,
    /// The final pose, while IK or an imposed pose changes something.
    adjusted: Option<Box<FlatPose>>,
}

/// The inputs from which a pose is computed.
#[derive(Default, PartialEq)]
pub(crate) struct PoseInputs {
    pub samples: Vec<Sample>,
    /// The nodes that override the clips: each with the overridden fields, and the transform that supplies them.
    pub overrides: Vec<(usize, PoseFields, Transform)>,
    /// The morph weights that override the clips, by their indices in a pose.
    pub weights: Vec<(usize, f32)>,
}

impl LazyPose {
    pub fn new(skeleton: Arc<Skeleton>, program: Option<Arc<Program>>) -> Self {
        Self { skeleton, program, state: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stores the inputs, and returns whether they differ from the previous ones.
    pub fn set_inputs(&self, new: &PoseInputs) -> bool {
        let State { inputs, is_current, .. } = &mut *self.lock();
        let differs = inputs != new;
        if differs {
            inputs.samples.clone_from(&new.samples);
            inputs.overrides.clone_from(&new.overrides);
            inputs.weights.clone_from(&new.weights);
            *is_current = false;
        }
        differs
    }

    fn current(&self) -> MutexGuard<'_, State> {
        thread_local!(static SCRATCH: RefCell<[FlatPose; 2]> = RefCell::default());

        let mut state = self.lock();
        let State { inputs, pose, is_current, .. } = &mut *state;
        if !*is_current {
            pose.copy(&self.skeleton.rest);
            if let Some(program) = &self.program {
                SCRATCH.with_borrow_mut(|scratch| pose.play(program, &inputs.samples, scratch));
            }
            inputs.apply_overrides(&mut pose.transforms);
            inputs.weights.iter().for_each(|(place, weight)| pose.weights[*place] = *weight);
            *is_current = true;
        }
        state
    }

    /// Calls `reader` with the pose. It holds a lock, so `reader` must not read the pose of a deferred object.
    pub fn with<T>(&self, reader: impl FnOnce(&FlatPose) -> T) -> T {
        let state = self.current();
        reader(state.adjusted.as_deref().unwrap_or(&state.pose))
    }

    /// Returns the pose of the inputs alone, before IK or an imposed pose.
    pub fn unadjusted(&self) -> Vec<Transform> {
        self.current().pose.transforms.clone()
    }

    /// Replaces the visible pose with `transforms`, to which the overrides still apply. This must be called again
    /// whenever the inputs change.
    ///
    /// Calls `each` for the nodes that differ from the unadjusted pose, and returns whether the visible pose has
    /// changed.
    pub fn set_adjusted(&self, mut transforms: Vec<Transform>, mut each: impl FnMut(usize, PoseFields)) -> bool {
        let State { inputs, pose, adjusted, .. } = &mut *self.current();
        inputs.apply_overrides(&mut transforms);
        let has_changed = adjusted.as_deref().unwrap_or(pose).transforms != transforms;
        let differences = transforms.iter().zip(&pose.transforms).map(|(new, old)| PoseFields::differing(new, old));
        let count = differences.enumerate().filter(|(_, it)| it.any()).map(|(node, it)| each(node, it)).count();
        *adjusted = (count > 0).then(|| Box::new(FlatPose { transforms, weights: pose.weights.clone() }));
        has_changed
    }
}

impl PoseInputs {
    fn apply_overrides(&self, transforms: &mut [Transform]) {
        for (node, fields, transform) in &self.overrides {
            transforms[*node] = fields.pick(transform, &transforms[*node]);
        }
    }
}

impl PoseSource for LazyPose {
    fn read(&self, reader: &mut dyn FnMut(&[Transform])) {
        self.with(|pose| reader(&pose.transforms));
    }
}
