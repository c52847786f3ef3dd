//! What opens to the outside, and what starts to restrict traffic.

use crate::findings::report;
use helm_rdiff::report::plan::FindingKind::{Exposure, Restriction};

/// The clauses of the findings, between two specs of one object. An empty spec is no object.
fn found(kind: &str, old: &str, new: &str, rules: &[&str]) -> String {
    let api_version = match kind {
        "Service" => "v1",
        "HTTPRoute" | "Gateway" => "gateway.networking.k8s.io/v1",
        _ => "networking.k8s.io/v1",
    };
    let [old, new] = [old, new].map(|spec| {
        let (spec, annotations) = spec.split_once(" @ ").unwrap_or((spec, ""));
        let object = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a, annotations: {{{annotations}}}}}, spec: {{{spec}}}}}");
        if spec.is_empty() { String::new() } else { object }
    });
    let findings = report(&old, &new, rules).findings.into_iter();
    let findings = findings.filter(|finding| matches!(finding.kind, Exposure | Restriction));
    findings
        .map(|finding| finding.message.split_once(" a ").unwrap().1.to_owned())
        .collect::<Vec<_>>()
        .join(" | ")
}

#[track_caller]
fn check(kind: &str, cases: &[(&str, &str, &str)]) {
    for (old, new, expected) in cases {
        assert_eq!(found(kind, old, new, &[]), *expected, "{old} to {new}");
    }
}

#[test]
fn services() {
    let ranges = |list: &str| format!("type: LoadBalancer, loadBalancerSourceRanges: [{list}]");
    let internal = "type: LoadBalancer @ networking.gke.io/load-balancer-type: Internal";
    check(
        "Service",
        &[
            ("", "type: ClusterIP", ""),
            ("type: NodePort", "type: ClusterIP", ""),
            ("type: LoadBalancer", "", ""),
            ("", "type: NodePort", "is a new NodePort"),
            (
                "ports: []",
                "type: LoadBalancer",
                "goes from ClusterIP to LoadBalancer, open to any address",
            ),
            ("type: NodePort", internal, "goes from NodePort to LoadBalancer, an internal one"),
            (internal, "type: LoadBalancer", "is no longer an internal load balancer"),
            (&ranges("10.0.0.0/8"), &ranges("10.1.0.0/16"), ""),
            ("type: LoadBalancer", &ranges("10.1.0.0/16"), ""),
            (&ranges("10.1.0.0/16"), &ranges("10.0.0.0/8"), "opens to 10.0.0.0/8"),
            (
                &ranges("10.1.0.0/16"),
                "type: LoadBalancer",
                "loses its source ranges, and is open to any address",
            ),
            (
                "type: NodePort, ports: [{port: 80}]",
                "type: NodePort, ports: [{port: 80, protocol: TCP}, {port: 22}]",
                "opens the ports 22/TCP",
            ),
            ("ports: [{port: 80}]", "ports: [{port: 22}]", ""),
            ("ports: []", "externalIPs: [192.0.2.1]", "takes the external addresses 192.0.2.1"),
        ],
    );
    assert_eq!(
        found("Service", "ports: []", "type: NodePort", &["kind=Service"]),
        "goes from ClusterIP to NodePort"
    );
}

#[test]
fn hosts_and_routes() {
    let shop = "rules: [{host: shop.a.test, http: {paths: [{path: /}]}}]";
    let secured = format!("{shop}, tls: [{{hosts: ['*.a.test']}}]");
    let guarded = format!("{shop} @ nginx.ingress.kubernetes.io/auth-url: x");
    check(
        "Ingress",
        &[
            ("", shop, "newly serves shop.a.test/"),
            (shop, &secured, ""),
            (shop, "", ""),
            (&secured, shop, "loses TLS for shop.a.test/"),
            (shop, &shop.replace("/}", "/}, {path: /admin}"), "newly serves shop.a.test/admin"),
            (&guarded, shop, "loses nginx.ingress.kubernetes.io/auth-url"),
            (
                "ingressClassName: inner",
                "ingressClassName: outer",
                "moves from the class inner to outer",
            ),
        ],
    );
    let route = "hostnames: [a.test], parentRefs: [{name: inner}], rules: [{}]";
    check(
        "HTTPRoute",
        &[(route, &route.replace("inner", "outer"), "newly serves a.test/ on outer")],
    );
    let listener = "listeners: [{port: 443, protocol: HTTPS}]";
    check("Gateway", &[(listener, &listener.replace("HTTPS", "HTTP"), "loses TLS for *:443")]);
}

#[test]
fn policies() {
    let ports = |list: &str| format!("podSelector: {{}}, ingress: [{{ports: [{list}]}}]");
    let (one, two) = (ports("{port: 80}"), ports("{port: 80, protocol: TCP}, {port: 22}"));
    check(
        "NetworkPolicy",
        &[
            ("", &one, "is new, and limits incoming traffic"),
            (&one, "", "is deleted, and no longer limits incoming traffic"),
            (&one, &two, "allows more incoming traffic"),
            (&two, &one, "allows less incoming traffic"),
            (&one, &ports(""), "allows more incoming traffic"),
            (
                &one,
                &ports("{port: 81}"),
                "allows more incoming traffic | allows less incoming traffic",
            ),
            (
                &one,
                &format!("{one}, policyTypes: [Ingress, Egress]"),
                "allows less outgoing traffic",
            ),
            (&one, &one.replace("{}", "{matchLabels: {app: web}}"), "stops guarding some pods"),
        ],
    );
}
