//! The `hud` library, and the save slots of the `saves` library. HUD elements themselves are ordinary components.

use mlua::BorrowedStr;
use orogen_core::reflect::Value;
use orogen_hud::prelude::{Hud, HudText};
use orogen_scene::ScreenPoint;

use super::{Api, Owner};
use crate::field::{FieldKind, FieldValue};
use crate::values::{Id, V3};

/// The budget cost of writing a save file safely, in steps.
const SAVE_STEPS: usize = 1_000_000;

/// Converts the values that are passed to `hud.translate` to text.
fn placeholders(values: &FieldValue) -> Result<Vec<(&str, String)>, String> {
    let text = |name: &str, value: &FieldValue| match value {
        FieldValue::String(text) => Ok(text.clone()),
        FieldValue::Number(number) => Ok(number.to_string()),
        _ => Err(format!("the value `{name:.40}` must be a string or a number")),
    };
    match values {
        FieldValue::Table(values) => values.iter().map(|(name, it)| Ok((name.as_str(), text(name, it)?))).collect(),
        FieldValue::List(values) if values.is_empty() => Ok(Vec::new()),
        FieldValue::Nil => Ok(Vec::new()),
        _ => Err("the values must be a table with names, such as { count = 3 }".into()),
    }
}

pub(super) fn bind(api: &mut Api) {
    let of = |element: Option<Id>| element.map(|element| element.0);
    api.of(Owner::Library("hud"));
    api.function(
        "clicked(button: Object?): boolean",
        "Whether it was clicked or chosen since the last step.",
        move |world, it| Ok(world.clicked(of(it))),
    );
    api.function("changed(control: Object?): boolean", "Whether the player gave it a new value.", move |world, it| {
        Ok(world.changed(of(it)))
    });
    api.function("backed_out(menu: Object?): boolean", "Whether `menu_back` was pressed in it.", move |world, it| {
        Ok(world.backed_out(of(it)))
    });
    api.function(
        "submitted(input: Object?): boolean",
        "Whether Enter was pressed in a text input.",
        move |world, it| Ok(world.submitted(of(it))),
    );
    api.function(
        "dropped_on(target: Object?): Object?",
        "What was dropped on it since the last step.",
        move |world, it| Ok(world.dropped_on(of(it)).map(Id)),
    );
    let about = "The pixel at which the main camera shows a point of the world, or nil if that is behind it.";
    api.function("to_screen(point: vector): vector?", about, |world, V3(point)| {
        Ok(ScreenPoint::of(world, point.as_dvec3(), world.input.screen().as_vec2()).map(|seen| V3::flat(seen.pixel)))
    });
    api.function("at(pixel: vector): Object?", "The element that takes a click there.", |world, V3(pixel)| {
        world.update_hud();
        Ok(world.hud_at(pixel.truncate()).map(Id))
    });
    let about = "The top left corner and the size of an active element, in pixels.";
    api.function("area(element: Object): (vector?, vector?)", about, |world, Id(element)| {
        world.update_hud();
        Ok(world.hud_area(element).map(|area| (V3::flat(area.corner), V3::flat(area.size))).unzip())
    });
    api.value("took_click: boolean", "Whether a mouse button went down on the HUD in this frame.", |world| {
        world.hud_took_click()
    });
    api.value("open_menu: Object?", "The menu that is in front.", |world| world.open_menu().map(Id));
    api.value("focus: Object?", "Its control that the keys act on.", |world| world.hud_focus().map(Id))
        .set_value(|world, Id(control)| Ok(world.set_hud_focus(control)?));
    api.value("dragged: Object?", "The element that the player is dragging.", |world| world.hud_dragged().map(Id));
    api.value("typing: Object?", "The text input that has the keyboard.", |world| world.hud_typing().map(Id));
    api.function(
        "escape(text: string): string",
        "What shows as exactly this text within markup.",
        |_, text: BorrowedStr| Ok(HudText::escape(&text)),
    );
    api.function("language: string", "The language of the translations.", |world, ()| Ok(world.language().to_owned()));
    api.set_value(|world, language: BorrowedStr| Ok(world.set_language(&language)?));
    api.function("languages(): { string }", "The languages that there are translations for, sorted.", |world, ()| {
        Ok(world.languages().to_vec())
    });
    api.reentrant(
        "translate(key: string, values: { [string]: any }?): string",
        "A key's text in the language, with each `{name}` replaced by the value of that name.",
        |vm, (key, values): (BorrowedStr, FieldValue)| {
            let values = placeholders(&values)?;
            let values: Vec<_> = values.iter().map(|(name, text)| (*name, text.as_str())).collect();
            Ok(vm.world()?.translate(&key, &values))
        },
    );

    api.of(Owner::Library("saves"));
    let about = "Replaces what a slot holds with any plain data but objects.";
    api.reentrant("save(slot: string, data: any)", about, |vm, (slot, data): (BorrowedStr, FieldValue)| {
        vm.budget.charge(SAVE_STEPS);
        let json = data
            .to_stored(&FieldKind::Any)
            .to_json()
            .map_err(|_| "a saved game cannot hold an object; save its `id` or its `name`")?;
        Ok(vm.world()?.saves.save(&slot, &json)?)
    });
    api.function(
        "load(slot: string): any",
        "What a slot holds, or nil if there is none.",
        |world, slot: BorrowedStr| {
            let stored: Value = world.saves.load(&slot)?.unwrap_or_default();
            let data = FieldValue::from_stored(&stored, &FieldKind::Any, &FieldValue::Nil);
            Ok(data.map_err(|why| format!("saved game `{slot}` is damaged: {why}"))?)
        },
    );
    api.function("exists(slot: string): boolean", "Whether there is such a slot.", |world, slot: BorrowedStr| {
        Ok(world.saves.exists(&slot))
    });
    api.function(
        "delete(slot: string): boolean",
        "Removes a slot, and says whether there was one.",
        |world, slot: BorrowedStr| Ok(world.saves.delete(&slot)?),
    );
    api.function("list(): { string }", "The names of the slots, sorted.", |world, ()| Ok(world.saves.list()?));
}
