//! Wilson's edited nearest neighbours.
//!
//! Wilson (1972), "Asymptotic properties of nearest neighbor rules using edited data".

use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::counted;
use ml_core::persist::{Node, Persist};
use ml_core::serde_json::json;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Result, Schema, Task, Transform,
};

use crate::search::search_setters;
use crate::vote::Voting;
use crate::{NeighborSearch, Weighting};

const NAME: &str = "edited-neighbors";

/// How far a row's neighbours must agree with it for it to stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Agreement {
    /// No class has more of their weight than its own.
    #[default]
    Majority,
    /// All have its class.
    All,
}

/// A step that removes label noise: later steps train without the rows that their k nearest others contradict.
///
/// All rows are tested at once, against the unedited data. A class that would lose every row keeps them all.
/// At prediction the step passes every row through.
///
/// ```
/// use ml_neighbors::{EditedNeighbors, Knn, prelude::*};
///
/// let x = Features::from_column(&[0.0, 1.0, 2.0, 3.0, 4.0, 20.0, 21.0, 22.0]);
/// let noisy = Dataset::new(x, &[0, 0, 1, 0, 0, 1, 1, 1])?;
/// let model = EditedNeighbors::new().then(Knn::new().k(1)).fit(&noisy)?;
/// assert_eq!(model.first().removed_rows(), [2]);
/// assert_eq!(model.predict(&Features::from_column(&[2.0]))?.labels()?.codes(), [0]);
/// # Ok::<(), ml_neighbors::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct EditedNeighbors {
    /// The number of neighbours that vote on a row.
    #[setting(default = 3, range = at_least(1), search = linear(1, 9))]
    k: usize,
    /// How many of them must have a row's class for it to stay: a `majority`, or `all`.
    #[setting(default = Agreement::Majority)]
    agreement: Agreement,
    #[setting(flatten)]
    search: NeighborSearch,
}

impl EditedNeighbors {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    search_setters!();
}

impl Fit for EditedNeighbors {
    type Model = EditedNeighborsModel;

    fn capabilities(&self) -> Capabilities {
        self.search.capabilities(&[Task::Classify])
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<EditedNeighborsModel> {
        self.check_ranges()?;
        let admitted = data.admit(NAME, &self.capabilities())?;
        let codes = admitted.labels()?.codes();
        let n_classes = admitted.output().width();
        let _memory = crate::search::reserve_index(admitted.features(), context)?;
        let index = self.search.index_for(NAME, admitted.features())?;
        let voting =
            Voting { weights: admitted.weights(), weighting: Weighting::Uniform, frequency_weights: false };
        let search_count = voting.search_count(self.k, codes.len(), true)?;

        let stays = index.map_others(context, search_count, |row, neighbors| {
            let mut votes = vec![0.0; n_classes];
            let winner =
                crate::vote::majority_class(voting.weighted_votes(&neighbors, self.k), codes, &mut votes);
            let needed =
                if self.agreement == Agreement::All { votes.iter().sum() } else { votes[winner as usize] };
            votes[codes[row] as usize] == needed
        })?;
        let mut survives = vec![false; n_classes];
        codes.iter().zip(&stays).for_each(|(&code, stays)| survives[code as usize] |= stays);
        let numbers = (0..data.n_rows()).filter(|&i| data.weights().is_none_or(|weights| weights[i] > 0.0));
        let removed = numbers.enumerate().filter(|&(at, _)| !stays[at] && survives[codes[at] as usize]);
        Ok(EditedNeighborsModel {
            schema: index.schema().clone(),
            removed_rows: removed.map(|(_, number)| number).collect(),
        })
    }

    fn fit_step(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<(Self::Model, Option<Vec<usize>>)> {
        let model = self.fit_with(data, context)?;
        let kept = (0..data.n_rows()).filter(|row| model.removed_rows.binary_search(row).is_err()).collect();
        Ok((model, Some(kept)))
    }
}

/// A fitted [`EditedNeighbors`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditedNeighborsModel {
    schema: Schema,
    removed_rows: Vec<usize>,
}

impl EditedNeighborsModel {
    /// The sorted numbers of the training rows that were removed.
    pub fn removed_rows(&self) -> &[usize] {
        &self.removed_rows
    }
}

impl Transform for EditedNeighborsModel {
    ml_core::accessors!(input_schema: schema, output_schema: schema);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        x.require_finite();
        Ok(x)
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.schema.align(x)?;
        x.require_finite(NAME)?;
        Ok(x.to_owned_features())
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(ml_core::structure::one_to_one(self.input_schema()))
    }
}

impl Describe for EditedNeighborsModel {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let text = format!("removed {}\n", counted(self.removed_rows.len(), "training row"));
        Description::new(text, json!({ "removed_rows": self.removed_rows }))
    }
}

impl Persist for EditedNeighborsModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &(&self.schema, &self.removed_rows))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (schema, removed_rows) = node.decode(NAME, 1)?;
        Ok(Self { schema, removed_rows })
    }
}
