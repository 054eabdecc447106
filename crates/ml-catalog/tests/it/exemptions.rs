//! The one table of what the conformance suite runs besides the defaults, and of what it excuses.

use ml_core::conformance::Check::{self, *};

/// Settings that take another path through a learner, checked as well as its defaults.
pub(crate) const VARIANTS: &[&str] = &[
    "impute:strategy=mean",
    "impute:strategy=mode",
    "logistic:penalty=none",
    "logistic:solver=newton",
    "logistic:solver=lbfgs",
    "tree:criterion=entropy,splits=multiway",
];

const PENALTY_HAS_UNITS: &str = "the penalty is on the coefficients, which have the units of their columns";
const KEEPS_UNITS: &str = "numeric columns pass through in their own units";

/// A spec, or a name followed by `*` for all its variants; the checks that it fails; and why that is right.
pub(crate) const EXEMPTIONS: &[(&str, &[Check], &str)] = &[
    ("baseline", &[Learns], "it ignores the features"),
    ("ridge", &[Scale], PENALTY_HAS_UNITS),
    ("logistic", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:solver=newton", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:solver=lbfgs", &[Scale], PENALTY_HAS_UNITS),
    ("impute*", &[Shift, Scale], KEEPS_UNITS),
    ("one-hot*", &[Shift, Scale], KEEPS_UNITS),
];
