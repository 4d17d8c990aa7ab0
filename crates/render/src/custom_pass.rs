//! Custom render passes, which a game inserts between a camera's stages.

use std::any::Any;

use glam::{DVec3, Mat4, UVec4};
use orogen_core::{GameObject, World};
use orogen_scene::Camera;

use crate::gpu::Gpu;

/// The points in a camera's frame at which a [`RenderPass`] can run, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RenderStage {
    /// The shadow maps are ready, and nothing is drawn yet. There is no colour or depth.
    BeforeOpaque,
    /// The background and all opaque surfaces are lit.
    AfterOpaque,
    /// Water, blended surfaces, particles and debug lines are drawn too.
    AfterTransparent,
    /// The light is antialiased, and post effects, bloom and tone mapping are still to come.
    AfterAntialiasing,
    /// The camera's output is finished, and the HUD is still to come.
    AfterToneMapping,
}

/// What a [`RenderPass`] is given.
#[non_exhaustive]
pub struct PassContext<'a> {
    /// The device to make pipelines and buffers on.
    pub gpu: &'a Gpu,
    /// Whether this is the pass's first run on this GPU, which also happens after a GPU was lost. Create the pass's
    /// resources when it is set.
    pub is_new_gpu: bool,
    /// The frame's commands.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// The world that is drawn.
    pub world: &'a World,
    /// The camera, with the quality preset applied.
    pub camera: &'a Camera,
    /// The camera's object, or `None` for a [`Viewpoint`](crate::Viewpoint).
    pub camera_object: Option<GameObject>,
    /// The camera's position in the world.
    pub eye: DVec3,
    /// From a position relative to `eye` to clip space. Before antialiasing it includes this frame's jitter.
    pub to_clip: Mat4,
    /// The colour target to draw into. Before tone mapping it holds linear light times the exposure. Its texture gives
    /// the format and the sample count.
    pub color: Option<&'a wgpu::TextureView>,
    /// The camera's part of `color`: left, top, width and height.
    pub area: UVec4,
    /// Reversed depth: 1 at the near plane, and 0 where nothing is drawn. It has the size at which the scene is drawn,
    /// which from `AfterAntialiasing` on may be less than that of `area`.
    pub depth: Option<&'a wgpu::TextureView>,
}

/// A custom render pass. It runs once for each camera.
///
/// A still picture with temporal antialiasing averages several frames of one moment, and runs the first three stages
/// for each frame. A picture of linear light runs only those three stages. The albedo, normal and depth views run only
/// the last stage, and only in a window.
pub trait RenderPass: Any + Send + Sync {
    /// Records its commands.
    fn record(&mut self, context: &mut PassContext);
}

struct RegisteredPass {
    stage: RenderStage,
    pass: Box<dyn RenderPass>,
    /// The device that it last ran on.
    device: Option<wgpu::Device>,
}

/// A world's custom passes. The world stores them, so they outlive its scenes and its renderer.
#[derive(Default)]
pub(crate) struct CustomPasses(Vec<RegisteredPass>);

impl CustomPasses {
    pub fn any_at(&self, stage: RenderStage) -> bool {
        self.0.iter().any(|added| added.stage == stage)
    }

    pub fn record(&mut self, stage: RenderStage, mut context: PassContext) {
        for added in self.0.iter_mut().filter(|added| added.stage == stage) {
            context.is_new_gpu = added.device.replace(context.gpu.device.clone()).as_ref() != Some(&context.gpu.device);
            added.pass.record(&mut context);
        }
    }

    fn position<T: RenderPass>(&self) -> Option<usize> {
        self.0.iter().position(|added| (&*added.pass as &dyn Any).is::<T>())
    }
}

/// Adds a game's own passes to a [`World`].
pub trait RenderPasses {
    /// Adds a pass. Passes of the same stage run in the order in which they were added.
    fn add_render_pass(&mut self, stage: RenderStage, pass: impl RenderPass);

    /// The first pass of this type.
    fn render_pass_mut<T: RenderPass>(&mut self) -> Option<&mut T>;

    /// Removes the first pass of this type, and returns it.
    fn remove_render_pass<T: RenderPass>(&mut self) -> Option<T>;
}

impl RenderPasses for World {
    fn add_render_pass(&mut self, stage: RenderStage, pass: impl RenderPass) {
        self.global_mut::<CustomPasses>().0.push(RegisteredPass { stage, pass: Box::new(pass), device: None });
    }

    fn render_pass_mut<T: RenderPass>(&mut self) -> Option<&mut T> {
        let passes = self.global_mut::<CustomPasses>();
        let index = passes.position::<T>()?;
        (&mut *passes.0[index].pass as &mut dyn Any).downcast_mut()
    }

    fn remove_render_pass<T: RenderPass>(&mut self) -> Option<T> {
        let passes = self.global_mut::<CustomPasses>();
        let pass: Box<dyn Any> = passes.0.remove(passes.position::<T>()?).pass;
        pass.downcast().ok().map(|pass| *pass)
    }
}
