//! The level around one effect.

use std::cell::{Ref, RefCell};

use dissolve_core::dots::Bounds;
use dissolve_core::level::{Area, Heightmap, Survey};
use godot::classes::World3D;
use godot::prelude::*;

use super::filter::Filter;
use super::queries::{Parameters, Queries};

/// A target may move this share of its snapshot's reach before another is taken.
const LEEWAY: f32 = 0.3;

pub struct Level {
    pub(super) world: InstanceId,
    filter: Filter,
    survey: RefCell<Survey>,
    /// It serves until the survey of a new place has ended.
    earlier: RefCell<Option<Heightmap>>,
}

impl Level {
    pub(super) fn new(world: InstanceId, filter: Filter, area: Area) -> Self {
        Self { world, filter, survey: RefCell::new(Survey::new(area)), earlier: RefCell::default() }
    }

    /// What dots collide with.
    pub fn heightmap(&self) -> Ref<'_, Heightmap> {
        Ref::filter_map(self.earlier.borrow(), Option::as_ref)
            .unwrap_or_else(|_| Ref::map(self.survey.borrow(), |survey| &survey.heightmap))
    }

    pub fn is_surveyed(&self) -> bool {
        self.survey.borrow().is_finished() || !self.world.lookup_validity()
    }

    /// Takes another snapshot if the target has gone far enough.
    pub fn follow(&self, area: Area) {
        let known = self.survey.borrow().area;
        if self.is_surveyed() && known.centre.distance(area.centre) > LEEWAY * known.reach {
            self.earlier.replace(Some(self.survey.replace(Survey::new(area)).heightmap));
        }
    }

    /// The target's area, if there is no collider under it, so that its floor serves.
    pub(super) fn bare_area(&self) -> Option<Area> {
        let survey = self.survey.borrow();
        (survey.has_ground() == Some(false)).then_some(survey.area)
    }

    /// `None` once its world has gone. For a physics tick only.
    pub(super) fn queries<'a>(&self, parameters: &'a mut Parameters) -> Option<Queries<'a>> {
        let mut world = Gd::<World3D>::try_from_instance_id(self.world).ok()?;
        let space = world.call("get_direct_space_state", &[]).try_to().ok()?;
        let Area { centre, half_size, .. } = self.survey.borrow().area;
        Some(Queries::new(
            parameters,
            space,
            self.filter,
            Bounds { min: centre - half_size, max: centre + half_size },
        ))
    }

    /// Takes its survey on until it has made `most` queries. Gives the number that it has made.
    pub(super) fn survey(&self, parameters: &mut Parameters, most: usize) -> usize {
        let Some(mut queries) = self.queries(parameters) else { return 0 };
        let mut survey = self.survey.borrow_mut();
        while queries.count < most && !survey.is_finished() {
            survey.advance(&mut queries);
        }
        self.earlier.borrow_mut().take_if(|_| survey.is_finished());
        queries.count
    }
}
