Feature: The gate
  A small shop project has one scenario, a snapshot, a model, a test and a committed baseline.

  Scenario: A sound project passes
    When nothing has changed
    Then the gate exits 0

  Scenario: A broken case fails
    When the price is wrong
    Then the gate exits 1 and names the regression

  Scenario: Skipping a case does not help
    When the price is wrong and its scenario is tagged @skip
    Then the gate exits 1

  Scenario: A change cannot edit its own golden
    When the receipt changes and its golden is rewritten
    Then the gate exits 1 with the finding golden-changed

  Scenario: The caller can sign a finding off
    When the golden is rewritten and the caller accepts all findings
    Then the gate exits 0

  Scenario: A change cannot delete the manifest
    When the manifest is deleted
    Then the gate exits 1 with the finding invariant-weakened

  Scenario: A misspelt key fails closed
    When a key of the manifest is misspelt
    Then the gate exits 1 and suggests the right key

  Scenario: A broken baseline cannot be run against
    When the baseline is empty
    Then the gate exits 2

  Scenario: A weak test lets a fault live
    When the test no longer looks at the boundary
    Then the gate exits 1 and shows the survivor

  Scenario: A worse model fails
    When one more prediction is wrong
    Then the gate exits 1 and names the score
