//! The calendar parts of dates.

mod evidence;
mod graph;
mod partitioned;
mod parts;

use evidence::{DatedRow, Variable};
use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::CalendarPlace;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Column, Context, Dataset, Features, Fit, Labels, Origin, OwnedFeatures, Persist, Result,
    Schema, Transform, matrix_bytes,
};
use parts::{Cycle, Part};

use crate::join::{Source, join};
use crate::step::{admit, aligned, any_table};

/// Sines that differ by less than this are of the same angle, or of its mirror image.
const ROUNDING: f64 = 1e-12;

/// Adds after each column of dates its year, month, day of the year, day of the month, weekday (1 is Monday), hour and
/// time of day.
///
/// The count of days stays, and other columns pass through. A part that is constant in the training rows is left out,
/// and the parts of a missing date are missing.
///
/// ```
/// use ml_core::read::Reader;
/// use ml_preprocess::{DateParts, prelude::*};
///
/// let table = Reader::new().read_bytes(b"sold,price\n2024-02-29,5\n2024-03-29,7\n")?;
/// let model = DateParts::new().fit(&table.dataset("price")?)?;
/// assert!(model.output_schema().names().eq(["sold", "sold_month", "sold_day_of_year", "sold_weekday"]));
/// assert_eq!(model.transform(table.features())?.to_matrix().row(0), [19782.0, 2.0, 60.0, 4.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct DateParts {
    /// Whether to write a sine and a cosine for the place in the year, the month and the day, and a 0/1 column for each
    /// weekday. December is then next to January, as linear models, networks and distances need.
    #[setting(default = false)]
    cyclic: bool,
    /// Leave out the parts of a year, month, week or day unless the training dates span this many of them.
    ///
    /// Within one cycle a season cannot be told from a trend. Above 0 the year itself, which never comes again, is left
    /// out too.
    #[setting(default = 0.0, range = non_negative())]
    min_cycles: f64,
    /// Whether to leave out the parts of a cycle unless the target, less its linear trend, follows it at a significance
    /// level of 0.002.
    #[setting(default = false)]
    select: bool,
}

impl DateParts {
    /// Every part that varies, as a plain number.
    pub fn new() -> Self {
        Self::default()
    }

    fn parts_of(&self, data: &Dataset, j: usize) -> Result<Vec<Part>> {
        let rows = DatedRow::all(&data.features().column(j));
        self.choose(&rows, rows.len(), || {
            let present = data.labels().map_or(Vec::new(), Labels::present_codes);
            let Some(variables) = Variable::all(data, &present) else { return Ok(Cycle::ALL.to_vec()) };
            let moments = evidence::moments(&variables, data, &rows);
            evidence::followed(variables, moments, |pass| Ok(pass.sums(data, &rows)))
        })
    }

    /// The parts of `count` dates, of whose cycles the target has `followed` some. The `rows` may be just a few that span
    /// them all, and in which the same parts vary.
    fn choose(
        &self,
        rows: &[DatedRow],
        count: usize,
        followed: impl FnOnce() -> Result<Vec<Cycle>>,
    ) -> Result<Vec<Part>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let earliest = rows.iter().map(|own| own.days).fold(f64::INFINITY, f64::min);
        let latest = rows.iter().map(|own| own.days).fold(f64::NEG_INFINITY, f64::max);
        // The last row stands for a stretch of time too, so that 24 monthly rows span two years.
        let span = (latest - earliest) * (1.0 + 1.0 / count.saturating_sub(1).max(1) as f64);
        let is_spanned = |cycle: &Cycle| (span / cycle.days() * 100.0).round() >= self.min_cycles * 100.0;
        let mut cycles: Vec<Cycle> = Cycle::ALL.into_iter().filter(is_spanned).collect();
        if self.select && !cycles.is_empty() {
            let followed = followed()?;
            cycles.retain(|cycle| followed.contains(cycle));
        }
        let year = (self.min_cycles == 0.0).then_some(Part::Year);
        let parts = year.into_iter().chain(cycles.iter().flat_map(|cycle| cycle.parts(self.cyclic)));
        Ok(parts.filter(|&part| first_change(rows, part).is_some()).collect())
    }
}

/// The first of the `rows` in which `part` differs from the very first.
fn first_change(rows: &[DatedRow], part: Part) -> Option<&DatedRow> {
    let value = part.value(&rows.first()?.place);
    rows.iter().find(|own| (part.value(&own.place) - value).abs() > ROUNDING)
}

