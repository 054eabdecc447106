//! Charts as SVG text.

mod axis;
mod bars;
mod beeswarm;
mod chart;
mod elements;
mod waterfall;

pub(crate) use axis::Axis;
pub(crate) use bars::{Bar, BarStyle, bar_chart};
pub(crate) use beeswarm::{Swarm, swarm_chart};
pub(crate) use chart::{Chart, Point};
pub(crate) use waterfall::waterfall_chart;
