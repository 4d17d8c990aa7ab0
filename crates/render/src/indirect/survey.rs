//! Samples the terrains and their trees to fill the blocks of [the land's clipmap](super::land).

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use half::f16;
use orogen_core::{AssetId, World};
use orogen_terrain::{Overview, Placer, Region, Revision, Sources, Terrain};

use super::canopy::{Crown, Leaves};
use crate::gpu::Recent;
use crate::scene::GpuScene;
use crate::scene::colors::MeanColors;

/// The cells along each side of a block, as in `land.wgsl`.
pub(super) const BLOCK: u32 = 32;
/// Scatter lower than this many metres is left out. Its layer of leaves would darken the plant itself more than the
/// ground around it.
const LOWEST_TREE: f32 = 3.0;
/// Trees are left out of cells wider than this many metres. At that distance, the terrain's forest layer represents
/// them.
const WIDEST_WOODED_CELL: f64 = 16.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Block {
    pub level: u32,
    /// Its column and row, from the anchor.
    pub at: IVec2,
}

struct Ground {
    overview: Overview,
    to_world: DAffine3,
    to_local: DAffine3,
    /// The colour of each layer, or the single colour of its material or drape.
    colors: Vec<Vec3>,
    woods: Vec<(Arc<Placer>, Arc<Crown>)>,
}

/// The terrains that a camera sees, as they are in one frame.
pub(super) struct Survey(Vec<Ground>);

/// A cache of crowns, keyed by their meshes and materials.
pub(super) type Crowns = Recent<Vec<AssetId>, Arc<Crown>>;

impl Survey {
    /// `None` if there is no terrain.
    pub fn new(
        scene: &GpuScene,
        world: &World,
        layers: u32,
        colors: &mut MeanColors,
        crowns: &mut Crowns,
    ) -> Option<Self> {
        let ground = |id| {
            let object = world.object(id).filter(|object| layers >> object.layer().index() & 1 == 1)?;
            let (terrain, to_world) = (object.get::<Terrain>()?, object.precise_matrix());
            let own = colors.of_terrain(terrain);
            let trees = scene.scatters.kinds().iter().filter(|kind| {
                let height = 2.0 * kind.extent.half_height * kind.setting.scatter.scale[1];
                kind.key.0 == id && kind.casts_shadows() && height >= LOWEST_TREE
            });
            let woods = trees.map(|kind| {
                let parts = &kind.setting.scatter.parts;
                let assets =
                    parts.iter().flat_map(|part| [Some(part.mesh.id()), part.material.as_ref().map(|it| it.id())]);
                let crown =
                    crowns.get(assets.flatten().collect(), || Arc::new(Crown::new(parts, kind.extent.radius, colors)));
                (kind.placer.clone(), crown.clone())
            });
            let (woods, colors) = (woods.collect(), own.into_iter().map(|color| color.truncate()).collect());
            Some(Ground {
                overview: Overview::new(terrain, &to_world),
                to_world,
                to_local: to_world.inverse(),
                colors,
                woods,
            })
        };
        Some(Self(scene.terrains.objects().filter_map(ground).collect())).filter(|survey| !survey.0.is_empty())
    }

    pub fn is_paged(&self) -> bool {
        self.0.iter().any(|ground| ground.overview.surface().is_paged())
    }

    /// Returns the highest terrain at an X and Z, with the point in that terrain's local space and its height in the
    /// world.
    fn ground_at(&self, at: DVec2, cell: f64) -> Option<(&Ground, DVec3, f64)> {
        let found = self.0.iter().filter_map(|ground| {
            let local = ground.overview.point_below(ground.local(at), ground.local_length(cell))?;
            Some((ground, local, ground.to_world.transform_point3(local).y))
        });
        found.max_by(|a, b| a.2.total_cmp(&b.2))
    }

    pub fn height_at(&self, at: DVec2, cell: f64) -> Option<f64> {
        self.ground_at(at, cell).map(|(.., height)| height)
    }

