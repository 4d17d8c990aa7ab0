//! Sounds, music and buses.

use mlua::{BorrowedStr, FromLua, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};
use orogen_audio::prelude::{self as audio, Audio, AudioClip, AudioSource, Music, SoundId};
use orogen_core::{Handle, World};

use super::{Api, Owner, add_members, options_of, raising_failures};
use crate::direct::{indirect, tagged};
use crate::fault::Outcome;
use crate::field::FieldValue;
use crate::reflect::{Target, View};
use crate::values::{Id, Real, V3, expected, held};
use crate::vm::{Vm, confine};

#[derive(Clone, Copy)]
struct Playing(SoundId);

impl UserData for Playing {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Sound");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_members(methods, Owner::Class("Sound"));
        methods.add_meta_method(MetaMethod::Eq, |_, this, other: Value| {
            Ok(held(&other).map(|Self(id)| id) == Some(this.0))
        });
    }
}

impl FromLua for Playing {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        held(&value).ok_or_else(|| expected("a sound", &value))
    }
}

/// An argument that is a sound, or an `audio_source` whose current sound is meant.
struct SoundOrSource(audio::Sound);

indirect!(Playing, SoundOrSource);

impl FromLua for SoundOrSource {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(Self(
            View::owner_of(&value)
                .map_or_else(|| Playing::from_lua(value, lua).map(|it| it.0.into()), |it| Ok(it.into()))?,
        ))
    }
}

/// Resolves a clip argument, which is a path or an asset read from a component's field.
fn clip(vm: &Vm, clip: Value) -> Outcome<Handle<AudioClip>> {
    let found = match (&clip, tagged::<View>(&clip).map(|view| view.target)) {
        (Value::String(name), _) => {
            confine(&vm.lua, &vm.assets, &name.to_str()?)?;
            Some(vm.assets.load(&name.to_str()?)?)
        }
        (_, Some(Target::Asset(asset))) => asset.downcast(),
        _ => None,
    };
    let found: Handle<AudioClip> = found.ok_or_else(|| expected("a clip or its path", &clip))?;
    vm.keep(found.clone().into());
    Ok(found)
}

fn number(options: &Table, key: &str, default: f32) -> Outcome<f32> {
    Ok(options.raw_get::<Option<Real>>(key)?.map_or(default, |number| number.0))
}

fn play(vm: &Vm, (source, options): (Value, Option<Table>)) -> Outcome<Playing> {
    let (mut source, mut world) = (AudioSource::new(clip(vm, source)?), vm.world()?);
    let mut place = Value::Nil;
    if let Some(options) = options {
        options_of(
            &options,
            ["at", "volume", "pitch", "loop", "near", "range", "bus", "occlusion", "doppler", "reverb"],
        )?;
        for (name, share) in
            [("occlusion", &mut source.occlusion), ("doppler", &mut source.doppler), ("reverb", &mut source.reverb)]
        {
            *share = number(&options, name, *share)?;
        }
        (source.volume, source.pitch) =
            (number(&options, "volume", source.volume)?, number(&options, "pitch", source.pitch)?);
        (source.near, source.range) =
            (number(&options, "near", source.near)?, number(&options, "range", source.range)?);
        source.bus = options.raw_get::<Option<String>>("bus")?.unwrap_or(source.bus);
        (source.looping, place) = (options.raw_get("loop")?, options.raw_get("at")?);
    }
    let played = match place {
        Value::Nil => raising_failures(&mut world, |world| world.play_sound(source)),
        Value::LightUserData(object) => {
            raising_failures(&mut world, |world| world.play_sound_on(source, Id::of(object)))
        }
        point => V3::from_lua(point, &vm.lua)
            .map(|V3(at)| raising_failures(&mut world, |world| world.play_sound_at(source, at)))?,
    };
    played.map(Playing)
}

fn play_music(vm: &Vm, (source, options): (Value, Option<Table>)) -> Outcome<Playing> {
    let mut music = Music::new(clip(vm, source)?);
    if let Some(options) = options {
        options_of(&options, ["volume", "fade", "loop"])?;
        (music.volume, music.fade) = (number(&options, "volume", music.volume)?, number(&options, "fade", music.fade)?);
        music.looping = options.raw_get::<Option<bool>>("loop")?.unwrap_or(music.looping);
    }
    raising_failures(&mut *vm.world()?, |world| world.play_music(music)).map(Playing)
}

