//! The engine's mathematical types to glam's, and back.

use dissolve_core::albedo::to_linear;
use glam::{Affine3A, IVec3, Mat3, Vec2, Vec3, Vec4};
use godot::classes::RenderingServer;
use godot::prelude::*;

/// A value that the core has its own type for.
pub trait ToCore {
    type Core;
    fn to_core(self) -> Self::Core;
}

/// A value that the engine has its own type for.
pub trait ToEngine {
    type Engine;
    fn to_engine(self) -> Self::Engine;
}

macro_rules! convert {
    ($($engine:ty => $core:ty: |$a:ident| $to_core:expr, |$b:ident| $to_engine:expr;)*) => {$(
        impl ToCore for $engine {
            type Core = $core;
            fn to_core(self) -> $core {
                let $a = self;
                $to_core
            }
        }

        impl ToEngine for $core {
            type Engine = $engine;
            fn to_engine(self) -> $engine {
                let $b = self;
                $to_engine
            }
        }
    )*};
}

convert! {
    Vector2 => Vec2: |v| Vec2::new(v.x, v.y), |v| Vector2::new(v.x, v.y);
    Vector3 => Vec3: |v| Vec3::new(v.x, v.y, v.z), |v| Vector3::new(v.x, v.y, v.z);
    Vector3i => IVec3: |v| IVec3::new(v.x, v.y, v.z), |v| Vector3i::new(v.x, v.y, v.z);
    Vector4 => Vec4: |v| Vec4::new(v.x, v.y, v.z, v.w), |v| Vector4::new(v.x, v.y, v.z, v.w);
    Basis => Mat3:
        |b| Mat3::from_cols(b.col_a().to_core(), b.col_b().to_core(), b.col_c().to_core()),
        |m| Basis::from_cols(m.x_axis.to_engine(), m.y_axis.to_engine(), m.z_axis.to_engine());
    Transform3D => Affine3A:
        |t| Affine3A::from_mat3_translation(t.basis.to_core(), t.origin.to_core()),
        |a| Transform3D::new(Mat3::from(a.matrix3).to_engine(), Vec3::from(a.translation).to_engine());
}

impl ToCore for Color {
    type Core = Vec4;
    fn to_core(self) -> Vec4 {
        Vec4::new(self.r, self.g, self.b, self.a)
    }
}

/// An sRGB colour in linear light. Channels above 1 scale the rest.
pub fn linear(color: Color) -> Vec3 {
    let srgb = color.to_core().truncate();
    let brightness = srgb.max_element().max(1.0);
    to_linear(srgb / brightness) * brightness
}

/// An opaque colour.
pub fn color(srgb: Vec3) -> Color {
    Color::from_rgb(srgb.x, srgb.y, srgb.z)
}

/// Whether shaders work in sRGB, as in the Compatibility renderer, and not in linear light.
pub fn shades_in_srgb() -> bool {
    RenderingServer::singleton().get_current_rendering_method() == "gl_compatibility"
}
