//! Drawing the cascades of directional lights.

use bytemuck::{Pod, Zeroable};
use glam::{DVec4, UVec2, Vec2, Vec3, Vec4};
use orogen_scene::Aabb;

use super::fit::{Slab, rounded_up, slabs};
use super::{DepthLayers, check_sun_count, light_axes};
use crate::cull::Uses;
use crate::frame::Frame;
use crate::gpu::{Gpu, Slice, depth_attachment};
use crate::lighting::SunRow;
use crate::scene::Sun;
use crate::surface::Target;
use crate::view::{Lens, View};

/// Texels along each side at full resolution, and at the lowest.
const SIDES: [f32; 2] = [2048.0, 512.0];
/// Texels around the sphere, for the snapping, the normal offset and the filter.
const BORDER: f32 = 8.0;

/// `Cascade` in `sample.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CascadeRow {
    to_map: [Vec4; 3],
    end: f32,
    fade: f32,
    texel_metres: f32,
    padding: f32,
}

/// All that a cascade's picture depends on.
#[derive(PartialEq)]
struct Contents {
    to_light: Vec3,
    /// In whole texels along the light's axes.
    center: [i64; 3],
    texel_and_range: [f32; 2],
    layers: u32,
    casters: u64,
    planes: [DVec4; 6],
    /// The camera, if there is terrain, whose detail follows it.
    terrain_detail: Option<(Vec3, [f32; 4])>,
}

pub(crate) struct Cascades {
    maps: DepthLayers,
    /// What each layer holds.
    contents: Vec<Option<Contents>>,
}

impl Cascades {
    pub fn new(gpu: &Gpu) -> Self {
        Self { maps: DepthLayers::none(gpu), contents: Vec::new() }
    }

    pub fn maps(&self) -> wgpu::TextureView {
        self.maps.array.clone()
    }

    /// Draws whichever of a camera's cascades are out of date. Returns the suns and the cascades as
    /// the shader reads them.
    pub fn draw(&mut self, frame: &mut Frame, camera: &View, lens: &Lens, suns: &[Sun]) -> (Vec<SunRow>, Slice) {
        let scene = frame.scene.bounds();
        let enabled = frame.draws_shadows() && !scene.is_empty();
        let has_shadow = |sun: &Sun| enabled && sun.casts_shadows && sun.color.max_element() > 0.0;
        check_sun_count(suns.iter().filter(|sun| has_shadow(sun)).count())
            .unwrap_or_else(|error| frame.recorder.report(&error));
        let (mut rows, mut wanted, mut shadowed) = (Vec::new(), Vec::new(), 0);
        for sun in suns {
            let first_cascade = wanted.len() as u32;
            if has_shadow(sun) && check_sun_count(shadowed + 1).is_ok() {
                shadowed += 1;
                wanted.extend(
                    slabs(camera, lens, scene, sun.shadow_distance).into_iter().map(|slab| (sun.to_light, slab)),
                );
            }
            rows.push(SunRow {
                to_light: sun.to_light,
                color: sun.color,
                first_cascade,
                cascade_count: wanted.len() as u32 - first_cascade,
            });
        }
        let side =
            (SIDES[0] * frame.settings.resolution.powi(2)).clamp(SIDES[1], SIDES[0]).log2().round().exp2() as u32;
        if wanted.len() > self.contents.len() || (!wanted.is_empty() && side != self.maps.side()) {
            self.maps = DepthLayers::new(&frame.recorder.gpu, "cascades", side, wanted.len() as u32);
            self.contents = wanted.iter().map(|_| None).collect();
        }

        let drawn = wanted
            .iter()
            .enumerate()
            .map(|(layer, (to_light, slab))| self.draw_one(frame, layer, camera, *to_light, slab, scene));
        let cascades: Vec<_> = drawn.collect();
        (rows, frame.recorder.push_all(&cascades))
    }

    fn draw_one(
        &mut self,
        frame: &mut Frame,
        layer: usize,
        camera: &View,
        to_light: Vec3,
        slab: &Slab,
        scene: Aabb,
    ) -> CascadeRow {
        let (axes, side) = (light_axes(-to_light), self.maps.side());
        let texel = 2.0 * slab.radius / (side as f32 - 2.0 * BORDER);
        let half = texel * side as f32 / 2.0;
        // Moving by whole texels of a grid fixed in the world, the map sees the same edges each time.
        let to_light_space = axes.as_dmat3().transpose();
        let in_texels = (to_light_space * slab.center / f64::from(texel)).round();
        let center = in_texels * f64::from(texel);
        // Casters may be anywhere between the sphere and the light. Depth is reversed, so however
        // long that makes the range, the receivers get the finest steps.
        let highest = scene
            .corners()
            .map(|corner| (to_light_space * corner.as_dvec3()).z - center.z)
            .into_iter()
            .fold(0.0, f64::max);
        let range = rounded_up(1.01 * (half + half.max((highest as f32).min(half * 1e6))), 1.0);

        let offset = (to_light_space * camera.eye.as_dvec3() - center).as_vec3();
        let [x, y] = [0, 1].map(|axis| axes.col(axis).extend(offset[axis]) / half);
        let z = axes.z_axis.extend(offset.z + half) / range;

        let planes = slab.caster_planes(camera, to_light, (BORDER * texel).into());
        let contents = Contents {
            to_light,
            center: in_texels.as_i64vec3().into(),
            texel_and_range: [texel, range],
            layers: camera.layers,
            casters: frame.scene.disturbances.version,
            planes,
            terrain_detail: (!frame.scene.terrains.is_empty()).then_some((
                camera.eye,
                [frame.settings.terrain_detail, camera.half_height, camera.size.y, slab.start],
            )),
        };
        if self.contents[layer].as_ref() != Some(&contents) || !frame.settings.shadow_caching {
            self.contents[layer] = Some(contents);
            let lens = Lens { half_size: Vec2::splat(half), orthographic: true, near: 0.0, far: range };
            let mut view = View { layers: camera.layers, ..View::new(camera.eye, axes, lens, UVec2::splat(side)) };
            view.set_matrix([x, y, z, Vec4::W]);
            view.planes = planes.map(|plane| plane.with_w(plane.dot(camera.eye.as_dvec3().extend(1.0))).as_vec4());
            let view = frame.for_shadows(view);
            let list = frame.prepare(&view, (camera, slab.start), Uses { depth: 1, color: 0 });
            let pass = &mut frame.recorder.render_pass(
                "cascade",
                None,
                Some(depth_attachment(&self.maps.layers[layer], true)),
            );
            frame.draw(pass, &list, &view, Target::Shadow);
            frame.recorder.stats.shadow_views_drawn += 1;
        }
        CascadeRow {
            to_map: [(Vec4::W + x) / 2.0, (Vec4::W - y) / 2.0, z],
            end: slab.end,
            fade: slab.fade,
            texel_metres: texel,
            padding: 0.0,
        }
    }
}
