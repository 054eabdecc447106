//! Compiles and runs the Rust examples of the README and the manual as doctests.

#[cfg(doctest)]
macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $module {}
    )*};
}

#[cfg(doctest)]
pages! {
    readme: "README.md",
    getting_started: "docs/getting-started.md",
    auto: "docs/auto.md",
    workflow: "docs/workflow.md",
    choosing_a_model: "docs/choosing-a-model.md",
    coming_from: "docs/coming-from.md",
    own_learner: "docs/own-learner.md",
    rust_api: "docs/rust-api.md",
    decisions: "docs/decisions.md",
    intervals: "docs/intervals.md",
    evaluation: "docs/evaluation.md",
    explanations: "docs/explanations.md",
    report: "docs/report.md",
    preprocessing: "docs/preprocessing.md",
    text_and_dates: "docs/text-and-dates.md",
    probability: "docs/probability.md",
    estimation: "docs/estimation.md",
    mixtures: "docs/mixtures.md",
    memory: "docs/memory.md",
    naive_bayes: "docs/naive-bayes.md",
    discriminant_analysis: "docs/discriminant-analysis.md",
    data_files: "docs/data-files.md",
    other_formats: "docs/other-formats.md",
    linear_models: "docs/linear-models.md",
    logistic_regression: "docs/logistic-regression.md",
    glm: "docs/glm.md",
    inference: "docs/inference.md",
    perceptrons: "docs/perceptrons.md",
    optimisers: "docs/optimisers.md",
    trees: "docs/trees.md",
    forests: "docs/forests.md",
    boosting: "docs/boosting.md",
    ensembles: "docs/ensembles.md",
    kernel_methods: "docs/kernel-methods.md",
    nearest_neighbors: "docs/nearest-neighbors.md",
    networks: "docs/networks.md",
    serving: "docs/serving.md",
    onnx: "docs/onnx.md",
    releasing: "docs/releasing.md",
}
