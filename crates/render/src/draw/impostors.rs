//! Baking the textures of impostors.

use super::{Drawer, Target};
use crate::gpu::{FULLSCREEN, Gpu, Recorder, Wgsl};
use crate::scene::scatter::ImpostorJob;
use crate::settings::ViewMode;
use crate::targets::{Depth, SceneColor, SceneTargets};
use crate::view::View;

pub(crate) static BAKE: Wgsl = Wgsl { name: "bake impostor", parts: &[FULLSCREEN, include_str!("impostors.wgsl")] };

impl Drawer<'_> {
    /// Bakes the impostors that are new or out of date.
    pub fn bake_impostors(&mut self, recorder: &mut Recorder) {
        let mode = std::mem::replace(&mut self.frame.settings.view, ViewMode::Lit);
        for ImpostorJob { instances, view, textures } in self.scene.scatters.take_impostor_jobs() {
            let calls: Vec<_> = instances.into_iter().map(|it| self.call_for_instances(recorder, it)).collect();
            let pictures = [(ViewMode::Albedo, "colors"), (ViewMode::Normal, "normals")];
            for (texture, (mode, entry)) in textures.iter().zip(pictures) {
                let size = view.size.as_uvec2();
                let color = SceneColor::new(recorder, "impostor", size, Target::DATA_FORMAT, 1);
                let mut targets =
                    SceneTargets { color, depth: Depth::new(recorder, "impostor", size, 1), motion: None };
                let mut pass = targets.begin_pass(recorder, "impostor");
                self.draw(recorder, &mut pass, &calls, &View { mode: mode as u32, ..view }, Target::Data);
                drop(pass);
                let (measured, levels) = (targets.color.resolved(recorder), Gpu::levels(texture.texture()));
                recorder.filter(&BAKE, entry, bindings![0 => measured], &levels[0]);
                recorder.make_mipmaps(&levels);
            }
        }
        self.frame.settings.view = mode;
    }
}
