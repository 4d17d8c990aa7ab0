//! Colours, sizes and fonts.

use std::sync::Arc;

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(0xf2, 0x9b, 0x38);
pub const SELECTED: Color32 = Color32::from_rgb(0x2f, 0x55, 0x80);
pub const TEXT: Color32 = Color32::from_rgb(0xdd, 0xe0, 0xe5);
pub const FAINT: Color32 = Color32::from_rgb(0x93, 0x99, 0xa3);
/// The colour of objects that a model or a prefab made.
pub const MADE: Color32 = Color32::from_rgb(0x8c, 0xbf, 0xf5);
/// The colour of an object that did not load completely. Placeholders in the scene are magenta too.
pub const MISSING: Color32 = Color32::from_rgb(0xff, 0x6e, 0xe6);
pub const PANEL: Color32 = Color32::from_rgb(0x27, 0x2a, 0x30);
pub const BAR: Color32 = Color32::from_rgb(0x1b, 0x1d, 0x22);
pub const HEADER: Color32 = Color32::from_rgb(0x32, 0x36, 0x3e);
pub const PLAYING: Color32 = Color32::from_rgb(0x1f, 0x3d, 0x33);
/// The colours of the X, Y and Z axes.
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(0xf0, 0x55, 0x5a), Color32::from_rgb(0x8c, 0xd8, 0x45), Color32::from_rgb(0x4a, 0x95, 0xf8)];

pub const ROW: f32 = 21.0;

pub fn apply(context: &egui::Context) {
    // Add the system's fonts, because names of files and objects may use any writing system.
    context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (text, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.interaction.selectable_labels = false;
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(5.0, 3.0), vec2(6.0, 2.0));
        (style.spacing.interact_size, style.spacing.indent, style.spacing.combo_height) =
            (vec2(36.0, 20.0), 12.0, 360.0);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BAR);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (SELECTED, Stroke::new(1.0, Color32::WHITE));
        (visuals.weak_text_color, visuals.slider_trailing_fill, visuals.indent_has_left_vline) =
            (Some(FAINT), true, false);
        (visuals.warn_fg_color, visuals.error_fg_color) =
            (Color32::from_rgb(0xf0, 0xc6, 0x5a), Color32::from_rgb(0xff, 0x85, 0x7d));
        let widgets = &mut visuals.widgets;
        let fills = [
            (&mut widgets.inactive, 0x3b),
            (&mut widgets.hovered, 0x4a),
            (&mut widgets.active, 0x55),
            (&mut widgets.open, 0x44),
        ];
        for (widget, grey) in fills {
            let fill = Color32::from_rgb(grey, grey + 4, grey + 13);
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius, widget.expansion) =
                (fill, fill, CornerRadius::same(3), 0.0);
        }
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
    });
}

pub fn dock(style: &egui::Style) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    (dock.tab_bar.bg_fill, dock.tab_bar.hline_color, dock.tab_bar.corner_radius) = (BAR, BAR, CornerRadius::ZERO);
    (dock.separator.width, dock.separator.color_idle, dock.separator.extra) = (3.0, BAR, 90.0);
    (dock.tab.tab_body.stroke, dock.tab.tab_body.corner_radius) = (Stroke::NONE, CornerRadius::ZERO);
    dock.tab.tab_body.inner_margin = egui::Margin::same(6);
    for (tab, is_shown) in [
        (&mut dock.tab.active, true),
        (&mut dock.tab.focused, true),
        (&mut dock.tab.inactive, false),
        (&mut dock.tab.hovered, true),
    ] {
        (tab.bg_fill, tab.text_color) = if is_shown { (PANEL, TEXT) } else { (BAR, FAINT) };
        tab.outline_color = tab.bg_fill;
    }
    dock
}

/// Turns an identifier into a label: `mesh_renderer` becomes "Mesh renderer".
pub fn words(name: &str) -> String {
    let spaced = name.replace("hud_", "HUD ").replace('_', " ");
    let mut letters = spaced.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
