//! Generating, exporting, merging, verifying and reading datasets.