/// Binds the methods that `Sound` and `audio_source` share.
fn controls(api: &mut Api) {
    api.function(
        "stop(fade: number?)",
        "Ends it, over so many seconds.",
        |world, (SoundOrSource(sound), fade): (_, Option<f32>)| {
            raising_failures(world, |world| world.stop_sound(sound, fade.unwrap_or(0.0)))
        },
    );
    api.function("fade_in(seconds: number)", "Brings it up from silence.", |world, (SoundOrSource(sound), seconds)| {
        raising_failures(world, |world| world.fade_in_sound(sound, seconds))
    });
    api.function("pause()", "Holds it where it is.", |world, SoundOrSource(sound)| Ok(world.pause_sound(sound, true)));
    api.function("resume()", "Lets it go on.", |world, SoundOrSource(sound)| Ok(world.pause_sound(sound, false)));
    api.function("seek(seconds: number)", "Jumps to a time in its clip.", |world, (SoundOrSource(sound), seconds)| {
        raising_failures(world, |world| world.seek_sound(sound, seconds))
    });
    api.function("playing: boolean", "Whether it is neither over nor paused.", |world, SoundOrSource(sound)| {
        Ok(world.is_playing(sound))
    });
    api.function("time: number?", "The seconds into its clip, until it is over.", |world, SoundOrSource(sound)| {
        Ok(world.sound_position(sound))
    });
}

pub(super) fn bind(api: &mut Api) {
    controls(api.of(Owner::Class("Sound")));
    api.function("set_volume(volume: number)", "From 0 to 16.", |world, (Playing(sound), volume)| {
        raising_failures(world, |world| world.set_sound_volume(sound, volume))
    });
    api.function("set_pitch(pitch: number)", "From 0 to 16; 2 is an octave up.", |world, (Playing(sound), pitch)| {
        raising_failures(world, |world| world.set_sound_pitch(sound, pitch))
    });
    controls(api.of(Owner::Component("audio_source")));
    api.method("play(): Sound", "Plays it from its beginning.", |me, ()| {
        let object = me.id();
        raising_failures(me.world, |world| world.play_source(object)).map(Playing)
    });

    let fields = "at: (vector | Object)?, volume: number?, pitch: number?, loop: boolean?, near: number?, range: number?, bus: string?, occlusion: number?, doppler: number?, reverb: number?";
    api.declare("SoundOptions", fields);
    api.declare("MusicOptions", "volume: number?, fade: number?, loop: boolean?");
    api.of(Owner::Library("audio"));
    let about = "Plays a clip, from the point or the object `at`, or else from no place.";
    api.reentrant("play(clip: string, options: SoundOptions?): Sound", about, play);
    api.reentrant("play_music(clip: string, options: MusicOptions?): Sound", "Fades over to other music.", play_music);
    api.function(
        "stop_music(fade: number?)",
        "Fades the music out, by default over 1 s.",
        |world, fade: Option<f32>| raising_failures(world, |world| world.stop_music(fade.unwrap_or(1.0))),
    );
    api.value("music: Sound?", "The music that is playing.", |world| world.music().map(Playing));
    let about = "The player's volume for a bus, and whether it is muted.";
    api.function("volume(bus: string): (number, boolean)", about, |world, bus: BorrowedStr| {
        Ok(world.bus_setting(&bus).map(|setting| (setting.volume, setting.muted))?)
    });
    api.function(
        "set_volume(bus: string, volume: number)",
        "From 0 to 16.",
        |world, (bus, volume): (BorrowedStr, _)| Ok(world.set_bus_volume(&bus, volume)?),
    );
    api.function(
        "set_muted(bus: string, muted: boolean)",
        "Silences a bus.",
        |world, (bus, muted): (BorrowedStr, _)| Ok(world.set_bus_muted(&bus, muted)?),
    );
    let about = "All that the player has chosen for the buses, to keep in a saved game.";
    api.value("settings: any", about, |world: &World| FieldValue::of_setting(&world.bus_settings()))
        .set_value(|world, settings: FieldValue| Ok(world.set_bus_settings(settings.to_setting()?)?));
}
