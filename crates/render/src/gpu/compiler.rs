//! The pipeline compiler. It builds pipelines on background threads, and stores the driver's pipeline cache between
//! runs.

use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, mpsc};

use orogen_core::derived::{Cacheable, Decoder, DerivedCache, Encoder, Key};
use rustc_hash::FxHashMap;

/// A value that is built once, by whichever thread gets to it first. Any other thread that needs it waits.
pub(crate) type Pending<T> = Arc<OnceLock<T>>;

/// A map of [`Pending`] values that threads share.
pub(super) struct Memo<K, V>(Mutex<FxHashMap<K, Pending<V>>>);

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn slot(&self, key: K) -> Pending<V> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone()
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// One renderer's jobs on the compiler threads. They start in the order in which they were added.
pub(crate) struct Compiler {
    /// Each job holds a clone of the sender, so the channel closes when all have finished.
    jobs: (mpsc::Sender<()>, mpsc::Receiver<()>),
    is_cancelled: Arc<AtomicBool>,
}

impl Compiler {
    pub fn new() -> Self {
        Self { jobs: mpsc::channel(), is_cancelled: Arc::default() }
    }

    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        // This is a separate pool, so that a frame's parallel work does not queue behind compile jobs. Panics are
        // ignored: a job panics on a lost device, and the frame reports that loss.
        static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
            let builder = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("pipelines {index}"));
            builder.panic_handler(drop).build().ok()
        });
        let (running, is_cancelled) = (self.jobs.0.clone(), self.is_cancelled.clone());
        let job = move || {
            // The job's captures must be dropped before `running`, whose drop wakes a waiting thread.
            Some(job).filter(|_| !is_cancelled.load(Ordering::Relaxed)).into_iter().for_each(|job| job());
            drop((is_cancelled, running));
        };
        match &*POOL {
            Some(pool) => pool.spawn(job),
            None => job(),
        }
    }

    /// Whether every job has finished.
    pub fn is_idle(&self) -> bool {
        Arc::strong_count(&self.is_cancelled) == 1
    }

    /// Waits for every job.
    pub fn wait(&mut self) {
        let (_, finished) = std::mem::replace(&mut self.jobs, mpsc::channel());
        let _ = finished.recv();
    }
}

/// Waits for running jobs, because a driver may crash if the program exits while it is compiling.
impl Drop for Compiler {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.wait();
    }
}

/// The driver's compiled pipelines, stored in the cache of derived data. Only Vulkan offers this; the drivers of
/// Direct3D and Metal keep a cache of their own.
pub(super) struct DiskCache {
    pub pipelines: wgpu::PipelineCache,
    key: Key,
}

struct Bytes(Vec<u8>);

impl Cacheable for Bytes {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.list(&self.0);
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        decoder.list().map(Self)
    }
}

impl DiskCache {
    /// The size above which a stored cache is discarded. The driver never evicts outdated shaders, so a cache only
    /// grows.
    const MOST_BYTES: usize = 64 << 20;

    pub fn open(device: &wgpu::Device, adapter: &wgpu::AdapterInfo) -> Option<Self> {
        let name = wgpu::util::pipeline_cache_key(adapter)?;
        device.features().contains(wgpu::Features::PIPELINE_CACHE).then(|| {
            let key = Key::new("pipelines", 0, |encoder| encoder.text(&name));
            let stored = DerivedCache::shared().get::<Bytes>(key).filter(|it| it.0.len() <= Self::MOST_BYTES);
            let data = stored.as_ref().map(|bytes| &bytes.0[..]);
            let descriptor = wgpu::PipelineCacheDescriptor { label: None, data, fallback: true };
            #[expect(unsafe_code, reason = "wgpu has no safe way to load a pipeline cache")]
            // SAFETY: the data must come from `PipelineCache::get_data`. Only `save` writes under this key, and the
            // entry's checksum shows that it has not changed since.
            let pipelines = unsafe { device.create_pipeline_cache(&descriptor) };
            Self { pipelines, key }
        })
    }

    pub fn save(&self) {
        if let Some(bytes) = self.pipelines.get_data() {
            DerivedCache::shared().put(self.key, &Bytes(bytes));
        }
    }
}
