//! Grids.

use orogen_core::{GameObject, World};
use orogen_hud::prelude::*;

use crate::{assert_area, sized, world};

fn grid(world: &mut World, grid: HudGrid, width: Length) -> (GameObject, Vec<GameObject>) {
    let rect = HudRect::at(Anchor::TopLeft).offset_by(0.0, 0.0).sized(width, Length::Auto);
    let parent = world.spawn("").with(grid).with(rect).id();
    (parent, (0..7).map(|_| world.spawn("").child_of(parent).with(HudBar::default()).id()).collect())
}

#[test]
fn cells_go_row_by_row_and_close_up_when_one_is_gone() {
    let mut world = world();
    let (parent, cells) = grid(&mut world, HudGrid::new(3).with_cells(60.0, 40.0), Length::Auto);
    assert_area(&mut world, parent, [0.0, 0.0, 200.0, 140.0]);
    assert_area(&mut world, cells[5], [140.0, 50.0, 60.0, 40.0]);
    world.destroy(cells[0]);
    world.object_mut(cells[5]).unwrap().add(sized(20.0, 10.0));
    assert_area(&mut world, cells[5], [90.0, 65.0, 20.0, 10.0]);
    assert_area(&mut world, parent, [0.0, 0.0, 200.0, 90.0]);
}

#[test]
fn columns_share_the_width_or_are_as_many_as_fit() {
    let mut world = world();
    let (_, cells) = grid(&mut world, HudGrid::new(2), Length::Points(310.0));
    assert_area(&mut world, cells[3], [160.0, 26.0, 150.0, 16.0]);
    let (parent, cells) = grid(&mut world, HudGrid::new(0).with_cells(50.0, 50.0), Length::Points(290.0));
    assert_area(&mut world, cells[4], [240.0, 0.0, 50.0, 50.0]);
    world.get_mut::<HudRect>(parent).unwrap().width = Length::Points(169.0);
    assert_area(&mut world, parent, [0.0, 0.0, 169.0, 230.0]);
}
