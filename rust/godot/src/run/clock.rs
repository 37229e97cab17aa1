//! Turns time into progress.

use godot::classes::Curve;
use godot::prelude::*;

use crate::classes::Settings;

/// What moves progress.
#[derive(Clone, Copy, PartialEq)]
pub enum Drive {
    Forwards,
    Backwards,
    /// The caller.
    Manual,
    /// The caller, with dots held where a forward play would have them. This is how the editor scrubs.
    Frozen,
}

pub struct Clock {
    pub drive: Drive,
    pub progress: f64,
    /// The share of the duration, before the curve.
    phase: f64,
    duration: f64,
    curve: Option<Gd<Curve>>,
    /// Progress has been set since the last step, as a tween does every frame, and must not be overtaken.
    is_held: bool,
}

impl Clock {
    pub fn new(drive: Drive, progress: f64, settings: &Settings) -> Self {
        let curve = settings.progress_curve.clone().filter(|curve| curve.get_point_count() > 0);
        let mut clock =
            Self { drive, progress, phase: 0.0, duration: settings.duration.into(), curve, is_held: false };
        clock.phase = clock.phase_of(progress);
        clock
    }

    /// A timed effect carries on from there.
    pub fn seek(&mut self, progress: f64) {
        (self.progress, self.phase, self.is_held) = (progress, self.phase_of(progress), true);
    }

    pub fn advance(&mut self, delta: f64) {
        if delta <= 0.0
            || std::mem::take(&mut self.is_held)
            || matches!(self.drive, Drive::Manual | Drive::Frozen)
        {
            return;
        }
        let step = if self.drive == Drive::Forwards { delta } else { -delta } / self.duration;
        // Sixty steps of a sixtieth fall just short of 1.
        self.phase = (self.phase + step * (1.0 + 1e-6)).clamp(0.0, 1.0);
        self.progress = if self.has_arrived() { self.phase } else { self.progress_at(self.phase) };
    }

    pub fn has_arrived(&self) -> bool {
        match self.drive {
            Drive::Forwards => self.phase >= 1.0,
            Drive::Backwards => self.phase <= 0.0,
            Drive::Manual | Drive::Frozen => false,
        }
    }

    fn progress_at(&self, phase: f64) -> f64 {
        let Some(curve) = &self.curve else { return phase };
        let value = curve.sample(curve.get_min_domain() + curve.get_domain_range() * phase as f32);
        if value.is_finite() { f64::from(value).clamp(0.0, 1.0) } else { phase }
    }

    /// A phase at which the curve crosses `progress`.
    fn phase_of(&self, progress: f64) -> f64 {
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
