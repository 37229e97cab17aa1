//! Finds the dots whose homes a nested effect has removed, so that they do not bring those back.

use std::rc::Rc;

use dissolve_core::sampling::Site;
use glam::{Affine3A, Vec3};

use crate::engine::hash_of;
use crate::run::claims::Claims;
use crate::scene::Section;
use crate::surface::Cut;

#[derive(Default)]
pub(super) struct Overlap {
    /// A hash of what the other effects had removed at the last update; `None` if there were none.
    state: Option<u64>,
    /// The sites' ranks under each other cut, kept while that and its parts stay the same.
    ranks: Vec<(Other, Vec<f32>)>,
}

/// Another effect's cut.
struct Other {
    cut: Rc<Cut>,
    /// For each part that it is on, from this effect's frame to its own.
    to_field: Vec<Option<Affine3A>>,
    /// The pose's version, if ranks depend on it.
    pose: Option<u32>,
}

impl Other {
    fn key(&self) -> u64 {
        hash_of((
            Rc::as_ptr(&self.cut),
            self.to_field.iter().map(Option::is_some).collect::<Vec<_>>(),
            self.pose,
        ))
    }

    /// Where a site is in its frame, if it is on that part.
    fn rest_of(&self, site: &Site, section: &Section) -> Option<Vec3> {
        Some(self.to_field[section.part_of(site)?]?.transform_point3(site.rest))
    }

    /// Infinite on the parts that it is not on.
    fn ranks(&self, sites: &[Site], section: &Section) -> Vec<f32> {
        let mut moved = sites.to_vec();
        moved.iter_mut().for_each(|site| site.rest = self.rest_of(site, section).unwrap_or_default());
        let ranks = self.cut.field.borrow().rank(&moved, &section.posed).ranks.into_iter().zip(sites);
        ranks.map(|(rank, site)| self.rest_of(site, section).map_or(f32::INFINITY, |_| rank)).collect()
    }
}

impl Overlap {
    /// Whether each site is removed, if that may have changed. Unless it `follows_cuts`, only whole parts count.
    pub fn update(
        &mut self,
        sites: &[Site],
        section: &Section,
        claims: &Claims,
        follows_cuts: bool,
    ) -> Option<Vec<bool>> {
        let (mut gone_parts, mut others) = (Vec::new(), Vec::<Other>::new());
        for (part, claim) in claims.of_section(section.id).filter(|(_, claim)| claim.is_shared()) {
            let Some(cuts) = claim.other_cuts() else {
                gone_parts.push(part);
                continue;
            };
            for other in cuts.into_iter().filter(|other| follows_cuts && !other.placed.cut.reveals()) {
                let cut = other.placed.cut;
                let index =
                    others.iter().position(|known| Rc::ptr_eq(&known.cut, &cut)).unwrap_or_else(|| {
                        let pose = cut.field.borrow().settings.world_space.then(|| section.posed.version());
                        others.push(Other { cut, to_field: vec![None; section.parts.len()], pose });
                        others.len() - 1
                    });
                others[index].to_field[part] = Some(other.rest * section.parts[part].rest.inverse());
            }
        }
        let front = |other: &Other| {
            (
                other.key(),
                other.cut.front_rank().to_bits(),
                other.cut.hits().map(|hits| hits.versions().shape),
            )
        };
        let fronts: Vec<_> = others.iter().map(front).collect();
        let state = (!gone_parts.is_empty() || !others.is_empty()).then(|| hash_of((&gone_parts, fronts)));
        if std::mem::replace(&mut self.state, state) == state {
            return None;
        }

        let mut earlier = std::mem::take(&mut self.ranks);
        for other in others {
            let known = earlier.iter().position(|(known, _)| known.key() == other.key());
            let ranks =
                known.map_or_else(|| other.ranks(sites, section), |index| earlier.swap_remove(index).1);
            self.ranks.push((other, ranks));
        }
        let is_gone = |site| {
            !gone_parts.is_empty()
                && section.part_of(site).is_some_and(|part| gone_parts.binary_search(&part).is_ok())
        };
        let mut removed: Vec<bool> = sites.iter().map(is_gone).collect();
        for (other, ranks) in &self.ranks {
            let front = other.cut.front_rank();
            removed.iter_mut().zip(ranks).for_each(|(removed, &rank)| *removed |= rank < front);
            let Some(hits) = other.cut.hits() else { continue };
            for (removed, site) in removed.iter_mut().zip(sites) {
                *removed |= other.rest_of(site, section).is_some_and(|rest| hits.age_at(rest).is_some());
            }
        }
        Some(removed)
    }
}
