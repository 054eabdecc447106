//! Weka's ARFF files: declared attributes, then dense or sparse rows.

use std::borrow::Cow;
use std::collections::HashMap;

use super::categories::{ranked, spellings, tidy};
use super::date::by_pattern;
use super::source::{Slab, malformed};
use super::{Limits, Reader};
use crate::text::{counted, quoted, suggestion};
use crate::{Column, Error, Features, Result, Schema, Table};

/// Whether the `start` of a file declares a relation.
pub(super) fn recognises(start: &str) -> bool {
    let first =
        start.split(['\n', '\r']).map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    first.is_some_and(|line| keyword(line, "@relation").or(keyword(line, "@attribute")).is_some())
}

fn keyword<'t>(line: &'t str, word: &str) -> Option<&'t str> {
    line.split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word))
        .map(|(_, rest)| rest.trim())
}

enum Domain {
    Numeric,
    /// With its pattern.
    Date(String),
    /// With the index of each spelling, and that of the first declared, which sparse rows leave out.
    Nominal(HashMap<String, f64>, f64),
    /// With a code for each text so far.
    Text(HashMap<String, usize>),
}

pub(super) struct Arff<'a> {
    slab: Slab<'a>,
    reader: Reader,
    attributes: Vec<(Column, Domain)>,
}

impl<'a> Arff<'a> {
    pub(super) fn open(mut slab: Slab<'a>, reader: &Reader) -> Result<Self> {
        let (mut attributes, mut at_data, limits) = (Vec::new(), false, slab.limits);
        while !at_data {
            let more = slab.take_lines(|line, _| {
                if let Some(declaration) = keyword(line, "@attribute") {
                    attributes.push(attribute(declaration)?);
                    limits.check_columns(attributes.len())?;
                } else if keyword(line, "@data").is_some() {
                    at_data = true;
                } else if !(line.is_empty() || line.starts_with('%') || keyword(line, "@relation").is_some())
                {
                    return Err(malformed(format!(
                        "{} is neither @attribute nor @data; correct it",
                        quoted(line)
                    )));
                }
                Ok(!at_data)
            })?;
            if !more || (at_data && attributes.is_empty()) {
                return Err(malformed(
                    "the ARFF header is incomplete; it needs @attribute lines, then @data",
                ));
            }
        }
        Ok(Self { slab, reader: reader.clone(), attributes })
    }

    /// The rest of the file or its next slab, and whether there may be more. A sparse first row makes the table sparse.
    pub(super) fn read(&mut self, all: bool) -> Result<(Table, bool)> {
        let (attributes, limits) = (&mut self.attributes, self.slab.limits);
        let omitted = |(j, (_, domain)): (usize, &(Column, Domain))| match *domain {
            Domain::Nominal(_, first) if first != 0.0 => Some((j as u32, first)),
            Domain::Text(_) => Some((j as u32, f64::NAN)),
            _ => None,
        };
        let omitted: Vec<(u32, f64)> = attributes.iter().enumerate().filter_map(omitted).collect();
        let (mut sparse, mut n_rows, mut row) = (None, 0, Vec::new());
        let (mut dense, mut offsets) = (vec![Vec::new(); attributes.len()], vec![0]);
        let mut entries = (Vec::<u32>::new(), Vec::<f64>::new());
        let mut visit = |line: &str, _| {
            if line.is_empty() || line.starts_with('%') {
                return Ok(true);
            }
            match line.strip_prefix('{') {
                Some(rest) => sparse_row(rest, attributes, &omitted, limits, &mut row)?,
                None => dense_row(line, attributes, limits, &mut row)?,
            }
            n_rows += 1;
            if *sparse.get_or_insert(line.starts_with('{')) {
                entries.extend(row.drain(..));
                offsets.push(entries.0.len());
            } else {
                dense.iter_mut().for_each(|column| column.push(0.0));
                row.drain(..).for_each(|(j, value)| dense[j as usize][n_rows - 1] = value);
            }
            Ok(true)
        };
        let mut more = self.slab.take_lines(&mut visit)?;
        while more && all {
            more = self.slab.take_lines(&mut visit)?;
        }

        let (columns, ranks): (Vec<Column>, Vec<Vec<f64>>) = self.attributes.iter_mut().map(finished).unzip();
        let rank = |j: usize, value: &mut f64| {
            if !value.is_nan() && !ranks[j].is_empty() {
                *value = ranks[j][*value as usize];
            }
        };
        let features = if sparse == Some(true) {
            entries.0.iter().zip(&mut entries.1).for_each(|(&j, value)| rank(j as usize, value));
            Features::from_owned_csr(offsets, entries.0, entries.1, columns.len())?
        } else {
            dense
                .iter_mut()
                .enumerate()
                .for_each(|(j, column)| column.iter_mut().for_each(|value| rank(j, value)));
            Features::from_columns(n_rows, dense)?
        };
        Ok((self.reader.apply(features.with_schema(Schema::new(columns)?)?)?, more))
    }
}

