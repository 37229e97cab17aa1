//! How an effect's dots and pivots are drawn.

use dissolve_core::dots::{Role, Style};

use crate::classes::Settings;

/// Dots are drawn no larger than this many times the size that an uncrowded effect's would be.
const MOST_SWELLING: f32 = 1.6;

/// How dots from a sample of `granted` are drawn.
pub fn dot_style(settings: &Settings, dot_size: f32, granted: usize) -> Style {
    let role = if settings.surface_enabled { Role::Debris } else { Role::Voxel };
    let crowding = (settings.max_points as f32 / granted as f32).sqrt();
    let shrink = if role == Role::Debris && settings.dot_size == 0.0 {
        (MOST_SWELLING / crowding).min(1.0)
    } else {
        1.0
    };
    Style {
        role,
        size: dot_size * settings.dot_scale * shrink,
        spin: settings.spin,
        askew: role == Role::Debris && settings.dot_mesh.is_none(),
    }
}

pub const PIVOT_STYLE: Style = Style { role: Role::Pivot, size: 1.0, spin: true, askew: false };
