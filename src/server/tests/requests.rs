//! Parameters, panics and compressed responses.

use std::io::read_to_string;

use flate2::read::GzDecoder;
use reqwest::Method;

use super::fixture::TestServer;
use super::response::SendRequest;

#[test]
fn rejects_invalid_parameter_by_name() {
    let server = TestServer::start_with(&[]);
    let send_get = |path| server.build_request(Method::GET, path).send_request();
    assert_eq!(send_get("/repeat/%C3%A9?times=2").text, "éé");
    assert_eq!(
        send_get("/repeat/x?tims=2").assert_problem(422, "invalid_parameter")["field"],
        "tims"
    );
    assert_eq!(
        send_get("/repeat/x?times=two").assert_problem(422, "invalid_parameter")["field"],
        "times"
    );
    let repeated = send_get("/repeat/x?times=1&times=2").assert_problem(422, "invalid_parameter");
    assert!(repeated["detail"].as_str().unwrap().contains("times"));
    send_get("/repeat/%FF?times=2").assert_problem(400, "bad_request");
}

#[test]
fn converts_panic_to_problem_without_its_cause() {
    let server = TestServer::start_with(&[]);
    let response = server.build_request(Method::GET, "/panic").send_request();
    response.assert_problem(500, "internal");
    assert!(
        !response.text.contains("on purpose") && !response.get_header("x-request-id").is_empty()
    );
}

#[test]
fn compresses_large_response_if_accepted() {
    let server = TestServer::start_with(&[]);
    for (times, accepted, is_gzip) in [
        (100_000, "deflate, gzip", true),
        (100_000, "gzip;q=0", false),
        (100_000, "identity;q=0", false),
        (100, "gzip", false),
    ] {
        let request = server.build_request(Method::GET, &format!("/repeat/x?times={times}"));
        let response = request.header("accept-encoding", accepted).send().unwrap();
        assert_eq!(response.status(), 200);
        assert_eq!(
            response.headers().contains_key("content-encoding"),
            is_gzip,
            "{accepted}"
        );
        let text = if is_gzip {
            read_to_string(GzDecoder::new(response))
        } else {
            read_to_string(response)
        };
        assert!(text.unwrap() == "x".repeat(times));
    }
}
