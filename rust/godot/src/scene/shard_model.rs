//! A model in shards, which all its instances in that pose share.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::body::Pose;
use dissolve_core::fracture::{Fracture, PATCH_VERTICES, Refusal, Request, SHRUNK};
use dissolve_core::workers::{IsCancelled, Job, WorkerPool};

use super::shard_mesh::ShardMesh;
use super::{Assets, Section};
use crate::engine::report;
use crate::physics::Hull;

/// A cell takes about as long to cut as this many triangles.
const CELL_WORK: usize = 50;
/// Cutting goes to the worker pool beyond this much work, which is about three milliseconds.
const INLINE_WORK: usize = 4000;
/// Beyond this much, a frame never waits for it.
const AWAITED_WORK: usize = 60_000;

pub struct ShardModel {
    /// For each of the section's parts, whether it is cut up.
    pub are_broken: Vec<bool>,
    job: Arc<Job<Result<Arc<Fracture>, Refusal>>>,
    work: usize,
    meshes: RefCell<Vec<ShardMesh>>,
    /// How many of the surfaces' patches, and then the caps', have been made meshes.
    uploaded: Cell<usize>,
    hulls: OnceCell<Vec<Rc<Hull>>>,
}

impl ShardModel {
    pub(super) fn new(
        section: &Section,
        pose: Pose,
        are_broken: Vec<bool>,
        request: Request,
        workers: &WorkerPool,
    ) -> Self {
        let (body, probes, parts) =
            (Arc::clone(section.posed.body()), section.probes().sites.clone(), are_broken.clone());
        let work = body.pieces.iter().map(|piece| piece.geometry.triangles.len()).sum::<usize>()
            + request.count * CELL_WORK;
        let cut = move |is_cancelled: IsCancelled| {
            Fracture::new(&body, &pose, &parts, &probes, request, is_cancelled).map(Arc::new)
        };
        let job = if work <= INLINE_WORK { Job::finished(cut(&|| false)) } else { workers.spawn(cut) };
        Self {
            are_broken,
            job,
            work,
            meshes: RefCell::default(),
            uploaded: Cell::new(0),
            hulls: OnceCell::new(),
        }
    }

    /// Returns once it is cut, however long that takes.
    pub fn wait(&self) {
        self.job.wait();
    }

    pub(super) fn is_cut(&self) -> bool {
        self.job.is_finished()
    }

    /// About the number of dots that would take as much memory.
    pub(super) fn weight(&self) -> usize {
        2 * self.work
    }

    /// Makes a frame's worth of its meshes, if they are to be `drawn` with these assets. Gives the fracture once all
    /// is done, or at once if the caller `must_wait` and that takes little time.
    pub fn advance(
        &self,
        section: &Section,
        drawn: Option<&Assets>,
        must_wait: bool,
    ) -> Option<Result<Arc<Fracture>, Refusal>> {
        let must_wait = must_wait && self.work <= AWAITED_WORK;
        let result = (must_wait || self.is_cut()).then(|| self.job.wait())?.cloned().unwrap_or_else(|| {
            report::bug("a fracture failed, so a target breaks by part.");
            Err(Refusal::Empty)
        });
        let (Ok(fracture), Some(assets)) = (&result, drawn) else { return Some(result) };
        let mut vertices = 0;
        for index in self.uploaded.get()..fracture.surfaces.len() + fracture.caps.len() {
            if vertices >= PATCH_VERTICES && !must_wait {
                return None;
            }
            let (mesh, count) =
                match index.checked_sub(fracture.surfaces.len()).map(|cap| &fracture.caps[cap]) {
                    Some(caps) => (Some(ShardMesh::of_caps(caps, fracture, section)), caps.vertices.len()),
                    None => {
                        let patch = &fracture.surfaces[index];
                        (ShardMesh::of_surface(patch, fracture, section, assets), patch.vertices.len())
                    }
                };
            self.meshes.borrow_mut().extend(mesh);
            self.uploaded.set(index + 1);
            vertices += count;
        }
        Some(result)
    }

    pub fn meshes(&self) -> Ref<'_, Vec<ShardMesh>> {
        self.meshes.borrow()
    }

    /// The shape of one of the shards of its `fracture`, around that shard's centre.
    pub fn hull(&self, fracture: &Fracture, shard: usize) -> Rc<Hull> {
        let shrunk =
            |points: &[glam::Vec3]| Rc::new(Hull::new(points.iter().map(|&point| point * SHRUNK).collect()));
        Rc::clone(
            &self.hulls.get_or_init(|| fracture.shards.iter().map(|shard| shrunk(&shard.hull)).collect())
                [shard],
        )
    }
}
