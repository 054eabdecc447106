//! A matrix file, in the forms that the peers take.

use std::fs::File;
use std::io::{BufRead, BufReader};

use linfa::Float;
use ndarray::{Array1, Array2, ShapeBuilder};
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::job::Outcome;

pub struct Table {
    pub x: Array2<f64>,
    pub y: Array1<f64>,
}

impl Table {
    /// Reads numbers under a header, with the target last.
    pub fn read(path: &str) -> Outcome<Self> {
        let (mut x, mut y) = (Vec::new(), Vec::new());
        for line in BufReader::new(File::open(path)?).lines().skip(1) {
            for cell in line?.split(',') {
                x.push(cell.parse()?);
            }
            y.extend(x.pop());
        }
        let shape = (y.len(), x.len().checked_div(y.len()).ok_or("no rows")?);
        Ok(Self { x: Array2::from_shape_vec(shape, x)?, y: y.into() })
    }

    pub fn by_rows<F: Float>(&self) -> Array2<F> {
        self.x.mapv(F::cast)
    }

    pub fn by_columns(&self) -> Array2<f64> {
        Array2::from_shape_fn(self.x.dim().f(), |at| self.x[at])
    }

    pub fn dense(&self, by_columns: bool) -> Outcome<DenseMatrix<f64>> {
        let order = if by_columns { self.x.t() } else { self.x.view() };
        Ok(DenseMatrix::new(self.x.nrows(), self.x.ncols(), order.iter().copied().collect(), by_columns)?)
    }

    pub fn classes(&self) -> Array1<usize> {
        self.y.mapv(|class| class as usize)
    }

    pub fn n_classes(&self) -> usize {
        self.classes().fold(0, |count, &class| count.max(class + 1))
    }

    pub fn accuracy(&self, guesses: impl IntoIterator<Item = usize>) -> f64 {
        let right = guesses.into_iter().zip(self.classes()).filter(|(guess, truth)| guess == truth);
        right.count() as f64 / self.y.len() as f64
    }

    pub fn r2(&self, guesses: impl IntoIterator<Item = f64>) -> f64 {
        let errors = Array1::from_iter(guesses) - &self.y;
        1.0 - errors.dot(&errors) / (self.y.var(0.0) * self.y.len() as f64)
    }

    /// The sum of squared distances from each row to the mean of its cluster.
    pub fn inertia(&self, clusters: &[usize]) -> f64 {
        let scatter = |cluster: usize| {
            let members: Vec<usize> = (0..clusters.len()).filter(|&row| clusters[row] == cluster).collect();
            let rows = self.x.select(ndarray::Axis(0), &members);
            rows.mean_axis(ndarray::Axis(0)).map_or(0.0, |mean| (&rows - &mean).pow2().sum())
        };
        (0..=clusters.iter().copied().max().unwrap_or(0)).map(scatter).sum()
    }
}

/// The class with the most votes; the lowest of those that tie.
pub fn winner(votes: impl IntoIterator<Item = usize>, n_classes: usize) -> usize {
    let mut counts = vec![0; n_classes];
    votes.into_iter().for_each(|class| counts[class] += 1);
    (0..n_classes).rev().max_by_key(|&class| counts[class]).unwrap_or(0)
}
