//! The five learners.

use ml_core::text::quoted;
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Label, Result, Schema, Task};

use super::settings::{Priors, Settings};
use super::tally::Tally;
use super::{ColumnModel, NAME, NaiveBayesModel};

macro_rules! setter {
    (alpha) => {
        ml_core::setters! {
            in settings;
            /// The pseudo-count added to every count (default 1). At 0 the estimates are maximum likelihood.
            alpha: f64;
        }
    };
    (variance_floor) => {
        ml_core::setters! {
            in settings;
            /// The least variance within a class, as a share of the column's own variance (default 1e-9).
            variance_floor: f64;
        }
    };
    (shared_variance) => {
        ml_core::setters! {
            in settings;
            /// Whether the classes share each column's pooled variance, which makes the log-odds linear (default no).
            shared_variance: bool;
        }
    };
    (threshold) => {
        ml_core::setters! {
            in settings;
            /// Values above this count as 1, and the others as 0 (default 0).
            threshold: f64;
        }
    };
}

/// The constructor, the setters and `Fit`. `$models` gives the model of every column of a schema.
macro_rules! learner {
    ($name:ident: $($setting:ident),+; categories: $categories:literal; $models:expr) => {
        impl $name {
            /// The default settings.
            pub fn new() -> Self {
                Self::default()
            }

            $(setter!($setting);)+

            /// The prior probability of each class, in place of its share of the rows. They must sum to 1. A class
            /// with no rows gets 0, and the others are scaled up.
            #[must_use]
            pub fn priors<L: Into<Label>>(mut self, priors: impl IntoIterator<Item = (L, f64)>) -> Self {
                let mut given: Vec<(Label, f64)> = priors.into_iter().map(|(class, p)| (class.into(), p)).collect();
                given.sort_by(|a, b| a.0.cmp(&b.0));
                self.settings.priors = Priors::Given(given);
                self
            }

            /// Gives every class that has rows the same prior probability.
            #[must_use]
            pub fn uniform_priors(mut self) -> Self {
                self.settings.priors = Priors::Uniform;
                self
            }
        }

        impl Fit for $name {
            type Model = NaiveBayesModel;

            fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<NaiveBayesModel> {
                self.settings.check()?;
                let data = data.admit(NAME, &self.capabilities())?;
                let models = $models(self, data.features().schema())?;
                NaiveBayesModel::new(self.settings.clone(), Tally::of(&data, &models, self.settings.threshold)?)
            }

            fn capabilities(&self) -> Capabilities {
                capabilities().categories($categories)
            }
        }
    };
}

pub(super) fn capabilities() -> Capabilities {
    Capabilities::new(&[Task::Classify])
        .gaps(true)
        .categories(true)
        .sparse(true)
        .weights(true)
        .probabilities(true)
}

fn all<L>(model: ColumnModel) -> impl Fn(&L, &Schema) -> Result<Vec<ColumnModel>> {
    move |_, schema| {
        ml_core::validate::matrix_size("the model", 32, schema.n_columns(), "use fewer columns")?;
        Ok(vec![model; schema.n_columns()])
    }
}

/// Naive Bayes with a normal for each class and column, fitted by maximum likelihood.
///
/// No variance is below `variance_floor` times that of the whole column, so the units of a column do not matter. A
/// constant column is ignored. A class with no value in a column gets the mean and variance of the whole column.
///
/// ```
/// use ml_prob::GaussianNb;
/// use ml_prob::prelude::*;
///
/// let data = Dataset::new(Features::from_column(&[0.0, 1.0, 2.0, 9.0]), &[0, 0, 0, 1])?;
/// assert_eq!(GaussianNb::new().fit(&data)?.predict(data.features())?, *data.target());
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GaussianNb {
    settings: Settings,
}
learner!(GaussianNb: variance_floor, shared_variance; categories: false; all(ColumnModel::Gaussian));

