#!/usr/bin/env bash
# Cargo starts each test program and doctest through this script, which writes down how to start it again.
unit=$(mktemp -d "${0%/*}/unit-XXXXXX")
program=$1
shift
if [[ $program == */rust_out ]]; then
  # rustdoc deletes a doctest as soon as it has run.
  ln "$program" "$unit/doctest" 2>/dev/null || cp "$program" "$unit/doctest"
  program=$unit/doctest
  [[ -z ${RUSTDOC_DOCTEST_BIN_PATH-} ]] || RUSTDOC_DOCTEST_BIN_PATH=$program
fi
{
  export -p
  printf 'cd %q && exec' "$PWD"
  printf ' %q' "$program" "$@"
  printf ' "$@"\n'
} >"$unit/again"
printf '%s' "${program##*/}" >"$unit/name"
RATCHET_REACH=$unit/reach "$program" "$@" || exit
: >"$unit/passed"
