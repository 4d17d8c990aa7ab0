//! Post effects, a game's own passes, and the quality presets.

use orogen::prelude::*;
use orogen::{LiveReload, PassContext, RenderPass, RenderPasses, RenderStage, check_drawable, wgpu};

use crate::manual::block;
use crate::reload::write;
use crate::stage::*;

const PAGE: &str = include_str!("../../../../docs/post-effects.md");

fn effect(body: &str) -> PostEffect {
    PostEffect::new(Shader::new(format!("fn effect(uv: vec2f) -> vec3f {{ return {body}; }}")))
}

fn grey_wall() -> Game {
    let mut game = flat_game();
    (game.camera().bloom, game.camera().tone_mapping) = (0.0, ToneMapping::Neutral);
    wall(&mut game, Material::unlit(Color::grey(0.24)));
    game
}

fn shown(game: &mut Game) -> Vec3 {
    game.picture(8, 8).unwrap().pixel(4, 4)
}

#[test]
fn effects_run_in_order_on_either_side_of_tone_mapping() {
    for antialiasing in [Antialiasing::None, Antialiasing::Fxaa, Antialiasing::Msaa, Antialiasing::Taa] {
        let mut game = grey_wall();
        game.camera().antialiasing = antialiasing;
        game.camera().post_effects = vec![
            effect("picture(uv) + parameters.add").with_parameter("add", vec3(0.1, 0.0, 0.0)),
            PostEffect { before_tone_mapping: true, ..effect("picture(uv) * 2.0") },
            PostEffect { enabled: false, ..effect("vec3f(0.0)") },
            effect("picture(uv) * vec3f(1.0, scene_depth(uv) / 10.0, 8.0 / picture_size().x)"),
        ];
        // Neutral tone mapping takes 0.04 off.
        assert_near(shown(&mut game), [0.54, 0.22, 0.44], 0.005);
        assert_near(game.middle(), Vec3::splat(0.24), 0.002);
    }
}

#[test]
fn an_effect_reads_its_textures_and_the_time_and_changes_without_a_new_pipeline() {
    let mut game = grey_wall();
    let mut tinted = effect("sample_tint(uv).rgb * time() * parameters.gain").with_parameter("gain", 1.0);
    tinted.textures.insert("tint".into(), Texture::new(Image::from_fn(1, 1, |_, _| Color::GREEN)).into());
    game.camera().post_effects.push(tinted);
    game.run_frames(30).unwrap();
    assert_near(shown(&mut game), [0.0, 0.5, 0.0], 0.005);
    game.camera().post_effects[0].parameters.insert("gain".into(), 0.5.into());
    assert_near(shown(&mut game), [0.0, 0.25, 0.0], 0.005);
    assert_eq!(game.stats().pipelines_created, 0);
}

#[test]
fn an_effects_file_reloads_and_a_broken_edit_keeps_the_last_good_version() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, shader) = (folder.path().join("scene.json"), folder.path().join("fade.wgsl"));
    let source =
        |body: &str| format!("\u{feff}fn effect(uv: vec2f) -> vec3f {{\r\n    return {body};\r\n}}").into_bytes();
    write(&scene, br#"{"version": 1, "objects": [{"components": {"camera": {"post_effects": [{"shader": "fade.wgsl", "parameters": {"x": 0.5}}]}}}]}"#);
    write(&shader, &source("vec3f(parameters.x)"));
    let (mut game, mut reload) = (game(), LiveReload::default());
    game.world.switch_scene(&scene).unwrap();
    assert!(reload.poll(&mut game.world).is_empty() && shown(&mut game) == Vec3::splat(0.5));

    for (body, error, expected) in [("vec3f(parameters.y)", Some("fade.wgsl:2:29"), 0.5), ("vec3f(0.25)", None, 0.25)] {
        write(&shader, &source(body));
        (0..3).for_each(|_| drop(reload.poll(&mut game.world)));
        let errors =
            [check_drawable(&game.world).err(), game.picture(8, 8).err()].map(|it| it.map(|it| it.to_string()));
        assert!(
            errors.iter().all(|found| error.map_or(found.is_none(), |it| found.as_ref().unwrap().contains(it))),
            "{errors:?}"
        );
        assert_eq!(shown(&mut game), Vec3::splat(expected));
    }
}

