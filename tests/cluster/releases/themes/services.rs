//! Services that hold node ports and cluster IPs, give them up, and take each other's.

use helm_rdiff::object::{Value, json};

use crate::releases::case::{Case, Edit, part};
use crate::releases::dice::Dice;

/// Which of a lane's five ports or addresses a Service asks for.
#[derive(Clone, Copy)]
enum Claim {
    Nothing,
    AnyPort,
    Port(u64),
    Address(u64),
}

pub fn add(case: &mut Case, dice: &mut Dice) {
    let lane = case.lane;
    let service = |name: &str, claim: Claim| {
        part("service", json!({"name": name, "spec": spec(claim, lane)}))
    };
    let numbered = dice.pick(&[Claim::Port as fn(u64) -> Claim, Claim::Port, Claim::Address]);
    let is_about_ports = matches!(numbered(0), Claim::Port(_));
    if dice.chance(30) {
        case.given.push(service("outsider", numbered(4)));
    }
    // Helm writes them in this order, so it matters which of them gives way.
    let mut given_up = Vec::new();
    for (own, name) in (0..).zip(["alpha", "beta", "gamma"]) {
        let (is_old, is_new) = dice.weighted(&[
            (5, (true, true)),
            (1, (true, false)),
            (2, (false, true)),
            (2, (false, false)),
        ]);
        let may_change = if is_about_ports || !is_old { 50 } else { 8 };
        let wanted = match dice.below(10) {
            _ if !dice.chance(may_change) => numbered(own),
            0..6 if !given_up.is_empty() => numbered(given_up.remove(0)),
            0..2 => numbered(dice.pick(&[0, 1, 2, 4])),
            2..5 => numbered(3),
            6..8 => Claim::AnyPort,
            _ => Claim::Nothing,
        };
        if is_old {
            case.old.push(service(name, numbered(own)));
            if !is_new || spec(wanted, lane) != spec(numbered(own), lane) {
                given_up.push(own);
            }
            if is_about_ports && dice.chance(6) {
                case.edits.push(Edit::Patch(
                    service(name, wanted),
                    json!({"spec": spec(Claim::Port(3), lane)}),
                ));
            }
        }
        if is_new {
            case.new.push(service(name, wanted));
        }
    }
}

/// The numbers are from the low ends of both ranges, which the server does not hand out by itself.
fn spec(claim: Claim, lane: u64) -> Value {
    match claim {
        Claim::Nothing => json!({}),
        Claim::AnyPort => json!({"type": "NodePort"}),
        Claim::Port(number) => {
            json!({"type": "NodePort", "ports": [{"name": "http", "port": 80, "nodePort": 30000 + 5 * lane + number}]})
        }
        Claim::Address(number) => {
            json!({"clusterIP": format!("10.96.0.{}", 10 + 5 * lane + number)})
        }
    }
}
