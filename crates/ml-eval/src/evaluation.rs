//! A model's answers beside the truth.

use ml_core::{
    Classes, Context, Dataset, Error, ErrorKind, Features, Label, Labels, Matrix, Predict, Prediction,
    Probabilities, Result, Target,
};

use crate::metrics::rows::Rows;
use crate::metrics::{self, indicator};
use crate::wrapper::by_class;
use crate::{
    Average, ConfusionMatrix, Counts, Interval, Metric, PrecisionRecallCurve, ReliabilityCurve, RocCurve,
    Scoring, bootstrap_interval,
};

/// `None` in place of the error by which a model says that it does not offer something.
pub(crate) fn if_offered<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
        other => other.map(Some),
    }
}

/// A model's answers beside the truth, from which any [`Metric`] or curve can be read.
///
/// ```
/// use ml_eval::{Evaluation, Metric, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 4]), &["ill", "ill", "ill", "well"])?;
/// let evaluation = Evaluation::of_predictions((&["ill", "well", "well", "well"]).into(), &data).with_positive("ill")?;
/// assert_eq!(evaluation.score(Metric::Precision)?, Some(1.0));
/// assert_eq!(evaluation.score(Metric::Recall)?, Some(1.0 / 3.0));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluation {
    truth: Target,
    weights: Option<Vec<f64>>,
    predicted: Prediction,
    probabilities: Option<Probabilities>,
    /// Decision scores with a column for each class, from a model that has no probabilities.
    margins: Option<(Classes, Matrix)>,
    positive: Option<Label>,
}

impl Evaluation {
    /// Asks `model` for its predictions on `data`, and for its probabilities or else its decision scores.
    pub fn new(model: &(impl Predict + ?Sized), data: &Dataset<'_>) -> Result<Self> {
        Self::of_predictions(model.predict(data.features())?, data).with_probabilities_of(model, data)
    }

    /// Asks `model` for no more than `scoring` needs.
    pub(crate) fn for_scoring(
        model: &(impl Predict + ?Sized),
        data: &Dataset<'_>,
        scoring: &Scoring,
    ) -> Result<Self> {
        let mut evaluation = Self::of_predictions(model.predict(data.features())?, data);
        if scoring.metrics.iter().any(|metric| metric.needs_probabilities()) {
            evaluation = evaluation.with_probabilities_of(model, data)?;
        }
        scoring.positive.iter().cloned().try_fold(evaluation, Self::with_positive)
    }

    /// From predictions that were already made for the rows of `data`.
    pub fn of_predictions(predicted: Prediction, data: &Dataset<'_>) -> Self {
        let (truth, weights) = (data.target().clone(), data.weights().map(<[f64]>::to_vec));
        Self { truth, weights, predicted, probabilities: None, margins: None, positive: None }
    }

    /// From probabilities that were already given for the rows of `data`. The most probable class is the prediction.
    pub fn of_probabilities(probabilities: Probabilities, data: &Dataset<'_>) -> Self {
        let predicted = probabilities.most_probable().into();
        Self { probabilities: Some(probabilities), ..Self::of_predictions(predicted, data) }
    }

    /// Adds the probabilities that `model` gives for `data`, or else its decision scores, if it gives either.
    pub fn with_probabilities_of(self, model: &(impl Predict + ?Sized), data: &Dataset<'_>) -> Result<Self> {
        let probabilities = if_offered(model.predict_proba(data.features()))?;
        let (Target::Classes(predicted), None) = (&self.predicted, &probabilities) else {
            return Ok(Self { probabilities, ..self });
        };
        let classes = predicted.classes().clone();
        let scores =
            if_offered(model.decision_scores(data.features()))?.and_then(|s| by_class(s, classes.len()));
        Ok(Self { margins: scores.map(|scores| (classes, scores)), ..self })
    }

    /// States the positive class.
    pub fn with_positive(self, class: impl Into<Label>) -> Result<Self> {
        let classes = self.classes().ok_or_else(|| {
            Error::unsupported(format!("{} has no positive class; leave it out", self.truth.task()))
        })?;
        let positive = classes[classes.require(&class.into())? as usize].clone();
        Ok(Self { positive: Some(positive), ..self })
    }

    fn classes(&self) -> Option<Classes> {
        match (&self.predicted, &self.truth) {
            (Target::Classes(own), Target::Classes(truth)) => Some(own.classes().union(truth.classes())),
            (Target::LabelSets(own), Target::LabelSets(truth)) => Some(own.classes().union(truth.classes())),
            _ => None,
        }
    }

    /// The stated positive class, or else the second of two. `None` means that measures are macro averages.
    pub fn positive(&self) -> Option<Label> {
        let binary = || self.classes().filter(|classes| classes.len() == 2 && self.truth.labels().is_ok());
        self.positive.clone().or_else(|| binary().map(|classes| classes[1].clone()))
    }

