//! Recognizes the API server's own answers by their form.
//!
//! A gateway, a proxy or a login page answers with the same status codes, and would otherwise
//! pass for an absent object, a missing right or a refused write.

use super::resource::segments;
use super::response::Response;
use serde_json::value::RawValue;
use std::collections::HashMap;

/// Helm may ask for these, and nothing but Kubernetes sends them.
const BINARY_TYPES: [&str; 3] = [
    "application/vnd.kubernetes.protobuf",
    "application/com.github.proto-openapi",
    "application/cbor",
];

/// What a request asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Version,
    Index,
    Group,
    Resources,
    OpenApi,
    List,
    Object,
}

impl Expected {
    /// What a GET of this path and query brings.
    pub fn at(target: &str) -> Self {
        match segments(target).as_slice() {
            ["version"] => Self::Version,
            ["openapi", ..] => Self::OpenApi,
            ["api" | "apis"] => Self::Index,
            ["apis", _] => Self::Group,
            ["api", _, rest @ ..] | ["apis", _, _, rest @ ..] => match rest {
                [] => Self::Resources,
                [_] | ["namespaces", _, _] => Self::List,
                _ => Self::Object,
            },
            _ => Self::Object,
        }
    }

    /// Whether this is the document itself, or the `Status` with which the server refuses it.
    pub fn is_answered_by(self, response: &Response) -> bool {
        if BINARY_TYPES.iter().any(|binary| response.content_type.starts_with(binary)) {
            return true;
        }
        // Only the top level is decoded, as the document may be large.
        let Ok(members) = serde_json::from_slice::<HashMap<String, &RawValue>>(&response.body)
        else {
            return false;
        };
        let kind =
            members.get("kind").and_then(|kind| serde_json::from_str::<String>(kind.get()).ok());
        let kind = kind.unwrap_or_default();
        if !matches!(response.status, 200 | 201) {
            return kind == "Status" && response.status >= 400;
        }
        let has = |name: &str| members.contains_key(name);
        match self {
            Self::Version => has("gitVersion"),
            Self::Index => {
                matches!(kind.as_str(), "APIVersions" | "APIGroupList" | "APIGroupDiscoveryList")
            }
            // The server of an aggregated API may leave out the kind.
            Self::Group => has("name") && has("versions"),
            Self::Resources => has("groupVersion") && has("resources"),
            Self::OpenApi => has("paths") || has("openapi"),
            Self::List => !kind.is_empty() && has("items"),
            Self::Object => !kind.is_empty() && kind != "Status" && has("metadata"),
        }
    }
}

/// Whether this is how Go's HTTP server says that nothing handles a path. The API server does so
/// for an API that it lacks, but so does any gateway written in Go.
pub fn is_plain_not_found(response: &Response) -> bool {
    response.status == 404 && matches!(response.body.trim_ascii(), b"" | b"404 page not found")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_believed(target: &str, status: u16, body: &str) -> bool {
        let response =
            Response::new(status.try_into().unwrap(), &Default::default(), body.to_owned().into());
        Expected::at(target).is_answered_by(&response)
    }

    #[test]
    fn each_path_takes_its_own_document_or_a_status() {
        let object = r#"{"kind": "Role", "metadata": {"name": "a"}}"#;
        let list = r#"{"kind": "RoleList", "items": null}"#;
        let resources = r#"{"groupVersion": "v1", "resources": []}"#;
        let documents = [
            ("/version?timeout=32s", r#"{"gitVersion": "v1.34.3"}"#),
            ("/apis", r#"{"kind": "APIGroupList", "groups": []}"#),
            ("/apis/apps", r#"{"name": "apps", "versions": []}"#),
            ("/api/v1", resources),
            ("/apis/apps/v1", resources),
            ("/openapi/v3/apis/apps/v1", r#"{"openapi": "3.0.0"}"#),
            ("/api/v1/namespaces?labelSelector=a/b", list),
            ("/apis/apps/v1/namespaces/a/deployments", list),
            ("/api/v1/namespaces/a", object),
            ("/apis/apps/v1/namespaces/a/deployments/b", object),
        ];
        let status = r#"{"kind": "Status", "metadata": {}}"#;
        for (target, own) in documents {
            for (_, body) in documents {
                assert_eq!(is_believed(target, 200, body), body == own, "{target} {body}");
            }
            assert!(is_believed(target, 404, status));
            assert!(!is_believed(target, 200, status) && !is_believed(target, 404, own));
            for code in [200, 204, 302, 403, 404, 409, 413] {
                for body in [
                    "",
                    "{}",
                    "[]",
                    "null",
                    "<p>Log in</p>",
                    r#"{"message": "no"}"#,
                    r#"{"items": []}"#,
                ] {
                    assert!(!is_believed(target, code, body), "{target} {code} {body}");
                }
            }
        }
    }
}
