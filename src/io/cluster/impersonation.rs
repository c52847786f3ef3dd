//! The headers with which a user acts as another: `impersonatingRoundTripper` in client-go v0.34.

use super::error::Error;
use super::kubeconfig_types::User;
use super::resource::escape;
use http::{HeaderMap, HeaderName, HeaderValue};

pub fn headers(user: &User) -> Result<HeaderMap, Error> {
    if !user.as_groups.is_empty() && user.as_user.is_none() {
        return Err(Error::Kubeconfig(
            "to impersonate a group, name a user too with --kube-as-user".into(),
        ));
    }
    let mut lists = vec![
        ("user".to_owned(), user.as_user.as_slice()),
        ("uid".to_owned(), user.as_uid.as_slice()),
        ("group".to_owned(), user.as_groups.as_slice()),
    ];
    for (key, values) in &user.as_user_extra {
        lists.push((format!("extra-{}", escape(key)), values));
    }
    let mut headers = HeaderMap::new();
    for (name, values) in lists {
        for value in values {
            let header = HeaderName::try_from(format!("impersonate-{name}")).ok();
            let Some((header, value)) = header.zip(HeaderValue::try_from(value).ok()) else {
                return Err(Error::Kubeconfig(format!(
                    "the {name} to impersonate holds a control character"
                )));
            };
            headers.append(header, value);
        }
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::json;

    #[test]
    fn each_setting_becomes_its_header() {
        let user = json!({
            "as": "ada", "as-uid": "7", "as-groups": ["a", "b"],
            "as-user-extra": {"example.test/team": ["x"]},
        });
        let headers = headers(&user.to_typed().unwrap()).unwrap();
        let mut lines: Vec<_> =
            headers.iter().map(|(name, value)| format!("{name} {value:?}")).collect();
        lines.sort();
        let expected = [
            r#"impersonate-extra-example.test%2fteam "x""#,
            r#"impersonate-group "a""#,
            r#"impersonate-group "b""#,
            r#"impersonate-uid "7""#,
            r#"impersonate-user "ada""#,
        ];
        assert_eq!(lines, expected);
    }
}