    /// The value of `metric`, or `None` where it is undefined.
    pub fn score(&self, metric: Metric) -> Result<Option<f64>> {
        let (truth, predicted) = (self.truth.task(), self.predicted.task());
        if let Some(way) = truth.way_to(predicted) {
            return Err(Error::data(format!(
                "the model does {predicted}, but these rows' task is {truth}; {way}, or fit the model for {truth}"
            )));
        }
        metric.require_task(truth)?;
        self.measure(metric).map_err(|e| e.at(metric))
    }

    fn measure(&self, metric: Metric) -> Result<Option<f64>> {
        let (truth, predicted, weights) = (&self.truth, &self.predicted, self.weights.as_deref());
        let average = |average: Average| Ok(average.of(self.counts()?.into_iter().map(|c| c.1), Counts::f1));
        match metric {
            Metric::Accuracy => metrics::accuracy(truth.labels()?, predicted.labels()?, weights).map(Some),
            Metric::Error => Ok(Some(self.confusion()?.error())),
            Metric::BalancedAccuracy => Ok(Some(self.confusion()?.balanced_accuracy())),
            Metric::Precision => self.rate(Counts::precision),
            Metric::Recall => self.rate(Counts::recall),
            Metric::Specificity => self.rate(Counts::specificity),
            Metric::FalsePositiveRate => self.rate(Counts::false_positive_rate),
            Metric::FalseNegativeRate => self.rate(Counts::false_negative_rate),
            Metric::FalseDiscoveryRate => self.rate(Counts::false_discovery_rate),
            Metric::F1 => self.rate(Counts::f1),
            Metric::MacroF1 => average(Average::Macro),
            Metric::MicroF1 => average(Average::Micro),
            Metric::WeightedF1 => average(Average::Weighted),
            Metric::Matthews => Ok(self.confusion()?.matthews()),
            Metric::Kappa => Ok(self.confusion()?.kappa()),
            Metric::RocAuc | Metric::AveragePrecision => {
                let measure =
                    if metric == Metric::RocAuc { metrics::roc_auc } else { metrics::average_precision };
                match self.positive() {
                    Some(class) => self.against_rest(class, self.ranking()?, measure),
                    None => metrics::one_vs_rest(
                        measure,
                        truth.labels()?,
                        self.ranking()?,
                        Average::Macro,
                        weights,
                    ),
                }
            }
            Metric::LogLoss => metrics::log_loss(truth.labels()?, self.probabilities()?, weights).map(Some),
            Metric::Brier => metrics::brier(truth.labels()?, self.probabilities()?, weights).map(Some),
            Metric::R2 => self.per_output(metrics::r2),
            Metric::Mse => self.per_output(|t, p, w| metrics::mse(t, p, w).map(Some)),
            Metric::Rmse => self.per_output(|t, p, w| metrics::rmse(t, p, w).map(Some)),
            Metric::Mae => self.per_output(|t, p, w| metrics::mae(t, p, w).map(Some)),
            Metric::HammingLoss => {
                metrics::hamming_loss(truth.label_sets()?, predicted.label_sets()?, weights).map(Some)
            }
            Metric::SubsetAccuracy => {
                metrics::subset_accuracy(truth.label_sets()?, predicted.label_sets()?, weights).map(Some)
            }
        }
    }

    fn counts(&self) -> Result<Vec<(Label, Counts)>> {
        if let Target::LabelSets(truth) = &self.truth {
            return metrics::label_counts(truth, self.predicted.label_sets()?, self.weights.as_deref());
        }
        let confusion = self.confusion()?;
        Ok(confusion.classes().iter().cloned().zip(confusion.per_class()).collect())
    }

    fn rate(&self, rate: fn(&Counts) -> Option<f64>) -> Result<Option<f64>> {
        let mut counts = self.counts()?.into_iter();
        Ok(match self.positive() {
            Some(positive) => counts.find(|(class, _)| *class == positive).and_then(|(_, own)| rate(&own)),
            None => Average::Macro.of(counts.map(|(_, counts)| counts), rate),
        })
    }

    fn per_output(
        &self,
        measure: impl Fn(&[f64], &[f64], Option<&[f64]>) -> Result<Option<f64>>,
    ) -> Result<Option<f64>> {
        let (truth, predicted) = (self.truth.matrix()?, self.predicted.matrix()?);
        if truth.n_columns() != predicted.n_columns() {
            let (truth, predicted) = (truth.n_columns(), predicted.n_columns());
            return Err(Error::data(format!(
                "the truth has {truth} outputs and the prediction {predicted}; they must match"
            )));
        }
        let output = |k| Ok((measure(&truth.column(k), &predicted.column(k), self.weights.as_deref())?, 1.0));
        Ok(Average::Macro.combine((0..truth.n_columns()).map(output).collect::<Result<Vec<_>>>()?))
    }