    /// A block's texels, as `land.wgsl` reads them. `cell` is in metres.
    pub fn block(&self, block: Block, anchor: DVec3, cell: f64) -> Vec<[u32; 4]> {
        const CELLS_IN_COLOR: u32 = 2;

        let corner = anchor.xz() + block.at.as_dvec2() * f64::from(BLOCK) * cell;
        let heights = Vec::from_iter(grid(BLOCK + 1).map(|at| self.height_at(corner + at.as_dvec2() * cell, cell)));
        let color = |at: UVec2| {
            let found = self.ground_at(corner + (at.as_dvec2() + 0.5) * f64::from(CELLS_IN_COLOR) * cell, cell);
            found.map_or(Vec3::splat(0.1), |(it, local, _)| {
                it.overview.blend_at(local, it.local_length(cell), &it.colors)
            })
        };
        let colors = Vec::from_iter(grid(BLOCK / CELLS_IN_COLOR).map(color));
        let mut leaves = vec![Leaves::default(); (BLOCK * BLOCK) as usize];
        for ground in self.0.iter().filter(|_| cell <= WIDEST_WOODED_CELL) {
            ground.woods.iter().for_each(|wood| ground.add_leaves(wood, corner, cell, &mut leaves));
        }

        let tag = 0x80 | (block.at.x >> 3 & 7) as u8 | ((block.at.y >> 3 & 7) as u8) << 3;
        let texel = |(at, leaves): (UVec2, Leaves)| {
            let [a, b, c, d] =
                [0, 1, BLOCK + 1, BLOCK + 2].map(|step| heights[(at.y * (BLOCK + 1) + at.x + step) as usize]);
            let (Some(a), Some(b), Some(c), Some(d)) = (a, b, c, d) else {
                return [f32::MIN.to_bits(), 0, u32::from(tag) << 24, 0];
            };
            let slope = [b + d - a - c, c + d - a - b].map(|rise| f16::from_f64((0.5 * rise / cell).clamp(-6e4, 6e4)));
            let layer = leaves.layer().max(Vec2::ZERO);
            let [bottom, top] =
                [(16.0 * layer.x.sqrt()).floor(), (16.0 * layer.y.sqrt()).floor() + 1.0].map(|it| it as u8);
            let thickness = (f32::from(top).powi(2) - f32::from(bottom).powi(2)) / 256.0;
            let density = 0.5 * leaves.area / (cell as f32 * cell as f32 * thickness);
            let ground = colors[(at / CELLS_IN_COLOR).dot(UVec2::new(1, BLOCK / CELLS_IN_COLOR)) as usize];
            [
                (((a + b + c + d) / 4.0 - anchor.y) as f32).to_bits(),
                bytemuck::cast(slope),
                u32::from_le_bytes([bottom, top, (128.0 * density.sqrt()).round() as u8, tag]),
                pack_color(ground) | pack_color(leaves.albedo()) << 16,
            ]
        };
        grid(BLOCK).zip(leaves).map(texel).collect()
    }
}

fn grid(side: u32) -> impl Iterator<Item = UVec2> {
    Region { first: UVec2::ZERO, last: UVec2::splat(side - 1) }.samples()
}

/// The square root of each channel, in 5, 6 and 5 bits.
fn pack_color(color: Vec3) -> u32 {
    let steps = (color.map(f32::sqrt).min(Vec3::ONE) * Vec3::new(31.0, 63.0, 31.0)).round().as_uvec3();
    steps.x | steps.y << 5 | steps.z << 11
}

impl Ground {
    fn local(&self, at: DVec2) -> DVec2 {
        self.to_local.transform_point3(DVec3::new(at.x, self.to_world.translation.y, at.y)).xz()
    }

    fn local_length(&self, metres: f64) -> f64 {
        metres * self.to_local.matrix3.x_axis.length()
    }

