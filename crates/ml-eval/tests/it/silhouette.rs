use ml_core::{Result, datasets, generate};
use ml_eval::{prelude::*, silhouette};

fn exact(data: &Dataset) -> f64 {
    silhouette(data, usize::MAX, &Context::new()).unwrap().unwrap()
}

#[test]
fn it_equals_scikit_learn() -> Result<()> {
    let expected: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/silhouette.json")).unwrap();
    let mixed = Vec::from_iter((0..150).map(|i| if i == 0 { 9 } else { i % 4 }));
    for (name, data) in [("species", datasets::iris()), ("mixed", datasets::iris().with_target(mixed)?)] {
        assert!((exact(&data) - expected[name].as_f64().unwrap()).abs() < 1e-9, "{name}");
    }
    Ok(())
}

#[test]
fn weights_count_in_every_mean() -> Result<()> {
    let data = Dataset::new(Features::from_column(&[0.0, 1.0, 3.0, 7.0, 99.0]), &[0, 0, 0, 1, 1])?;
    let of_row = |within: f64, between: f64| (between - within) / between;
    let expected = (of_row(5.0 / 3.0, 7.0) + 2.0 * of_row(1.5, 6.0) + of_row(7.0 / 3.0, 4.0)) / 5.0;
    assert!((exact(&data.with_weights([1.0, 2.0, 1.0, 1.0, 0.0])?) - expected).abs() < 1e-14);
    Ok(())
}

#[test]
fn units_do_not_matter_and_bad_rows_are_refused() -> Result<()> {
    let with_unit = |unit: f64| Dataset::new(Matrix::from_column(vec![0.0, unit, 4.0 * unit]), &[0, 0, 1]);
    for unit in [1e-300, 1e300] {
        assert!((exact(&with_unit(unit)?) - exact(&with_unit(1.0)?)).abs() < 1e-14);
    }
    assert_eq!(exact(&with_unit(0.0)?), 0.0);
    assert!(silhouette(&with_unit(f64::NAN)?, 9, &Context::new()).is_err());
    assert_eq!(silhouette(&with_unit(1.0)?.with_target(&[0, 0, 0])?, 9, &Context::new())?, None);
    Ok(())
}

#[test]
fn a_sample_follows_the_seed_and_is_near_the_whole() -> Result<()> {
    let data = generate::moons(3000, 0.1, 0)?;
    let sampled = |seed| silhouette(&data, 1000, &Context::new().with_seed(seed)).unwrap().unwrap();
    assert!(sampled(1) == sampled(1) && sampled(1) != sampled(2));
    assert!((sampled(1) - exact(&data)).abs() < 0.03);
    Ok(())
}
