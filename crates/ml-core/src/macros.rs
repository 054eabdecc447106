//! Methods that every learner and model would otherwise spell out. For the `ml` crates only.

/// Chained setters, each for the field of its name; after `in part;`, for the fields of `self.part`.
#[doc(hidden)]
#[macro_export]
macro_rules! setters {
    (in $part:ident; $($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$part.$name = $name.into();
            self
        }
    )*};
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $name.into();
            self
        }
    )*};
}

/// The methods of `Predict` or `Transform` that only lend a field, as `method: path.to.field`.
#[doc(hidden)]
#[macro_export]
macro_rules! accessors {
    (@one output $($field:ident).+) => {
        fn output(&self) -> &$crate::Output {
            &self.$($field).+
        }
    };
    (@one report $($field:ident).+) => {
        fn report(&self) -> Option<&$crate::FitReport> {
            Some(&self.$($field).+)
        }
    };
    (@one $schema:ident $($field:ident).+) => {
        fn $schema(&self) -> &$crate::Schema {
            &self.$($field).+
        }
    };
    ($($method:ident: $($field:ident).+),+ $(,)?) => {
        $($crate::accessors!(@one $method $($field).+);)+
    };
}
