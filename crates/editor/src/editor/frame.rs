//! The order of the editor's frame.

use std::time::{Duration, Instant};

use egui::{Event, Ui};
use orogen::prelude::*;
use orogen::{capture_told, tell};

use crate::commands::{Command, KEYS};
use crate::dialogs::Dialog;
use crate::{Editor, Target, report, theme};

impl Editor {
    const POLL: Duration = Duration::from_millis(400);

    /// Runs one frame, which fills `ui`. It needs no GPU; the scene's picture is the window's to draw.
    pub fn ui(&mut self, ui: &mut Ui) {
        let began = Instant::now();
        let (game_time, lines) = capture_told(|| self.frame(ui));
        if !lines.is_empty() || !self.commands.is_empty() {
            ui.ctx().request_repaint();
        }
        lines.into_iter().for_each(|line| self.console.add(line));
        self.own_time = began.elapsed() - game_time;
    }

    /// Returns the time that a game took.
    fn frame(&mut self, ui: &mut Ui) -> Duration {
        let context = ui.ctx().clone();
        if !std::mem::replace(&mut self.is_styled, true) {
            theme::apply(&context);
            ui.set_style(context.global_style());
        }
        let is_blocked = self.dialog.is_some() || self.job.is_some();
        self.poll_files(&context, is_blocked);
        if !is_blocked {
            self.read_keys(&context);
        }
        let began = Instant::now();
        self.run_game(&context, is_blocked);
        let game_time = began.elapsed();

        // A drag, a stroke or the typing in one field is one step.
        self.document_mut().hold(true);
        self.stage_mut().catch_up();
        self.panels(ui);
        let typing_in = context.memory(|memory| memory.focused()).filter(|_| context.text_edit_focused());
        let is_same_field = std::mem::replace(&mut self.typing_in, typing_in) == typing_in;
        let is_held = context.input(|input| input.pointer.any_down()) || (typing_in.is_some() && is_same_field);
        if !is_held || !self.commands.is_empty() {
            self.sections.catch_up(&mut self.play.as_mut().map_or(&mut self.scene, |play| &mut play.stage).document);
            self.document_mut().hold(false);
        }

        let revision = self.document().revision();
        report(self.converse(&context));
        if let Some(job) = self.job.take_if(|job| job.is_done()) {
            report(job.finish(self));
        } else {
            self.job.take_if(|job| job.show(&context));
        }
        let commands = std::mem::take(&mut self.commands);
        if !commands.is_empty()
            || is_blocked != (self.dialog.is_some() || self.job.is_some())
            || revision != self.document().revision()
        {
            context.request_repaint();
        }
        commands.into_iter().for_each(|command| _ = report(self.perform(&context, command)));

        let primary = self.document().selection.primary();
        self.sections.drop_drafts(|target| !matches!(target, Target::Component(object, _) if Some(*object) != primary));
        self.autosave();
        game_time
    }

    /// Autosaves any unsaved work at once, because the editor is ending or may be about to.
    pub(crate) fn autosave_now(&mut self) -> Result {
        let has_work = !self.is_closed && self.scene.document.is_modified();
        if has_work { self.recovery.save_now(&self.scene.document) } else { Ok(()) }
    }

    fn autosave(&mut self) {
        if !matches!(self.dialog, Some(Dialog::Recover)) && !self.is_closed {
            report(self.recovery.follow(&self.scene.document));
        }
    }

    fn poll_files(&mut self, context: &egui::Context, is_blocked: bool) {
        context.request_repaint_after(Self::POLL);
        if Instant::now() < self.next_poll || is_blocked || context.input(|input| input.pointer.any_down()) {
            return;
        }
        self.next_poll = Instant::now() + Self::POLL;
        let played = self.play.as_mut().map(|play| (&mut play.reload, &mut play.stage.document));
        for (reload, document) in [(&mut self.reload, &mut self.scene.document)].into_iter().chain(played) {
            for (file, outcome) in reload.poll_assets(&mut document.game.world) {
                report(outcome).inspect(|()| tell(format_args!("Reloaded {}", file.display())));
                document.settle();
            }
        }
        let scene = &mut self.scene.document;
        if self.play.is_none() && !context.text_edit_focused() {
            scene.retry_if_files_changed();
        }
        match scene.is_changed_on_disk() {
            true if scene.path().exists() => self.dialog = Some(Dialog::ChangedOnDisk),
            true => {
                tell(format_args!("warning: {} is gone from the disk; save to write it again", scene.path().display()));
                scene.keep_over_disk();
            }
            false => {}
        }
    }

    fn read_keys(&mut self, context: &egui::Context) {
        let is_taken = context.text_edit_focused() || self.play.as_ref().is_some_and(|play| play.has_input);
        let is_free = !is_taken && !context.input(|input| input.pointer.any_down());
        let spot = context.pointer_latest_pos().filter(|at| self.viewport.rect.contains(*at));
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.commands.push(Command::Place(
                file.path().to_owned(),
                spot.map(|at| self.viewport.spot(self.document().world(), at)),
            ));
        }
        context.input_mut(|input| {
            let keys = KEYS.into_iter().filter(|(_, _, command)| is_free || command.is_global());
            self.commands.extend(
                keys.filter(|(modifiers, key, _)| input.consume_key(*modifiers, *key)).map(|(_, _, command)| command),
            );
            self.commands.extend(input.events.iter().filter(|_| is_free).filter_map(|event| match event {
                Event::Cut => Some(Command::Cut),
                Event::Copy => Some(Command::Copy),
                Event::Paste(_) => Some(Command::Paste),
                _ => None,
            }));
        });
    }

    fn run_game(&mut self, context: &egui::Context, is_blocked: bool) {
        let Some(play) = &mut self.play else { return };
        let rect = self.viewport.rect;
        let is_locked = play.stage.document.world().input.cursor_locked();
        let clicks_outside = context
            .input(|it| it.pointer.any_pressed() && it.pointer.interact_pos().is_some_and(|at| !rect.contains(at)));
        if is_blocked || (clicks_outside && !is_locked) {
            play.set_input(false);
        }
        if play.has_input {
            context.input(|input| play.hear(input, rect.min));
        }
        let world = &mut play.stage.document.game.world;
        world.show_colliders(self.viewport.tools.shows_colliders);
        if !play.is_paused && !is_blocked {
            report(play.advance(Some(context.input(|input| input.unstable_dt)), self.screen));
            context.request_repaint();
        }
        // The game has seen it, and may have opened a menu, which frees the pointer as it is.
        let world = play.stage.document.world();
        if world.input.cursor_locked() && is_locked && context.input(|input| input.key_pressed(egui::Key::Escape)) {
            play.set_input(false);
        }
        if play.stage.document.world().is_quitting() {
            tell("The game quit.");
            self.play = None;
        }
    }
}
