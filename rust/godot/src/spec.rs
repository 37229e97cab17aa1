//! An effect's settings, compiled once when it starts. What is switched off is absent.

use std::rc::Rc;

use dissolve_core::dots::{Lifetime, Wind};
use dissolve_core::shader::DotShape;
use dissolve_core::warp::Warp;
use glam::{Vec2, Vec3, Vec4};
use godot::classes::{AudioStream, Curve, Gradient, Material, Mesh, Texture2D, Texture3D};
use godot::prelude::*;

#[derive(Clone, PartialEq)]
pub struct EffectSpec {
    /// Its lengths are those for a target of the usual size, until it is [`Self::fitted`].
    pub fits_target: bool,
    pub timing: TimingSpec,
    pub field: FieldSpec,
    pub edge: EdgeSpec,
    pub surface: SurfaceSpec,
    /// The kinds of dot that it sheds.
    pub layers: Vec<LayerSpec>,
    /// How chunks move, if there are any.
    pub chunks: Option<MotionSpec>,
    /// Set if those are Voronoi shards, and not parts and bones.
    pub shards: Option<ShardSpec>,
    /// The physics layers that are the level.
    pub collision_mask: u32,
    pub morph: MorphSpec,
    pub cues: CueSpec,
}

/// What an effect does besides drawing.
#[derive(Clone, Default, PartialEq)]
pub struct CueSpec {
    pub light: Option<LightSpec>,
    pub sound: Option<SoundSpec>,
    pub disables_collision: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct LightSpec {
    /// In sRGB.
    pub color: Color,
    pub energy: f32,
    pub range: f32,
}

#[derive(Clone, PartialEq)]
pub struct SoundSpec {
    pub stream: Gd<AudioStream>,
    pub volume_db: f32,
    pub bus: StringName,
}

#[derive(Clone, PartialEq)]
pub struct ShardSpec {
    pub count: usize,
    pub stretch: Vec3,
    /// In sRGB.
    pub interior_color: Color,
    pub interior_material: Option<Gd<Material>>,
}

#[derive(Clone, PartialEq)]
pub struct TimingSpec {
    pub duration: f32,
    pub curve: Option<Gd<Curve>>,
    pub hibernate_seconds: f32,
    /// 0 for never.
    pub heal_seconds: f32,
}

#[derive(Clone, PartialEq)]
pub struct FieldSpec {
    pub pattern: PatternSpec,
    pub roughness: f32,
    pub noise_scale: f32,
    pub noise_stretch: Vec3,
    pub noise_offset: Vec3,
    pub is_world_space: bool,
    pub invert: bool,
    /// `None` to take it from the target's path.
    pub seed: Option<u64>,
}

#[derive(Clone, PartialEq)]
pub enum PatternSpec {
    Noise,
    Axis(Vec3),
    Point(Vec3),
    Texture(Gd<Texture2D>),
}

/// How the cut is painted, on the surface and on chunks. Colours are in linear light.
#[derive(Clone, PartialEq)]
pub struct EdgeSpec {
    pub glow: Glow,
    pub gradient: Option<Gd<Gradient>>,
    /// In edge widths.
    pub fray: f32,
    pub scorch: Option<ScorchSpec>,
    pub interior: Option<Vec3>,
    pub is_interior_lit: bool,
}

/// The band ahead of the edge. Each colour has its strength as `w`.
#[derive(Clone, Copy, PartialEq)]
pub struct ScorchSpec {
    pub width: f32,
    pub stain: Vec4,
    pub char: Vec4,
    pub roughness: f32,
}

/// The part of an edge that blends from one effect to the next.
#[derive(Clone, Copy, PartialEq)]
pub struct Glow {
    pub color: Vec3,
    pub energy: f32,
    pub width: f32,
}

/// What draws the part of the target that is left.
#[derive(Clone, PartialEq)]
pub enum SurfaceSpec {
    Cut {
        reveal: Option<Gd<Material>>,
        filaments: Option<Box<FilamentSpec>>,
        warp: Option<Warp>,
    },
    /// The first layer's dots.
    Voxels,
    Chunks,
}

/// Lengths are multiples of the target's size, and directions are in the world.
#[derive(Clone, PartialEq)]
pub struct FilamentSpec {
    pub trail: f32,
    pub direction: Vec3,
    pub distance: f32,
    pub bend_direction: Vec3,
    pub bend: f32,
    pub swell: f32,
    pub crack_width: f32,
    pub ripple_axis: Vec3,
    pub ripple_height: f32,
    pub ripple_waves: f32,
    pub crunch_axis: Vec3,
    pub crunch: f32,
    pub fleck_count: f32,
    pub fleck_scroll: f32,
    pub fleck_ring_width: f32,
    pub fleck_darkness: f32,
    pub fleck_min_pixels: f32,
    pub fleck_mask: Option<Gd<Texture3D>>,
    pub wisp_mask: Option<Gd<Texture3D>>,
}

#[derive(Clone, PartialEq)]
pub struct LayerSpec {
    /// 0 for the finest that fits.
    pub dot_size: f32,
    pub max_points: usize,
    /// Behind the cut, as a share of progress.
    pub delay: f32,
    pub look: DotLookSpec,
    pub motion: MotionSpec,
}

#[derive(Clone, PartialEq)]
pub struct DotLookSpec {
    pub shape: DotShape,
    /// Replaces a solid shape's cube.
    pub mesh: Option<Gd<Mesh>>,
    pub material: DotMaterial,
    pub scale: f32,
    pub size_spread: f32,
    pub spin: bool,
    /// In seconds; 0 unless they are sparks.
    pub stretch: f32,
    pub casts_shadows: bool,
    pub over_life: Option<OverLife>,
}

/// A layer's curves and gradients, read at evenly spaced ages.
#[derive(Clone, PartialEq)]
pub struct OverLife {
    pub stages: Rc<[LifeStage]>,
    /// Each of these is otherwise the usual one.
    pub gives_size: bool,
    pub gives_alpha: bool,
    pub gives_glow: bool,
}

/// Colours are sRGB, with a strength.
#[derive(Clone, Copy, PartialEq)]
pub struct LifeStage {
    pub tint: Vec4,
    pub glow: Vec4,
    pub size: f32,
    pub alpha: f32,
}

#[derive(Clone, PartialEq)]
pub enum DotMaterial {
    /// `glow` is a linear colour and an energy; `tint` is sRGB and a strength.
    BuiltIn {
        glow: Vec4,
        tint: Vec4,
        gradient: Option<Gd<Gradient>>,
        texture: Option<Gd<Texture2D>>,
        /// The columns and rows of its flipbook.
        frames: Vec2,
    },
    Custom(Gd<Material>),
}

/// How loose dots or chunks move.
#[derive(Clone, PartialEq)]
pub struct MotionSpec {
    pub wind: Wind,
    pub wind_influence: f32,
    pub drag: f32,
    pub ease_in: f32,
    pub lifetime: Lifetime,
    pub return_speed: f32,
    pub gravity: Vec3,
    pub burst_speed: f32,
    pub floor: Option<FloorSpec>,
    /// The axis times radians a second.
    pub vortex: Vec3,
    pub attraction: Option<AttractionSpec>,
    pub inherit_velocity: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct FloorSpec {
    pub base: FloorBase,
    pub height: f32,
    pub bounce: f32,
    pub pile: f32,
}

/// What a floor's height is measured from.
#[derive(Clone, Copy, PartialEq)]
pub enum FloorBase {
    Target,
    World,
    /// The scene's colliders, or where there is none, the target.
    Level,
}

#[derive(Clone, Default, PartialEq)]
pub struct AttractionSpec {
    pub strength: f32,
    pub point: Vec3,
    /// The point has been fitted to the target, so it means nothing near another node.
    pub is_fitted: bool,
    pub node: Option<NodePath>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct MorphSpec {
    pub turbulence: f32,
    pub stagger: f32,
    pub shows_destination: bool,
}

impl Glow {
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            color: self.color.lerp(other.color, share),
            energy: self.energy.lerp(other.energy, share),
            width: self.width.lerp(other.width, share),
        }
    }
}

impl MotionSpec {
    pub fn lands_on_level(&self) -> bool {
        self.floor.is_some_and(|floor| floor.base == FloorBase::Level)
    }