#[test]
fn a_faulty_effect_says_what_to_change() {
    for (source, message) in [
        ("fn other() {}", "must define `fn effect(uv: vec2f) -> vec3f`"),
        ("fn effect(uv: vec2f) -> vec4f { return vec4f(1.0); }", "the engine calls `fn effect"),
        ("fn effect(uv: vec2f) -> vec3f { return vec3f(dpdx(uv.x)); }", "cannot use `discard` or derivatives"),
        (
            "@group(1) @binding(0) var<uniform> x: f32; fn effect(uv: vec2f) -> vec3f { return vec3f(x); }",
            "no bindings",
        ),
    ] {
        let mut game = grey_wall();
        game.camera().post_effects.push(PostEffect::new(Shader::new(source)));
        let error = game.picture(8, 8).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_near(shown(&mut game), Vec3::splat(0.2), 0.005);
    }
}

#[test]
fn the_manuals_effect_loads() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::new());
    game.world.assets.set_root(folder.path());
    std::fs::write(folder.path().join("vignette.wgsl"), block(PAGE, "wgsl")).unwrap();
    game.world.add_scene_text(&format!(r#"{{"version": 1, "objects": [{}]}}"#, block(PAGE, "json"))).unwrap();
    assert_eq!(
        (check_drawable(&game.world), game.world.each::<Camera>().next().unwrap().1.post_effects.len()),
        (Ok(()), 1)
    );
}

/// Fills the picture with a grey.
#[derive(Default)]
struct Fill {
    new_gpus: u32,
}

impl RenderPass for Fill {
    fn record(&mut self, context: &mut PassContext) {
        self.new_gpus += u32::from(context.is_new_gpu);
        let Some(view) = context.color else { return };
        let load = wgpu::LoadOp::Clear(wgpu::Color { r: 0.44, g: 0.44, b: 0.44, a: 1.0 });
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        context.encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    }
}

#[test]
fn a_pass_runs_at_its_stage() {
    // Half opaque black glass follows the first two, and tone mapping takes 0.04 off all but the last.
    for (stage, expected) in [
        (RenderStage::BeforeOpaque, 0.08),
        (RenderStage::AfterOpaque, 0.18),
        (RenderStage::AfterTransparent, 0.4),
        (RenderStage::AfterAntialiasing, 0.4),
        (RenderStage::AfterToneMapping, 0.44),
    ] {
        for antialiasing in [Antialiasing::Msaa, Antialiasing::Taa] {
            let mut game = grey_wall();
            game.camera().antialiasing = antialiasing;
            wall(&mut game, Material::unlit(Color::BLACK.with_alpha(0.5)).with_blend(BlendState::ALPHA)).at(Vec3::Z);
            game.world.add_render_pass(stage, Fill::default());
            assert_near(shown(&mut game), Vec3::splat(expected), 0.005);
            assert_near(game.live_picture(8, 8).unwrap().pixel(4, 4), Vec3::splat(expected), 0.005);
            assert_eq!(game.world.remove_render_pass::<Fill>().unwrap().new_gpus, 1);
            assert_near(shown(&mut game), Vec3::splat(0.08), 0.005);
        }
    }
}

#[test]
fn each_preset_draws_more_than_the_one_before_and_a_game_can_switch_among_them() {
    let mut game = game();
    let hills = Terrain::from_fn(513, 513, 2.0, |x, z| 20.0 * (x / 40.0).sin() * (z / 31.0).cos()).unwrap();
    game.world.spawn("").with(Terrain { material: Some(Material::default().into()), ..hills });
    game.world.spawn("camera").at([0.0, 60.0, 500.0]).with(Camera::default());
    let usual = game.picture(32, 32).unwrap();
    let patches = Quality::ALL.map(|(_, quality)| {
        game.world.graphics_mut().quality = Some(quality);
        let is_usual = game.picture(32, 32).unwrap() == usual;
        assert_eq!(is_usual, quality == Quality::High);
        game.live_picture(32, 32).unwrap();
        game.stats().terrain_patches
    });
    assert!(patches.is_sorted_by(|a, b| a < b), "{patches:?}");
}

#[test]
fn an_overlays_effect_changes_only_what_the_overlay_draws() {
    let mut game = grey_wall();
    let without = shown(&mut game);
    let post_effects = vec![effect("1.0 - picture(uv)")];
    game.world.spawn("overlay").at([0.0, 0.0, -50.0]).with(Camera {
        overlay: true,
        order: 1,
        post_effects,
        ..Camera::default()
    });
    assert_near(shown(&mut game), without, 0.004);
}
