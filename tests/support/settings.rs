//! The smallest release on which a wrong answer shows, for tests of everything around the
//! prediction.

use super::{Helm, Outcome, Run, Sandbox, items};

const TEMPLATE: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: {{ .Values.mode | default "old" }} }
"#;

/// The release `web`, which holds the ConfigMap `settings`.
pub struct Settings {
    pub sandbox: Sandbox,
    pub chart: String,
}

impl Settings {
    pub fn installed() -> Self {
        Self::installed_in(Sandbox::new())
    }

    pub fn installed_in(sandbox: Sandbox) -> Self {
        let settings = Self::absent(sandbox);
        settings.helm().line("install web").arg(&settings.chart).ok();
        settings
    }

    pub fn absent(sandbox: Sandbox) -> Self {
        Self { chart: sandbox.chart(TEMPLATE), sandbox }
    }

    pub fn helm(&self) -> Run {
        self.sandbox.helm(Helm::V3)
    }

    /// Asks `program` about an upgrade that changes `mode` to `new`.
    pub fn upgrade_with(&self, program: Run) -> Run {
        program.line("upgrade --install --output plan --set mode=new web").arg(&self.chart)
    }

    pub fn upgrade(&self) -> Run {
        self.upgrade_with(self.sandbox.binary(Helm::V3))
    }

    pub fn drift(&self) -> Run {
        self.sandbox.binary(Helm::V3).line("drift web")
    }

    pub fn url(&self, resource: &str) -> String {
        format!("/api/v1/namespaces/{}/{resource}", self.sandbox.namespace)
    }
}

impl Outcome {
    /// Requires the plan of `Settings::upgrade`.
    #[track_caller]
    pub fn changes_mode_from(&self, before: &str) {
        assert_eq!(self.code, 0, "{self:?}");
        let plan = self.json();
        let changes = items(&plan["releases"][0]["objects"][0]["changes"]);
        let found: Vec<_> =
            changes.iter().map(|change| [&change["before"], &change["after"]]).collect();
        assert!(found == [[before, "new"]], "{self:?}");
    }

    /// Requires exit code 1, all of these words, and no verdict.
    #[track_caller]
    pub fn fails_with(&self, words: &[&str]) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == 1 && words.iter().all(|word| said.contains(word)),
            "wanted {words:?}: {self:?}"
        );
        let wrong = ["This is a bug", "no changes", "no drift", "\"create\""];
        assert!(
            !wrong.iter().any(|word| said.to_lowercase().contains(&word.to_lowercase())),
            "{self:?}"
        );
    }
}
