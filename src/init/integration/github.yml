name: @NAME@

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  merge_group:
  push:
    branches: @BRANCHES@

permissions:
  contents: read

jobs:
  gate:
    # Give this job no `if`: a skipped job counts as a success, even as a required check.
    name: @NAME@
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The gate compares the change with the commit that it started from.
          persist-credentials: false

      # Sign-off holds for the run that the label starts, and not for a later push.
      - name: Sign off
        id: sign-off
        if: github.event.action == 'labeled' && github.event.label.name == 'ratchet-accept'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          permission=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$GITHUB_ACTOR/permission" --jq .permission)
          case "$permission" in
            admin | write) echo "accept=all" >>"$GITHUB_OUTPUT" ;;
            *) echo "::warning::Only someone who can push to this repository can sign off." ;;
          esac

      - uses: actions/cache/restore@v5
        id: binary
        with:
          path: ~/.local/ratchet
          key: ratchet-@VERSION@-${{ runner.os }}-${{ runner.arch }}-${{ vars.RATCHET_REV }}
      - name: Install ratchet
        if: steps.binary.outputs.cache-hit != 'true'
        env:
          SOURCE: ${{ vars.RATCHET_SOURCE }}
          REV: ${{ vars.RATCHET_REV }}
        run: |
          : "${SOURCE:?set the repository variable RATCHET_SOURCE to the git URL of ratchet}"
          cargo install --locked --root ~/.local/ratchet --git "$SOURCE" ${REV:+--rev "$REV"} ratchet
      - uses: actions/cache/save@v5
        if: steps.binary.outputs.cache-hit != 'true'
        with:
          path: ~/.local/ratchet
          key: ${{ steps.binary.outputs.cache-primary-key }}

      - uses: actions/cache@v5
        with:
          path: @CACHE@
          key: @NAME@-cache-${{ runner.os }}-${{ github.sha }}
          restore-keys: @NAME@-cache-${{ runner.os }}-

      # Install what your checks need here.

      - name: Run the gate
        working-directory: @FOLDER@
        env:
          # Each change in a merge queue was signed off before it entered.
          RATCHET_ACCEPT: ${{ github.event_name == 'merge_group' && 'all' || steps.sign-off.outputs.accept }}
        run: |
          reports=.ratchet/evals/runs/report
          ~/.local/ratchet/bin/ratchet eval run --report "html=$reports/index.html" \
            --report "junit=$reports/junit.xml" --report "sarif=$reports/ratchet.sarif"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: @NAME@-report-${{ github.run_attempt }}
          path: @RUNS@
          include-hidden-files: true
