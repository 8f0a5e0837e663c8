//! Streams predictions and ground truth out of CSV, TSV, JSON and JSON Lines.
