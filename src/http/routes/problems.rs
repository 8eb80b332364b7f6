//! `/problems/{code}`, to which a problem document's `type` resolves.

use crate::http::extract::Path;
use crate::problem::message::message;
use crate::problem::{CODES, Code, Problem};

pub(super) async fn describe_problem(Path(name): Path<String>) -> Result<String, Problem> {
    let code = CODES.iter().find(|code| code.name == name).ok_or_else(|| {
        let message = message!("No error has this code. /openapi.json lists the codes.");
        Problem::new(Code::RouteNotFound, message)
    })?;
    Ok(format!(
        "{} {}\n{}\n",
        code.status, code.title, code.description
    ))
}
