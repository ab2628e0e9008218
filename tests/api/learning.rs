//! Training, comparing, predicting and improving.
