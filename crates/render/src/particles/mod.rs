//! GPU particles: simulated, sorted and lit in compute, and drawn among the other transparent things.
//!
//! [`Particles::simulate`] runs once a frame, and [`Particles::prepare`] and [`Particles::draw`] run for each camera.
//!
//! The CPU never handles single particles. It uploads the new entries of each system's emission history, and the GPU
//! advances every particle from its last state to its present age. So a system that no camera sees is not simulated,
//! and frames that were never drawn make no difference.

mod draw;
mod ground;
mod ring;
mod rows;
mod sort;
mod specks;

use glam::{DAffine3, Vec2, Vec3};
use orogen_core::{Behaviour, Error, GameObject, ObjectRef, World};
use orogen_scene::Aabb;
use orogen_scene::particles::{ParticleBlend, ParticleCollision, ParticleHistory, ParticleSpace, ParticleSystem};
use rustc_hash::FxHashMap;

use ground::{Ground, Land};
use ring::Ring;
use rows::{EmissionRow, SystemRow};
#[cfg(test)]
pub(crate) use {draw::DRAW, draw::SHADE, sort::SORT, specks::SPECKS};

use crate::gpu::{COUNTERS, Recorder, Slice, Wgsl};
use crate::lighting::CameraLighting;
use crate::scene::{RenderOrigin, Resources};
use crate::settings::{FrameInfo, RenderSettings};
use crate::targets::{Reactive, SceneTargets};
use crate::view::View;

const PARTICLE: &str = include_str!("particle.wgsl");
pub(crate) static SIMULATE: Wgsl = Wgsl {
    name: "particle simulation",
    parts: &[PARTICLE, COUNTERS, include_str!("ground.wgsl"), include_str!("simulate.wgsl")],
};

/// What one system keeps on the GPU.
#[derive(Default)]
struct Resident {
    ring: Ring,
    ground: Ground,
    /// The depth sort's buffers, for `alpha` systems; see `sort.rs`.
    order: Option<sort::Order>,
    /// The tile sort's buffers, for large systems; see `specks.rs`.
    tile_order: Option<sort::Order>,
    /// A `Quad` of `quad.wgsl` for each particle. All cameras reuse it in turn.
    quads: Option<wgpu::Buffer>,
}

/// A system that one camera may see.
pub(crate) struct VisibleSystem {
    index: usize,
    pub bounds: Aabb,
    /// The view depth of the system's object.
    pub depth: f32,
}

/// A system that some camera may see in this frame.
struct ActiveSystem {
    object: GameObject,
    layer: u32,
    bounds: Aabb,
    /// The position by which systems are sorted.
    position: Vec3,
    /// How many particles may be alive.
    count: u32,
    row: Slice,
    particles: wgpu::Buffer,
    order: Option<sort::Order>,
    tile_order: Option<sort::Order>,
    quads: wgpu::Buffer,
    texture: (wgpu::TextureView, wgpu::Sampler),
}

pub(crate) struct Particles {
    /// By the id of their history.
    residents: FxHashMap<u64, Resident>,
    shown: Vec<ActiveSystem>,
    indices: wgpu::Buffer,
}

fn may_see(view: &View, layer: u32, bounds: &Aabb) -> bool {
    view.sees_layer(layer) && view.sees(bounds)
}

impl Particles {
    pub fn new(recorder: &mut Recorder) -> Self {
        let (residents, shown) = Default::default();
        Self { residents, shown, indices: draw::quad_indices(recorder) }
    }