/// Each column of dates with each of the parts that it gets.
fn all_parts(input: &Schema, parts_of: impl Fn(usize) -> Result<Vec<Part>>) -> Result<Vec<(usize, Part)>> {
    let mut parts = Vec::new();
    for j in (0..input.n_columns()).filter(|&j| input.holds_dates(j)) {
        parts.extend(parts_of(j)?.into_iter().map(|part| (j, part)));
    }
    Ok(parts)
}

impl Fit for DateParts {
    type Model = DatePartsModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<DatePartsModel> {
        self.check_ranges()?;
        let data = admit("date-parts", self, data)?;
        let input = data.features().schema().clone();
        let parts = all_parts(&input, |j| self.parts_of(&data, j))?;
        if !parts.is_empty() {
            let bytes = matrix_bytes(data.n_rows(), parts.len());
            context.reserve_step_output("the parts of the dates", bytes, "use fewer rows or date columns")?;
        }
        DatePartsModel::new(input, parts)
    }

    fn capabilities(&self) -> Capabilities {
        any_table().sparse(true).text(true)
    }
}

/// A fitted [`DateParts`].
#[derive(Clone, Debug, PartialEq)]
pub struct DatePartsModel {
    input: Schema,
    output: Schema,
    /// Each added column with the index of its date column, in the order of those.
    parts: Vec<(usize, Part)>,
    /// One for each output column, unless there are no parts. Table 0 is the input, and table 1 the parts.
    sources: Vec<Source>,
}

impl DatePartsModel {
    fn new(input: Schema, parts: Vec<(usize, Part)>) -> Result<Self> {
        if parts.is_empty() {
            return Ok(Self { output: input.clone(), input, parts, sources: Vec::new() });
        }
        let mut columns = Vec::new();
        let mut sources = Vec::new();
        let mut pending = parts.iter().enumerate().peekable();
        for j in 0..input.n_columns() {
            columns.push(input.column(j));
            sources.push(Source { table: 0, column: j });
            while let Some((k, (_, part))) = pending.next_if(|(_, (date, _))| *date == j) {
                columns.push(Column::numeric(part.name(&input.name(j))));
                sources.push(Source { table: 1, column: k });
            }
        }
        Ok(Self { output: Schema::derived(columns)?, input, parts, sources })
    }
}

impl Transform for DatePartsModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        if self.parts.is_empty() {
            return Ok(x);
        }
        let added = x.builder().concat(self.parts.iter().map(|&(j, part)| graph::part_of(x.at(j), part)));
        Ok(x.builder().concat(self.sources.iter().map(|own| [x, added][own.table].at(own.column))))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, x)?;
        if self.parts.is_empty() {
            return Ok(x.to_owned_features());
        }
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for parts in self.parts.chunk_by(|a, b| a.0 == b.0) {
            let places: Vec<_> = x.column(parts[0].0).iter().map(|&days| CalendarPlace::of(days)).collect();
            for (_, part) in parts {
                columns.push(
                    places.iter().map(|place| place.map_or(f64::NAN, |own| part.value(&own))).collect(),
                );
            }
        }
        let added = Features::from_columns(x.n_rows(), columns)?;
        join(&[x, added], &self.sources, &self.output)
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        if self.parts.is_empty() {
            return Some((0..self.input.n_columns()).map(Origin::column).collect());
        }
        let origin = |source: &Source| match source.table {
            0 => Origin::column(source.column),
            _ => Origin::indicator(self.parts[source.column].0),
        };
        Some(self.sources.iter().map(origin).collect())
    }
}

impl Persist for DatePartsModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.input, &self.parts))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, parts): (Schema, Vec<(usize, Part)>) = node.decode(Self::KIND, 1)?;
        let suits =
            |&(j, part): &(usize, Part)| j < input.n_columns() && input.holds_dates(j) && part.is_sound();
        // `Schema::derived` takes time that grows with the square of the repeats of a name.
        let are_distinct = |own: &[(usize, Part)]| (1..own.len()).all(|k| !own[..k].contains(&own[k]));
        require(
            parts.iter().all(suits)
                && parts.is_sorted_by_key(|&(j, _)| j)
                && parts.chunk_by(|a, b| a.0 == b.0).all(are_distinct),
            "the parts do not suit the columns",
        )?;
        Self::new(input, parts)
    }
}

impl Describe for DatePartsModel {
    const KIND: &'static str = "date-parts";

    fn describe(&self) -> Description {
        let names: Vec<String> = self.parts.iter().map(|&(j, part)| part.name(&self.input.name(j))).collect();
        describe_step(self, json!({ "parts": names }))
    }
}
