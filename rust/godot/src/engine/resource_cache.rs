//! Values read from resources, kept until the resource changes or is freed.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::connection::Connection;

/// Is set for good once a resource has changed, even if it has been read again since.
#[derive(Clone, Default)]
pub struct ChangeFlag(Arc<AtomicBool>);

impl ChangeFlag {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

struct Entry<T> {
    value: T,
    changed: ChangeFlag,
    connection: Connection,
}

impl<T> Entry<T> {
    fn is_current(&self) -> bool {
        !self.changed.is_set()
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
        let changed = ChangeFlag::default();
        let flag = Arc::clone(&changed.0);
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

    /// The flag of what was last read of a resource.
    pub fn change_flag(&self, resource: InstanceId) -> Option<ChangeFlag> {
        self.entries.borrow().get(&resource).map(|entry| entry.changed.clone())
    }

    /// Forgets the resources that have changed or been freed.
    pub fn sweep(&self) {
        self.entries.borrow_mut().retain(|_, entry| entry.is_current() && entry.connection.emitter_exists());
    }

    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }
}
