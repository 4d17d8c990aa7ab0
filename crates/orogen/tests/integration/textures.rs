use orogen::prelude::*;

use crate::stage::*;

fn shown(texture: Texture, uv: UvTransform, side: u32) -> Vec<f32> {
    let mut game = flat_game();
    wall(&mut game, Material { uv, ..Material::unlit(Color::WHITE) }.with_color_map(texture));
    game.light(side).pixels().iter().map(|pixel| (pixel.x * 100.0).round() / 100.0).collect()
}

/// 0 and 0.2 in the top row, 0.6 and 1 below, in linear light.
fn four_greys() -> Texture {
    let image = Image::from_bytes_fn(2, 2, |x, y| [[0, 51, 153, 255][(y * 2 + x) as usize]; 4]);
    Texture { srgb: false, filter: Filter::Nearest, mipmaps: false, ..Texture::new(image) }
}

#[test]
fn colour_images_are_srgb_unless_told_otherwise() {
    assert_eq!(shown(four_greys(), UvTransform::default(), 2), [0.0, 0.2, 0.6, 1.0]);
    assert_eq!(shown(Texture { srgb: true, ..four_greys() }, UvTransform::default(), 2), [0.0, 0.03, 0.32, 1.0]);
}

#[test]
fn filters_and_address_modes() {
    let beyond = UvTransform::tiled(2.0, 0.0);
    for (address, expected) in [
        (Address::Repeat, [0.0, 0.2, 0.0, 0.2]),
        (Address::Mirror, [0.0, 0.2, 0.2, 0.0]),
        (Address::Clamp, [0.0, 0.2, 0.2, 0.2]),
    ] {
        assert_eq!(shown(Texture { address: [address, Address::Clamp], ..four_greys() }, beyond, 4)[..4], expected);
    }
    let smooth = Texture { filter: Filter::Linear, address: [Address::Clamp; 2], mipmaps: true, ..four_greys() };
    assert_eq!(shown(smooth, UvTransform::default(), 4)[..4], [0.0, 0.05, 0.15, 0.2]);
}

#[test]
fn uv_transforms_follow_gltf() {
    // KHR_texture_transform: u' = cos·u + sin·v, v' = −sin·u + cos·v, then the offset.
    let turned = UvTransform { rotation: 90.0, offset: Vec2::Y, ..UvTransform::default() };
    assert_eq!(shown(four_greys(), turned, 2), [0.6, 0.0, 1.0, 0.2]);
    let shifted = Texture { uv: UvTransform { offset: vec2(0.5, 0.0), ..UvTransform::default() }, ..four_greys() };
    assert_eq!(shown(shifted, turned, 2), [1.0, 0.2, 0.6, 0.0]);
}

#[test]
fn a_texture_can_use_the_second_set_of_coordinates() {
    let mut game = flat_game();
    let mut mesh = Mesh::quad();
    mesh.uvs2 = vec![vec2(0.25, 0.75); 4];
    game.world.spawn("").with(MeshRenderer::new(
        mesh,
        Material::unlit(Color::WHITE).with_color_map(Texture { uv_set: 1, ..four_greys() }),
    ));
    assert_near(game.middle(), Vec3::splat(0.6), 0.01);
}

#[test]
fn a_fine_checker_at_a_distance_is_an_even_grey_that_does_not_shimmer() {
    for side in [256, 250] {
        let checks = Image::from_fn(side, side, |x, y| Color::grey(((x + y) % 2) as f32));
        let mut game = dark_game();
        game.world.spawn("camera").at([0.0, 1.0, 0.0]).rotated([-35.0, 0.0, 0.0]).with(Camera::default());
        let material = Material { uv: UvTransform::tiled(200.0, 200.0), ..Material::unlit(Color::WHITE) }
            .with_color_map(Texture::new(checks));
        game.world.spawn("").scaled([100.0; 3]).with(MeshRenderer::new(Mesh::plane(), material));
        for _ in 0..3 {
            // Averaged in sRGB it would be 0.21.
            game.light(32).pixels().iter().for_each(|&pixel| assert_near(pixel, Vec3::splat(0.5), 0.02));
            game.object("camera").translate([0.0013, 0.0, 0.0007]);
        }
    }
}

