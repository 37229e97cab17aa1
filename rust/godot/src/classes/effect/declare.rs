//! Turns one list of settings into a resource's properties and their checks.

use godot::prelude::*;

use crate::engine::convert::ToCore;

/// No vector or colour channel is larger than this.
const HUGE: f32 = 1e5;

/// A type that a setting can have.
pub trait Setting: Clone {
    /// The nearest value within `range`, or `None` if it is no number.
    fn checked(self, _range: (f64, f64)) -> Option<Self> {
        Some(self)
    }
}

impl Setting for f64 {
    fn checked(self, (low, high): (f64, f64)) -> Option<Self> {
        (self.is_finite() || self == high).then(|| self.clamp(low, high))
    }
}

impl Setting for i64 {
    fn checked(self, (low, high): (f64, f64)) -> Option<Self> {
        Some(self.clamp(low as i64, high as i64))
    }
}

impl Setting for Vector3 {
    fn checked(self, _: (f64, f64)) -> Option<Self> {
        self.is_finite().then(|| self.clamp(Vector3::splat(-HUGE), Vector3::splat(HUGE)))
    }
}

impl Setting for Color {
    fn checked(self, _: (f64, f64)) -> Option<Self> {
        self.to_core().is_finite().then(|| self.clamp(Color::TRANSPARENT_BLACK, Color::WHITE * 64.0))
    }
}

impl Setting for bool {}
impl Setting for NodePath {}
impl Setting for StringName {}
impl<T: godot::meta::Element> Setting for Array<T> {}
impl<T: GodotClass> Setting for Option<Gd<T>> {}

/// Stores `value` in `slot`, clamped. A value that is not a number is reported and ignored.
pub fn assign<T: Setting + std::fmt::Debug>(
    slot: &mut T,
    value: T,
    range: (f64, f64),
    name: impl FnOnce() -> String,
) {
    match value.clone().checked(range) {
        Some(value) => *slot = value,
        None => crate::engine::report::error(format!(
            "{} cannot be {value:?}, which is not finite; it keeps its value.",
            name()
        )),
    }
}

/// Takes a class with its own settings, the layer's, and more of its own, each in braces. A setting is
/// `name: [Type] = default, within low, high, if |settings| applies;`.
macro_rules! declare_resource {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident { $($before:tt)* } { $($layer:tt)* } { $($after:tt)* }
    ) => {
        declare_resource!(@class $(#[$($class_attribute)*])* $class $($before)* $($layer)* $($after)*);
        declare_resource!(@layer $class $($layer)*);
    };

    (@layer $class:ident $(
        $(#[$($attribute:tt)*])*
        $name:ident: [$($type:tt)*] = $default:expr $(, within $low:expr, $high:expr)? $(, if $applies:expr)?;
    )*) => {
        impl $class {
            pub(super) fn layer_settings(&self) -> LayerSettings {
                LayerSettings { $($name: Clone::clone(&self.$name),)* }
            }
        }
    };

    (@class $(#[$($class_attribute:tt)*])* $class:ident $(
        $(#[$($attribute:tt)*])*
        $name:ident: [$($type:tt)*] = $default:expr $(, within $low:expr, $high:expr)? $(, if $applies:expr)?;
    )*) => {pastey::paste! {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(base = Resource, init, tool)]
        pub struct $class {
            base: Base<Resource>,
            $(
                $(#[$($attribute)*])*
                #[var(set = [<set_ $name>])]
                #[init(val = $default)]
                $name: $($type)*,
            )*
        }

        #[godot_api]
        impl $class {$(
            #[func]
            pub fn [<set_ $name>](&mut self, value: $($type)*) {
                let range = [$(($low, $high),)? (f64::MIN, f64::MAX)][0];
                self.edit(|this, owner| {
                    declare::assign(&mut this.$name, value, range, || format!("{} of {}", stringify!($name), owner()));
                });
            }
        )*}

        #[godot_api]
        impl IResource for $class {
            fn on_validate_property(&self, property: &mut godot::register::info::PropertyInfo) {
                if self.idle_settings().iter().any(|&name| property.property_name == name) {
                    property.usage = godot::register::info::PropertyUsageFlags::STORAGE;
                }
            }
        }

        impl $class {
            /// The settings that make no difference, given the others.
            fn idle_settings(&self) -> Vec<&'static str> {
                let conditions: &[(&str, fn(&Self) -> bool)] = &[$($((stringify!($name), $applies),)?)*];
                conditions.iter().filter(|(_, applies)| !applies(self)).map(|(name, _)| *name).collect()
            }

            /// Applies one setter, then tells listeners and the inspector. `change` gets the resource's name for errors.
            fn edit(&mut self, change: impl FnOnce(&mut Self, &dyn Fn() -> String)) {
                let (idle, this) = (self.idle_settings(), self.to_gd().upcast::<Resource>());
                change(self, &|| crate::engine::report::resource_name(&this));
                // Rebuilding the inspector would end a drag, so it is done only when its rows change.
                if idle != self.idle_settings() {
                    self.base_mut().notify_property_list_changed();
                }
                self.base_mut().emit_changed();
            }
        }
    }};
}

pub(super) use declare_resource;
