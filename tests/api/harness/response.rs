//! A buffered HTTP response, with assertions.

use std::io::Read;
use std::net::TcpStream;

use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct TestResponse {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

pub trait SendRequest {
    /// Sends the request and reads the whole response.
    fn send_request(self) -> TestResponse;
}

impl SendRequest for RequestBuilder {
    fn send_request(self) -> TestResponse {
        let response = self.send().unwrap();
        TestResponse {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().unwrap(),
        }
    }
}

impl TestResponse {
    /// Reads one response, up to the end of the stream.
    pub fn read_from(stream: &mut TcpStream) -> Self {
        let mut raw = String::new();
        stream.read_to_string(&mut raw).unwrap();
        let (head, text) = raw.split_once("\r\n\r\n").expect("an HTTP response");
        let headers = head
            .lines()
            .skip(1)
            .map(|line| line.split_once(": ").unwrap());
        Self {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            headers: headers
                .map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()))
                .collect(),
            text: text.to_owned(),
        }
    }

    /// Returns an empty string if the header is absent.
    pub fn get_header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    /// Asserts the status, and returns the body as JSON.
    #[track_caller]
    pub fn assert_json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// Asserts that this is a complete problem document with `status` and `code`, and returns it.
    #[track_caller]
    pub fn assert_problem(&self, status: u16, code: &str) -> Value {
        let problem = self.assert_json(status);
        assert_eq!(self.get_header("content-type"), "application/problem+json");
        assert_eq!(problem["status"], status);
        assert_eq!(problem["code"], code, "{problem}");
        assert!(
            problem["title"].is_string() && problem["detail"].is_string(),
            "{problem}"
        );
        problem
    }
}
