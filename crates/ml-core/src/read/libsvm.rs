//! LIBSVM files: a label, then `index:value` for each entry that is not 0.

use std::collections::HashMap;

use super::notes::Notes;
use super::source::{Slab, malformed};
use super::{Kind, Reader};
use crate::text::quoted;
use crate::{Features, Result, Schema, Table};

const LABEL: &str = "label";

/// Whether the lines at the `start` of a file are labels with entries.
pub(super) fn recognises(start: &str) -> bool {
    let lines = || start.split(['\n', '\r']).map(content).filter(|line| !line.is_empty());
    let is_entry = |token: &str| {
        token.split_once(':').is_some_and(|(index, _)| index == "qid" || index.parse::<i128>().is_ok())
    };
    // Damage further down is for the parser to report.
    let first = lines().position(|line| line.split_whitespace().nth(1).is_some());
    first.is_some_and(|first| {
        lines().take(first + 1).all(|line| {
            let mut tokens = line.split_whitespace();
            tokens.next().is_some_and(|label| label.split(',').all(|l| l.parse::<f64>().is_ok()))
                && tokens.next().is_none_or(is_entry)
        })
    })
}

fn content(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

pub(super) struct Libsvm<'a> {
    slab: Slab<'a>,
    reader: Reader,
    /// With a model, the position of each index that it knows.
    positions: Option<HashMap<u32, u32>>,
    notes: Notes,
}

impl<'a> Libsvm<'a> {
    pub(super) fn open(slab: Slab<'a>, reader: &Reader) -> Result<Self> {
        let index = |name: &str| {
            name.strip_prefix('c').and_then(|index| index.parse().ok()).ok_or_else(|| {
                malformed(format!(
                    "the model needs column {}, but LIBSVM files have only c1, c2, …; give CSV or ARFF",
                    quoted(name)
                ))
            })
        };
        let positions = reader.model.as_ref().map(|model| {
            model.names().zip(0..).map(|(name, j)| Ok((index(&name)?, j))).collect::<Result<_>>()
        });
        Ok(Self { slab, reader: reader.clone(), positions: positions.transpose()?, notes: Notes::default() })
    }

    /// The rest of the file or its next slab, and whether there may be more.
    ///
    /// The column of index `k` is called `ck`, so a model finds its columns whichever index a file starts at.
    pub(super) fn read(&mut self, all: bool) -> Result<(Table, bool)> {
        let (mut offsets, mut entries) = (vec![0], (Vec::<u32>::new(), Vec::<f64>::new()));
        let (limits, positions, notes) = (self.slab.limits, &self.positions, &mut self.notes);
        let (mut row, mut lowest, mut highest): (Vec<(u32, f64)>, _, _) = (Vec::new(), 1, 0);
        let mut visit = |line: &str, number: usize| {
            let mut tokens = content(line).split_whitespace();
            let Some(label) = tokens.next() else { return Ok(true) };
            let label = value(label)
                .ok_or_else(|| malformed(format!("the label is {}; it must be one number", quoted(label))))?;
            for token in tokens.filter(|token| !token.starts_with("qid:")) {
                let entry =
                    token.split_once(':').and_then(|(index, text)| Some((index.parse().ok()?, value(text)?)));
                let (index, value) = entry
                    .ok_or_else(|| malformed(format!("{} is no entry; write index:value", quoted(token))))?;
                row.push((limits.check_index(index)?, value));
            }
            row.sort_unstable_by_key(|&(index, _)| index);
            if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(malformed(format!("index {} comes twice; give it once", pair[0].0)));
            }
            if let Some(positions) = positions {
                row.retain_mut(|(index, _)| {
                    let position = positions.get(index).map(|&position| *index = position);
                    if position.is_none() {
                        let advice = if *index == 0 { "; it was fitted on indices from 1, so check the base" } else { "" };
                        notes.add("index", usize::from(*index == 0), format!("ignored indices that the model does not use, such as {index} on line {number}{advice}"));
                    }
                    position.is_some()
                });
                row.sort_unstable_by_key(|&(position, _)| position);
            }
            row.iter().for_each(|&(index, _)| (lowest, highest) = (index.min(lowest), index.max(highest)));
            // The label goes last, and gets its position once the width is known.
            entries.extend(row.drain(..).chain([(u32::MAX, label)]));
            offsets.push(entries.0.len());
            Ok(true)
        };
        let mut more = self.slab.take_lines(&mut visit)?;
        while more && all {
            more = self.slab.take_lines(&mut visit)?;
        }

        let mut names: Vec<String> = match &self.reader.model {
            Some(model) => model.names().map(Into::into).collect(),
            None => (lowest..=highest).map(|index| format!("c{index}")).collect(),
        };
        let (base, last) = (if self.positions.is_some() { 0 } else { lowest }, names.len() as u32);
        let (mut columns, values): (Vec<u32>, Vec<f64>) = entries;
        columns.iter_mut().for_each(|index| *index = if *index == u32::MAX { last } else { *index - base });
        names.push(LABEL.to_owned());
        let features = Features::from_owned_csr(offsets, columns, values, names.len())?
            .with_schema(Schema::numeric(names)?)?;
        let mut reader = self.reader.clone();
        if reader.model.as_ref().is_some_and(Schema::is_anonymous) {
            reader.named.entry(LABEL.to_owned()).or_insert((Kind::Skipped, None));
        }
        Ok((reader.apply(features)?.with_notes(std::mem::take(&mut self.notes.fresh)), more))
    }
}

fn value(text: &str) -> Option<f64> {
    if text == "?" { Some(f64::NAN) } else { fast_float2::parse(text).ok() }
}
