//! Asks materials about a layer's dots again, as their values, `TIME`, the pose or the camera change what they draw.
//!
//! Each query makes the CPU wait for the GPU. So none is made while no dot is about to be seen, and the frames between
//! two double for as long as the answers stay alike.

use dissolve_core::sampling::Sample;
use dissolve_core::shader::SpotAnswer;
use glam::Vec3;

use crate::run::Resources;
use crate::scene::Section;
use crate::surface::{Answers, SpotQuery};

const FEWEST_FRAMES_BETWEEN: u32 = 3;
const MOST_FRAMES_BETWEEN: u32 = 96;
/// Answers differ once more than this share of them does.
const VISIBLE_SHARE: f32 = 0.01;

#[derive(Default)]
pub(super) struct Requery {
    /// Empty where no material has been asked.
    pub answers: Answers,
    query: Option<SpotQuery>,
    /// The answers can go out of date while the materials' values stay the same.
    is_live: bool,
    /// That of the materials' values, when it was last looked at.
    version: u32,
    has_new_values: bool,
    /// Some dots are about to be seen.
    is_wanted: bool,
    frames_since_query: u32,
    frames_since_change: u32,
    frames_between: u32,
}

impl Requery {
    /// For a `sample` that was asked about when its materials' values had this `version`.
    pub fn new(query: SpotQuery, sample: &Sample, version: u32) -> Self {
        let has_new_values = !query.is_submitted();
        let mut this =
            Self { version, has_new_values, frames_between: FEWEST_FRAMES_BETWEEN, ..Self::default() };
        this.read(Some(query), sample);
        this
    }

    /// For a sample whose materials needed no asking at this `version`.
    pub fn unasked(version: u32) -> Self {
        Self { version, ..Self::default() }
    }

    /// Notes that dots are about to be seen, and says whether they should wait for new answers.
    pub fn want(&mut self) -> bool {
        self.is_wanted = true;
        self.is_out_of_date() && self.frames_since_query > self.frames_between + FEWEST_FRAMES_BETWEEN
    }

    fn is_out_of_date(&self) -> bool {
        self.is_live || self.has_new_values || self.query.is_some()
    }

    /// Runs last before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        self.frames_since_query = self.frames_since_query.saturating_add(1);
        self.frames_since_change = self.frames_since_change.saturating_add(1);
        self.query.iter_mut().for_each(|query| query.submit(&resources.materials.originals));
    }

    /// Asks if that is due. When there are new answers, gives how far each site has moved.
    pub fn poll(
        &mut self,
        version: u32,
        sample: &Sample,
        section: &Section,
        resources: &Resources,
    ) -> Option<Vec<Vec3>> {
        if std::mem::replace(&mut self.version, version) != version {
            self.has_new_values = true;
            // A value that changes in every frame gets no haste unless that shows.
            if std::mem::take(&mut self.frames_since_change) > FEWEST_FRAMES_BETWEEN {
                self.frames_between = 0;
            }
        }
        // Plain materials are looked at right away, as most stay plain and then hold no dot back.
        let is_due =
            self.answers.is_empty() || (self.is_wanted && self.frames_since_query >= self.frames_between);
        if is_due && self.query.is_none() && self.is_out_of_date() {
            (self.is_wanted, self.has_new_values) = (false, false);
            self.query = resources.query(sample, section);
            if self.query.is_some() || self.answers.is_empty() {
                return None;
            }
        } else if !self.query.as_ref().is_some_and(SpotQuery::is_submitted) {
            return None;
        }
        let query = self.query.take();
        let earlier = self.read(query, sample);
        let offset = |answers: &Answers, site: usize| {
            answers.get(site).copied().flatten().map_or(Vec3::ZERO, |answer| answer.offset)
        };
        let differs = |(new, old): &(&Option<SpotAnswer>, &Option<SpotAnswer>)| {
            new.zip(**old).is_some_and(|(new, old)| new.differs_visibly(&old, sample.dot_size))
        };
        let changed = self.answers.iter().zip(&earlier).filter(differs).count();
        let doubled =
            if changed as f32 > VISIBLE_SHARE * earlier.len() as f32 { 0 } else { 2 * self.frames_between };
        self.frames_between = doubled.clamp(FEWEST_FRAMES_BETWEEN, MOST_FRAMES_BETWEEN);
        let shift = |site| offset(&self.answers, site) - offset(&earlier, site);
        (self.answers != earlier).then(|| (0..sample.sites.len()).map(shift).collect())
    }

    /// Gives the earlier answers. There are no new ones without a `query`, as its materials have turned plain.
    fn read(&mut self, query: Option<SpotQuery>, sample: &Sample) -> Answers {
        let is_animated = query.as_ref().is_some_and(SpotQuery::is_animated);
        let answers = query.map(SpotQuery::read).unwrap_or_default();
        // A billboard turns with the camera, and a displaced limb with its bone.
        let is_displaced =
            answers.iter().flatten().any(|answer| answer.offset.length() > sample.dot_size / 4.0);
        (self.is_live, self.frames_since_query) = (is_animated || is_displaced, 0);
        std::mem::replace(&mut self.answers, answers)
    }

    pub fn is_discarded(&self, site: usize) -> bool {
        self.answers.get(site).is_some_and(SpotAnswer::is_discarded)
    }
}
