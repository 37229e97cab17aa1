//! Puts hits on a target, and asks what is left of it.

use dissolve_core::hits::Hit;
use dissolve_core::sampling::Sample;
use glam::Vec3;
use godot::prelude::*;

use super::Subject;
use crate::clouds::Shards;
use crate::engine::report;
use crate::scene::{Part, SectionId};

/// A hit as it is made, in the world.
#[derive(Clone, Copy)]
pub struct Shot {
    pub point: Vec3,
    pub direction: Option<Vec3>,
    pub radius: f32,
}

/// A hit as it is saved. The target's frame depends on the pose that it was read in, so this is fixed to a part.
pub struct SavedHit {
    /// From the target.
    pub part: NodePath,
    /// In the part's space, at rest.
    pub position: Vec3,
    pub radius: f32,
    pub age: f32,
}

fn name_of(part: &Part) -> i64 {
    part.source.node.instance_id_unchecked().to_i64()
}

impl Subject {
    /// Burns a hole on the shot's line, or else at the nearest spot. It must be present.
    pub fn hit(&mut self, Shot { point, direction, radius }: Shot) {
        self.read_pose();
        let found = self.target.nearest_along(point, direction).or_else(|| self.target.nearest(point));
        let Some((section, site)) = found else { return };
        let part = section.part_of(&site).map_or(0, |part| name_of(&section.parts[part]));
        self.front.add_hit(Hit { centre: site.rest, radius, age: 0.0, part });
    }

    /// Those on the parts that it still has. It must be present.
    pub fn saved_hits(&self) -> Vec<SavedHit> {
        let save = |hit: &Hit| {
            let part =
                self.target.parts().find(|part| name_of(part) == hit.part && part.source.is_in_tree())?;
            let position =
                Some(part.rest.inverse().transform_point3(hit.centre)).filter(|at| at.is_finite())?;
            let part = self.target.root.get_path_to(&part.source.node);
            Some(SavedHit { part, position, radius: hit.radius, age: hit.age })
        };
        self.front.hits().map(|hits| hits.list().iter().filter_map(save).collect()).unwrap_or_default()
    }

    /// Replaces all of its hits, or fails and changes nothing. It must be present.
    pub fn load_hits(&mut self, saved: &[SavedHit]) -> Result<(), String> {
        let root = &self.target.root;
        let place = |(index, hit): (usize, &SavedHit)| {
            let node = root.get_node_or_null(&hit.part).map(|node| node.instance_id().to_i64());
            let part = self.target.parts().find(|part| Some(name_of(part)) == node).ok_or_else(|| {
                format!("hit {index} is on \"{}\", which is no part of {}", hit.part, report::node_name(root))
            })?;
            let centre = part.rest.transform_point3(hit.position);
            Ok(Hit { centre, radius: hit.radius, age: hit.age, part: name_of(part) })
        };
        let hits: Vec<Hit> = saved.iter().enumerate().map(place).collect::<Result<_, String>>()?;
        self.front.hits_mut().into_iter().for_each(|mut known| known.clear());
        hits.into_iter().for_each(|hit| self.front.add_hit(hit));
        Ok(())
    }

    /// Whether any effect has removed the spot that is nearest to `point`. `shards` stand in for their sections.
    pub fn is_gone_at<'a>(
        &self,
        point: Vec3,
        mut shards: impl Iterator<Item = (SectionId, &'a Shards)>,
    ) -> bool {
        let cut = &self.front.cut;
        let Some((section, site)) = self.target.nearest(point) else { return cut.gone() >= 1.0 };
        let (posed, part) = (&section.posed, section.part_of(&site));
        let shard_rank =
            shards.find(|(id, _)| *id == section.id && !self.spec.cuts_surface()).map(|(_, shards)| {
                let mut rank = [cut.gone()];
                shards.align(&mut rank, &Sample { sites: vec![site], ..Sample::default() }, posed);
                rank[0]
            });
        let is_knocked_out = !self.front.draws_hits()
            && self.front.hits().is_some_and(|hits| hits.age_at(site.rest).is_some());
        let mut claims = self.claims.of_section(section.id).filter(|(index, _)| Some(*index) == part);
        let is_gone_in_another = claims.any(|(part, claim)| {
            claim.other_cuts().is_none_or(|others| {
                others.iter().any(|other| {
                    let mut site = site;
                    site.rest = (other.rest * section.parts[part].rest.inverse()).transform_point3(site.rest);
                    other.placed.cut.removes(&site, posed, None)
                })
            })
        });
        cut.removes(&site, posed, shard_rank) || is_knocked_out || is_gone_in_another
    }
}