/// Derivatives are taken from pixels outside the triangle too, which is where drivers go wrong.
#[test]
fn a_texture_shows_no_seams_between_triangles() {
    let texture = Handle::new(Texture::new(Image::from_fn(64, 64, |x, _| Color::grey((x / 32) as f32))));
    let scaled = "fn surface(point: Point, base: Surface) -> Surface { var out = base; out.color = sample_map(point.uv * parameters.scale).rgb; return out; }";
    let mut custom = Material::unlit(Color::WHITE).with_shader(Shader::new(scaled)).with_parameter("scale", 1.0);
    custom.textures.insert("map".into(), texture.clone());
    for material in [Material::unlit(Color::WHITE).with_color_map(texture), custom].map(Handle::new) {
        let [whole, cut_up] = [1, 9].map(|cells| {
            let mut game = flat_game();
            game.world.spawn("").scaled([2.0; 3]).with(MeshRenderer::new(Shape::Quad.mesh_with([cells; 2]), &material));
            game.light(64)
        });
        assert_eq!((covered(&whole), differing(&whole, &cut_up, 0.02)), (32 * 64, 0));
    }
}

#[test]
fn an_image_wider_than_a_texture_can_be_is_halved() {
    let stripes = Image::from_fn(16_384, 2, |x, _| Color::grey(if x < 8192 { (x % 2) as f32 } else { 1.0 }));
    assert_eq!(shown(Texture { mipmaps: false, ..Texture::new(stripes) }, UvTransform::default(), 2)[..2], [0.5, 1.0]);
}

#[test]
fn anisotropy_keeps_stripes_that_run_into_the_distance() {
    let stripes = Handle::new(Image::from_fn(64, 64, |x, _| Color::grey((x / 8 % 2) as f32)));
    let [blurred, kept] = [1, 16].map(|anisotropy| {
        let mut game = flat_game();
        let texture = Texture { anisotropy: Some(anisotropy), ..Texture::new(&stripes) };
        // One texel a pixel across, and twelve down.
        wall(
            &mut game,
            Material { uv: UvTransform::tiled(1.0, 12.0), ..Material::unlit(Color::WHITE) }.with_color_map(texture),
        );
        let picture = game.light(64);
        picture.pixel(28, 32).x - picture.pixel(36, 32).x
    });
    assert!(blurred < 0.5 && kept > 0.9, "contrasts of {blurred} and {kept}");
}

#[test]
fn a_dds_with_mipmaps_stays_compressed_and_shows_what_its_pixels_would() {
    // Each BC1 block is one colour, and each level has its own.
    let level =
        |(side, color): (usize, u16)| [&color.to_le_bytes()[..], &[0; 6]].concat().repeat(side.div_ceil(4).pow(2));
    let levels = [(64, 0x8410), (32, 0x07e0), (16, 0x001f), (8, 0), (4, 0), (2, 0), (1, 0)].map(level).concat();
    let mut header = [0u32; 31];
    header[..7].copy_from_slice(&[124, 0x21007, 64, 64, 0, 0, 7]);
    header[18..21].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT1")]);
    let file = [b"DDS ", header.map(u32::to_le_bytes).as_flattened(), &levels].concat();
    let image = Image::decode(&file, "a.dds".as_ref()).unwrap();
    assert!(matches!(&image.pixels, orogen::Pixels::Blocks(blocks) if blocks.levels.len() == 7));
    assert!(Image::decode(&file[..file.len() - 1], "a.dds".as_ref()).is_err());

    let [(packed, few), (plain, many)] = [image.clone(), image.unpacked().into_owned()].map(|image| {
        let mut game = flat_game();
        wall(&mut game, Material::unlit(Color::WHITE).with_color_map(Texture::new(image)));
        ([64, 16].map(|side| game.light(side).pixel(3, 3)), game.stats().asset_bytes)
    });
    assert_near(packed[0], plain[0], 0.02);
    assert!(packed[1].abs_diff_eq(Vec3::Z, 0.02), "the file's own mipmap: {}", packed[1]);
    assert!(many - few > 64 * 64 * 4, "{few} against {many}");
}
