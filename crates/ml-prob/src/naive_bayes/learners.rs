//! The five learners.

use ml_core::internal::text::quoted;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Error, Features, Fit, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State};

use super::settings::{
    Binarization, Codes, LearnerSettings, NumericColumns, Smoothing, binarization_setters, codes_setters,
    numeric_columns_setters, smoothing_setters,
};
use super::tally::Tally;
use super::{ColumnModel, NAME, NaiveBayesModel, capabilities, partitioned};
use crate::priors::{ClassPriors, prior_setters};

/// The constructor, the setters and `Fit`. Each `$group` is a field with its setters, and `$models` gives the model of
/// every column.
macro_rules! learner {
    ($name:ident { $($group:ident: $setters:ident),+ }; categories: $categories:literal; $models:expr) => {
        impl $name {
            /// The default settings.
            pub fn new() -> Self {
                Self::default()
            }

            $($setters!($group);)+
            prior_setters!(priors);

            fn all_settings(&self) -> LearnerSettings {
                let mut all = LearnerSettings { priors: self.priors.clone(), ..LearnerSettings::default() };
                $(all.$group = self.$group.clone();)+
                all
            }
        }

        impl Fit for $name {
            type Model = NaiveBayesModel;

            fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<NaiveBayesModel> {
                self.check_ranges()?;
                let given = self.all_settings();
                let settings = given.for_model();
                settings.priors.check()?;
                let data = data.admit(NAME, &self.capabilities())?;
                let models = $models(self, data.features())?;
                let mut tally = Tally::of(&data, &models, settings.threshold)?;
                if given.smoothing.alpha.is_some() {
                    tally.n_rows = None;
                }
                NaiveBayesModel::new(settings, tally)
            }

            fn capabilities(&self) -> Capabilities {
                // The learners that take no categories are those for counts and for presence.
                capabilities().categories($categories).suits_wide_sparse(!$categories)
            }
        }

        impl FitPartitions for $name {
            fn fit_partitions(&self, partitions: &Partitions<'_>, _: &Context<'_>) -> Result<NaiveBayesModel> {
                self.check_ranges()?;
                let given = self.all_settings();
                given.for_model().priors.check()?;
                partitions.outline().admit(NAME, &self.capabilities())?;
                partitioned::fit(&given, &$models(self, &partitioned::stand_in(partitions)?)?, partitions)
            }

            fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
                partitioned::answer(&self.all_settings(), request, local)
            }
        }
    };
}

fn all<L>(model: ColumnModel) -> impl Fn(&L, &Features) -> Result<Vec<ColumnModel>> {
    move |_, x| {
        ml_core::validate::matrix_size("the model", 32, x.n_columns(), "use fewer columns")?;
        Ok(vec![model; x.n_columns()])
    }
}

/// Whether each column has both 0s and 1s, and no other value.
fn indicator_columns(x: &Features) -> Result<Vec<bool>> {
    const FIRST_ROWS: usize = 256;
    let is_binary =
        |values: &[f64]| values.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
    let is_indicator = |values: &[f64], has_unstored_zeros: bool| {
        is_binary(values) && values.contains(&1.0) && (has_unstored_zeros || values.contains(&0.0))
    };
    if let Some(columns) = x.sparse_columns() {
        let stored = (0..x.n_columns()).map(|j| columns.column(j).1);
        return Ok(stored.map(|values| is_indicator(values, values.len() < x.n_rows())).collect());
    }
    // The first rows rule out most columns, which then need not be read whole.
    let mut candidates = Vec::new();
    x.try_for_each_column(0..FIRST_ROWS.min(x.n_rows()), |j, first| {
        if is_binary(first) {
            candidates.push(j);
        }
        Ok::<_, Error>(())
    })?;
    let mut indicators = vec![false; x.n_columns()];
    let verdicts = x.select_columns(&candidates)?.map_columns(|_, column| is_indicator(column, false));
    for (&j, verdict) in candidates.iter().zip(verdicts) {
        indicators[j] = verdict;
    }
    Ok(indicators)
}

/// Normals for numbers and tables for categories.
fn by_kind(settings: &LearnerSettings, x: &Features) -> Result<Vec<ColumnModel>> {
    let mut models = all(ColumnModel::Gaussian)(&(), x)?;
    if settings.numeric.indicators && (0.0..1.0).contains(&settings.binarization.threshold) {
        for (model, is_indicator) in models.iter_mut().zip(indicator_columns(x)?) {
            if is_indicator {
                *model = ColumnModel::Bernoulli;
            }
        }
    }
    x.schema().categorical_columns().for_each(|j| models[j] = ColumnModel::Categorical);
    Ok(models)
}

/// Naive Bayes with a normal for each class and numeric column, fitted by maximum likelihood. A categorical column
/// gets a table, as in [`CategoricalNb`].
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
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct GaussianNb {
    #[setting(flatten)]
    numeric: NumericColumns,
    #[setting(flatten)]
    priors: ClassPriors,
}
learner!(GaussianNb { numeric: numeric_columns_setters }; categories: true; Self::column_models);

impl GaussianNb {
    fn column_models(&self, x: &Features) -> Result<Vec<ColumnModel>> {
        by_kind(&self.all_settings(), x)
    }
}

/// Naive Bayes with P(value | class) = (count + α) / (class count + α·J) for each column.
///
/// J is the number of values that the column has in the training rows, and the class count leaves out its missing values.
/// In a numeric column each distinct number is a value, unless `min_codes` is given.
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
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct CategoricalNb {
    #[setting(flatten)]
    smoothing: Smoothing,
    #[setting(flatten)]
    codes: Codes,
    #[setting(flatten)]
    priors: ClassPriors,
}
learner!(CategoricalNb { smoothing: smoothing_setters, codes: codes_setters }; categories: true; all(ColumnModel::Categorical));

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
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct BernoulliNb {
    #[setting(flatten)]
    smoothing: Smoothing,
    #[setting(flatten)]
    binarization: Binarization,
    #[setting(flatten)]
    priors: ClassPriors,
}
learner!(BernoulliNb { smoothing: smoothing_setters, binarization: binarization_setters }; categories: false; all(ColumnModel::Bernoulli));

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
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct MultinomialNb {
    #[setting(flatten)]
    smoothing: Smoothing,
    #[setting(flatten)]
    priors: ClassPriors,
}
learner!(MultinomialNb { smoothing: smoothing_setters }; categories: false; all(ColumnModel::Multinomial));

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
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct NaiveBayes {
    #[setting(flatten)]
    smoothing: Smoothing,
    #[setting(flatten)]
    numeric: NumericColumns,
    #[setting(flatten, no_key)]
    binarization: Binarization,
    #[setting(flatten)]
    priors: ClassPriors,
    #[setting(no_key, no_setter)]
    overrides: Vec<(String, ColumnModel)>,
}
learner!(
    NaiveBayes { smoothing: smoothing_setters, numeric: numeric_columns_setters, binarization: binarization_setters };
    categories: true; Self::column_models
);

impl NaiveBayes {
    /// Gives the column called `name` this `model`. Anonymous columns are called `c1`, `c2`, ….
    #[must_use]
    pub fn column(mut self, name: impl Into<String>, model: ColumnModel) -> Self {
        self.overrides.push((name.into(), model));
        self
    }

    fn column_models(&self, x: &Features) -> Result<Vec<ColumnModel>> {
        let schema = x.schema();
        let mut models = by_kind(&self.all_settings(), x)?;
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
