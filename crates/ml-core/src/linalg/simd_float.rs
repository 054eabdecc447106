//! The element types of the SIMD kernels.

use pulp::Simd;

use super::Pairing;
use super::elementary::{exp_of_negative, exp_of_negative_f32};

/// `f32` or `f64`, with its vector operations. They are for use inside a dispatch.
pub trait SimdFloat: Copy + Default + Into<f64> + Send + Sync + 'static {
    /// A register of such values.
    type Vector<S: Simd>: Copy;

    /// The nearest value.
    fn from_f64(value: f64) -> Self;

    /// e to the power of minus this value, which is above −1.
    fn exp_of_negative(self) -> Self;

    /// The whole vectors at the start of `values`.
    fn vectors<S: Simd>(values: &[Self]) -> &[Self::Vector<S>];

    /// As [`vectors`](Self::vectors), to change.
    fn vectors_mut<S: Simd>(values: &mut [Self]) -> &mut [Self::Vector<S>];

    /// This value in every lane.
    fn splat<S: Simd>(self, simd: S) -> Self::Vector<S>;

    /// a · b + c, fused where the processor can.
    fn mul_add<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;

    /// [`Pairing::extend`] in each lane of `[total, a, b]`.
    fn extend<S: Simd>(simd: S, pairing: Pairing, operands: [Self::Vector<S>; 3]) -> Self::Vector<S>;
}

macro_rules! simd_float {
    ($float:ty, $vector:ident, $exp_of_negative:expr; $view:ident $view_mut:ident $splat:ident $fma:ident $add:ident $sub:ident $abs:ident $max:ident) => {
        impl SimdFloat for $float {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn exp_of_negative(self) -> Self {
                $exp_of_negative(self)
            }

            #[inline(always)]
            fn vectors<S: Simd>(values: &[Self]) -> &[S::$vector] {
                S::$view(values).0
            }

            #[inline(always)]
            fn vectors_mut<S: Simd>(values: &mut [Self]) -> &mut [S::$vector] {
                S::$view_mut(values).0
            }

            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> S::$vector {
                simd.$splat(self)
            }

            #[inline(always)]
            fn mul_add<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$fma(a, b, c)
            }

            #[inline(always)]
            fn extend<S: Simd>(simd: S, pairing: Pairing, [total, a, b]: [S::$vector; 3]) -> S::$vector {
                let difference = simd.$sub(b, a);
                match pairing {
                    Pairing::Dot => simd.$fma(a, b, total),
                    Pairing::SquaredDifference => simd.$fma(difference, difference, total),
                    Pairing::AbsoluteDifference => simd.$add(total, simd.$abs(difference)),
                    Pairing::LargestDifference => simd.$max(total, simd.$abs(difference)),
                }
            }
        }
    };
}
simd_float!(f32, f32s, exp_of_negative_f32; as_simd_f32s as_mut_simd_f32s splat_f32s mul_add_e_f32s add_f32s sub_f32s abs_f32s max_f32s);
simd_float!(f64, f64s, exp_of_negative; as_simd_f64s as_mut_simd_f64s splat_f64s mul_add_e_f64s add_f64s sub_f64s abs_f64s max_f64s);