    /// Simulates every system that one of `cameras` may see up to the present, and frees the systems that were removed.
    pub fn simulate(
        &mut self,
        recorder: &mut Recorder,
        settings: &RenderSettings,
        (resources, origin): (&mut Resources, RenderOrigin),
        world: &World,
        cameras: &[View],
    ) {
        self.shown.clear();
        let splats = settings.particle_splatting.unwrap_or(!recorder.gpu.is_software());
        let mut kept = std::mem::take(&mut self.residents);
        let (mut lands, mut jobs) = (None, Vec::new());
        for (id, system) in world.each::<ParticleSystem>() {
            let Some(object) = world.object(id).filter(ObjectRef::is_active) else { continue };
            if let Err(message) = system.check() {
                recorder.report(&Error::new(format!("the particles of {}: {message}", object.describe())));
                continue;
            }
            let history = object.get::<ParticleHistory>().filter(|history| !history.numbers().is_empty());
            let Some(history) = history else { continue };
            let mut resident = kept.remove(&history.id()).unwrap_or_default();
            let to_render = origin.precise_matrix(match history.space() {
                ParticleSpace::World => DAffine3::from_translation(history.origin()),
                ParticleSpace::Local => {
                    DAffine3::from_rotation_translation(object.rotation().as_dquat(), object.precise_position())
                }
            });
            let (layer, bounds) =
                (object.layer().index(), history.bounds(system).transformed(&to_render.as_affine3a()));

            if cameras.iter().any(|view| may_see(view, layer, &bounds)) {
                let lands = match system.collision {
                    ParticleCollision::None => &[][..],
                    _ => lands.get_or_insert_with(|| Land::all(world, origin)),
                };
                let (patches, heights) = resident.ground.update(recorder, lands, &bounds, &to_render);
                let (particles, made) = resident.ring.hold(recorder, history.numbers());
                let born: Vec<_> = history.emissions_from(made).map(EmissionRow::new).collect();
                let capacity = Ring::capacity(&particles);
                resident.order = (system.blend == ParticleBlend::Alpha)
                    .then(|| sort::Order::reuse(&recorder.gpu, resident.order.take(), capacity));
                let old = resident.tile_order.take();
                resident.tile_order =
                    splats.then(|| specks::reuse_order(&recorder.gpu, old, system, capacity)).flatten();

                let row = SystemRow::new(object, system, history, &to_render).holding(capacity, made, born.len());
                let (count, row) = (row.count, recorder.push(row));
                let born = recorder.push_all(&born);
                let bindings =
                    bindings![1 => row, 2 => particles, 3 => born, 4 => patches, 5 => heights, 11 => recorder.counters];
                jobs.push((bindings.to_vec(), count));
                let bytes = u64::from(capacity) * draw::QUAD_BYTES;
                resident.quads.take_if(|quads| quads.size() != bytes);
                let new = || recorder.gpu.buffer("particle quads", bytes, wgpu::BufferUsages::STORAGE);
                let quads = resident.quads.get_or_insert_with(new).clone();
                let position = origin.point(object.precise_position());
                let (order, texture) = (resident.order.clone(), texture(recorder, resources, system));
                self.shown.push(ActiveSystem {
                    object: id,
                    layer,
                    bounds,
                    position,
                    count,
                    row,
                    particles,
                    order,
                    tile_order: resident.tile_order.clone(),
                    quads,
                    texture,
                });
            }
            let order_bytes: u64 = resident.order.iter().chain(&resident.tile_order).map(sort::Order::bytes).sum();
            recorder.stats.particle_bytes += resident.ring.bytes() + resident.ground.bytes() + order_bytes;
            recorder.stats.particle_bytes += resident.quads.as_ref().map_or(0, wgpu::Buffer::size);
            self.residents.insert(history.id(), resident);
        }

        if !jobs.is_empty() {
            let mut pass = recorder.compute_pass("particles");
            for (bindings, count) in jobs {
                recorder.set_kernel(&mut pass, &SIMULATE, "simulate", &bindings);
                pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
            }
        }
    }

    /// Sorts and lights the particles that a camera may see, and returns their systems from the farthest to the nearest.
    pub fn prepare(
        &self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        view: &View,
        lighting: &CameraLighting,
    ) -> Vec<VisibleSystem> {
        let mut seen: Vec<_> =
            self.shown.iter().enumerate().filter(|(_, it)| may_see(view, it.layer, &it.bounds)).collect();
        // Sort by distance rather than depth, so that two systems do not swap when the camera only turns.
        let distance = |at: Vec3| if view.is_orthographic() { view.depth_of(at) } else { at.distance(view.eye) };
        seen.sort_by(|(_, a), (_, b)| {
            distance(b.position).total_cmp(&distance(a.position)).then(a.object.cmp(&b.object))
        });
        if !seen.is_empty() {
            let (systems, uniform): (Vec<_>, _) = (seen.iter().map(|(_, it)| *it).collect(), recorder.push(*view));
            sort::sort(recorder, &systems, &uniform);
            draw::shade(recorder, frame, &systems, &uniform, lighting);
        }
        let visible = |(index, it): (usize, &ActiveSystem)| VisibleSystem {
            index,
            bounds: it.bounds,
            depth: view.depth_of(it.position),
        };
        seen.into_iter().map(visible).collect()
    }

    /// Draws each system's particles within the given range of depths.
    pub fn draw(
        &self,
        recorder: &mut Recorder,
        slices: &[(&VisibleSystem, Vec2)],
        view: &View,
        targets: (&mut SceneTargets, Option<&mut Reactive>),
    ) {
        let slices = slices.iter().map(|(system, depths)| (&self.shown[system.index], *depths));
        draw::draw(recorder, &self.indices, slices, view, targets);
    }
}

/// Returns a system's texture. A broken texture is reported, and replaced by white.
fn texture(
    recorder: &mut Recorder,
    resources: &mut Resources,
    system: &ParticleSystem,
) -> (wgpu::TextureView, wgpu::Sampler) {
    let own = system.texture.as_ref().and_then(|texture| {
        resources.watcher.watch(texture);
        texture.get().image.iter().for_each(|image| resources.watcher.watch(image));
        resources.textures.get(recorder, texture, true, None).map_err(|error| recorder.report(&error)).ok()
    });
    own.unwrap_or_else(|| (resources.white(recorder), recorder.linear.clone()))
}
