//! Signal connections that end on drop, and deferred calls.

use godot::prelude::*;

/// Calls a closure on a signal, without keeping the emitter alive.
pub struct Connection {
    emitter: InstanceId,
    signal: StringName,
    callable: Callable,
}

impl Connection {
    /// `on_signal` runs on whichever thread emits.
    pub fn new(
        emitter: &Gd<impl Inherits<Object>>,
        signal: &str,
        on_signal: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self::to(emitter, signal, any_thread(on_signal))
    }

    pub fn to(emitter: &Gd<impl Inherits<Object>>, signal: &str, callable: Callable) -> Self {
        let signal = StringName::from(signal);
        // By name, as gdext keeps every closure given to its own `connect` in the editor, and warns of them at exit.
        emitter.clone().upcast::<Object>().call("connect", vslice![signal, callable]);
        Self { emitter: emitter.instance_id(), signal, callable }
    }

    pub fn emitter_exists(&self) -> bool {
        self.emitter.lookup_validity()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut emitter) = Gd::<Object>::try_from_instance_id(self.emitter)
            && emitter.is_connected(&self.signal, &self.callable)
        {
            emitter.disconnect(&self.signal, &self.callable);
        }
    }
}

/// A callable that may be made and called on any thread.
pub fn any_thread(action: impl Fn() + Send + Sync + 'static) -> Callable {
    #[cfg(any(not(target_family = "wasm"), target_feature = "atomics"))]
    return Callable::from_sync_fn("Dissolve", move |_| action());
    #[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
    return Callable::from_fn("Dissolve", move |_| action());
}

/// Runs `action` at the next flush of deferred calls. For the main thread only.
pub fn defer(action: impl FnOnce() + 'static) {
    let mut action = Some(action);
    Callable::from_fn("Dissolve", move |_| action.take().into_iter().for_each(|action| action()))
        .call_deferred(&[]);
}
