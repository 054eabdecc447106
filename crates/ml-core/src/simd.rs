//! The instruction set that the kernels use.
//!
//! It is the processor's best. A benchmark or a test may [`limit`] it, to see what another processor would do.

use std::sync::atomic::{AtomicU8, Ordering};

use pulp::Arch;

/// A family of vector instructions, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum InstructionSet {
    /// What every processor of the architecture has.
    Baseline,
    /// Up to 256 bits: AVX2 with FMA, or Neon.
    Avx2,
    /// 512 bits.
    Avx512,
}

static WIDEST: AtomicU8 = AtomicU8::new(InstructionSet::Avx512 as u8);

/// Keeps the kernels of the whole process to `widest`. Call it before any fit. The factorisations, which are faer's,
/// choose for themselves.
///
/// ```
/// use ml_core::simd::{self, InstructionSet};
///
/// let best = simd::in_use();
/// for widest in [InstructionSet::Baseline, InstructionSet::Avx2, InstructionSet::Avx512] {
///     simd::limit(widest);
///     assert_eq!(simd::in_use(), widest.min(best));
/// }
/// ```
pub fn limit(widest: InstructionSet) {
    WIDEST.store(widest as u8, Ordering::Relaxed);
}

/// The instruction set that the kernels use now.
pub fn in_use() -> InstructionSet {
    match dispatch::arch() {
        Arch::Scalar => InstructionSet::Baseline,
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => InstructionSet::Avx512,
        _ => InstructionSet::Avx2,
    }
}

#[inline]
fn allows(set: InstructionSet) -> bool {
    WIDEST.load(Ordering::Relaxed) >= set as u8
}

pub(crate) mod dispatch {
    use super::{Arch, InstructionSet, allows};

    /// The widest instruction set that the processor has and the limit allows.
    #[inline]
    pub fn arch() -> Arch {
        if allows(InstructionSet::Avx512) { Arch::new() } else { limited_arch() }
    }

    #[cold]
    fn limited_arch() -> Arch {
        #[cfg(target_arch = "x86_64")]
        return avx2().map_or(Arch::Scalar, Arch::V3);
        #[cfg(not(target_arch = "x86_64"))]
        if allows(InstructionSet::Avx2) { Arch::new() } else { Arch::Scalar }
    }

    /// AVX2, if the processor has it and the limit allows it.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub fn avx2() -> Option<pulp::x86::V3> {
        if allows(InstructionSet::Avx2) { pulp::x86::V3::try_new() } else { None }
    }
}