    /// Scales its lengths, and the `time` that its speeds and gravity take over them. A world's floor, and a point near
    /// an attractor, stay in the world's metres.
    fn scale(&mut self, scale: f32, time: f32) {
        self.wind.field_scale /= scale;
        self.wind.scatter_speed *= scale / time;
        self.wind.drift *= scale / time;
        self.gravity *= scale / (time * time);
        self.burst_speed *= scale / time;
        self.floor
            .iter_mut()
            .filter(|floor| floor.base != FloorBase::World)
            .for_each(|floor| floor.height *= scale);
        if let Some(attraction) = self.attraction.as_mut().filter(|attraction| attraction.node.is_none()) {
            (attraction.point, attraction.is_fitted) = (attraction.point * scale, true);
        }
    }
}

impl EffectSpec {
    /// The same for a target that is `scale` times the usual size, if it fits its target.
    pub fn fitted(self: &Rc<Self>, scale: f32) -> Rc<Self> {
        if !self.fits_target {
            return Rc::clone(self);
        }
        let mut spec = Self::clone(self);
        spec.field.noise_scale /= scale;
        spec.field.noise_offset *= scale;
        if let PatternSpec::Point(point) = &mut spec.field.pattern {
            *point *= scale;
        }
        for layer in &mut spec.layers {
            layer.dot_size *= scale;
            layer.motion.scale(scale, 1.0);
        }
        let has_shards = spec.shards.is_some();
        if let Some(motion) = &mut spec.chunks {
            // Rigid bodies under scaled gravity would float. Slower speeds keep the shape of their flights instead.
            motion.scale(scale, if has_shards && motion.lands_on_level() { scale.sqrt() } else { 1.0 });
        }
        spec.morph.turbulence *= scale;
        if let Some(light) = &mut spec.cues.light {
            (light.range, light.energy) = (light.range * scale, light.energy * scale);
        }
        Rc::new(spec)
    }

