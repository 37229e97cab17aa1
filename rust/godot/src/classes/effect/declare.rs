//! Turns one list of settings into the resource's properties, their checks, and a plain snapshot.

use glam::Vec3;
use godot::prelude::*;

use crate::convert::ToCore;

/// No vector or colour channel is larger than this.
const HUGE: f32 = 1e5;

/// A type that a setting can have.
pub trait Setting: Clone {
    /// Its form in [`super::Settings`].
    type Plain;

    fn plain(&self) -> Self::Plain;

    /// The nearest value within `range`, or `None` if it is no number.
    fn checked(self, _range: (f64, f64)) -> Option<Self> {
        Some(self)
    }
}

impl Setting for f64 {
    type Plain = f32;

    fn plain(&self) -> f32 {
        *self as f32
    }

    fn checked(self, (low, high): (f64, f64)) -> Option<Self> {
        (self.is_finite() || self == high).then(|| self.clamp(low, high))
    }
}

impl Setting for i64 {
    type Plain = i64;

    fn plain(&self) -> i64 {
        *self
    }

    fn checked(self, (low, high): (f64, f64)) -> Option<Self> {
        Some(self.clamp(low as i64, high as i64))
    }
}

impl Setting for Vector3 {
    type Plain = Vec3;

    fn plain(&self) -> Vec3 {
        self.to_core()
    }

    fn checked(self, _: (f64, f64)) -> Option<Self> {
        self.is_finite().then(|| self.clamp(Vector3::splat(-HUGE), Vector3::splat(HUGE)))
    }
}

impl Setting for Color {
    type Plain = Color;

    fn plain(&self) -> Color {
        *self
    }

    fn checked(self, _: (f64, f64)) -> Option<Self> {
        self.to_core().is_finite().then(|| self.clamp(Color::TRANSPARENT_BLACK, Color::WHITE * 64.0))
    }
}

macro_rules! unchecked_settings {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Setting for $type {
            type Plain = Self;

            fn plain(&self) -> Self {
                self.clone()
            }
        }
    )*};
}

unchecked_settings!([] bool, [] NodePath, [T: GodotClass] Option<Gd<T>>);

/// Stores `value` in `slot`, clamped. A value that is not a number is reported and ignored.
pub fn assign<T: Setting + std::fmt::Debug>(
    slot: &mut T,
    value: T,
    range: (f64, f64),
    name: impl FnOnce() -> String,
) {
    match value.clone().checked(range) {
        Some(value) => *slot = value,
        None => crate::report::error(format!(
            "{} cannot be {value:?}, which is not finite; it keeps its value.",
            name()
        )),
    }
}

/// `name: Type = default, within low, high, if |settings| applies;`
macro_rules! declare_effect {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct DissolveEffect {$(
            $(#[$($attribute:tt)*])*
            $name:ident: [$($type:tt)*] = $default:expr $(, within $low:expr, $high:expr)? $(, if $applies:expr)?;
        )*}
    ) => {pastey::paste! {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(base = Resource, init, tool)]
        pub struct DissolveEffect {
            base: Base<Resource>,
            $(
                $(#[$($attribute)*])*
                #[var(set = [<set_ $name>])]
                #[init(val = $default)]
                $name: $($type)*,
            )*
        }

        /// An effect's values at one moment. Running effects hold these, so later edits do not reach them.
        #[derive(Clone, PartialEq)]
        pub struct Settings {
            $(pub $name: <$($type)* as Setting>::Plain,)*
        }

        #[godot_api]
        impl DissolveEffect {$(
            #[func]
            pub fn [<set_ $name>](&mut self, value: $($type)*) {
                let range = [$(($low, $high),)? (f64::MIN, f64::MAX)][0];
                self.edit(|effect, owner| {
                    declare::assign(&mut effect.$name, value, range, || format!("{} of {}", stringify!($name), owner()));
                });
            }
        )*}

        impl DissolveEffect {
            pub fn settings(&self) -> Settings {
                Settings { $($name: self.$name.plain(),)* }
            }

            /// The settings that make no difference, given the others.
            fn idle_settings(&self) -> Vec<&'static str> {
                let conditions: &[(&str, fn(&Self) -> bool)] = &[$($((stringify!($name), $applies),)?)*];
                conditions.iter().filter(|(_, applies)| !applies(self)).map(|(name, _)| *name).collect()
            }
        }
    }};
}

pub(super) use declare_effect;
