//! `invariant-weakened`.

use super::findings::Weakening;
use crate::condition::Pattern;
use crate::manifest::{Check, Invariant, Manifest, Monotonic, Mutation, MutationScope, Rule, Suite, Survivors};
use crate::project::MANIFEST;
use crate::record::FindingRule;
use crate::text;
use crate::yaml::Glob;

/// A key of an entry that has changed, and not in a plainly stricter way.
pub struct Loosened {
    pub key: &'static str,
    pub before: String,
    pub after: String,
}

/// Collects the keys of one entry or binding that are loosened.
#[derive(Default)]
pub struct Keys(pub Vec<Loosened>);

impl Keys {
    /// Notes `key` unless it `holds`. `show` words one side.
    pub fn check<T>(&mut self, key: &'static str, holds: bool, sides: [T; 2], show: impl Fn(T) -> String) {
        if !holds {
            let [before, after] = sides.map(show);
            self.0.push(Loosened { key, before, after });
        }
    }

    pub fn same(&mut self, key: &'static str, sides: [Option<&str>; 2]) {
        let [old, new] = sides.map(|side| side.map(str::trim));
        self.check(key, old == new, [old, new], |side| side.unwrap_or("(none)").to_owned());
    }

    /// A weakening of the entry called `name`, with each key before and after.
    pub fn weakening(&self, rule: FindingRule, path: &str, name: &str, message: &str) -> Option<Weakening> {
        let side = |value: fn(&Loosened) -> &String| {
            let lines = self.0.iter().map(|each| format!("\n  {}: {}", each.key, value(each).replace('\n', "\n    ")));
            format!("{name}{}", lines.collect::<String>())
        };
        let keys: Vec<String> = self.0.iter().map(|each| format!("`{}`", each.key)).collect();
        let weakening = Weakening::new(rule, path, format!("{message}: {} changed", keys.join(", ")));
        (!keys.is_empty()).then(|| weakening.sides(side(|each| &each.before), side(|each| &each.after)))
    }
}

/// The active entry that now does the job of `old`: its namesake, or else one that is as strict.
pub fn successor<'a>(old: &Invariant, new: &'a Manifest) -> Option<&'a Invariant> {
    let namesake = new.active().find(|entry| entry.id == old.id);
    let is_as_strict = |entry: &&Invariant| loosened(&old.rule, &entry.rule).0.is_empty();
    namesake.filter(is_as_strict).or_else(|| new.active().find(is_as_strict)).or(namesake)
}

pub fn compare(old: &Manifest, new: &Manifest) -> Vec<Weakening> {
    let rule = FindingRule::InvariantWeakened;
    let compare = |entry: &Invariant| {
        let id = &entry.id;
        let said = |what: &str| format!("invariant `{id}` {what}");
        let weakening = match successor(entry, new) {
            Some(now) => loosened(&entry.rule, &now.rule).weakening(
                rule,
                MANIFEST,
                id,
                &said("checks less, or something else"),
            )?,
            None if new.invariants.iter().any(|other| other.id == *id) => {
                Weakening::new(rule, MANIFEST, said("is no longer active"))
                    .sides(format!("{id}\n  active: true"), format!("{id}\n  active: false"))
            }
            None => Weakening::new(rule, MANIFEST, said("is gone"))
                .sides(format!("{id}\n  {}", gist(&entry.rule)), format!("{id}\n  (gone)")),
        };
        Some(weakening.at(new.line_of(id)))
    };
    old.active().filter_map(compare).collect()
}

fn gist(rule: &Rule) -> String {
    match rule {
        Rule::Deterministic(rule) => format!("deterministic: {}", rule.check.run.trim()),
        Rule::Monotonic(rule) => format!("monotonic: {}", rule.measure),
        Rule::Snapshot(rule) => format!("snapshot: {}", rule.golden),
        Rule::Mutation(rule) => format!("mutation: {}", rule.test.trim()),
        Rule::Metric(rule) => format!("metric: {}", rule.bars()),
        Rule::Suite(rule) => format!("suite: {}", rule.test.trim()),
    }
}

/// A time limit is not among the keys: running out of time is never a pass.
fn loosened(old: &Rule, new: &Rule) -> Keys {
    let mut keys = Keys::default();
    match (old, new) {
        (Rule::Deterministic(old), Rule::Deterministic(new)) => keys.scripted(&old.check, &new.check),
        (Rule::Monotonic(old), Rule::Monotonic(new)) => keys.monotonic(old, new),
        // A golden may move. What it holds is for `golden-changed`.
        (Rule::Snapshot(old), Rule::Snapshot(new)) => {
            keys.same("produce.run", [old, new].map(|e| Some(&*e.produce.run)))
        }
        (Rule::Mutation(old), Rule::Mutation(new)) => keys.mutation(old, new),
        (Rule::Suite(old), Rule::Suite(new)) => keys.suite(old, new),
        (Rule::Metric(old), Rule::Metric(new)) => keys
            .0
            .extend(new.looser_than(old).into_iter().map(|(key, [before, after])| Loosened { key, before, after })),
        _ => keys.check("kind", false, [old, new], gist),
    }
    keys
}

