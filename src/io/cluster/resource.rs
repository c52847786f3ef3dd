//! The paths under which the server keeps things.

use crate::object::ObjectRef;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Where the objects of one kind and version live.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApiResource {
    pub api_version: String,
    pub plural: String,
    pub namespaced: bool,
}

impl ApiResource {
    /// An empty namespace stands for the whole cluster.
    pub fn collection(&self, namespace: &str) -> String {
        let (api, plural) = (api_path(&self.api_version), escape(&self.plural));
        if namespace.is_empty() {
            format!("{api}/{plural}")
        } else {
            format!("{api}/namespaces/{}/{plural}", escape(namespace))
        }
    }

    pub fn path(&self, object: &ObjectRef) -> String {
        format!("{}/{}", self.collection(&object.namespace), escape(&object.name))
    }
}

pub fn api_path(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escape(group), escape(version)),
        None => format!("/api/{}", escape(api_version)),
    }
}

/// Text as one path segment or query value.
pub fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The segments of a request's path, without its query.
pub fn segments(target: &str) -> Vec<&str> {
    let path = target.split_once('?').map_or(target, |(path, _)| path);
    path.split('/').filter(|segment| !segment.is_empty()).collect()
}

/// The `apiVersion` whose resources this path lists, unless it is the core API.
pub fn grouped_api_version(path: &str) -> Option<String> {
    match segments(path)[..] {
        ["apis", group, version] => Some(format!("{group}/{version}")),
        _ => None,
    }
}
