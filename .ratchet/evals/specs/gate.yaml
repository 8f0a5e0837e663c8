features/gate#a-sound-project-passes:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      ./gate run 2>&1; [ $? = 0 ]
    pass: "contains:PASS"
features/gate#a-broken-case-fails:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      sed -i.old s/250/300/ price.txt || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:passed in the baseline and now fails"
features/gate#skipping-a-case-does-not-help:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      echo 300 > price.txt && sed -i.old 's/^  #skip/  @skip/' .ratchet/features/shop.feature || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:now is skipped"
features/gate#a-change-cannot-edit-its-own-golden:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      echo Bye > receipt.txt && ./gate golden || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:golden-changed"
features/gate#the-caller-can-sign-a-finding-off:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      echo Bye > receipt.txt && ./gate golden || exit
      ./gate run --accept all 2>&1; [ $? = 0 ]
    pass: "contains:PASS"
features/gate#a-change-cannot-delete-the-manifest:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      rm .ratchet/evals/invariants.yaml || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:invariant-weakened"
features/gate#a-misspelt-key-fails-closed:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      sed -i.old s/golden:/goldn:/ .ratchet/evals/invariants.yaml || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:golden`"
features/gate#a-broken-baseline-cannot-be-run-against:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      true > .ratchet/evals/baseline.json || exit
      ./gate run 2>&1; [ $? = 2 ]
    pass: "contains:baseline.json"
features/gate#a-weak-test-lets-a-fault-live:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      sed -i.old 's/(50)/(90)/' tests/check.c || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:total > 50"
features/gate#a-worse-model-fails:
  kind: deterministic
  fixture: shop
  setup: ./adopt
  check:
    run: |
      sed -i.old s/^cat,cat/cat,dog/ predictions.csv || exit
      ./gate run 2>&1; [ $? = 1 ]
    pass: "contains:accuracy"
