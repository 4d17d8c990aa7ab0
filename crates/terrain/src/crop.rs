//! Exporting a region of a terrain's data as separate files.

use glam::{DAffine2, DVec2, Vec3Swizzles};

use crate::geo::StoredGeoreference;
use crate::{Region, Terrain};

impl Terrain {
    /// Encodes a region of the heightmap as georeferenced elevation data. Returns the extension and the bytes of each
    /// file: an ESRI `.flt` in metres, and then its sidecar files.
    pub fn cropped_files(&self, region: Region) -> Vec<(&'static str, Vec<u8>)> {
        let surface = self.whole_surface();
        let last = region.last.min(surface.size() - 1);
        let region = Region { first: region.first.min(last), last };
        let heights = region.samples().flat_map(|at| (surface.vertex(at).y as f32).to_le_bytes()).collect();
        let header = format!("ncols {}\nnrows {}\nbyteorder LSBFIRST\n", region.size().x, region.size().y);

        let site = surface.heightmap.georeference().filter(|_| self.cell_size.is_none()).map(StoredGeoreference::new);
        let flat = || DAffine2::from_scale(surface.step.xz() * DVec2::new(1.0, -1.0));
        let to_map = site.as_ref().map_or_else(flat, StoredGeoreference::to_map)
            * DAffine2::from_translation(region.first.as_dvec2());
        let world_file = to_map.to_cols_array().map(|number| format!("{number:?}\n")).concat();
        let system = site.and_then(|site| site.system.to_proj()).unwrap_or_else(|| LOCAL.into());
        vec![("flt", heights), ("hdr", header.into()), ("wld", world_file.into()), ("prj", system.into())]
    }
}

/// The coordinate system of a flat grid that is not georeferenced.
const LOCAL: &str = r#"LOCAL_CS["Local", UNIT["metre", 1]]"#;
