//! A Bevy app with no window, stepped a frame at a time.

use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use bevy::app::PluginsState;
use bevy::asset::UnapprovedPathMode;
use bevy::gltf::{GltfPlugin, GltfSkinnedMeshBoundsPolicy};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::pipelined_rendering::RenderAppChannels;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy::render::settings::{InstanceFlags, WgpuSettings};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

/// How long assets, pipelines or a picture may take to arrive.
const PATIENCE: Duration = Duration::from_secs(300);

/// What the render thread tells the main one.
#[derive(Default)]
struct Progress {
    gpu_wait: Duration,
    pipelines: usize,
    /// Frames in a row in which every pipeline was ready and none was new.
    steady_frames: u32,
}

/// Dropping it waits for the GPU and closes the device.
pub struct Runner {
    pub app: App,
    /// What the camera draws to.
    pub target: Handle<Image>,
    progress: Arc<Mutex<Progress>>,
}

impl Runner {
    /// The clock starts paused.
    pub fn new(size: UVec2, threads: usize) -> Self {
        let mut app = App::new();
        app.add_plugins(plugins(threads));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));

        let progress = Arc::<Mutex<Progress>>::default();
        let (shared, mut previous) = (progress.clone(), None);
        // With no swap chain to hold it back, Bevy would queue frames without limit.
        let end_frame = move |device: Res<RenderDevice>, queue: Res<RenderQueue>, cache: Res<PipelineCache>| {
            let frame_before = previous.replace(queue.submit([]));
            let started = Instant::now();
            device.poll(PollType::Wait { submission_index: frame_before, timeout: None }).expect("the GPU was lost");

            let mut progress = shared.lock().unwrap();
            progress.gpu_wait += started.elapsed();
            let ready = cache.pipelines().all(|pipeline| matches!(pipeline.state, CachedPipelineState::Ok(_)));
            let pipelines = cache.pipelines().count();
            progress.steady_frames =
                if ready && pipelines == progress.pipelines { progress.steady_frames + 1 } else { 0 };
            progress.pipelines = pipelines;
        };
        app.sub_app_mut(RenderApp).add_systems(Render, end_frame.in_set(RenderSystems::Cleanup));

        while app.plugins_state() == PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        let target = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().add_asset(target);
        let mut runner = Self { app, target, progress };
        runner.clock().pause();
        runner
    }

    pub fn clock(&mut self) -> Mut<'_, Time<Virtual>> {
        self.app.world_mut().resource_mut()
    }

    /// Simulates a frame while the render thread draws the one before.
    pub fn frame(&mut self) -> Result<(), String> {
        self.app.update();
        // After an error Bevy stops drawing, and the frames would look quick.
        self.app.should_exit().map_or(Ok(()), |_| Err("Bevy stopped before the end".into()))
    }

    /// Runs frames until `arrived` gives something.
    pub fn wait_for<T>(&mut self, what: &str, mut arrived: impl FnMut(&mut World) -> Option<T>) -> Result<T, String> {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            self.frame()?;
            if let Some(result) = arrived(self.app.world_mut()) {
                return Ok(result);
            }
        }
        Err(format!("gave up waiting for {what}"))
    }

    /// Runs frames until all is drawn: Bevy skips whatever has no pipeline yet.
    pub fn settle(&mut self) -> Result<(), String> {
        let progress = self.progress.clone();
        progress.lock().unwrap().steady_frames = 0;
        self.wait_for("the pipelines", |_| (progress.lock().unwrap().steady_frames >= 4).then_some(()))
    }

    /// How long the render thread has waited for the GPU in all.
    pub fn gpu_wait(&self) -> Duration {
        self.progress.lock().unwrap().gpu_wait
    }

    pub fn gpu_name(&self) -> &str {
        &self.app.world().resource::<RenderAdapterInfo>().name
    }

    pub fn save_picture(&mut self, file: &Path) -> Result<(), String> {
        let (sender, receiver) = mpsc::channel();
        let send = move |captured: On<ScreenshotCaptured>| drop(sender.send(captured.image.clone()));
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(send);
        let picture = self.wait_for("the picture", |_| receiver.try_recv().ok())?;
        let picture = picture.try_into_dynamic().map_err(|error| error.to_string())?;
        picture.to_rgb8().save(file).map_err(|error| format!("{}: {error}", file.display()))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // Dropping the channels joins the frame being recorded, so nothing is submitted after the wait.
        self.app.world_mut().remove_resource::<RenderAppChannels>();
        if let Some(device) = self.app.world().get_resource::<RenderDevice>() {
            device.poll(PollType::wait_indefinitely()).ok();
        }
    }
}

fn plugins(threads: usize) -> impl PluginGroup {
    // By default half of the cores are kept for loading, which is over before the clock starts.
    let mut task_pool_options = TaskPoolOptions::default();
    task_pool_options.compute.min_threads = threads;
    task_pool_options.compute.max_threads = threads;

    // Bevy leaves this check of every indirect draw on unless Direct3D 12 is ruled out.
    let mut wgpu = WgpuSettings::default();
    wgpu.instance_flags.remove(InstanceFlags::VALIDATION_INDIRECT_CALL);

    DefaultPlugins
        .set(TaskPoolPlugin { task_pool_options })
        .set(LogPlugin { level: Level::WARN, ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        .set(RenderPlugin { render_creation: wgpu.into(), synchronous_pipeline_compilation: true, ..default() })
        // A running fox stays near its rest pose, so its bounds needn't follow each joint.
        .set(GltfPlugin { skinned_mesh_bounds_policy: GltfSkinnedMeshBoundsPolicy::BindPose, ..default() })
}
