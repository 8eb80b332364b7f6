//! Tests of the server and the HTTP plumbing over real sockets, under handlers that the API does
//! not have: ones that echo, hang and panic.

mod bodies;
mod connections;
mod fixture;
mod requests;
#[path = "../../../tests/api/harness/response.rs"]
mod response;
