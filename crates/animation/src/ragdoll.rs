//! The functions through which a ragdoll reads a humanoid's segments and imposes a pose on them.

use orogen_core::{GameObject, World};

use crate::humanoid::{ImposedPose, NOT_HUMANOID, Segment, SegmentPose};
use crate::posing::PoseEditor;
use crate::system::{rig_of, rig_of_mut};

/// Returns the segments of the humanoid on `object`, or the reason why it has none.
pub fn segments(world: &World, object: GameObject) -> Result<[Segment; Segment::COUNT], &'static str> {
    let rig = rig_of(world, object).ok_or("it needs a `model` with a skin or an `animator` on the same object")?;
    let flesh = rig.skeleton.humanoid().ok_or(NOT_HUMANOID)?.flesh;
    Ok(std::array::from_fn(|it| Segment { parent: (it > 0).then_some(Segment::PARENTS[it]), bounds: flesh[it] }))
}

/// Returns the segments' current poses. With `ahead`, it predicts them that many seconds ahead, from the clips alone.
pub fn segment_poses(world: &World, object: GameObject, ahead: Option<f32>) -> Option<[SegmentPose; Segment::COUNT]> {
    let rig = rig_of(world, object)?;
    let humanoid = rig.skeleton.humanoid()?;
    let transforms = match ahead.zip(rig.playing.as_ref()) {
        Some((seconds, playing)) => playing.pose_in(seconds).transforms,
        None => rig.pose.with(|pose| pose.transforms.clone()),
    };
    let pose = PoseEditor { parents: &rig.skeleton.parents, transforms };
    Some(humanoid.segment_nodes().map(|node| (pose.position(node), humanoid.frame(&pose, node))))
}

/// Imposes a pose on the humanoid on `object`, starting at the next
/// [`update_poses`](crate::prelude::Animation::update_poses). `None` releases it. Returns whether anything changed.
pub fn impose_pose(world: &mut World, object: GameObject, pose: Option<ImposedPose>) -> bool {
    let Some((rig, adjusted)) = rig_of_mut(world, object) else { return false };
    let differs = rig.imposed.as_deref() != pose.as_ref();
    if differs {
        (rig.imposed, rig.is_unadjusted) = (pose.map(Box::new), true);
        adjusted.push(object);
    }
    differs
}
