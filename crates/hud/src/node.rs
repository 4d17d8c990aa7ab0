//! One element: a copy of its components, and the style that it inherits.

use std::any::TypeId;

use glam::Vec2;
use orogen_core::{AssetId, Component, GameObject, Handle, ObjectRef, Problem, World};
use orogen_scene::Color;

use crate::markup::{self, Span};
use crate::normalize::composed;
use crate::prelude::*;
use crate::translation::Dictionary;

/// Lists the components once, for the registry, the journal and the copy.
macro_rules! parts {
    ($($field:ident $type:ident $name:literal;)*) => {
        /// A copy of an element's components. Comparing with it shows whether a write changed anything.
        #[derive(Default, PartialEq)]
        pub(crate) struct Parts {
            $(pub $field: Option<$type>,)*
            /// The style spans from its text's markup.
            pub spans: Vec<Span>,
        }

        impl Parts {
            pub const TYPES: &[TypeId] = &[$(TypeId::of::<$type>()),*];

            pub fn register(world: &mut World) {
                $(world.register::<$type>($name);)*
            }

            pub fn are_on(object: ObjectRef) -> bool {
                $(object.has::<$type>())||*
            }

            pub fn owners(world: &World) -> impl Iterator<Item = GameObject> {
                std::iter::empty()$(.chain(world.each::<$type>().map(|(object, _)| object)))*
            }

            fn copy(object: ObjectRef, problems: &mut Vec<Problem>) -> Self {
                Self { $($field: checked(object, $name, problems),)* spans: Vec::new() }
            }
        }
    };
}

parts! {
    rect HudRect "hud_rect";
    style HudStyle "hud_style";
    stack HudStack "hud_stack";
    grid HudGrid "hud_grid";
    scroll HudScroll "hud_scroll";
    menu HudMenu "hud_menu";
    panel HudPanel "hud_panel";
    image HudImage "hud_image";
    bar HudBar "hud_bar";
    text HudText "hud_text";
    button HudButton "hud_button";
    toggle HudToggle "hud_toggle";
    slider HudSlider "hud_slider";
    dropdown HudDropdown "hud_dropdown";
    text_input HudTextInput "hud_text_input";
    translations HudTranslations "hud_translations";
}

fn checked<T: Component>(object: ObjectRef, name: &str, problems: &mut Vec<Problem>) -> Option<T> {
    let component = object.get::<T>()?;
    let report = |message| problems.push(Problem::new(format!("the `{name}` of {}: {message}", object.describe())));
    component.check().map_err(report).ok().map(|()| component.clone())
}

impl Parts {
    /// Copies an object's components, leaving out invalid ones. Texts are translated, and markup is parsed.
    pub fn of(object: ObjectRef, dictionary: &Dictionary, problems: &mut Vec<Problem>) -> Self {
        let mut parts = Self::copy(object, problems);
        // An element has at most one control.
        parts.dropdown.take_if(|_| parts.text_input.is_some());
        parts.slider.take_if(|_| parts.text_input.is_some() || parts.dropdown.is_some());
        let is_taken = parts.text_input.is_some() || parts.dropdown.is_some() || parts.slider.is_some();
        parts.toggle.take_if(|_| is_taken);
        parts.button.take_if(|_| is_taken || parts.toggle.is_some());
        let label = parts.control().map(|(label, _)| label).filter(|label| !label.is_empty()).map(HudText::new);
        parts.text = parts.text.or(label);

        let options = parts.dropdown.iter_mut().flat_map(|it| it.options.iter_mut().chain([&mut it.value]));
        let others = [
            parts.text.as_mut().map(|it| &mut it.text),
            parts.rect.as_mut().map(|it| &mut it.tooltip),
            parts.text_input.as_mut().map(|it| &mut it.placeholder),
        ];
        for text in options.chain(others.into_iter().flatten()) {
            dictionary.apply(text);
            *text = composed(std::mem::take(text));
        }
        if let Some(text) = parts.text.as_mut().filter(|text| text.markup) {
            (text.text, parts.spans) = markup::parse(&text.text);
        }

        let list =
            parts.scroll.map(|it| if it.horizontal && !it.vertical { HudStack::row() } else { HudStack::column() });
        parts.stack = parts.stack.or(list).or(parts.menu.map(|_| HudStack::column())).filter(|_| parts.grid.is_none());
        parts
    }

