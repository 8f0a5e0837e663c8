# To sign off a pipeline's integrity findings, a maintainer starts this job and then retries the gate.
# The sign-off is an artifact of that pipeline, so it does not hold for a later push.
@NAME@-sign-off:
  stage: .pre
  image: alpine:3
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: manual
      allow_failure: true
  environment:
    name: ratchet-sign-off
    action: verify
  variables:
    GIT_STRATEGY: none
  script:
    - echo RATCHET_SIGNED_OFF=all >sign-off.env
  artifacts:
    reports:
      dotenv: sign-off.env

@NAME@:
  stage: test
  image: rust:1 # Any image with bash, git, cargo and what your checks need.
  rules:
    # Each change in a merge train was signed off before it entered.
    - if: $CI_MERGE_REQUEST_EVENT_TYPE == "merge_train"
      variables:
        RATCHET_SIGNED_OFF: all
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0" # The gate compares the change with the commit that it started from.
    RATCHET_FOLDER: @FOLDER@
  cache:
    key: @NAME@
    when: always
    paths: [@CACHE@]
  script:
    - |
      cd "./$RATCHET_FOLDER"
      tool="$PWD/.ratchet/cache/tool/@VERSION@-${RATCHET_REV:-}"
      if [ ! -x "$tool/bin/ratchet" ]; then
        : "${RATCHET_SOURCE:?set the CI variable RATCHET_SOURCE to the git URL of ratchet}"
        cargo install --locked --root "$tool" --git "$RATCHET_SOURCE" ${RATCHET_REV:+--rev "$RATCHET_REV"} ratchet
      fi
      reports=.ratchet/evals/runs/report
      RATCHET_ACCEPT="${RATCHET_SIGNED_OFF:-}" "$tool/bin/ratchet" eval run \
        --report "html=$reports/index.html" --report "junit=$reports/junit.xml"
  artifacts:
    when: always
    paths: [@RUNS@]
    reports:
      junit: @JUNIT@
