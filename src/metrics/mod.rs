//! Scores, intervals and comparisons. Pure arithmetic: no I/O.