/// The column and, for a string attribute, the category of each code. Its texts are forgotten.
fn finished((column, domain): &mut (Column, Domain)) -> (Column, Vec<f64>) {
    let Domain::Text(codes) = domain else { return (column.clone(), Vec::new()) };
    let mut texts = vec![String::new(); codes.len()];
    codes.drain().for_each(|(text, code)| texts[code] = tidy(&text));
    ranked(column.name(), &texts)
}

fn attribute(declaration: &str) -> Result<(Column, Domain)> {
    let mut rest = declaration;
    let name = tidy(&token(&mut rest, &[' ', '\t', '{'])?.unwrap_or(Cow::Borrowed("?")));
    if let Some(mut list) = rest.strip_prefix('{') {
        let mut declared = Vec::new();
        while !list.trim_start().starts_with('}') {
            declared.extend(token(&mut list, &[',', '}'])?.map(Cow::into_owned));
            list = list.strip_prefix(',').unwrap_or(list);
            if list.is_empty() {
                return Err(malformed("the list of values has no closing `}`; add it"));
            }
        }
        let (column, ranks) = ranked(&name, &spellings(declared.iter().map(String::as_str)));
        let first = ranks.first().copied().unwrap_or(f64::NAN);
        return Ok((column, Domain::Nominal(declared.into_iter().zip(ranks).collect(), first)));
    }
    let domain = match token(&mut rest, &[' ', '\t', '[', '(', '%'])?
        .unwrap_or_default()
        .to_ascii_lowercase()
        .as_str()
    {
        "numeric" | "real" | "integer" => Domain::Numeric,
        "string" => Domain::Text(HashMap::new()),
        "date" => {
            let pattern = token(&mut rest, &['%'])?.filter(|pattern| !pattern.is_empty());
            Domain::Date(pattern.map_or("yyyy-MM-dd'T'HH:mm:ss".to_owned(), Cow::into_owned))
        }
        other => {
            let (name, other) = (quoted(&name), quoted(other));
            return Err(malformed(format!(
                "attribute {name} has type {other}; use numeric, string, date or a list in braces"
            )));
        }
    };
    Ok((if matches!(domain, Domain::Date(_)) { Column::dates(name) } else { Column::numeric(name) }, domain))
}

/// Takes a quoted value, or a bare one up to one of `ends`, and the spaces after it. A bare `?` is `None`.
fn token<'t>(rest: &mut &'t str, ends: &[char]) -> Result<Option<Cow<'t, str>>> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (bare, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = after.trim_start();
        return Ok(Some(bare.trim_end()).filter(|&bare| bare != "?").map(Cow::Borrowed));
    };
    let (mut value, mut characters) = (String::new(), text[1..].chars());
    while let Some(c) = characters.next() {
        if c == quote {
            *rest = characters.as_str().trim_start();
            return Ok(Some(value.into()));
        }
        value.extend(match c {
            '\\' => characters.next().map(|c| {
                [('n', '\n'), ('r', '\r'), ('t', '\t')].iter().find(|e| e.0 == c).map_or(c, |e| e.1)
            }),
            _ => Some(c),
        });
    }
    Err(malformed("a quote is never closed; close it"))
}

