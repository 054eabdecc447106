//! Choosing rows, and making new ones from the cells of others.

use ml_core::rand::seq::index;
use ml_core::{Column, Context, Features, Matrix, Result, Schema};

/// Made rows go to the model when they hold this many cells.
const BATCH_CELLS: usize = 1 << 18;

/// At most `count` rows of `x` in their order, drawn with `seed` if it has more.
pub fn sample_rows<'a>(x: &Features<'a>, count: usize, seed: u64) -> Result<Features<'a>> {
    if x.n_rows() <= count {
        return Ok(x.clone());
    }
    let mut rows = index::sample(&mut Context::new().with_seed(seed).rng(0), x.n_rows(), count).into_vec();
    rows.sort_unstable();
    x.select_rows(&rows)
}

/// The cells of a row that are not 0, sorted by column.
pub(crate) type Entries = Vec<(u32, f64)>;

/// One list of strings for each text column, which rows of different tables can share.
#[derive(Clone)]
pub(crate) struct Texts(Vec<(usize, Vec<String>)>);

impl Texts {
    pub(crate) fn new(schema: &Schema) -> Self {
        Self(schema.text_columns().map(|j| (j, Vec::new())).collect())
    }

    /// Row `i` of `x`, with its texts as indices into these lists.
    pub(crate) fn adopt(&mut self, x: &Features, i: usize) -> Entries {
        let mut row = vec![0.0; x.n_columns()];
        x.read_rows(i..i + 1, &mut row);
        for (j, texts) in &mut self.0 {
            let own = x.schema().dictionary(*j).and_then(|all| all.get(row[*j] as usize));
            row[*j] = match own {
                Some(text) if !row[*j].is_nan() => {
                    texts.iter().position(|known| known == text).unwrap_or_else(|| {
                        texts.push(text.clone());
                        texts.len() - 1
                    }) as f64
                }
                _ => f64::NAN,
            };
        }
        (0..).zip(row).filter(|&(_, value)| value != 0.0).collect()
    }

    /// `schema` with these lists.
    pub(crate) fn in_schema(self, schema: &Schema) -> Result<Schema> {
        if self.0.is_empty() {
            return Ok(schema.clone());
        }
        let mut columns: Vec<Column> = (0..schema.n_columns()).map(|j| schema.column(j)).collect();
        self.0.into_iter().for_each(|(j, texts)| columns[j] = Column::text(schema.name(j), texts));
        Schema::new(columns)
    }
}

/// Takes made rows one by one, and has them answered in batches of bounded size.
pub(crate) struct Batcher<F> {
    schema: Schema,
    is_sparse: bool,
    answer: F,
    /// Where each waiting row starts in `cells`, and where the last ends.
    offsets: Vec<usize>,
    columns: Vec<u32>,
    cells: Vec<f64>,
    answers: Vec<f64>,
}

impl<F: Fn(&Features) -> Result<Matrix>> Batcher<F> {
    pub(crate) fn new(schema: Schema, is_sparse: bool, answer: F) -> Self {
        Self {
            schema,
            is_sparse,
            answer,
            offsets: vec![0],
            columns: Vec::new(),
            cells: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// `entries` are sorted by column, and those left out are 0.
    pub(crate) fn push(&mut self, entries: impl Iterator<Item = (u32, f64)>) -> Result<()> {
        if self.is_sparse {
            for (column, value) in entries.filter(|&(_, value)| value != 0.0) {
                self.columns.push(column);
                self.cells.push(value);
            }
        } else {
            let start = self.cells.len();
            self.cells.resize(start + self.schema.n_columns(), 0.0);
            entries.for_each(|(column, value)| self.cells[start + column as usize] = value);
        }
        self.offsets.push(self.cells.len());
        if self.cells.len() + self.offsets.len() >= BATCH_CELLS { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let offsets = std::mem::replace(&mut self.offsets, vec![0]);
        let cells = std::mem::take(&mut self.cells);
        let n_columns = self.schema.n_columns();
        let x = match offsets.len() - 1 {
            0 => return Ok(()),
            _ if self.is_sparse => {
                Features::from_owned_csr(offsets, std::mem::take(&mut self.columns), cells, n_columns)?
            }
            n_rows => Matrix::new(n_rows, n_columns, cells)?.into(),
        };
        self.answers.extend((self.answer)(&x.with_schema(self.schema.clone())?)?.into_vec());
        Ok(())
    }

    /// The answers for all the rows, row after row.
    pub(crate) fn finish(mut self) -> Result<Vec<f64>> {
        self.flush()?;
        Ok(self.answers)
    }
}
