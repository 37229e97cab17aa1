//! Values read from resources, kept until the resource changes or is freed.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::connection::Connection;

struct Entry<T> {
    value: T,
    changed: Arc<AtomicBool>,
    connection: Connection,
}

impl<T> Entry<T> {
    fn is_current(&self) -> bool {
        !self.changed.load(Ordering::Relaxed)
    }
}

pub struct ResourceCache<T> {
    entries: RefCell<FxHashMap<InstanceId, Entry<T>>>,
}

impl<T> Default for ResourceCache<T> {
    fn default() -> Self {
        Self { entries: RefCell::default() }
    }
}

impl<T: Clone> ResourceCache<T> {
    /// `read` gives `None` for a failure that may pass, which is not remembered.
    pub fn get(&self, resource: &Gd<impl Inherits<Object>>, read: impl FnOnce() -> Option<T>) -> Option<T> {
        if let Some(entry) =
            self.entries.borrow().get(&resource.instance_id()).filter(|entry| entry.is_current())
        {
            return Some(entry.value.clone());
        }
        let value = read()?;
        let changed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&changed);
        let connection = Connection::new(resource, "changed", move || flag.store(true, Ordering::Relaxed));
        self.entries
            .borrow_mut()
            .insert(resource.instance_id(), Entry { value: value.clone(), changed, connection });
        Some(value)
    }

    /// Whether what was read of a resource still holds.
    pub fn holds(&self, resource: InstanceId) -> bool {
        self.entries.borrow().get(&resource).is_some_and(Entry::is_current)
    }

    /// Forgets the resources that have changed or been freed.
    pub fn sweep(&self) {
        self.entries.borrow_mut().retain(|_, entry| entry.is_current() && entry.connection.emitter_exists());
    }

    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }
}
