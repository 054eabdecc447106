use std::ops::ControlFlow;

use ml_core::optimize::{GradientDescent, Lbfgs, Newton, Schedule, Sgd, gradient_error};
use ml_core::{Context, ErrorKind, Matrix, Progress, StopReason};

use crate::{assert_close, random_matrix};

fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let (a, b) = (1.0 - x[0], x[1] - x[0] * x[0]);
    gradient.copy_from_slice(&[-2.0 * a - 400.0 * x[0] * b, 200.0 * b]);
    a * a + 100.0 * b * b
}

fn rosenbrock_hessian(x: &[f64]) -> Matrix {
    Matrix::from_rows(&[[2.0 - 400.0 * x[1] + 1200.0 * x[0] * x[0], -400.0 * x[0]], [-400.0 * x[0], 200.0]])
}

/// ½ ((x − 1)² + 100 (y − 2)²).
fn valley(x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.copy_from_slice(&[x[0] - 1.0, 100.0 * (x[1] - 2.0)]);
    (gradient[0].powi(2) + gradient[1].powi(2) / 100.0) / 2.0
}

#[test]
fn newton_squares_its_error_at_each_step() {
    // For eˣ − 2x the gradient obeys g′ ≈ g² / 4 near the minimum at ln 2.
    let minimum = Newton::new()
        .tol(1e-14)
        .minimize_scalar(|x| [x.exp() - 2.0 * x, x.exp() - 2.0, x.exp()], 1.0)
        .unwrap();
    assert!(minimum.report().converged() && minimum.report().iterations() <= 5);
    for pair in minimum.gradient_sizes()[1..4].windows(2) {
        assert!((pair[1] / pair[0].powi(2) - 0.25).abs() < 0.02, "{:?}", minimum.gradient_sizes());
    }
}

#[test]
fn newton_goes_downhill_where_the_hessian_is_indefinite() {
    let minimum = Newton::new().minimize(&(rosenbrock, rosenbrock_hessian), &[0.0, 3.0]).unwrap();
    assert_close(minimum.point(), &[1.0, 1.0], 1e-8);
    assert!(minimum.report().history().is_sorted_by(|a, b| a >= b));
    // An undamped step from near the top of x⁴ − 2x² would climb to it.
    let well = Newton::new()
        .minimize_scalar(|x| [x.powi(4) - 2.0 * x * x, 4.0 * (x.powi(3) - x), 12.0 * x * x - 4.0], 0.1)
        .unwrap();
    assert_close(&[well.point()[0].abs()], &[1.0], 1e-8);
}

#[test]
fn damping_finds_a_root_that_plain_newton_runs_from() {
    let root = Newton::new().find_root(|x| [x.atan(), 1.0 / (1.0 + x * x)], 10.0).unwrap();
    assert!(root.report().converged() && root.point()[0].abs() < 1e-8);
    let none = Newton::new().find_root(|x| [x * x + 1.0, 2.0 * x], 3.0).unwrap();
    assert!(!none.report().converged());
}

#[test]
fn lbfgs_with_and_without_hessians_reaches_the_minimum() {
    assert!(gradient_error(&rosenbrock, &[-1.2, 1.0]) < 1e-8);
    let informed = Lbfgs::new().minimize_with_hessians(
        &(rosenbrock, rosenbrock_hessian),
        3,
        &[-1.2, 1.0],
        &Context::new(),
    );
    for minimum in [Lbfgs::new().minimize(&rosenbrock, &[-1.2, 1.0]), informed] {
        assert_close(minimum.unwrap().point(), &[1.0, 1.0], 1e-7);
    }
}

#[test]
fn an_l1_penalty_soft_thresholds() {
    let minimum =
        Lbfgs::new().minimize_with_l1(&valley, &[1.5, 50.0], &[5.0, -5.0], &Context::new()).unwrap();
    assert!(minimum.report().converged() && minimum.point()[0] == 0.0);
    assert_close(minimum.point(), &[0.0, 1.5], 1e-9);
}

#[test]
fn momentum_crosses_a_narrow_valley_in_far_fewer_steps() {
    let steps = |descent: GradientDescent| {
        let minimum = descent.minimize(&valley, &[0.0, 0.0]).unwrap();
        assert_close(minimum.point(), &[1.0, 2.0], 1e-8);
        minimum.report().iterations()
    };
    let fixed = GradientDescent::new().learning_rate(0.01);
    // The slow direction shrinks by 0.99 a step, and 0.99¹⁸³³ is the first power below 1e-8.
    assert_eq!(steps(fixed), 1833);
    assert!(steps(fixed.momentum(0.82)) < 300);
    assert!(steps(GradientDescent::new()) < 1833 && steps(GradientDescent::new().momentum(0.5)) < 1833);
}

#[test]
fn a_falling_rate_lets_stochastic_descent_settle() {
    let points = random_matrix(200, 1, 1.0, 0).into_vec();
    let mean = points.iter().sum::<f64>() / 200.0;
    let terms = (points.len(), |x: &[f64], batch: &[usize], gradient: &mut [f64]| {
        gradient[0] = batch.iter().map(|&i| x[0] - points[i]).sum::<f64>() / batch.len() as f64;
        batch.iter().map(|&i| (x[0] - points[i]).powi(2) / 2.0).sum::<f64>() / batch.len() as f64
    });
    let error = |schedule| {
        (Sgd::new().batch(8).learning_rate(0.5).schedule(schedule).minimize(&terms, &[9.0]).unwrap().point()
            [0]
            - mean)
            .abs()
    };
    assert!(error(Schedule::Constant) > 0.01);
    // The rate 1 / (2 + t) gives the running mean of the start and the 2,500 batches.
    assert_close(&[error(Schedule::InverseTime(0.5))], &[(9.0 - mean) / 2501.0], 1e-12);
    for schedule in [Schedule::InverseRoot(2.0), Schedule::Exponential(0.004)] {
        assert!(error(schedule) < 0.003, "{schedule:?}: {}", error(schedule));
    }
}

#[test]
fn every_way_of_stopping_is_reported() {
    let stop = |lbfgs: Lbfgs| lbfgs.minimize(&rosenbrock, &[-1.2, 1.0]).unwrap().report().stop_reason();
    assert_eq!(stop(Lbfgs::new().max_iter(3)), StopReason::IterationLimit);
    let wrong_gradient = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -1.0;
        x[0]
    };
    assert_eq!(
        Lbfgs::new().minimize(&wrong_gradient, &[0.0]).unwrap().report().stop_reason(),
        StopReason::Stalled
    );
    let diverged = GradientDescent::new().learning_rate(1.0).minimize(&valley, &[0.0, 0.0]).unwrap_err();
    assert!(diverged.to_string().ends_with("lower the learning rate"));
    let second_step = |progress: &Progress| {
        if progress.done == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let cancelled = Lbfgs::new()
        .minimize_with(&rosenbrock, &[-1.2, 1.0], &Context::new().with_observer(&second_step))
        .unwrap_err();
    assert_eq!(
        (cancelled.kind(), cancelled.to_string().as_str()),
        (ErrorKind::Cancelled, "cancelled at iteration 2")
    );
}
