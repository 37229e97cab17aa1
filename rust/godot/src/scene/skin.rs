//! Follows skeletons, and turns their bones into a skin's joints.

use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Affine3A;
use godot::classes::{MeshInstance3D, Skeleton3D};
use godot::prelude::*;

use crate::engine::connection::Connection;
use crate::engine::convert::ToCore;

/// A skeleton's bones, as last drawn.
pub struct Bones {
    skeleton: InstanceId,
    rests: Vec<Affine3A>,
    poses: Arc<Mutex<Vec<Affine3A>>>,
    _updates: Connection,
}

impl Bones {
    fn new(skeleton: &Gd<Skeleton3D>) -> Self {
        let (id, poses) = (skeleton.instance_id(), Arc::new(Mutex::new(Vec::new())));
        let shared = Arc::clone(&poses);
        let read = move || {
            let skeleton = Gd::<Skeleton3D>::from_instance_id(id);
            let now =
                (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_global_pose(bone).to_core());
            let mut poses = shared.lock().unwrap_or_else(PoisonError::into_inner);
            poses.clear();
            poses.extend(now);
        };
        read();
        let rests = (0..skeleton.get_bone_count())
            .map(|bone| skeleton.get_bone_global_rest(bone).to_core())
            .collect();
        // What IK and ragdolls do to a pose can be read only during this signal.
        Self { skeleton: id, rests, poses, _updates: Connection::new(skeleton, "skeleton_updated", read) }
    }
}

/// The binds of one skinned mesh.
pub struct SkinBinding {
    skin: InstanceId,
    bones: Rc<Bones>,
    /// A bone's index and its bind pose.
    binds: Rc<[(usize, Affine3A)]>,
}

/// Lets the meshes of one target share skeletons and skins.
#[derive(Default)]
pub struct Skins {
    known: Vec<SkinBinding>,
}

impl Skins {
    /// `None` if `node` is not skinned.
    pub fn bind(&mut self, node: &Gd<MeshInstance3D>) -> Option<SkinBinding> {
        let skin = node.get_skin_reference()?.get_skin().filter(|skin| skin.get_bind_count() > 0)?;
        let skeleton = node.get_node_or_null(&node.get_skeleton_path())?.try_cast::<Skeleton3D>().ok()?;
        let mut on_skeleton =
            self.known.iter().filter(|known| known.bones.skeleton == skeleton.instance_id());
        if let Some(known) = on_skeleton.clone().find(|known| known.skin == skin.instance_id()) {
            return Some(known.share());
        }
        let bones = on_skeleton
            .next()
            .map_or_else(|| Rc::new(Bones::new(&skeleton)), |known| Rc::clone(&known.bones));
        let bind = |index: i32| {
            // As in the engine, a name wins over an index, and what is not found follows bone 0.
            let name = skin.get_bind_name(index);
            let bone = if name.is_empty() {
                skin.get_bind_bone(index)
            } else {
                skeleton.find_bone(&GString::from(&name))
            };
            (bone.max(0) as usize, skin.get_bind_pose(index).to_core())
        };
        let binding = SkinBinding {
            skin: skin.instance_id(),
            bones,
            binds: (0..skin.get_bind_count()).map(bind).collect(),
        };
        self.known.push(binding.share());
        Some(binding)
    }
}

impl SkinBinding {
    fn share(&self) -> Self {
        Self { skin: self.skin, bones: Rc::clone(&self.bones), binds: Rc::clone(&self.binds) }
    }

    pub fn joint_count(&self) -> usize {
        self.binds.len()
    }

    /// Appends the joints at rest, for a mesh placed at `mesh`.
    pub fn rest_joints(&self, mesh: Affine3A, joints: &mut Vec<Affine3A>) {
        joints.extend(self.joints(mesh, &self.bones.rests));
    }

    /// Writes the present joints, for a mesh placed at `mesh`.
    pub fn pose_joints(&self, mesh: Affine3A, joints: &mut [Affine3A]) {
        let poses = self.bones.poses.lock().unwrap_or_else(PoisonError::into_inner);
        joints.iter_mut().zip(self.joints(mesh, &poses)).for_each(|(slot, joint)| *slot = joint);
    }

    fn joints(&self, mesh: Affine3A, bones: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        self.binds
            .iter()
            .map(move |(bone, bind)| mesh * (bones.get(*bone).copied().unwrap_or_default() * *bind))
    }
}