    /// Its label, and whether it is enabled.
    pub fn control(&self) -> Option<(&str, bool)> {
        let button = self.button.as_ref().map(|it| (&*it.label, it.enabled));
        let toggle = self.toggle.as_ref().map(|it| (&*it.label, it.enabled));
        let slider = self.slider.as_ref().map(|it| (&*it.label, it.enabled));
        let dropdown = self.dropdown.as_ref().map(|it| (&*it.label, it.enabled));
        button.or(toggle).or(slider).or(dropdown).or(self.text_input.as_ref().map(|it| (&*it.label, it.enabled)))
    }

    /// Returns the strings other than its text that it shows in the style's font.
    pub fn captions(&self) -> impl Iterator<Item = &String> {
        let typed = self.text_input.iter().flat_map(|it| [&it.text, &it.placeholder]);
        self.dropdown.iter().flat_map(|it| &it.options).chain(typed).chain([&self.rect().tooltip])
    }

    /// The fonts that its components name.
    pub fn fonts(&self) -> impl Iterator<Item = &Handle<Font>> {
        [self.style.as_ref().map(|it| &it.font), self.text.as_ref().map(|it| &it.font)].into_iter().flatten().flatten()
    }

    pub fn rect(&self) -> &HudRect {
        static DEFAULT: HudRect = HudRect::DEFAULT;
        self.rect.as_ref().unwrap_or(&DEFAULT)
    }

    pub fn follows(&self) -> bool {
        self.rect().follow != GameObject::NONE
    }

    /// Returns the sort key. Elements that follow an object go behind the rest, so that a new enemy's health bar does
    /// not cover a menu.
    pub fn order(&self) -> (i32, bool) {
        (self.rect().order, !self.follows())
    }

    /// Whether it only groups others, and so fills its parent.
    pub fn is_group(&self) -> bool {
        let shows = self.panel.is_some() || self.image.is_some() || self.bar.is_some() || self.text.is_some();
        !shows && self.rect.is_none() && self.stack.is_none() && self.grid.is_none() && self.control().is_none()
    }
}

/// An element's resolved style, which its children inherit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ResolvedStyle {
    pub font: Option<AssetId>,
    pub text_size: f32,
    pub text_color: Color,
    pub accent: Color,
    pub control_color: Color,
    pub reference_height: f32,
    pub opacity: f32,
    /// The horizontal alignment of text, from 0 for the left to 1 for the right.
    pub side: f32,
    /// Whether there is a panel or a control behind it, so that text needs no outline.
    pub is_backed: bool,
    /// Whether its edges are the screen's.
    pub is_screen: bool,
}

impl Default for ResolvedStyle {
    fn default() -> Self {
        Self {
            font: None,
            text_size: 22.0,
            text_color: Color::WHITE,
            accent: Color::hex(0xf5b041),
            control_color: Color::from_srgb_bytes([0x35, 0x3f, 0x52, 0xf7]),
            reference_height: 720.0,
            opacity: 1.0,
            side: 0.5,
            is_backed: false,
            is_screen: true,
        }
    }
}

impl ResolvedStyle {
    const DISABLED_OPACITY: f32 = 0.3;

