//! Thumbnails of the project's files, made on a background thread.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use egui::ColorImage;
use glam::{DVec3, UVec2, Vec3};
use orogen::prelude::*;
use orogen::{AssetFile, Assets, Gpu, Region, Setup, capture_told, files};
use rustc_hash::FxHashMap;

use crate::document::{FileUse, bounds_of};
use crate::picture::{Picture, relief_map};

const SIDE: u32 = 112;

struct Entry {
    /// `None` for a file that has no thumbnail.
    picture: Option<Picture>,
    written: Option<SystemTime>,
    checked: Instant,
}

#[derive(Default)]
pub(crate) struct Thumbnails {
    entries: FxHashMap<PathBuf, Entry>,
    worker: Option<Worker>,
    /// Models, prefabs and materials get thumbnails only once there is a GPU.
    gpu: Option<Gpu>,
}

struct Worker {
    asks: Option<Sender<PathBuf>>,
    answers: Receiver<Option<ColorImage>>,
    thread: Option<JoinHandle<()>>,
    /// The file in progress. The worker gets one file at a time, so files that have scrolled out of view are skipped.
    at_work_on: Option<(PathBuf, Option<SystemTime>)>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.asks = None;
        self.thread.take().map(JoinHandle::join);
    }
}

fn written(file: &Path) -> Option<SystemTime> {
    let of = |file: &Path| file.metadata().and_then(|it| it.modified()).ok();
    of(file).max(of(&orogen::ImportSettings::file_of(file)))
}

impl Thumbnails {
    const MOST: usize = 1000;

    pub fn set_gpu(&mut self, gpu: Option<Gpu>) {
        *self = Self { gpu, ..Self::default() };
    }

    /// Returns a file's thumbnail, if it is ready. The call requests the thumbnail if it is missing or out of date.
    pub fn of(&mut self, file: &Path, context: &egui::Context, setup: Setup) -> Option<&mut Picture> {
        let worker = self.worker.get_or_insert_with(|| Worker::start(self.gpu.clone(), setup, context.clone()));
        if let Ok(image) = worker.answers.try_recv()
            && let Some((file, written)) = worker.at_work_on.take()
        {
            if self.entries.len() > Self::MOST {
                self.entries.retain(|_, entry| entry.checked.elapsed() < Duration::from_secs(10));
            }
            self.entries.insert(file, Entry { picture: image.map(Picture::new), written, checked: Instant::now() });
            context.request_repaint();
        }
        let is_current = |entry: &mut Entry| {
            let is_due = entry.checked.elapsed() > Duration::from_secs(2);
            !is_due || (entry.written == written(file)).then(|| entry.checked = Instant::now()).is_some()
        };
        if worker.at_work_on.is_none() && !self.entries.get_mut(file).is_some_and(is_current) {
            worker.at_work_on = Some((file.to_owned(), written(file)));
            worker.asks.iter().for_each(|asks| drop(asks.send(file.to_owned())));
        }
        self.entries.get_mut(file)?.picture.as_mut()
    }
}

impl Worker {
    fn start(gpu: Option<Gpu>, setup: Setup, context: egui::Context) -> Self {
        let ((asks, files), (tell, answers)) = (channel::<PathBuf>(), channel());
        let thread = std::thread::spawn(move || {
            let mut studio = None;
            for file in files {
                // Load errors are dropped here. They are reported when the file is used.
                let (image, _) = capture_told(|| match FileUse::of(&file, true).ok()? {
                    FileUse::Texture => of_image(&file),
                    FileUse::Heightmap => of_heightmap(&file),
                    FileUse::Script | FileUse::Sound => None,
                    used_as => {
                        let game = studio
                            .take()
                            .or_else(|| Game::with(setup).ok().zip(gpu.as_ref()).map(|it| it.0.on_gpu(it.1)));
                        photograph(studio.insert(game?), &file, used_as).ok()
                    }
                });
                drop(tell.send(image));
                context.request_repaint();
            }
        });
        Self { asks: Some(asks), answers, thread: Some(thread), at_work_on: None }
    }
}

fn of_image(file: &Path) -> Option<ColorImage> {
    let (mut image, orientation) = orogen_scene::decode_image(&AssetFile::on_disk(file), Image::MAX_SIDE).ok()?;
    image.apply_orientation(orientation);
    let small = image.thumbnail(SIDE, SIDE).into_rgba8();
    Some(ColorImage::from_rgba_unmultiplied([small.width() as usize, small.height() as usize], &small))
}

fn of_heightmap(file: &Path) -> Option<ColorImage> {
    let surface = Terrain::load(&Assets::default(), file, Default::default()).ok()?.whole_surface();
    Some(relief_map(&surface, Region { first: UVec2::ZERO, last: surface.size() - 1 }, SIDE).0)
}

fn photograph(game: &mut Game, file: &Path, used_as: FileUse) -> Result<ColorImage> {
    /// A scene with more objects is a level, which is too large to recognise in a thumbnail.
    const MOST_OBJECTS: usize = 2000;

    let world = &mut game.world;
    world.clear();
    world.assets.set_cache_budget(0);
    world.assets.set_root(orogen::Project::root_for(file));
    let is_level =
        || files::read_text(file).is_ok_and(|text| text.len() > 200 * MOST_OBJECTS || text.contains("\"terrain\""));
    let assets = world.assets.clone();
    let mut subject = world.spawn("subject");
    match used_as {
        FileUse::Model => subject.add(ModelInstance::new(assets.load_file::<Model>(file)?)),
        FileUse::Material => subject.add(MeshRenderer::new(Mesh::sphere(), assets.load_file::<Material>(file)?)),
        _ if is_level() => {}
        _ => subject.add(PrefabInstance::new(assets.load_file::<Prefab>(file)?)),
    }
    let subject = subject.id();
    world.sync();
    // Keep only the mesh renderers, so that none of the subject's scripts run.
    let bounds = bounds_of(world, DVec3::ZERO, &[subject]);
    let parts = world
        .objects()
        .filter(|it| it.is_active())
        .filter_map(|it| Some((it.matrix(), it.get::<MeshRenderer>()?.clone())));
    let parts = Vec::from_iter(parts.take(MOST_OBJECTS));
    world.clear();
    if parts.is_empty() {
        return Err(orogen::Error::new("it has nothing to show"));
    }
    for (matrix, renderer) in parts {
        let (scale, rotation, position) = matrix.to_scale_rotation_translation();
        world.spawn("part").at(position).scaled(scale).with(renderer).set_rotation(rotation);
    }
    *world.environment_mut() =
        Environment { indirect_light: false, ..Environment::plain([0.045, 0.05, 0.06], [0.35; 3]) };
    let (middle, radius) = (Vec3::from(bounds.center()), bounds.half_size().length().max(1e-4));
    let camera = Camera { near: radius, bloom: 0.0, ..Camera::perspective(25.0) };
    world.spawn("camera").at(middle + Vec3::new(2.3, 1.6, -3.2) * radius).looking_at(middle).with(camera);
    world.spawn("sun").looking_at([-0.3, -1.0, 0.7]).with(Light {
        intensity: 2.5,
        shadows: Some(false),
        ..Light::default()
    });
    game.renderer()?.settings.quality = Quality::Low;
    drop(game.report());
    let pixels = game.picture(SIDE, SIDE)?.to_bytes();
    Ok(ColorImage::from_rgb([SIDE as usize; 2], pixels.as_flattened()))
}
