//! Finds the dots whose homes are in the holes of their own effect's hits.

use dissolve_core::hits::Hits;
use dissolve_core::sampling::Site;

/// A hole that is older than this has already shed its dots.
const SHEDDING_SECONDS: f32 = 0.5;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum HitState {
    #[default]
    Whole,
    Loose,
    /// Its hole was there before its dot.
    Spent,
}

#[derive(Default)]
pub(super) struct HitSites {
    /// Empty until there is a hit.
    states: Vec<HitState>,
    version: Option<u32>,
}

impl HitSites {
    pub fn state(&self, site: usize) -> HitState {
        self.states.get(site).copied().unwrap_or_default()
    }

    /// Says whether any state has changed.
    pub fn update(&mut self, sites: &[Site], hits: &Hits) -> bool {
        let version = Some(hits.versions().shape);
        if std::mem::replace(&mut self.version, version) == version {
            return false;
        }
        self.states.resize(sites.len(), HitState::Whole);
        self.states.iter_mut().zip(sites).fold(false, |has_changed, (state, site)| {
            let new = match (hits.age_at(site.rest), *state) {
                (None, _) => HitState::Whole,
                (Some(..SHEDDING_SECONDS), HitState::Whole) => HitState::Loose,
                (Some(_), HitState::Whole) => HitState::Spent,
                (Some(_), known) => known,
            };
            has_changed | (std::mem::replace(state, new) != new)
        })
    }
}
