//! `improve`.
