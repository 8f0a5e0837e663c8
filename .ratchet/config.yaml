eval:
  protect: [".ci/run", ".ratchet/evals/cli-surface"]
