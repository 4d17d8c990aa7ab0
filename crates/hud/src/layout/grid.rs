//! Arranging the children of a grid.

use super::Pass;
use crate::containers::HudGrid;
use crate::placement::Length;

impl Pass<'_> {
    /// Returns a cell's preferred size along the axis, regardless of the available room.
    fn preferred_cell(&self, parent: usize, grid: HudGrid) -> f32 {
        let sizes = self.tree.in_flow(parent).map(|child| self.layout.measured[child].preferred[self.axis]);
        grid.cell_size.map_or_else(|| sizes.fold(0.0, f32::max), |cell| cell[self.axis])
    }

    /// Returns the total size of a grid's cells along the axis.
    pub(super) fn measure_grid(&self, parent: usize, grid: HudGrid) -> f32 {
        let count = self.tree.in_flow(parent).count();
        let cells = match (self.axis, grid.columns) {
            (0, 0) => count.min(HudGrid::default().columns as usize),
            (0, columns) => columns as usize,
            _ => count.div_ceil(grid.columns_in(self.layout.measured[parent].room.size.x)),
        };
        cells as f32 * (self.preferred_cell(parent, grid) + grid.gap) - grid.gap
    }

    /// Positions a grid's children. `children` must be all of them, apart from those that follow an object.
    pub(super) fn arrange_grid(&mut self, parent: usize, grid: HudGrid, children: &[usize]) {
        let (room, axis) = (self.layout.measured[parent].room, self.axis);
        let columns = grid.columns_in(room.size.x);
        let cell = match grid.cell_size {
            None if axis == 0 => ((room.size.x + grid.gap) / columns as f32 - grid.gap).max(0.0),
            _ => self.preferred_cell(parent, grid),
        };
        for (index, &child) in children.iter().enumerate() {
            let start = room.corner[axis] + [index % columns, index / columns][axis] as f32 * (cell + grid.gap);
            let fills = self.tree.nodes[child].rect().length(axis) == Length::Auto;
            let size = if fills { cell } else { self.size_in(child, cell) };
            self.put(child, start + (cell - size) / 2.0, size);
        }
    }
}
