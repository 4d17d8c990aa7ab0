//! A score, a health bar, an icon, and a pause menu that the mouse, the keys or a gamepad work. Esc opens it.

use orogen::prelude::*;

#[derive(Clone)]
struct Pause {
    menu: GameObject,
    hint: GameObject,
}

impl Behaviour for Pause {
    fn update(&mut self, me: &mut Object) {
        let world = &mut *me.world;
        let is_open = world.open_menu().is_some();
        if world.input.pressed("pause") || world.backed_out(self.menu) || world.clicked(world.find("resume")) {
            world.object_mut(self.menu).into_iter().for_each(|mut menu| menu.set_active(!is_open));
        }
        if world.clicked(world.find("quit")) {
            world.quit();
        }
        if let Some(slider) = world.find("haze").and_then(|slider| world.get::<HudSlider>(slider)) {
            world.environment_mut().haze = slider.value;
        }
        let hints = world.find("hints").and_then(|toggle| world.get::<HudToggle>(toggle)).is_some_and(|it| it.on);
        world.object_mut(self.hint).into_iter().for_each(|mut hint| hint.set_active(hints));
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.0, 1.2, 5.0]).looking_at([-1.9, 1.0, 0.0]).with(Camera::perspective(45.0));
    world.spawn("sun").looking_at([-1.0, -1.5, -0.8]).with(Light::directional(3.0));
    world
        .spawn("ground")
        .scaled([600.0; 3])
        .with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::hex(0x5f7a45))));
    let clay = Material::new(Color::hex(0xd9733b));
    world
        .spawn("cube")
        .at([0.4, 0.5, 0.0])
        .with(MeshRenderer::new(Mesh::cube(), clay))
        .with(Spin::new([0.0, 40.0, 0.0]));

    let hud = world.spawn("hud").with(HudStyle { reference_height: Some(540.0), ..HudStyle::default() }).id();
    let status = world.spawn("status").child_of(hud).with(HudRect::at(Anchor::TopLeft)).with(HudStack::row()).id();
    let heart = Image::from_fn(128, 128, |x, y| {
        let at = (vec2(x as f32, y as f32) - vec2(63.5, 70.0)) / vec2(52.0, -52.0);
        Color::hex(0xe8453c).with_alpha(((at.length_squared() - 1.0).powi(3) < at.x * at.x * at.y.powi(3)).into())
    });
    world
        .spawn("heart")
        .child_of(status)
        .with(HudImage::new(Texture::new(heart)))
        .with(HudRect::default().sized(32.0, 32.0));
    world
        .spawn("health")
        .child_of(status)
        .with(HudBar { color: Some(Color::hex(0xe8453c)), ..HudBar::new(70.0, 100.0) });
    world
        .spawn("score")
        .child_of(hud)
        .with(HudRect::at(Anchor::TopRight))
        .with(HudText::new("Beacons 2 / 5").sized(28.0));
    let hint = HudText::new("Press Esc to pause or play");
    let hint = world.spawn("hint").child_of(hud).with(HudRect::at(Anchor::Bottom)).with(hint).id();

    let menu = HudMenu { pause: true, ..HudMenu::default() };
    let menu = world.spawn("menu").child_of(hud).with(menu).with(HudPanel::default()).id();
    world.spawn("title").child_of(menu).with(HudText::new("Paused").sized(36.0));
    world.spawn("resume").child_of(menu).with(HudButton::new("Resume"));
    world.spawn("haze").child_of(menu).with(HudSlider { max: 2.0, ..HudSlider::new("Haze", 1.0) });
    world.spawn("hints").child_of(menu).with(HudToggle::new("Hints", true));
    world.spawn("quit").child_of(menu).with(HudButton::new("Quit"));
    world.spawn("pause").with(Pause { menu, hint });
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}
