//! Turns time into progress.

use dissolve_core::phase::Drive;
use godot::classes::Curve;
use godot::prelude::*;

use crate::spec::TimingSpec;

pub struct Clock {
    pub drive: Drive,
    pub progress: f64,
    /// The share of the duration, before the curve.
    time: f64,
    duration: f64,
    curve: Option<Gd<Curve>>,
    /// Progress has been set since the last step, as a tween does every frame, and must not be overtaken.
    is_held: bool,
}

impl Clock {
    pub fn new(drive: Drive, progress: f64, timing: &TimingSpec) -> Self {
        let curve = timing.curve.clone().filter(|curve| curve.get_point_count() > 0);
        let mut clock =
            Self { drive, progress, time: 0.0, duration: timing.duration.into(), curve, is_held: false };
        clock.time = clock.time_of(progress);
        clock
    }

    /// A timed effect carries on from there.
    pub fn seek(&mut self, progress: f64) {
        (self.progress, self.time, self.is_held) = (progress, self.time_of(progress), true);
    }

    pub fn advance(&mut self, delta: f64) {
        if delta <= 0.0 || std::mem::take(&mut self.is_held) || !self.drive.is_timed() {
            return;
        }
        let step = if self.drive == Drive::Forwards { delta } else { -delta } / self.duration;
        // Sixty steps of a sixtieth fall just short of 1.
        self.time = (self.time + step * (1.0 + 1e-6)).clamp(0.0, 1.0);
        self.progress = if self.has_arrived() { self.time } else { self.progress_at(self.time) };
    }

    pub fn has_arrived(&self) -> bool {
        match self.drive {
            Drive::Forwards => self.time >= 1.0,
            Drive::Backwards => self.time <= 0.0,
            _ => false,
        }
    }

    fn progress_at(&self, time: f64) -> f64 {
        let Some(curve) = &self.curve else { return time };
        let value = curve.sample(curve.get_min_domain() + curve.get_domain_range() * time as f32);
        if value.is_finite() { f64::from(value).clamp(0.0, 1.0) } else { time }
    }

    /// A time at which the curve crosses `progress`.
    fn time_of(&self, progress: f64) -> f64 {
        if self.curve.is_none() || progress <= 0.0 || progress >= 1.0 {
            return progress;
        }
        let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
            middle if self.progress_at(middle) < progress => (middle, high),
            middle => (low, middle),
        };
        (0..20).fold((0.0, 1.0), halve).0
    }
}
