//! Predicting from stored models.
