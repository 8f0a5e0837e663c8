//! Tests of integrity.
