//! Colours and type, named by role, for light and dark. The series on light are those that figures print in.

use std::sync::Arc;

use eframe::egui::{self, Color32, CornerRadius, FontData, FontFamily, FontId, Stroke, TextStyle, Theme, Ui, vec2};

use crate::label::Label;
use crate::report::{FONTS, Ink, SERIES_ON_WHITE};

pub const RADIUS: u8 = 6;
pub const GAP: f32 = 12.0;

pub struct Palette {
    pub backdrop: Color32,
    pub rail: Color32,
    pub card: Color32,
    pub control: Color32,
    pub control_hovered: Color32,
    pub border: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub good: Color32,
    pub caution: Color32,
    pub danger: Color32,
    series: [u32; SERIES_ON_WHITE.len()],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Palette = Palette {
    backdrop: rgb(0x101317),
    rail: rgb(0x0b0d10),
    card: rgb(0x181c22),
    control: rgb(0x262c35),
    control_hovered: rgb(0x323a46),
    border: rgb(0x2b323c),
    text: rgb(0xe4e8ee),
    muted: rgb(0x97a1af),
    accent: rgb(0x5aa9f0),
    on_accent: rgb(0x07111c),
    good: rgb(0x3cc79a),
    caution: rgb(0xf0b445),
    danger: rgb(0xff7a66),
    series: [0xf27a38, 0x4a9ff0, 0xd5dae2, 0x2fc49b, 0x93d8f7, 0xe6ab1e, 0xdd8fbb, 0xf0e442, 0x9d94a8],
};

const LIGHT: Palette = Palette {
    backdrop: rgb(0xf4f6f8),
    rail: rgb(0xe9edf1),
    card: rgb(0xffffff),
    control: rgb(0xe4e9ef),
    control_hovered: rgb(0xd5dce5),
    border: rgb(0xd5dbe3),
    text: rgb(0x191e25),
    muted: rgb(0x58636f),
    accent: rgb(0x0a66b8),
    on_accent: rgb(0xffffff),
    good: rgb(0x007a58),
    caution: rgb(0x8f5c00),
    danger: rgb(0xbb3420),
    series: SERIES_ON_WHITE,
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Palette {
    pub fn ink(&self, ink: Ink) -> Color32 {
        ink.colour.map_or(self.muted, |place| rgb(self.series[place])).gamma_multiply(ink.opacity)
    }

    pub fn label(&self, label: Label) -> Color32 {
        self.ink(Ink::label(label))
    }

    /// The colour thinned to serve as a background.
    pub fn wash(&self, colour: Color32) -> Color32 {
        colour.gamma_multiply(0.16)
    }
}

pub fn strong_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn install(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::empty();
    let faces: [(&str, &'static [u8]); 3] =
        [("regular", FONTS[0]), ("strong", FONTS[1]), ("icons", include_bytes!("../../assets/fonts/Phosphor.ttf"))];
    fonts.font_data.extend(faces.map(|(name, bytes)| (name.to_owned(), Arc::new(FontData::from_static(bytes)))));
    for (family, face) in
        [(FontFamily::Proportional, "regular"), (FontFamily::Monospace, "regular"), (strong_font(1.0).family, "strong")]
    {
        fonts.families.insert(family, vec![face.to_owned(), "icons".to_owned()]);
    }
    context.set_fonts(fonts);
    context.style_mut_of(Theme::Dark, |style| restyle(style, &DARK));
    context.style_mut_of(Theme::Light, |style| restyle(style, &LIGHT));
}

fn restyle(style: &mut egui::Style, palette: &Palette) {
    style.text_styles = [
        (TextStyle::Heading, strong_font(20.0)),
        (TextStyle::Body, FontId::proportional(13.5)),
        (TextStyle::Button, FontId::proportional(13.5)),
        (TextStyle::Monospace, FontId::monospace(13.0)),
        (TextStyle::Small, FontId::proportional(11.5)),
    ]
    .into();
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
        (vec2(8.0, 6.0), vec2(10.0, 5.0), vec2(44.0, 26.0));
    (spacing.icon_width, spacing.icon_width_inner, spacing.icon_spacing) = (16.0, 9.0, 7.0);
    (spacing.window_margin, spacing.tooltip_width, spacing.combo_height) = (egui::Margin::same(20), 340.0, 420.0);
    // The bar is all that says that a small window has more below.
    spacing.scroll = egui::style::ScrollStyle {
        foreground_color: true,
        floating_width: 4.0,
        dormant_handle_opacity: 0.4,
        active_handle_opacity: 0.5,
        ..egui::style::ScrollStyle::thin()
    };

    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (palette.backdrop, palette.card, palette.backdrop);
    (visuals.faint_bg_color, visuals.weak_text_color) = (palette.control.gamma_multiply(0.35), Some(palette.muted));
    (visuals.window_stroke, visuals.window_corner_radius) = (Stroke::new(1.0, palette.border), CornerRadius::same(10));
    (visuals.warn_fg_color, visuals.error_fg_color, visuals.hyperlink_color) =
        (palette.caution, palette.danger, palette.accent);
    visuals.selection.bg_fill = palette.accent.gamma_multiply(0.22);
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    (visuals.indent_has_left_vline, visuals.slider_trailing_fill) = (false, true);
    visuals.disabled_alpha = 0.62;
    // A blinking cursor would redraw a window in which nothing happens.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke = Stroke::new(2.0, palette.accent);
    let widgets = &mut visuals.widgets;
    for (state, fill, border) in [
        (&mut widgets.noninteractive, palette.card, palette.border),
        (&mut widgets.inactive, palette.control, palette.border),
        (&mut widgets.hovered, palette.control_hovered, palette.muted),
        (&mut widgets.active, palette.control_hovered, palette.accent),
        (&mut widgets.open, palette.control_hovered, palette.border),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.expansion) = (fill, fill, 0.0);
        (state.bg_stroke, state.fg_stroke) = (Stroke::new(1.0, border), Stroke::new(1.4, palette.text));
        state.corner_radius = CornerRadius::same(RADIUS - 1);
    }
}

/// Large type and roomy controls, for what a participant sees.
pub fn enlarge(ui: &mut Ui, scale: f32) {
    let style = ui.style_mut();
    for (text_style, size) in
        [(TextStyle::Body, 20.0), (TextStyle::Button, 19.0), (TextStyle::Small, 15.0), (TextStyle::Heading, 28.0)]
    {
        if let Some(font) = style.text_styles.get_mut(&text_style) {
            font.size = size * scale;
        }
    }
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(12.0, 12.0) * scale, vec2(20.0, 9.0) * scale);
    (spacing.icon_width, spacing.icon_width_inner) = (22.0 * scale, 12.0 * scale);
}
