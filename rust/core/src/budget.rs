//! Shares out the dots that all effects of one sim may have together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most dots that a budget, an effect or a helper will take on.
pub const MAX_POINTS: usize = 4_000_000;
/// Fewer dots than this show no shape, so a crowded effect goes without.
const FEWEST_USEFUL: usize = 24;

/// 20,000 dots on two cores and 200,000 on 32, along a log curve.
pub fn device_capacity(cores: f32) -> usize {
    (20_000.0 + 45_000.0 * (cores / 2.0).log2().clamp(0.0, 4.0)) as usize
}

/// Counts the dots in use. Clones share the count, so that any thread can read it.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    in_use: Arc<AtomicUsize>,
}

/// Dots taken from a [`Budget`], and given back on drop.
#[derive(Debug)]
pub struct Share {
    count: usize,
    in_use: Arc<AtomicUsize>,
}

impl Budget {
    /// Dots held by all shares.
    pub fn in_use(&self) -> usize {
        self.in_use.load(Ordering::Relaxed)
    }

    /// How many of `wanted` dots an effect may have: what is left, or half of that once half is in use.
    pub fn grant(&self, wanted: usize, capacity: usize) -> usize {
        let left = capacity.saturating_sub(self.in_use());
        let available = if self.in_use() * 2 >= capacity { left / 2 } else { left };
        if available < FEWEST_USEFUL.min(wanted).min(capacity) { 0 } else { wanted.min(available) }
    }

    /// Takes `count` dots, at most what [`Self::grant`] allowed.
    pub fn take(&self, count: usize) -> Share {
        self.in_use.fetch_add(count, Ordering::Relaxed);
        Share { count, in_use: Arc::clone(&self.in_use) }
    }
}

impl Share {
    /// The dots that it holds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Gives back all above `count`.
    pub fn shrink_to(&mut self, count: usize) {
        let surplus = self.count.saturating_sub(count);
        self.in_use.fetch_sub(surplus, Ordering::Relaxed);
        self.count -= surplus;
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
