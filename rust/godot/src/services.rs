//! What running effects share: caches for the whole game, and each sim's budget and pool.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use dissolve_core::budget::{Budget, Share, device_capacity};
use dissolve_core::crew::Crew;
use godot::classes::{DisplayServer, Os};
use godot::prelude::*;

use crate::classes::Settings;
use crate::clouds::{DotStock, Pool};
use crate::scene::Assets;
use crate::surface::{NoiseTextures, Originals};

thread_local! {
    static LIBRARY: RefCell<Weak<Library>> = RefCell::default();
}

/// Lives as long as any sim does, so that nothing is left when the engine shuts down.
#[derive(Default)]
pub struct Library {
    pub assets: Assets,
    pub originals: Originals,
    pub noise: NoiseTextures,
    pub dot_stock: DotStock,
    pub crew: Rc<Crew>,
}

impl Library {
    pub fn shared() -> Rc<Self> {
        LIBRARY.with_borrow_mut(|known| {
            known.upgrade().unwrap_or_else(|| {
                let library = Rc::default();
                *known = Rc::downgrade(&library);
                library
            })
        })
    }

    /// Forgets what came from resources that have changed or been freed.
    pub fn sweep(&self) {
        self.assets.sweep();
        self.originals.sweep();
        self.dot_stock.sweep();
    }
}

pub struct Services {
    pub library: Rc<Library>,
    pub budget: Budget,
    /// The size of the budget; 0 for the device's.
    pub max_points: Cell<usize>,
    pub pool: Rc<Pool>,
    /// False on a headless server, which runs effects but makes no materials or instances.
    pub draws: bool,
}

impl Services {
    pub fn new(sim: InstanceId) -> Self {
        Self {
            library: Library::shared(),
            budget: Budget::default(),
            max_points: Cell::new(0),
            pool: Rc::new(Pool::new(sim)),
            draws: DisplayServer::singleton().get_name() != "headless",
        }
    }

    pub fn capacity(&self) -> usize {
        if self.max_points.get() > 0 {
            return self.max_points.get();
        }
        let os = Os::singleton();
        // A phone's cores, or a browser's, get about a quarter as much done.
        let worth = if os.has_feature("mobile") || os.has_feature("web") { 0.25 } else { 1.0 };
        device_capacity(os.get_processor_count() as f32 * worth)
    }

    /// Holds as many dots as a new effect may have; `None` if that is none.
    pub fn reserve(&self, settings: &Settings) -> Option<Share> {
        let wanted = settings.dots_enabled.then_some(settings.max_points as usize)?;
        let granted = self.budget.grant(wanted, self.capacity());
        (granted > 0).then(|| self.budget.take(granted))
    }
}
