//! Shares out the dots that all effects of one sim may have together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most dots that a budget, an effect or a helper will take on.
pub const MAX_POINTS: usize = 4_000_000;

/// 20,000 dots on two cores and 200,000 on 32, along a log curve.
pub fn device_capacity(cores: f32) -> usize {
    (20_000.0 + 45_000.0 * (cores / 2.0).log2().clamp(0.0, 4.0)) as usize
}

/// What one effect asks of a budget.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The dots that it would have alone.
    pub wanted: usize,
    /// How large it is on screen; above 0.
    pub weight: f32,
}

/// Shares `capacity` in proportion to weight. What one does not want goes to the others.
pub fn fair_shares(demands: &[Demand], capacity: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..demands.len()).collect();
    let need = |index: usize| demands[index].wanted as f64 / f64::from(demands[index].weight);
    order.sort_by(|&a, &b| need(a).total_cmp(&need(b)));
    // Summed from the end, as taking large weights out of one sum would lose the small ones.
    let mut weights: Vec<f64> = order.iter().map(|&index| demands[index].weight.into()).collect();
    (1..weights.len()).rev().for_each(|place| weights[place - 1] += weights[place]);
    let (mut shares, mut left) = (vec![0; demands.len()], capacity);
    for (index, weight_left) in order.into_iter().zip(weights) {
        let Demand { wanted, weight } = demands[index];
        shares[index] = wanted.min((left as f64 * (f64::from(weight) / weight_left)) as usize);
        left -= shares[index];
    }
    shares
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

    /// Takes `count` dots. The caller keeps to the capacity.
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
