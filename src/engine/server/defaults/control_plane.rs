//! The defaults of the groups that configure the API server itself.

use crate::engine::server::fields::{fill, fill_text, get, is, text};
use crate::model::schema::Shape;
use crate::object::{Map, json};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub fn admission(type_name: &str, fields: &mut Map) {
    match type_name {
        "ValidatingWebhook" => webhook(fields),
        "MutatingWebhook" => {
            webhook(fields);
            fill(fields, "reinvocationPolicy", "Never");
        }
        "ValidatingAdmissionPolicySpec" | "MutatingAdmissionPolicySpec" => {
            fill(fields, "failurePolicy", "Fail")
        }
        "MatchResources" => matching(fields),
        "RuleWithOperations" | "NamedRuleWithOperations" => fill(fields, "scope", "*"),
        "ServiceReference" => fill(fields, "port", 443),
        _ => {}
    }
}

fn webhook(fields: &mut Map) {
    fill(fields, "failurePolicy", "Fail");
    fill(fields, "timeoutSeconds", 10);
    matching(fields);
}

fn matching(fields: &mut Map) {
    fill(fields, "matchPolicy", "Equivalent");
    fill(fields, "namespaceSelector", Map::new());
    fill(fields, "objectSelector", Map::new());
}

/// CRDs and APIServices.
pub fn extensions(type_name: &str, fields: &mut Map) {
    match type_name {
        "ServiceReference" => fill(fields, "port", 443),
        "CustomResourceDefinitionSpec" => fill(fields, "conversion", json!({"strategy": "None"})),
        "CustomResourceDefinitionNames" => {
            let kind = text(fields, "kind").to_owned();
            fill(fields, "singular", kind.to_lowercase());
            fill(fields, "listKind", format!("{kind}List"));
        }
        // `Convert_apiextensions_CustomResourceConversion_To_v1_CustomResourceConversion`
        "CustomResourceConversion" if fields.get("webhook") == Some(&json!({})) => {
            fields.remove("webhook");
        }
        _ => {}
    }
}

pub fn flow_control(shape: Shape<'_>, fields: &mut Map) {
    match shape.group_and_name().1 {
        "FlowSchemaSpec" => fill(fields, "matchingPrecedence", 1000),
        "ExemptPriorityLevelConfiguration" => {
            fill(fields, "nominalConcurrencyShares", 0);
            fill(fields, "lendablePercent", 0);
        }
        "LimitedPriorityLevelConfiguration" => {
            // Only v1 can tell no shares from none given.
            if shape.type_name().contains(".v1beta3.")
                && *get(fields, "nominalConcurrencyShares") == 0
            {
                fields.remove("nominalConcurrencyShares");
            }
            fill(fields, "nominalConcurrencyShares", 30);
            fill(fields, "lendablePercent", 0);
        }
        "QueuingConfiguration" => {
            fill(fields, "queues", 64);
            fill(fields, "handSize", 8);
            fill(fields, "queueLengthLimit", 50);
        }
        _ => {}
    }
}

pub fn rbac(type_name: &str, fields: &mut Map) {
    match type_name {
        "RoleRef" => fill_text(fields, "apiGroup", RBAC_GROUP),
        "Subject" if !is(fields, "kind", "ServiceAccount") => {
            fill_text(fields, "apiGroup", RBAC_GROUP)
        }
        _ => {}
    }
}