/// Naive Bayes with P(value | class) = (count + α) / (class count + α·J) for each column.
///
/// J is the number of values that the column has in the training rows, and the class count leaves out its gaps.
/// In a numeric column each distinct number is a value.
///
/// ```
/// use ml_prob::CategoricalNb;
/// use ml_prob::prelude::*;
///
/// let data = Dataset::new(Features::from_column(&[1.0, 1.0, 2.0, 3.0]), &["a", "a", "b", "b"])?;
/// let p = CategoricalNb::new().fit(&data)?.predict_proba(&Features::from_column(&[1.0, 7.0]))?.of("a")?;
/// assert!((p[0] - 0.75).abs() < 1e-15 && p[1] == 0.5); // 3/5 against 1/5; 7 is unseen
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CategoricalNb {
    settings: Settings,
}
learner!(CategoricalNb: alpha; categories: true; all(ColumnModel::Categorical));

/// Naive Bayes with P(x > threshold | class) = (count + α) / (class count + 2α) for each column.
///
/// ```
/// use ml_prob::BernoulliNb;
/// use ml_prob::prelude::*;
///
/// let data = Dataset::new(Features::from_column(&[3.0, 1.0, 0.0, 0.0]), &["spam", "spam", "ham", "ham"])?;
/// let p = BernoulliNb::new().fit(&data)?.predict_proba(&Features::from_column(&[0.0]))?.of("spam")?;
/// assert!((p[0] - 0.25).abs() < 1e-15);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BernoulliNb {
    settings: Settings,
}
learner!(BernoulliNb: alpha, threshold; categories: false; all(ColumnModel::Bernoulli));

/// Naive Bayes for counts: p(x | class) ∝ Πⱼ θⱼ^xⱼ, with θⱼ = (sum of column j + α) / (sum of all J columns + α·J)
/// over the rows of the class.
///
/// Values may be fractions but not negative. On sparse data the time is in proportion to the stored entries.
///
/// ```
/// use ml_prob::MultinomialNb;
/// use ml_prob::prelude::*;
///
/// let counts = Features::from_csr(&[0, 1, 2], &[0, 1], &[2.0, 2.0], 2)?;
/// let model = MultinomialNb::new().fit(&Dataset::new(counts.clone(), &["a", "b"])?)?;
/// assert!((model.predict_proba(&counts)?.of("a")?[0] - 0.9).abs() < 1e-15); // (3/4)² against (1/4)²
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MultinomialNb {
    settings: Settings,
}
learner!(MultinomialNb: alpha; categories: false; all(ColumnModel::Multinomial));

/// Naive Bayes for mixed columns: numbers as in [`GaussianNb`] and categories as in [`CategoricalNb`], unless
/// [`column`](Self::column) says otherwise.
///
/// ```
/// use ml_prob::NaiveBayes;
/// use ml_prob::naive_bayes::ColumnModel;
/// use ml_prob::prelude::*;
///
/// let penguins = ml_core::datasets::penguins();
/// let model = NaiveBayes::new().column("year", ColumnModel::Categorical).fit(&penguins)?;
/// assert_eq!(model.predict(penguins.features())?.labels()?.get(0), "Adelie");
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NaiveBayes {
    settings: Settings,
    overrides: Vec<(String, ColumnModel)>,
}
learner!(NaiveBayes: alpha, variance_floor, shared_variance, threshold; categories: true; Self::column_models);

impl NaiveBayes {
    /// Gives the column called `name` this `model`. Anonymous columns are called `c1`, `c2`, ….
    #[must_use]
    pub fn column(mut self, name: impl Into<String>, model: ColumnModel) -> Self {
        self.overrides.push((name.into(), model));
        self
    }

    fn column_models(&self, schema: &Schema) -> Result<Vec<ColumnModel>> {
        let mut models = all(ColumnModel::Gaussian)(self, schema)?;
        schema.categorical_columns().for_each(|j| models[j] = ColumnModel::Categorical);
        for (name, model) in &self.overrides {
            let j = schema.index_of(name)?;
            if schema.categories(j).is_some() && *model != ColumnModel::Categorical {
                return Err(Error::setting(
                    "column",
                    format!("{model:?} for {}", quoted(name)),
                    "Categorical, since it holds categories",
                ));
            }
            models[j] = *model;
        }
        Ok(models)
    }
}