    fn probabilities(&self) -> Result<&Probabilities> {
        let lacking = || Error::unsupported("the model gives no probabilities; choose another metric");
        self.probabilities.as_ref().ok_or_else(lacking)
    }

    fn ranking(&self) -> Result<(&Classes, &Matrix)> {
        match &self.margins {
            Some((classes, scores)) => Ok((classes, scores)),
            None => self.probabilities().map(|p| (p.classes(), p.matrix())),
        }
    }

    /// `measure` of whether each row is of `class` and of its score for that class.
    fn against_rest<T>(
        &self,
        class: Label,
        (classes, scores): (&Classes, &Matrix),
        measure: impl Fn(&[bool], &[f64], Option<&[f64]>) -> Result<T>,
    ) -> Result<T> {
        let truth: &Labels = self.truth.labels()?;
        classes.union(truth.classes()).require(&class)?;
        let column =
            classes.code(&class).map_or_else(|| vec![0.0; scores.n_rows()], |k| scores.column(k as usize));
        measure(&indicator(truth, &class), &column, self.weights.as_deref())
    }

    /// The value of each [`Metric::usual`] measure that the model's answers allow.
    pub fn usual_scores(&self) -> Result<Vec<(Metric, Option<f64>)>> {
        self.scores(&Scoring::usual(self.truth.task()))
    }

    pub(crate) fn scores(&self, scoring: &Scoring) -> Result<Vec<(Metric, Option<f64>)>> {
        let allowed = |&(k, metric): &(usize, &Metric)| {
            k < scoring.required
                || !metric.needs_probabilities()
                || self.probabilities.is_some()
                || (metric.is_ranking() && self.margins.is_some())
        };
        let metrics = scoring.metrics.iter().enumerate().filter(allowed);
        metrics.map(|(_, &metric)| Ok((metric, self.score(metric)?))).collect()
    }

    /// The central `level` (such as 0.95) of `metric` over `resamples` bootstrap samples of the rows.
    ///
    /// It reflects the choice of test rows, not that of training rows. A row is drawn whole, with its weight.
    pub fn interval(
        &self,
        metric: Metric,
        level: f64,
        resamples: usize,
        context: &Context<'_>,
    ) -> Result<Option<Interval>> {
        // Scoring checks every length that selecting rows relies on.
        self.score(metric)?;
        let n = self.truth.n_rows().unwrap_or(0);
        let counted: Vec<usize> = Rows::new(n, n, self.weights.as_deref())?.iter().map(|(i, _)| i).collect();
        let score = |draw: &[usize]| {
            self.select_rows(&draw.iter().map(|&k| counted[k]).collect::<Vec<_>>())?.score(metric)
        };
        bootstrap_interval(counted.len(), score, level, resamples, context)
    }

    fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        let take = |all: &Matrix| Ok(Features::from(all).select_rows(rows)?.to_matrix());
        let probabilities = |p: &Probabilities| Probabilities::new(p.classes().clone(), take(p.matrix())?);
        let margins =
            |(classes, scores): &(Classes, Matrix)| take(scores).map(|scores| (classes.clone(), scores));
        Ok(Self {
            truth: self.truth.select_rows(rows)?,
            weights: self.weights.as_ref().map(|weights| rows.iter().map(|&i| weights[i]).collect()),
            predicted: self.predicted.select_rows(rows)?,
            probabilities: self.probabilities.as_ref().map(probabilities).transpose()?,
            margins: self.margins.as_ref().map(margins).transpose()?,
            positive: self.positive.clone(),
        })
    }

    /// The confusion matrix of a classifier.
    pub fn confusion(&self) -> Result<ConfusionMatrix> {
        ConfusionMatrix::new(self.truth.labels()?, self.predicted.labels()?, self.weights.as_deref())
    }

    /// The ROC curve of the class `positive` against the rest.
    pub fn roc_curve(&self, positive: impl Into<Label>) -> Result<RocCurve> {
        self.against_rest(positive.into(), self.ranking()?, RocCurve::new)
    }

    /// The precision-recall curve of the class `positive` against the rest.
    pub fn precision_recall_curve(&self, positive: impl Into<Label>) -> Result<PrecisionRecallCurve> {
        self.against_rest(positive.into(), self.ranking()?, PrecisionRecallCurve::new)
    }

    /// The reliability curve of the class `positive`, in `bins` of equal width.
    pub fn reliability_curve(&self, positive: impl Into<Label>, bins: usize) -> Result<ReliabilityCurve> {
        let p = self.probabilities()?;
        self.against_rest(positive.into(), (p.classes(), p.matrix()), |truth, p, weights| {
            ReliabilityCurve::equal_width(truth, p, bins, weights)
        })
    }
}
