# pre-commit leaves deleted files out of its list, so without `always_run` a commit that only deletes tests would pass.
- id: ratchet
  name: ratchet
  description: Run the gate, with ratchet built by pre-commit.
  entry: ratchet eval run --fail-fast
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]

- id: ratchet-system
  name: ratchet
  description: Run the gate, with the ratchet that is on PATH.
  entry: ratchet eval run --fail-fast
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
