use std::sync::Mutex;
use std::thread;

use ml_catalog::{AnyLearner, Entry, prelude::*};
use ml_core::conformance::Subject;

use crate::chosen_entries;
use crate::exemptions::{EXEMPTIONS, VARIANTS};

fn name_of(spec: &str) -> &str {
    spec.split([':', '*']).next().unwrap()
}

fn subject(spec: &str) -> Subject {
    let learner = AnyLearner::parse(spec).unwrap();
    let subject = if learner.is_step() {
        Subject::transformer(spec, learner)
    } else {
        Subject::predictor(spec, learner)
    };
    let applies = |pattern: &str| pattern == spec || pattern.strip_suffix('*') == Some(name_of(spec));
    let own = EXEMPTIONS.iter().filter(|(pattern, ..)| applies(pattern));
    own.fold(subject, |subject, (_, checks, reason)| {
        checks.iter().fold(subject, |subject, &check| subject.exempt(check, reason))
    })
}

/// A value of the wrong form is refused when it is set, and one out of range by `fit`.
fn with_bad_settings(subject: Subject, entry: &Entry) -> Subject {
    entry.settings().iter().fold(subject, |subject, setting| {
        match AnyLearner::parse(entry.name()).unwrap().set(setting.key(), setting.invalid()) {
            Ok(learner) => subject.bad_setting(setting.key(), learner),
            Err(error) => {
                assert!(
                    error.to_string().contains(&format!("`{}`", setting.key())),
                    "{}: {error}",
                    entry.name()
                );
                subject
            }
        }
    })
}

#[test]
fn every_entry_conforms() {
    let subjects = chosen_entries().flat_map(|entry| {
        let variants =
            VARIANTS.iter().filter(|spec| name_of(spec) == entry.name()).map(|&spec| (spec, subject(spec)));
        variants.chain([(entry.name(), with_bad_settings(subject(entry.name()), entry))])
    });
    // Plain threads, since a rayon worker that waits on a check's own pool would start other subjects meanwhile.
    let (queue, failures) = (Mutex::new(Vec::from_iter(subjects)), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((spec, subject)) = next() {
                    let own = subject.failures();
                    failures.lock().unwrap().extend(own.iter().map(|failure| format!("{spec}: {failure}")));
                }
            });
        }
    });
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn the_tables_name_only_what_is_run() {
    for spec in VARIANTS {
        AnyLearner::parse(spec).unwrap();
    }
    for (pattern, ..) in EXEMPTIONS {
        assert!(
            VARIANTS.contains(pattern) || Entry::named(pattern.trim_end_matches('*')).is_ok(),
            "{pattern}"
        );
    }
}

#[test]
fn listed_defaults_are_the_real_ones() {
    for entry in chosen_entries() {
        let bare = AnyLearner::parse(entry.name()).unwrap();
        let spelled = entry
            .settings()
            .iter()
            .fold(bare.clone(), |l, setting| l.set(setting.key(), setting.default()).unwrap());
        let data = crate::compatibility::training_data(&bare);
        let bytes = |learner: AnyLearner| {
            learner.with_automatic_preparation().fit(&data).unwrap().to_bytes().unwrap()
        };
        assert!(bytes(bare) == bytes(spelled), "{}", entry.name());
    }
}
