//! Who can newly reach what, and who no longer can.
//!
//! To watch another kind, add a row to `RULES`.

mod doors;
mod policies;
mod services;

use super::changes::Changes;
use crate::model::operation::{Action, Operation};
use crate::object::Value;
use crate::report::plan::{Finding, FindingKind};
use FindingKind::{Exposure, Restriction};

/// Gets an object before and after, with null for a side where it does not exist. Each clause that
/// it gives goes on from the object's name.
type Check = fn(&Value, &Value) -> Vec<String>;

const GATEWAY_API: &str = "gateway.networking.k8s.io";
const GATEWAY_ROUTES: &[&str] = &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"];
const TRAEFIK_ROUTES: &[&str] = &["IngressRoute", "IngressRouteTCP", "IngressRouteUDP"];
const CILIUM_POLICIES: &[&str] = &["CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy"];
const CALICO_POLICIES: &[&str] = &["NetworkPolicy", "GlobalNetworkPolicy"];

/// By API group and kinds.
const RULES: &[(&str, &[&str], FindingKind, Check)] = &[
    ("", &["Service"], Exposure, services::opens),
    ("apps", &["Deployment", "StatefulSet", "DaemonSet"], Exposure, services::host_ports),
    ("networking.k8s.io", &["Ingress"], Exposure, doors::ingress),
    (GATEWAY_API, &["Gateway"], Exposure, doors::gateway),
    (GATEWAY_API, GATEWAY_ROUTES, Exposure, doors::gateway_route),
    ("route.openshift.io", &["Route"], Exposure, doors::openshift_route),
    ("traefik.io", TRAEFIK_ROUTES, Exposure, doors::traefik_route),
    ("networking.istio.io", &["VirtualService"], Exposure, doors::virtual_service),
    ("networking.k8s.io", &["NetworkPolicy"], Exposure, policies::loosens),
    ("networking.k8s.io", &["NetworkPolicy"], Restriction, policies::tightens),
    ("cilium.io", CILIUM_POLICIES, Exposure, policies::goes),
    ("cilium.io", CILIUM_POLICIES, Restriction, policies::comes),
    ("projectcalico.org", CALICO_POLICIES, Exposure, policies::goes),
    ("projectcalico.org", CALICO_POLICIES, Restriction, policies::comes),
    ("security.istio.io", &["AuthorizationPolicy"], Exposure, policies::goes),
    ("security.istio.io", &["AuthorizationPolicy"], Restriction, policies::comes),
];

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    // The pods that a policy guarded go with it.
    if matches!(changes.preview.command(), Some((Operation::Uninstall, _))) {
        return found;
    }
    for diff in
        changes.diffs.iter().filter(|diff| !matches!(diff.action, Action::None | Action::Keep))
    {
        let object = diff.object();
        let [before, after] = [&diff.outcome.before, &diff.outcome.after]
            .map(|side| side.as_deref().unwrap_or(&Value::Null));
        for (group, kinds, kind, check) in RULES {
            if object.group() == *group && kinds.contains(&object.kind.as_str()) {
                let clauses = check(before, after);
                found.extend(
                    (!clauses.is_empty())
                        .then(|| Finding::about(*kind, object, clauses.join("; "))),
                );
            }
        }
    }
    found
}
