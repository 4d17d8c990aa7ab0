//! The values of materials, as rows of GPU tables.

use glam::{Vec2, Vec3, Vec4};
use orogen_scene::{BlendFactor, Cull, Material, NormalGreen, Winding};
use rustc_hash::FxHashMap;

use crate::gpu::{Gpu, Ids, Recorder, Table, bits};
use crate::surface::parameter_values;

type Parameters = [Vec4; Material::MAX_PARAMETERS];

/// `ENGINE_PARAMETER_ROWS` in `material.wgsl`.
const PAGE_ROWS: u32 = 64;

gpu_struct! {
    "MapPlacement" in crate::surface::whole_source();
    struct MapPlacement {
        matrix: [f32; 4],
        offset: Vec2,
        uv_set: u32,
        padding: u32,
    }
}

gpu_struct! {
    "EngineMaterial" in crate::surface::whole_source();
    pub(crate) struct MaterialRow {
        color: Vec4,
        emissive: Vec3,
        flags: u32,
        specular: Vec3,
        shininess: f32,
        ambient: Vec3,
        alpha_cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_strength: f32,
        occlusion_strength: f32,
        depth_bias: Vec3,
        parameter_row: u32,
        clearcoat: Vec3,
        translucency: f32,
        maps: [MapPlacement; 8],
    }
}

/// Returns the alpha cutoff for the texels of a material's colour map, if the material is a cut-out with mipmaps.
pub(super) fn cutout(material: &Material) -> Option<f32> {
    let blend = material.blend.get();
    let is_cutout = blend.mask && !blend.is_blended() && !blend.alpha_to_coverage;
    material
        .color_map
        .as_ref()
        .filter(|map| is_cutout && map.get().mipmaps)
        .map(|_| material.alpha_cutoff / material.color.a)
}

/// One material's rows in the material and parameter tables.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub material: u32,
    parameters: Option<u32>,
}

pub(crate) struct MaterialTables {
    pub rows: Table<MaterialRow>,
    /// Pages of shader parameters. Materials on one page can be drawn together. Texture coordinates often depend on
    /// parameters, so these are uniform buffers; see `map_uv` in `material.wgsl`.
    parameter_pages: Vec<wgpu::Buffer>,
    /// By row.
    parameters: FxHashMap<u32, Parameters>,
    /// The rows whose previous values, in the second half of their page, differ from their present ones.
    changed: Vec<u32>,
    row_ids: Ids,
    parameter_ids: Ids,
}

impl MaterialTables {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let (parameters, changed, row_ids, parameter_ids) = Default::default();
        Self {
            rows: Table::new(gpu, "materials"),
            parameter_pages: Vec::new(),
            parameters,
            changed,
            row_ids,
            parameter_ids,
        }
    }

    pub(super) fn allocate(&mut self) -> Rows {
        Rows { material: self.row_ids.take(), parameters: None }
    }

    pub(super) fn free(&mut self, rows: Rows) {
        self.row_ids.give_back(rows.material);
        if let Some(row) = rows.parameters {
            self.parameters.remove(&row);
            self.parameter_ids.give_back(row);
        }
    }

    /// Copies the last frame's changed parameters into the previous-frame half of their pages.
    pub(super) fn begin_frame(&mut self, recorder: &mut Recorder) {
        for row in std::mem::take(&mut self.changed) {
            self.parameters.get(&row).into_iter().for_each(|values| self.write_parameters(recorder, row, true, values));
        }
    }

    fn write_parameters(&self, recorder: &mut Recorder, row: u32, is_previous: bool, values: &Parameters) {
        let place = row % PAGE_ROWS + PAGE_ROWS * u32::from(is_previous);
        recorder.write(&self.parameter_pages[(row / PAGE_ROWS) as usize], place as usize, &[*values]);
    }

    /// Returns the page that holds a material's parameters, allocating a row if the material needs one.
    pub(super) fn parameter_page(&mut self, gpu: &Gpu, rows: &mut Rows, material: &Material) -> wgpu::Buffer {
        let row = if material.parameters.is_empty() {
            0
        } else {
            *rows.parameters.get_or_insert_with(|| self.parameter_ids.take())
        };
        let page = (row / PAGE_ROWS) as usize;
        let new_page = || {
            gpu.buffer(
                "parameters",
                u64::from(2 * PAGE_ROWS) * size_of::<Parameters>() as u64,
                wgpu::BufferUsages::UNIFORM,
            )
        };
        self.parameter_pages.resize_with(self.parameter_pages.len().max(page + 1), new_page);
        self.parameter_pages[page].clone()
    }

    pub(super) fn write(&mut self, recorder: &mut Recorder, rows: Rows, material: &Material) {
        if let Some(row) = rows.parameters {
            let values = parameter_values(&material.parameters);
            self.write_parameters(recorder, row, false, &values);
            match self.parameters.insert(row, values) {
                Some(_) => self.changed.push(row),
                None => self.write_parameters(recorder, row, true, &values),
            }
        }
        let (raster, blend) = (material.raster.get(), material.blend.get());
        // In the order of the `MATERIAL_*` constants in `types.wgsl`.
        let flags = [
            material.normal_map_green == NormalGreen::Down,
            blend.is_blended() || blend.alpha_to_coverage,
            blend.color.destination == BlendFactor::One,
            raster.cull == Cull::Front,
            raster.cull == Cull::Back,
            raster.front == Winding::Cw,
            cutout(material).is_some(),
        ];
        let maps = material.maps().map(|map| {
            let (uv, uv_set) = map.map(|map| map.get()).map(|map| (map.uv, map.uv_set)).unwrap_or_default();
            let matrix = uv.matrix() * material.uv.matrix();
            MapPlacement {
                matrix: matrix.matrix2.to_cols_array(),
                offset: matrix.translation,
                uv_set: uv_set.into(),
                padding: 0,
            }
        });
        let row = MaterialRow {
            color: material.color.to_vec4(),
            emissive: material.emissive.to_vec3(),
            flags: bits(flags),
            specular: material.specular.to_vec3(),
            shininess: material.shininess.max(1e-4),
            ambient: material.ambient.to_vec3(),
            alpha_cutoff: if blend.mask || blend.alpha_to_coverage { material.alpha_cutoff } else { f32::MIN },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_strength: material.normal_strength,
            occlusion_strength: material.occlusion_strength,
            depth_bias: Vec3::new(raster.depth_bias as f32, raster.depth_bias_slope, raster.depth_bias_clamp.abs()),
            parameter_row: rows.parameters.unwrap_or(0) % PAGE_ROWS,
            clearcoat: Vec3::new(material.clearcoat, material.clearcoat_roughness, material.clearcoat_normal_strength),
            translucency: material.translucency,
            maps,
        };
        self.rows.update(rows.material, row);
    }
}
