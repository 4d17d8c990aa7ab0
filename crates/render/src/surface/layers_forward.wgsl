
// Blends a terrain's layers in the fragment stage, for the passes that have no G-buffer.
fn surface(point: Point, base: Surface) -> Surface {
    return layered_surface(engine_ground, blend_layers(engine_ground, dpdx(engine_ground.sample), dpdy(engine_ground.sample)));
}