    pub fn cuts_surface(&self) -> bool {
        matches!(self.surface, SurfaceSpec::Cut { .. })
    }

    pub fn filaments(&self) -> Option<&FilamentSpec> {
        if let SurfaceSpec::Cut { filaments, .. } = &self.surface { filaments.as_deref() } else { None }
    }

    pub fn warp(&self) -> Option<Warp> {
        if let SurfaceSpec::Cut { warp, .. } = self.surface { warp } else { None }
    }

    /// The same for a part that only volumes cut. It has no front to melt at, and one edge runs across parts of all sizes.
    pub fn for_volumes(mut self) -> Self {
        (self.fits_target, self.cues) = (false, CueSpec::default());
        if let SurfaceSpec::Cut { warp, .. } = &mut self.surface {
            *warp = None;
        }
        self
    }

    /// The same with nothing but a cut, as what a sight line opens differs from view to view.
    pub fn for_sight_lines(self) -> Self {
        let surface = SurfaceSpec::Cut { reveal: None, filaments: None, warp: None };
        Self { surface, layers: Vec::new(), chunks: None, shards: None, ..self }
    }

    /// The share of the surface that streams as filaments; 0 without them.
    pub fn trail(&self) -> f32 {
        self.filaments().map_or(0.0, |filaments| filaments.trail)
    }

    /// The material that the cut exposes.
    pub fn reveal(&self) -> Option<&Gd<Material>> {
        if let SurfaceSpec::Cut { reveal, .. } = &self.surface { reveal.as_ref() } else { None }
    }

    pub fn without_reveal(mut self) -> Self {
        if let SurfaceSpec::Cut { reveal, .. } = &mut self.surface {
            *reveal = None;
        }
        self
    }

    /// Every way in which its dots and chunks move.
    pub fn motions(&self) -> impl Iterator<Item = &MotionSpec> {
        self.layers.iter().map(|layer| &layer.motion).chain(&self.chunks)
    }

    /// Whether dots and chunks that were made for `other` can carry on under this.
    pub fn has_same_layers(&self, other: &Self) -> bool {
        let are_alike = |(a, b): (&LayerSpec, &LayerSpec)| {
            (a.dot_size, a.max_points, &a.look, a.motion.lifetime)
                == (b.dot_size, b.max_points, &b.look, b.motion.lifetime)
        };
        let outline = |spec: &Self| (spec.cuts_surface(), spec.chunks.is_some(), spec.layers.len());
        outline(self) == outline(other)
            && self.warp() == other.warp()
            && self.shards == other.shards
            && self.layers.iter().zip(&other.layers).all(are_alike)
    }
}
