//! Finds the owner of each part, and the claims through which effects reach it.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::owner::Owner;
use super::tile_masks::TileMasks;
use super::{MaterialCache, PartCut, Request, Visibility};
use crate::scene::{Assets, PartId, Source};

type Shared = Rc<RefCell<Owner>>;

pub struct Owners {
    by_part: RefCell<FxHashMap<PartId, Weak<RefCell<Owner>>>>,
    dirty: RefCell<Vec<Weak<RefCell<Owner>>>>,
    active: RefCell<Vec<Weak<RefCell<Owner>>>>,
    last_number: Cell<u64>,
    masks: TileMasks,
    /// Without it, claims only tell effects about each other.
    draws: bool,
}

/// One effect's say in how a part is drawn. When the last is dropped, the part is as the game has it.
pub struct Claim {
    owner: Shared,
    owners: Rc<Owners>,
    number: u64,
}

impl Owners {
    pub fn new(draws: bool) -> Rc<Self> {
        let (by_part, dirty, active, last_number, masks) = Default::default();
        Rc::new(Self { by_part, dirty, active, last_number, masks, draws })
    }

    pub fn draws(&self) -> bool {
        self.draws
    }

    pub fn claim(self: &Rc<Self>, source: &Rc<Source>, request: Request) -> Claim {
        let mut by_part = self.by_part.borrow_mut();
        let known = by_part.entry(source.id).or_default();
        let owner = known.upgrade().unwrap_or_else(|| Rc::new(RefCell::new(Owner::new(source))));
        *known = Rc::downgrade(&owner);
        self.last_number.update(|number| number + 1);
        owner.borrow_mut().requests.push((self.last_number.get(), request));
        let claim = Claim { owner, owners: Rc::clone(self), number: self.last_number.get() };
        claim.reapply();
        claim
    }

    pub fn needs_preparing(&self) -> bool {
        !self.dirty.borrow().is_empty()
    }

    /// Acts on the claims that have changed.
    pub fn prepare(&self, cache: &MaterialCache) {
        for owner in self.dirty.take().iter().filter_map(Weak::upgrade) {
            owner.borrow_mut().prepare(&self.masks, cache);
            if !std::mem::replace(&mut owner.borrow_mut().is_active, true) {
                self.active.borrow_mut().push(Rc::downgrade(&owner));
            }
        }
    }

    pub fn needs_refreshing(&self) -> bool {
        self.needs_preparing() || !self.active.borrow().is_empty() || !self.masks.is_empty()
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&self, cache: &MaterialCache, assets: &Assets) {
        self.prepare(cache);
        self.masks.refresh(&cache.originals);
        self.active.borrow_mut().retain(|owner| {
            owner.upgrade().is_some_and(|owner| {
                let mut owner = owner.borrow_mut();
                owner.is_active = owner.refresh(cache, assets);
                owner.is_active
            })
        });
    }

    pub fn sweep(&self) {
        self.by_part.borrow_mut().retain(|_, owner| owner.strong_count() > 0);
        self.masks.sweep();
    }
}

impl Claim {
    pub fn set(&self, request: Request) {
        let mut owner = self.owner.borrow_mut();
        let own =
            owner.requests.iter_mut().find(|(number, known)| *number == self.number && *known != request);
        if let Some((_, known)) = own {
            *known = request;
            drop(owner);
            self.reapply();
        }
    }

    /// Has the owner act on its claims again, as it must once the part has entered the tree.
    pub fn reapply(&self) {
        if self.owners.draws && !std::mem::replace(&mut self.owner.borrow_mut().is_dirty, true) {
            self.owners.dirty.borrow_mut().push(Rc::downgrade(&self.owner));
        }
    }

    /// Whether another effect has a claim on the part.
    pub fn is_shared(&self) -> bool {
        self.owner.borrow().requests.len() > 1
    }

    /// What the other effects have removed of the part: their cuts, or `None` for all of it.
    /// Where two would both replace the part, the older one does.
    pub fn other_cuts(&self) -> Option<Vec<PartCut>> {
        let requests = &self.owner.borrow().requests;
        let is_replacing =
            |(number, own): &(u64, Request)| *number == self.number && own.visibility == Visibility::Replaced;
        let (is_replacing, mut cuts) = (requests.iter().any(is_replacing), Vec::new());
        for (number, request) in requests.iter().filter(|(number, _)| *number != self.number) {
            match request.visibility {
                Visibility::Gone => return None,
                Visibility::Replaced if is_replacing && *number < self.number => return None,
                _ => cuts.extend(request.cut.clone()),
            }
        }
        Some(cuts)
    }

    /// Goes up whenever the game changes a value of a material that is being cut.
    pub fn look_version(&self) -> u32 {
        self.owner.borrow().look_version
    }

    /// Those that draw the part, as of the last [`Owners::prepare`].
    pub fn materials(&self) -> Vec<Gd<ShaderMaterial>> {
        self.owner.borrow().materials().into_iter().flat_map(|materials| materials.all().cloned()).collect()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.is_shared() {
            self.reapply();
        }
        self.owner.borrow_mut().requests.retain(|(number, _)| *number != self.number);
    }
}
