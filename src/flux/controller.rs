//! The helm-controller that a cluster runs, and the Helm inside of it.

use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::{Value, items, text_of};
use semver::Version;

/// The first version of the controller with each Helm, from its `go.mod`.
const HELMS: [(Version, Version); 9] = [
    (Version::new(1, 0, 0), Version::new(3, 14, 4)),
    (Version::new(1, 1, 0), Version::new(3, 16, 1)),
    (Version::new(1, 2, 0), Version::new(3, 17, 1)),
    (Version::new(1, 3, 0), Version::new(3, 17, 3)),
    (Version::new(1, 4, 0), Version::new(3, 19, 0)),
    (Version::new(1, 5, 0), Version::new(4, 1, 1)),
    (Version::new(1, 5, 5), Version::new(4, 2, 0)),
    (Version::new(1, 6, 0), Version::new(4, 2, 2)),
    (Version::new(1, 6, 3), Version::new(4, 2, 4)),
];
/// The one that the predictions were held against.
const NEWEST: Version = Version::new(1, 6, 2);

/// A field of HelmRelease, with the newest controller that lacks it. Oldest first.
const FIELDS: [(&str, Version); 4] = [
    ("disableSchemaValidation", Version::new(1, 0, 1)),
    ("disableTakeOwnership", Version::new(1, 1, 0)),
    ("serverSideApply", Version::new(1, 4, 5)),
    ("postRenderStrategy", Version::new(1, 5, 5)),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Controller {
    pub version: Version,
    /// The feature gates that are switched on.
    gates: Vec<String>,
}

impl Default for Controller {
    fn default() -> Self {
        Self { version: NEWEST, gates: Vec::new() }
    }
}

impl Controller {
    /// `None` if the image's tag is no version.
    pub fn of_deployment(deployment: &Value) -> Option<Self> {
        let containers = items(&deployment["spec"]["template"]["spec"]["containers"]);
        let manager = containers.iter().find(|container| container["name"] == "manager")?;
        let image = manager["image"].as_str()?.split('@').next()?;
        let tag = Version::parse(image.rsplit_once(':')?.1.trim_start_matches('v')).ok()?;
        let mut gates = Vec::new();
        for argument in items(&manager["args"]).iter().map(text_of) {
            let settings = argument.trim_start_matches("--feature-gates=").split(',');
            gates.extend(settings.filter_map(|gate| gate.strip_suffix("=true")).map(str::to_owned));
        }
        Some(Self { version: Version::new(tag.major, tag.minor, tag.patch), gates })
    }

    /// The newest controller that this CRD of HelmRelease can belong to.
    pub fn of_definition(definition: &Value) -> Self {
        let schema = definition["spec"]["versions"].to_string();
        let lacking =
            FIELDS.into_iter().find(|(field, _)| !schema.contains(&format!("\"{field}\":")));
        Self { version: lacking.map_or(NEWEST, |(_, version)| version), gates: Vec::new() }
    }

    pub fn helm(&self) -> Version {
        let row = HELMS.into_iter().rfind(|(first, _)| *first <= self.version);
        row.map_or(HELMS[0].1.clone(), |(_, helm)| helm)
    }

    pub fn has_gate(&self, name: &str) -> bool {
        self.gates.iter().any(|gate| gate == name)
    }

    fn is_since(&self, minor: u64) -> bool {
        self.version >= Version::new(1, minor, 0)
    }

    pub(super) fn adopts(&self) -> bool {
        self.is_since(1)
    }

    pub(super) fn installs_server_side(&self) -> bool {
        !self.has_gate("UseHelm3Defaults")
    }

    pub(super) fn post_renders_hooks(&self) -> bool {
        self.is_since(6) && !self.has_gate("UseHelm3Defaults")
    }

    /// kustomize-controller 1.9, which comes with this one, refuses an undefined variable.
    pub fn substitutes_strictly(&self) -> bool {
        self.is_since(6)
    }

    /// Sentences on how the prediction may be off, when this other Helm renders.
    pub fn caveats(&self, renderer: &Version) -> Vec<String> {
        let helm = self.helm();
        let nulls = |version: &Version| {
            let rules = HelmBehaviour::of(version);
            (rules.nested_null, rules.nulls_reach_subcharts, rules.strips_default_nulls)
        };
        let cuts = |version: &Version| HelmBehaviour::of(version).cuts_final_newlines;
        let differences = [
            (
                cuts(&helm) && !cuts(renderer),
                "a text that ends a document may differ by a final newline",
            ),
            (nulls(&helm) != nulls(renderer), "they treat a null among values differently"),
            (helm.major != renderer.major, "a chart can tell them apart by .Capabilities"),
        ];
        let differences: Vec<_> =
            differences.into_iter().filter_map(|(holds, what)| holds.then_some(what)).collect();
        let mut caveats = Vec::new();
        if !differences.is_empty() {
            caveats.push(format!(
                "Helm {renderer} rendered these charts, and helm-controller {} has Helm {helm}: {}.",
                self.version,
                differences.join("; ")
            ));
        }
        if self.is_since(NEWEST.minor + 1) {
            caveats.push(format!(
                "helm-controller {} is newer than the versions known here, which end at 1.6.",
                self.version
            ));
        }
        caveats
    }
}
