invariants:
  - id: spec-not-weakened
    kind: monotonic
    active: true
    measure: scenario-count

  - id: cli-surface-unchanged
    kind: snapshot
    active: true
    golden: .ratchet/evals/golden/cli.txt
    produce:
      run: .ratchet/evals/cli-surface

  - id: unit-tests-not-weakened
    kind: suite
    active: true
    description: The tests that start the binary take minutes, so CI runs them beside the gate.
    test: cargo test --lib

  - id: integration-tests-only-grow
    kind: monotonic
    active: true
    measure: integration-tests
    produce:
      run: grep -r '^#\[test\]' tests/it | wc -l

  - id: pure-code-is-tested
    kind: mutation
    active: true
    test: cargo test --lib
    scope: changed
    include: ["src/verdict.rs", "src/condition/pass.rs", "src/invariant/deterministic.rs", "src/invariant/suite.rs"]
    budget: 30
    threshold: 5
