//! Markup and translations.

use glam::Vec4;
use orogen_core::{GameObject, Handle, Key, World};
use orogen_hud::Vertex;
use orogen_hud::prelude::*;

use crate::{area, painted, tap, world};

/// Four corners for each letter.
fn letters(text: HudText) -> Vec<Vertex> {
    let mut world = world();
    world.spawn("").add(HudText { outline: Some(0.0), ..text });
    painted(&mut world, 1280, 720).vertices
}

#[test]
fn tags_change_only_the_letters_between_them() {
    let plain = letters(HudText::new("l l\nlll"));
    let rich = letters(HudText::rich("l [color=#ff0000]l\n[b]l[/color]l[/b][i]l[/i]"));
    let of = |read: fn(&[Vertex]) -> bool| rich.chunks(4).map(read).collect::<Vec<_>>();
    assert_eq!(rich[..4], plain[..4]);
    assert_eq!(of(|it| it[0].color == Vec4::new(1.0, 0.0, 0.0, 1.0)), [false, true, true, false, false]);
    assert_eq!(of(|it| it[0].spread > 0.5), [false, false, true, true, false]);
    assert_eq!(of(|it| it[0].position.x > it[2].position.x), [false, false, false, false, true]);
}

#[test]
fn what_is_no_tag_or_is_escaped_or_has_markup_off_stays_text() {
    for text in ["[", "a[é", "[x] [/b] [/color]", "[color=#12] [color=#+12345]", "[éééééééééééé]"] {
        assert_eq!(letters(HudText::rich(text)), letters(HudText::new(text)), "{text}");
    }
    let name = "[b][[x]";
    assert_eq!(letters(HudText::rich(HudText::escape(name))), letters(HudText::new(name)));
    assert_eq!(letters(HudText::new(name)).len(), 4 * name.len());
}

fn bilingual() -> (World, Handle<Translation>) {
    let mut world = world();
    let english = [("play", "Play"), ("quit", "Quit"), ("coins", "{who} has {count} coins {x}"), ("coins.1", "A coin")];
    let german = Handle::new(Translation::from_iter([("play", "Spielen"), ("coins", "{count} Münzen")]));
    let languages = [("en".into(), Handle::new(Translation::from_iter(english))), ("de".into(), german.clone())].into();
    world.spawn("").add(HudTranslations { languages, ..HudTranslations::default() });
    (world, german)
}

#[track_caller]
fn assert_shows(world: &mut World, button: GameObject, label: &str) {
    let twin = world.spawn("").with(HudButton::new(label)).id();
    assert_eq!(area(world, button), area(world, twin));
}

#[test]
fn labels_follow_the_language_its_fallback_and_its_edits() {
    let (mut world, german) = bilingual();
    let [play, quit] = ["@play", "@quit"].map(|label| world.spawn("").with(HudButton::new(label)).id());
    assert_shows(&mut world, play, "Play");
    assert_eq!(world.language(), "en");
    world.set_language("de").unwrap();
    assert_shows(&mut world, play, "Spielen");
    assert_shows(&mut world, quit, "Quit");
    german.edit(|it| it.0.insert("quit".into(), "Beenden".into()));
    assert_shows(&mut world, quit, "Beenden");
    assert!(world.set_language("fr").unwrap_err().to_string().contains("has the language `fr`"));

    let menu = world.spawn("").with(HudMenu::default()).id();
    let dropdown = world.spawn("").child_of(menu).with(HudDropdown::new("", ["@play", "@quit"])).id();
    tap(&mut world, Key::ArrowRight);
    assert_eq!(world.get::<HudDropdown>(dropdown).unwrap().value, "@quit");
}

#[test]
fn values_are_filled_in_once_and_a_count_may_have_a_text_of_its_own() {
    let (mut world, _) = bilingual();
    assert_eq!(world.translate("coins", &[("who", "{count}"), ("count", "3")]), "{count} has 3 coins {x}");
    assert_eq!(world.translate("coins", &[("count", "1")]), "A coin");
    assert_eq!(world.translate("nothing", &[]), "nothing");
    world.set_language("de").unwrap();
    assert_eq!(world.translate("coins", &[("count", "1")]), "1 Münzen");
}
