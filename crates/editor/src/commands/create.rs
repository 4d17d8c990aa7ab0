//! The commands that create objects from templates.

use crate::document::Template;
use crate::extensions::{Command, Extensions};

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_commands(Template::ALL.iter().filter(|template| !template.menu.is_empty()).map(|&template| {
        Command::new(template.menu, template.label, move |desk| {
            let point = desk.middle();
            let object = desk.document_mut().create(template, point)?;
            desk.use_tool(if desk.world().get::<orogen::HudRect>(object).is_some() { "HUD layout" } else { "Move" });
            desk.show_panel("Inspector");
            Ok(())
        })
    }));
}
