//! Random edits that reach every component and every kind of change to the tree.

use orogen_core::{GameObject, InputEvent, World};
use orogen_hud::prelude::*;
use orogen_scene::{Color, Image, Texture};

/// The kind of edit, and three numbers that choose its object and its values.
pub type Edit = (u8, usize, usize, usize);

pub const KINDS: u8 = 39;

pub fn apply(world: &mut World, (kind, a, b, c): Edit) {
    let all: Vec<GameObject> = world.objects().map(|object| object.id()).collect();
    let other = all.get(b % (all.len() + 1)).copied();
    let target = all.get(a % all.len().max(1)).copied().filter(|_| kind > 5);
    let Some(mut object) = target.and_then(|target| world.object_mut(target)) else {
        let mut new = world.spawn("");
        new.set_parent(other.filter(|_| c % 5 > 0)).unwrap();
        return match kind {
            0 => {}
            1 | 2 => new.add(HudText::new("ab cde ".repeat(a % 30))),
            3 => new.add(HudButton::new("Play")),
            _ => new.add(HudPanel::new(Color::hsv(a as f32, 1.0, 1.0))),
        };
    };
    let align = |n: usize| [Align::Start, Align::Center, Align::End][n % 3];
    let length = |n: usize| {
        [Length::Auto, Length::Auto, Length::Fill, Length::Points(n as f32 * 0.7), Length::Percent(n as f32 / 8.0)]
            [n % 5]
    };
    match kind {
        6 => object.destroy(),
        7 => object.set_active(!object.is_active_self()),
        8 | 9 => drop(object.set_parent(other)),
        10 => object.move_before(other),
        11..=14 => {
            use Anchor::*;
            let anchor = [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight][b % 9];
            let rect = HudRect { order: c as i32 % 3, ..HudRect::at(anchor).sized(length(b), length(c)) };
            object.add(if kind == 11 { rect.offset_by(b as f32 / 4.0 - 99.0, c as f32 / 4.0 - 99.0) } else { rect });
        }
        15..=18 => {
            let stack = if kind % 2 == 0 { HudStack::row() } else { HudStack::column() };
            let (gap, across) = ([0.0, 10.0, 13.3, 400.0][c % 4], (b % 4 > 0).then(|| align(b / 4)));
            object.add(HudStack { gap, align: across, justify: align(c), ..stack });
        }
        19 => object.add(HudText { wrap: c % 4 > 0, ..HudText::new("ab ".repeat(b % 90)) }),
        20 => {
            let (text_size, font) = (Some((b % 60 + 1) as f32), (c % 3 == 0).then(|| Font::mono().into()));
            let reference_height = (c % 2 == 0).then_some(c as f32 + 200.0);
            object.add(HudStyle { text_size, font, reference_height, ..HudStyle::default() });
        }
        21 => object.add(HudMenu::default()),
        22 => object.add(HudBar::new(1.0, 2.0)),
        23 => object.add(HudSlider { label: "Volume".repeat(b % 2), ..HudSlider::default() }),
        24 => {
            let image = Image::from_fn(1 + b as u32 % 40, 1 + c as u32 % 40, |_, _| Color::RED);
            object.add(HudImage::new(Texture::new(image)));
        }
        25 => drop((object.remove::<HudStack>(), object.remove::<HudMenu>())),
        26 => drop((object.remove::<HudRect>(), object.remove::<HudStyle>())),
        27 => object.world.input.send(InputEvent::Screen([b as u32 + 200, c as u32 + 200].into())),
        28 | 29 => {
            let position = glam::vec2(b as f32 / 9.0, c as f32 / 9.0);
            object.add(HudScroll { position, vertical: b % 3 > 0, horizontal: c % 2 > 0 });
        }
        30 => object.add(HudGrid::new(1 + b as u32 % 3)),
        31 => object.add(HudGrid::new(b as u32 % 3).with_cells(1.0 + c as f32 / 4.0, 40.0)),
        32 => drop((object.remove::<HudGrid>(), object.remove::<HudScroll>())),
        33 => object.add(HudDropdown::new("Size".repeat(b % 2), ["small", "large"])),
        34 => object.add(HudTextInput { text: "ab ".repeat(c % 40), ..HudTextInput::new("Name".repeat(b % 2)) }),
        35 => {
            let offset = [b as f32 / 200.0 - 2.0, 0.0, -5.0];
            object.add(HudRect { clip: c % 2 == 0, ..HudRect::following(other.unwrap_or_default(), offset) });
        }
        36 => object.add(orogen_scene::Camera::default()),
        _ => drop((object.remove::<HudPanel>(), object.remove::<HudText>(), object.remove::<HudButton>())),
    }
}