fn value(cell: Option<Cow<str>>, (column, domain): &mut (Column, Domain), limits: Limits) -> Result<f64> {
    let Some(cell) = cell else { return Ok(f64::NAN) };
    limits.check_cell(cell.len())?;
    let refuse = |why: String| {
        malformed(format!("attribute {} holds {}, {why}", quoted(column.name()), quoted(&cell)))
    };
    match domain {
        Domain::Numeric => {
            fast_float2::parse(&*cell).map_err(|_| refuse("which is no number; write ? for a gap".into()))
        }
        Domain::Date(pattern) => by_pattern(&cell, pattern)
            .ok_or_else(|| refuse(format!("which is no date of the form {}; correct it", quoted(pattern)))),
        Domain::Nominal(indices, _) => indices.get(&*cell).copied().ok_or_else(|| {
            refuse(format!(
                "which it does not declare; {}",
                suggestion(&cell, column.categories().unwrap_or_default())
            ))
        }),
        Domain::Text(codes) => {
            let next = codes.len();
            Ok(*codes.entry(cell.to_string()).or_insert(next) as f64)
        }
    }
}

fn dense_row(
    mut rest: &str,
    attributes: &mut [(Column, Domain)],
    limits: Limits,
    row: &mut Vec<(u32, f64)>,
) -> Result<()> {
    let width = attributes.len();
    // Weka also takes spaces and tabs between values.
    let ends: &[char] = if width == 1 || rest.contains(',') { &[',', '%'] } else { &[' ', '\t', '%'] };
    for (attribute, j) in attributes.iter_mut().zip(0..) {
        if rest.is_empty() || rest.starts_with('%') {
            return Err(malformed(format!(
                "the row has {}, but there are {width} attributes; write ? for a gap",
                counted(j as usize, "value")
            )));
        }
        row.push((j, value(token(&mut rest, ends)?, attribute, limits)?));
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    end_of_row(rest)
}

fn sparse_row(
    mut rest: &str,
    attributes: &mut [(Column, Domain)],
    omitted: &[(u32, f64)],
    limits: Limits,
    row: &mut Vec<(u32, f64)>,
) -> Result<()> {
    let width = attributes.len();
    while !rest.trim_start().starts_with('}') {
        if rest.is_empty() {
            return Err(malformed("the sparse row has no closing `}`; add it"));
        }
        let index = token(&mut rest, &[' ', '\t', ',', '}'])?.unwrap_or_default();
        let j = index.parse::<u32>().ok().filter(|&j| (j as usize) < width);
        let j = j.ok_or_else(|| {
            malformed(format!("{} is no attribute index; use 0 to {}", quoted(&index), width - 1))
        })?;
        row.push((j, value(token(&mut rest, &[',', '}'])?, &mut attributes[j as usize], limits)?));
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    row.sort_by_key(|&(j, _)| j);
    if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(malformed(format!("index {} comes twice; give it once", pair[0].0)));
    }
    // The sort is stable, so a given value stays ahead of the one that stands in for it.
    row.extend(omitted);
    row.sort_by_key(|&(j, _)| j);
    row.dedup_by_key(|&mut (j, _)| j);
    end_of_row(rest.trim_start()[1..].trim_start_matches([' ', ',']))
}

fn end_of_row(rest: &str) -> Result<()> {
    match rest.trim_start().chars().next() {
        None | Some('%') => Ok(()),
        Some('{') => Err(Error::unsupported(
            "the row has a weight in braces; put weights in an attribute, and name it with `--weight`",
        )),
        _ => Err(malformed(format!(
            "{} follows the last attribute; remove it or declare it",
            quoted(rest.trim())
        ))),
    }
}
