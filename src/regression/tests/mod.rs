//! Compares the regression with brute-force reference implementations.

mod cross_validation;
mod dense;
mod descent;
mod fixtures;
mod threads;
