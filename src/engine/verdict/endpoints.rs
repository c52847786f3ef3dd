//! The node ports and cluster IPs of Services, each of which only one Service in a cluster can
//! hold.

use crate::engine::blocker::Obstacle;
use crate::engine::predict::Step;
use crate::object::{FieldPath, Value, items};
use std::collections::BTreeSet;
use std::fmt;
use std::net::IpAddr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Endpoint {
    NodePort(u64),
    ClusterIp(IpAddr),
}

impl Endpoint {
    /// Those that a Service names. A headless one, and one whose values the server has yet to pick,
    /// name none.
    pub fn all_of(service: &Value) -> BTreeSet<Self> {
        let spec = &service["spec"];
        let ports = items(&spec["ports"])
            .iter()
            .map(|port| &port["nodePort"])
            .chain([&spec["healthCheckNodePort"]]);
        let ports = ports.filter_map(Value::as_u64).filter(|port| *port != 0).map(Self::NodePort);
        let addresses = items(&spec["clusterIPs"]).iter().chain([&spec["clusterIP"]]);
        ports
            .chain(
                addresses.filter_map(|address| address.as_str()?.parse().ok()).map(Self::ClusterIp),
            )
            .collect()
    }

    /// Those that a step asks for, and that its Service does not have yet.
    pub(super) fn wanted_by(step: &Step) -> BTreeSet<Self> {
        if !step.object().is("", "Service") {
            return BTreeSet::new();
        }
        let [before, after] = [&step.before, &step.after]
            .map(|side| side.as_deref().map(Self::all_of).unwrap_or_default());
        &after - &before
    }

    pub(super) fn obstacle(self) -> Obstacle {
        match self {
            Self::NodePort(_) => Obstacle::NodePort,
            Self::ClusterIp(_) => Obstacle::ClusterIp,
        }
    }

    pub(super) fn path(self) -> FieldPath {
        match self {
            Self::NodePort(_) => FieldPath::of(&["spec", "ports"]),
            Self::ClusterIp(_) => FieldPath::of(&["spec", "clusterIP"]),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NodePort(port) => write!(f, "the node port {port}"),
            Self::ClusterIp(address) => write!(f, "the address {address}"),
        }
    }
}
