//! What the tests share: one GPU, and small scenes whose pixels can be worked out by hand.

use orogen::prelude::*;
use orogen::testing::shared_gpu;
use orogen::{FrameStats, Picture, ViewMode};

/// A game whose light does not bounce.
pub fn game() -> Game {
    let mut game = Game::new().on_gpu(&shared_gpu().unwrap());
    game.world.environment_mut().indirect_light = false;
    game
}

/// [`Environment::plain`] with light that does not bounce.
pub fn plain(background: impl Into<Color>, ambient: impl Into<Color>) -> Environment {
    Environment { indirect_light: false, ..Environment::plain(background, ambient) }
}

/// A game with a black background and no light.
pub fn dark_game() -> Game {
    let mut game = game();
    *game.world.environment_mut() = plain(Color::BLACK, Color::BLACK);
    game
}

/// The camera without antialiasing, so that each pixel shows what is at its middle.
pub fn sharp(camera: Camera) -> Camera {
    Camera { antialiasing: Antialiasing::None, ..camera }
}

/// A dark game whose camera is at (0, 0, 5) and shows −1 to 1 in X and Y.
pub fn flat_game() -> Game {
    let mut game = dark_game();
    game.world.spawn("camera").at([0.0, 0.0, 5.0]).with(sharp(Camera::orthographic(2.0)));
    game
}

/// A quad that fills the view of a [`flat_game`].
pub fn wall(game: &mut Game, material: impl Into<Handle<Material>>) -> Object<'_> {
    game.world.spawn("wall").scaled([2.0, 2.0, 1.0]).with(MeshRenderer::new(Mesh::quad(), material))
}

pub trait Stage {
    /// A square picture of linear light.
    fn light(&mut self, side: u32) -> Picture;
    /// The linear light in the middle of the picture.
    fn middle(&mut self) -> Vec3;
    fn view(&mut self, mode: ViewMode, side: u32) -> Picture;
    fn stats(&mut self) -> FrameStats;
    fn object(&mut self, name: &str) -> Object<'_>;
    fn camera(&mut self) -> &mut Camera;
    /// The ray through the middle of a pixel of the camera's picture.
    fn ray(&self, picture: &Picture, x: u32, y: u32) -> (Vec3, Vec3);
}

impl Stage for Game {
    fn light(&mut self, side: u32) -> Picture {
        self.linear_picture(side, side).unwrap()
    }

    fn middle(&mut self) -> Vec3 {
        self.light(9).pixel(4, 4)
    }

    fn view(&mut self, mode: ViewMode, side: u32) -> Picture {
        self.renderer().unwrap().settings.view = mode;
        let picture = self.light(side);
        self.renderer().unwrap().settings.view = ViewMode::Lit;
        picture
    }

    fn stats(&mut self) -> FrameStats {
        self.renderer().unwrap().stats()
    }

    fn object(&mut self, name: &str) -> Object<'_> {
        self.world.object_mut(self.world.find(name).unwrap()).unwrap()
    }

    fn camera(&mut self) -> &mut Camera {
        self.world.get_mut(self.world.find("camera").unwrap()).unwrap()
    }

    fn ray(&self, picture: &Picture, x: u32, y: u32) -> (Vec3, Vec3) {
        let object = self.world.object(self.world.find("camera").unwrap()).unwrap();
        let camera = object.get::<Camera>().unwrap();
        let size = vec2(picture.width() as f32, picture.height() as f32);
        let place = (vec2(x as f32, y as f32) + 0.5 - size / 2.0) / size.y;
        let across = object.right() * place.x - object.up() * place.y;
        match camera.orthographic {
            Some(height) => (object.position() + across * height, object.forward()),
            None => (
                object.position(),
                (object.forward() + across * 2.0 * (camera.fov / 2.0).to_radians().tan()).normalize(),
            ),
        }
    }
}

/// The column, row and value of every pixel.
pub fn pixels(picture: &Picture) -> impl Iterator<Item = (u32, u32, Vec3)> {
    (0..).zip(picture.pixels()).map(|(index, &pixel)| (index % picture.width(), index / picture.width(), pixel))
}

/// How many pixels are not black.
pub fn covered(picture: &Picture) -> usize {
    picture.pixels().iter().filter(|pixel| **pixel != Vec3::ZERO).count()
}

/// How many pixels differ by more than `tolerance` in some channel.
pub fn differing(a: &Picture, b: &Picture, tolerance: f32) -> usize {
    a.pixels().iter().zip(b.pixels()).filter(|(a, b)| !a.abs_diff_eq(**b, tolerance)).count()
}

/// Asserts that each channel is within a share of what is expected, or of 0.01 if that is less.
#[track_caller]
pub fn assert_near(found: Vec3, expected: impl Into<Vec3>, share: f32) {
    let expected = expected.into();
    let allowed = expected.abs().max(Vec3::splat(0.01)) * share;
    assert!(
        (found - expected).abs().cmple(allowed).all(),
        "found {found}, expected {expected} within {}%",
        share * 100.0
    );
}

/// Seeded random numbers: SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as usize % count
    }

    pub fn within(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        [(); 3].map(|()| self.within(low, high)).into()
    }
}
