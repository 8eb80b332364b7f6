//! Tests `evocp::dataset` through its public interface.

mod columnar;
mod dialects;
mod exports;
mod headers;
mod json;
mod layout;
mod limits;
mod numbers;
mod rfc_4180;
mod round_trip;
mod rows;
mod support;
mod writer;