    pub fn of(parts: &Parts, parent: Option<&Node>) -> Self {
        let above = parent.map_or_else(Self::default, |parent| parent.look);
        let (style, rect) = (parts.style.clone().unwrap_or_default(), parts.rect());
        let stack = parent.and_then(|parent| parent.parts.stack).filter(|_| !parts.follows());
        let is_free = stack.is_none() && !parts.follows() && parent.is_none_or(|parent| parent.parts.grid.is_none());
        let fills = parts.is_group() || (rect.width, rect.height) == (Length::Fill, Length::Fill);
        let is_disabled = parts.control().is_some_and(|(_, enabled)| !enabled);
        Self {
            font: style.font.map(|font| font.id()).or(above.font),
            text_size: style.text_size.unwrap_or(above.text_size),
            text_color: style.text_color.unwrap_or(above.text_color),
            accent: style.accent.unwrap_or(above.accent),
            control_color: style.control_color.unwrap_or(above.control_color),
            reference_height: style.reference_height.filter(|_| parent.is_none()).unwrap_or(above.reference_height),
            opacity: above.opacity * rect.opacity * if is_disabled { Self::DISABLED_OPACITY } else { 1.0 },
            side: match stack {
                _ if parts.button.is_some() => 0.5,
                _ if parts.control().is_some() => 0.0,
                Some(stack) => stack.align.filter(|_| stack.runs_along(1)).map_or(above.side, Align::share),
                None => rect.anchor.share().x,
            },
            is_backed: above.is_backed
                || parts.control().is_some()
                || parts.panel.is_some_and(|panel| panel.color.a > 0.5),
            is_screen: above.is_screen && fills && is_free && parts.panel.is_none(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Node {
    pub object: GameObject,
    pub parent: Option<usize>,
    /// The children's indices, from back to front.
    pub children: Vec<usize>,
    /// The number of ancestor elements.
    pub depth: usize,
    pub parts: Parts,
    pub look: ResolvedStyle,
    /// The size in pixels of its image's texture, or zero if there is none.
    pub texture_size: Vec2,
    /// Changes whenever its text has to be measured again.
    pub text_revision: u64,
    /// Whether `depth`, `look` and `texture_size` are out of date.
    pub is_unresolved: bool,
}

impl Node {
    pub const SWITCH: Vec2 = Vec2::new(46.0, 24.0);
    pub const TRACK: Vec2 = Vec2::new(180.0, 20.0);
    pub const GUTTER: f32 = 14.0;
    const FIELD_WIDTH: f32 = 220.0;
    const LABEL_GAP: f32 = 24.0;

    pub fn is_vacant(&self) -> bool {
        self.object == GameObject::NONE
    }

    pub fn is_interactive(&self) -> bool {
        self.look.opacity > 0.0 && self.parts.control().is_some_and(|(_, enabled)| enabled)
    }

    pub fn rect(&self) -> &HudRect {
        self.parts.rect()
    }

    pub fn follows(&self) -> bool {
        self.parts.follows()
    }

    pub fn blocks_clicks(&self) -> bool {
        let is_worked = self.parts.control().is_some() || self.parts.scroll.is_some() || self.rect().draggable;
        is_worked || self.parts.panel.is_some_and(|panel| panel.blocks_clicks)
    }

    /// Whether it shows its value in a box.
    pub fn has_field(&self) -> bool {
        self.parts.dropdown.is_some() || self.parts.text_input.is_some()
    }

    /// The width and height that its scroll bars take, whether or not they are needed.
    pub fn gutter(&self) -> Vec2 {
        self.parts.scroll.map_or(Vec2::ZERO, |it| Vec2::new(it.vertical.into(), it.horizontal.into()) * Self::GUTTER)
    }

    /// The font and size of its text.
    pub fn type_of(&self, text: &HudText) -> (Option<AssetId>, f32) {
        (text.font.as_ref().map(|font| font.id()).or(self.look.font), text.size.unwrap_or(self.look.text_size))
    }

    /// Points between its edge and its content, at the start and the end alike.
    pub fn padding(&self) -> Vec2 {
        match self.parts.panel {
            Some(panel) => Vec2::splat(panel.padding),
            None if self.parts.control().is_none() => Vec2::ZERO,
            None if self.has_field() => Vec2::new(if self.parts.text.is_some() { 18.0 } else { 6.0 }, 6.0),
            None if self.parts.text.is_some() => Vec2::new(18.0, 10.0),
            None => Vec2::splat(10.0),
        }
    }

    /// The size of its switch, track or box.
    pub fn handle_size(&self) -> Option<Vec2> {
        let field = self.has_field().then(|| Vec2::new(Self::FIELD_WIDTH, self.look.text_size * 1.25 + 8.0));
        self.parts.toggle.as_ref().map(|_| Self::SWITCH).or(self.parts.slider.as_ref().map(|_| Self::TRACK)).or(field)
    }

    /// Like `handle_size`, but with the gap between the handle and the label on its left.
    pub fn handle(&self) -> Vec2 {
        self.handle_size()
            .map_or(Vec2::ZERO, |size| size + Vec2::X * Self::LABEL_GAP * f32::from(self.parts.text.is_some()))
    }

    /// The corner and size in pixels of the part of its texture that shows.
    pub fn region(&self) -> Option<(Vec2, Vec2)> {
        let (image, whole) = (self.parts.image.as_ref()?, self.texture_size);
        let [x, y, width, height] = image.region.map_or([0.0, 0.0, whole.x, whole.y], |it| it.map(|side| side as f32));
        let corner = Vec2::new(x, y);
        Some((corner, Vec2::new(width, height).min(whole - corner))).filter(|(_, size)| size.min_element() > 0.0)
    }
}