fn within<T: PartialEq>(some: &[T], all: &[T]) -> bool {
    some.iter().all(|one| all.contains(one))
}

fn globs(list: &[Glob]) -> String {
    format!("{:?}", list.iter().map(Glob::as_str).collect::<Vec<_>>())
}

impl Keys {
    pub fn scripted(&mut self, old: &Check, new: &Check) {
        self.same("check.run", [old, new].map(|check| Some(&*check.run)));
        self.check("check.pass", new.pass.implies(&old.pass), [old, new], |check| check.pass.canonical());
    }

    fn monotonic(&mut self, old: &Monotonic, new: &Monotonic) {
        // Naming each field makes a new one a compile error here, so that no key goes uncompared.
        let Monotonic { measure: _, produce, direction, tolerance } = old;
        let both = [old, new];
        self.same("measure", both.map(|e| Some(&*e.measure)));
        self.same("produce.run", both.map(|e| e.produce.as_ref().map(|produce| &*produce.run)));
        self.check("direction", new.direction == *direction, both, |e| text::name(&e.direction));
        self.check("tolerance", new.tolerance <= *tolerance, both, |e| e.tolerance.to_string());
        if let (Some(old), Some(new)) = (produce, &new.produce) {
            self.check("produce.match", old.pattern == new.pattern, [old, new], |e| match &e.pattern {
                Some(Pattern::Linear(source) | Pattern::Backtracking(source)) => source.clone(),
                None => "(none)".to_owned(),
            });
            self.check("produce.exit", within(&new.exit, &old.exit), [old, new], |e| format!("{:?}", e.exit));
        }
    }

    fn mutation(&mut self, old: &Mutation, new: &Mutation) {
        let Mutation {
            test: _,
            build: _,
            budget,
            threshold,
            seeder,
            scope,
            include,
            exclude,
            survivors,
            allow,
            accelerate: _,
        } = old;
        let both = [old, new];
        let word = |value: &dyn std::fmt::Debug| format!("{value:?}").to_lowercase();
        self.same("test", both.map(|e| Some(&*e.test)));
        self.same("build", both.map(|e| e.build.as_deref()));
        self.check("budget", new.budget >= *budget, both, |e| e.budget.to_string());
        self.check("threshold", new.threshold >= *threshold, both, |e| e.threshold.to_string());
        self.check("seeder", new.seeder == *seeder, both, |e| e.seeder.map_or("(none)".to_owned(), |s| word(&s)));
        self.check("scope", new.scope == *scope || new.scope == MutationScope::Project, both, |e| word(&e.scope));
        let includes_as_much = new.include.is_empty() || (!include.is_empty() && within(include, &new.include));
        self.check("include", includes_as_much, both, |e| globs(&e.include));
        self.check("exclude", within(&new.exclude, exclude), both, |e| globs(&e.exclude));
        self.check("survivors", new.survivors == *survivors || new.survivors == Survivors::None, both, |e| {
            word(&e.survivors)
        });
        let allows_no_more = new.allow.iter().all(|one| allow.iter().any(|old| old.id == one.id));
        self.check("allow", allows_no_more, both, |e| {
            format!("{:?}", e.allow.iter().map(|one| &*one.id).collect::<Vec<_>>())
        });
    }

    fn suite(&mut self, old: &Suite, new: &Suite) {
        let Suite { test: _, junit: _, tests: _, replay, budget: _ } = old;
        let both = [old, new];
        self.same("test", both.map(|e| Some(&*e.test)));
        self.same("junit", both.map(|e| e.junit.as_ref().map(Glob::as_str)));
        self.check("replay", new.replay || !replay, both, |e| e.replay.to_string());
        self.check("budget", new.tries_as_many_as(old), both, |e| {
            e.budget.map_or("(the default)".to_owned(), |budget| budget.to_string())
        });
        // More is not stricter: product code that counts as a test goes back to the base for the replay, bug and all.
        let same_files = match (&old.tests, &new.tests) {
            (Some(old), Some(new)) => within(old, new) && within(new, old),
            (old, new) => old == new,
        };
        self.check("tests", same_files, both, |e| e.tests.as_deref().map_or("(the default)".to_owned(), globs));
    }
}