    fn add_leaves(&self, (placer, crown): &(Arc<Placer>, Arc<Crown>), corner: DVec2, cell: f64, leaves: &mut [Leaves]) {
        let margin = 2.0 * f64::from(crown.radius) + cell;
        let ends = [-margin, f64::from(BLOCK) * cell + margin];
        let corners = ends.into_iter().flat_map(|x| ends.map(|z| self.local(corner + DVec2::new(x, z))));
        let (low, high) = corners.fold((DVec2::MAX, DVec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let (instances, share) = placer.sample_between(low, high);
        for instance in instances {
            let foot = ((self.to_world.transform_point3(instance.position.as_dvec3()).xz() - corner) / cell).as_vec2();
            let reach = instance.scale / cell as f32;
            let turn = Vec2::from_angle(-instance.yaw * std::f32::consts::TAU) * reach;
            let is_wide = crown.radius * reach > 0.7;
            // A column that is wider than a cell is spread over several, or it would leave gaps for the light.
            let parts = if is_wide { (crown.width * reach).ceil().min(8.0) as u32 } else { 1 };
            let within = |part: UVec2| ((part.as_vec2() + 0.5) / parts as f32 - 0.5) * crown.width;
            for (offset, column) in if is_wide { &crown.columns[..] } else { &crown.whole } {
                for at in grid(parts).map(|part| foot + turn.rotate(offset + within(part)) - 0.5) {
                    let corners =
                        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| at.floor().as_ivec2() + step);
                    for near in
                        corners.into_iter().filter(|it| it.min_element() >= 0 && it.max_element() < BLOCK as i32)
                    {
                        let weight =
                            (1.0 - (at - near.as_vec2()).abs()).element_product() * share / (parts * parts) as f32;
                        leaves[(near.y * BLOCK as i32 + near.x) as usize].add(column, instance.scale, weight);
                    }
                }
            }
        }
    }

    /// Returns the world-space X and Z bounds of a region of samples, including the trees that stand there.
    fn around(&self, Region { first, last }: Region) -> [DVec2; 2] {
        let corners = [first, last, first.with_x(last.x), last.with_x(first.x)];
        let corners = corners.map(|at| self.to_world.transform_point3(self.overview.surface().place(at, 0.0)).xz());
        let margin = self.woods.iter().map(|(_, crown)| 2.0 * f64::from(crown.radius)).fold(1.0, f64::max);
        corners
            .into_iter()
            .fold([DVec2::MAX, DVec2::MIN], |[low, high], at| [low.min(at - margin), high.max(at + margin)])
    }
}

#[derive(PartialEq)]
pub(super) enum Outdated {
    Nothing,
    /// Rectangles of the world's X and Z.
    Parts(Vec<[DVec2; 2]>),
    All,
}

impl Outdated {
    pub fn touches(&self, [low, high]: [DVec2; 2]) -> bool {
        match self {
            Self::Parts(parts) => parts.iter().any(|part| (part[0].cmple(high) & low.cmple(part[1])).all()),
            other => *other == Self::All,
        }
    }
}

/// The inputs of one terrain's part of a survey, kept to detect changes.
struct TerrainInputs {
    setting: (DAffine3, DAffine3, Vec<Vec3>),
    heights: Revision,
    cover: orogen_terrain::CoverState,
    woods: Vec<(Sources, Arc<Crown>)>,
}

/// Finds what changed from one survey to the next. It holds no heightmap, because that would make an edit copy it.
#[derive(Default)]
pub(super) struct Surveyor(Vec<TerrainInputs>);

impl Surveyor {
    pub fn follow(&mut self, survey: &Survey) -> Outdated {
        let know = |ground: &Ground| TerrainInputs {
            setting: (ground.to_world, ground.overview.surface().matrix(), ground.colors.clone()),
            heights: ground.overview.surface().revision(),
            cover: ground.overview.cover_state(),
            woods: ground.woods.iter().map(|(placer, crown)| (placer.sources(), crown.clone())).collect(),
        };
        let before = std::mem::replace(&mut self.0, survey.0.iter().map(know).collect());
        let changes = |((ground, now), before): ((&Ground, &TerrainInputs), &TerrainInputs)| {
            let is_alike =
                (&now.setting, &now.cover, now.woods.len()) == (&before.setting, &before.cover, before.woods.len());
            let mut regions = ground.overview.surface().changed_since(before.heights).filter(|_| is_alike)?;
            for ((placer, crown), (sources, known)) in ground.woods.iter().zip(&before.woods) {
                regions.extend(placer.changed_since(sources).filter(|_| Arc::ptr_eq(crown, known))?);
            }
            Some(Vec::from_iter(regions.into_iter().map(|region| ground.around(region))))
        };
        let parts: Option<Vec<_>> = survey.0.iter().zip(&self.0).zip(&before).map(changes).collect();
        match parts.filter(|_| before.len() == self.0.len()).map(|parts| parts.concat()) {
            Some(parts) if parts.is_empty() => Outdated::Nothing,
            Some(parts) => Outdated::Parts(parts),
            None => Outdated::All,
        }
    }
}
