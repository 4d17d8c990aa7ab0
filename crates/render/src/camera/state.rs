//! What each camera keeps from one frame to the next.

use glam::{DVec3, Mat4};
use orogen_core::GameObject;

use super::{CameraFrame, Reflection};
use crate::cull::HiZ;
use crate::gpu::Gpu;
use crate::indirect::IndirectState;
use crate::post::exposure::Adaptation;
use crate::post::taa::History;
use crate::shadows::Cascades;
use crate::view::View;

pub(crate) struct ViewState {
    /// `None` for the viewpoint.
    object: Option<GameObject>,
    pub cascades: Cascades,
    pub hi_z: HiZ,
    pub history: History,
    /// `Some` while the camera has indirect light.
    pub indirect: Option<IndirectState>,
    /// `Some` while the camera has auto exposure.
    pub adaptation: Option<Adaptation>,
    /// `Some` while the camera sees water that mirrors the scene.
    pub reflection: Option<Reflection>,
    /// Counts its live frames, for the jitter.
    pub frames: u32,
    previous: Option<PreviousFrame>,
}

struct PreviousFrame {
    view: View,
    eye: DVec3,
    /// The metres that the eye had moved in that frame.
    step: f64,
    cuts: u64,
}

impl ViewState {
    /// A move is a camera cut if it exceeds four times the previous step by this many metres.
    const JUMP: f64 = 2.0;
    /// A turn whose cosine is below `SHARPEST_TURN` is a cut too, and so is a zoom by a ratio above `SHARPEST_ZOOM`.
    const SHARPEST_TURN: f32 = 0.7;
    const SHARPEST_ZOOM: f32 = 1.3;

    /// Gives each camera its state from the last frame. A new camera reuses the shadow maps of a removed camera, but
    /// not its history.
    pub fn assign(gpu: &Gpu, mut old: Vec<Self>, cameras: &[CameraFrame]) -> Vec<Self> {
        let mut own = |camera: &CameraFrame| Some(old.remove(old.iter().position(|it| it.object == camera.object)?));
        let found: Vec<_> = cameras.iter().map(&mut own).collect();
        let mut new = |camera: &CameraFrame| Self {
            object: camera.object,
            cascades: old.pop().map_or_else(|| Cascades::new(gpu), |gone| gone.cascades),
            hi_z: HiZ::new(gpu),
            history: History::default(),
            indirect: None,
            adaptation: None,
            reflection: None,
            frames: 0,
            previous: None,
        };
        found.into_iter().zip(cameras).map(|(found, camera)| found.unwrap_or_else(|| new(camera))).collect()
    }

    /// Makes the next frame independent of those before.
    pub fn cut(&mut self) {
        (self.previous, self.frames) = (None, 0);
        self.history.reset();
    }

    /// Advances to a live frame, and returns its view with the matrix to the previous frame. `cuts` is the world's
    /// count of camera cuts.
    pub fn advance(&mut self, camera: &CameraFrame, cuts: u64) -> View {
        let CameraFrame { view, eye, .. } = *camera;
        let step = self.previous.as_ref().map_or(0.0, |previous| previous.eye.distance(eye));
        let continues = |previous: &PreviousFrame| {
            let zoom = view.half_height / previous.view.half_height;
            previous.cuts == cuts
                && step <= Self::JUMP + 4.0 * previous.step
                && view.forward.dot(previous.view.forward) > Self::SHARPEST_TURN
                && zoom.max(zoom.recip()) < Self::SHARPEST_ZOOM
                && (view.orthographic, view.mode, view.layers)
                    == (previous.view.orthographic, previous.view.mode, previous.view.layers)
        };
        let previous = self.previous.take().filter(continues);
        if previous.is_none() {
            self.cut();
        }
        self.previous = Some(PreviousFrame { view, eye, step, cuts });
        self.frames = self.frames.wrapping_add(1);
        let to_previous_clip =
            previous.map_or(view.to_clip, |it| it.view.to_clip * Mat4::from_translation((eye - it.eye).as_vec3()));
        View { to_previous_clip, ..view }
    }
}
