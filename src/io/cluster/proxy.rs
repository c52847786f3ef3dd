//! Chooses the proxy as `useProxy` does in golang.org/x/net v0.38 (`http/httpproxy`).

use super::error::Error;
use super::settings::ProxyVariables;
use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use ipnet::IpNet;
use std::net::IpAddr;

/// The kubeconfig's `proxy-url` always applies, and outranks the variables.
pub fn choose(
    server: &Uri,
    proxy_url: Option<&str>,
    variables: &ProxyVariables,
) -> Result<Option<Intercept>, Error> {
    let is_https = server.scheme_str() == Some("https");
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
    let port = server.port_u16().unwrap_or(if is_https { 443 } else { 80 });
    let url = match proxy_url {
        Some(url) => url,
        None if is_exempt(&host, port, &variables.no_proxy) => return Ok(None),
        None if is_https => &variables.https_proxy,
        None => &variables.http_proxy,
    };
    // A proxy that was asked for must not be passed by in silence.
    match Matcher::builder().all(url).build_strict() {
        Ok(matcher) => Ok(matcher.intercept(server)),
        Err(_) => {
            Err(Error::Kubeconfig("a proxy setting is not an http, https or socks5 URL".into()))
        }
    }
}

fn is_exempt(host: &str, port: u16, no_proxy: &str) -> bool {
    let address = host.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    if host == "localhost" || address.is_some_and(|address| address.is_loopback()) {
        return true;
    }
    no_proxy.to_lowercase().split(',').any(|entry| covers(entry.trim(), host, address, port))
}

/// Whether one entry of `NO_PROXY` covers the server. `address` is its host, if that is an IP.
fn covers(entry: &str, host: &str, address: Option<IpAddr>, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let (entry_host, entry_port) = split_port(entry);
    if entry_host.is_empty() || !(entry_port.is_empty() || entry_port == port.to_string()) {
        return false;
    }
    if let Ok(entry_address) = entry_host.parse::<IpAddr>() {
        return address == Some(entry_address.to_canonical());
    }
    if address.is_some() {
        return false;
    }
    // `.domain` and `*.domain` cover the names under the domain. A bare one covers itself too.
    match entry_host.strip_prefix("*.").or(entry_host.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => host == entry_host || host.ends_with(&format!(".{entry_host}")),
    }
}

/// The port is empty if there is none. An IPv6 address has one only after brackets.
fn split_port(entry: &str) -> (&str, &str) {
    match entry.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') => (host.trim_matches(['[', ']']), port),
        Some((host, port)) if !host.contains(':') => (host, port),
        _ => (entry, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_proxied(server: &str, proxy_url: Option<&str>, no_proxy: &str) -> bool {
        let variables = ProxyVariables {
            https_proxy: "proxy.test:3128".into(),
            http_proxy: String::new(),
            no_proxy: no_proxy.into(),
        };
        choose(&server.parse().unwrap(), proxy_url, &variables).unwrap().is_some()
    }

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (entry, covered, not_covered) in [
            ("inner.test", "api.inner.test", "winner.test"),
            ("other.test, INNER.test,", "Inner.test:6443", "outer.test"),
            (".inner.test", "api.inner.test", "inner.test"),
            ("*.inner.test", "a.b.inner.test", "inner.test"),
            ("inner.test:6443", "api.inner.test:6443", "api.inner.test"),
            ("inner.test:443", "inner.test", "inner.test:6443"),
            ("192.0.2.1", "192.0.2.1:6443", "192.0.2.10"),
            ("192.0.2.1:6443", "192.0.2.1:6443", "192.0.2.1"),
            ("192.0.2.7/24", "192.0.2.1", "198.51.100.1"),
            ("2001:db8::1", "[2001:db8:0::1]:6443", "[2001:db8::2]"),
            ("[2001:db8::1]:6443", "[2001:db8::1]:6443", "[2001:db8::1]"),
            ("2001:db8::/32", "[2001:db8::1]", "192.0.2.1"),
            ("", "localhost", "outer.test"),
            (":443", "[::1]", "outer.test"),
            ("2.1", "127.0.0.1:6443", "192.0.2.1"),
        ] {
            assert!(!is_proxied(&format!("https://{covered}"), None, entry), "{entry} {covered}");
            assert!(
                is_proxied(&format!("https://{not_covered}"), None, entry),
                "{entry} {not_covered}"
            );
        }
        assert!(!is_proxied("https://192.0.2.1", None, "other.test,*"));
    }

    #[test]
    fn each_scheme_has_its_variable_and_the_kubeconfig_outranks_all() {
        assert!(!is_proxied("http://outer.test", None, ""));
        assert!(is_proxied("https://127.0.0.1", Some("socks5://proxy.test"), "*"));
    }
}
