//! One test's share of a cluster: a namespace, two users of its own, and a home whose kubeconfig
//! points there.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use helm_rdiff::object::{Value, json};

use super::{Api, Audit, Cluster, Home, text};

pub struct Sandbox {
    pub cluster: Arc<Cluster>,
    /// The default namespace of both users. It is unique, so it also serves to name cluster-scoped
    /// objects.
    pub namespace: String,
    /// Has every right. Programs run as this user unless told otherwise.
    pub admin: User,
    /// May only get and list.
    pub reader: User,
    home: Home,
}

pub struct User {
    pub kubeconfig: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with(Cluster::shared(), Home::new())
    }

    pub fn with(cluster: Arc<Cluster>, home: Home) -> Self {
        let namespace = format!("t{:012x}", fastrand::u64(..1 << 48));
        cluster.create_namespace(&namespace);
        let user = |accounts, file| User::create(&cluster, accounts, &namespace, home.path(file));
        let (admin, reader) = (user("admins", "kubeconfig"), user("readers", "kubeconfig-reader"));
        Self { cluster, namespace, admin, reader, home }
    }

    /// A third user, who has no rights until the test binds some to the ServiceAccount
    /// `default/NAMESPACE`.
    pub fn stranger(&self) -> User {
        User::create(&self.cluster, "default", &self.namespace, self.path("kubeconfig-stranger"))
    }

    /// The admin's kubeconfig.
    pub fn kubeconfig(&self) -> Value {
        helm_rdiff::yaml::load_first(&fs::read_to_string(&self.admin.kubeconfig).unwrap()).unwrap()
    }

    /// A user whose kubeconfig is an edited copy of the admin's.
    pub fn edited_user(&self, edit: impl FnOnce(&mut Value)) -> User {
        let mut config = self.kubeconfig();
        edit(&mut config);
        User {
            kubeconfig: self
                .write(&format!("kubeconfig-{:x}", fastrand::u64(..)), config.to_string())
                .into(),
        }
    }

    pub fn api(&self) -> &Api {
        &self.cluster.api
    }

    /// Starts reading the requests of this sandbox's users.
    pub fn audit(&self) -> Audit {
        self.cluster.audit(&format!(":{}", self.namespace))
    }

    /// Creates the objects of a manifest, as a person would.
    pub fn create(&self, manifest: &str) {
        self.kubectl().line("create --validate=false --filename -").stdin(manifest).ok();
    }
}

impl Deref for Sandbox {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl User {
    /// Each is a service account named after its sandbox, which tells the tests apart in the audit
    /// log.
    fn create(
        cluster: &Cluster,
        account_namespace: &str,
        sandbox: &str,
        kubeconfig: PathBuf,
    ) -> Self {
        let accounts = format!("/api/v1/namespaces/{account_namespace}/serviceaccounts");
        cluster.api.create(&accounts, &json!({"metadata": {"name": sandbox}}));
        let grant = cluster.api.create(
            &format!("{accounts}/{sandbox}/token"),
            &json!({"spec": {"expirationSeconds": 86400}}),
        );
        let template = fs::read_to_string(cluster.folder.join("kubeconfig")).unwrap();
        let token_line = template.lines().find(|line| line.contains("token:")).unwrap();
        let config = template
            .replace(token_line, &format!("    token: {}", text(&grant["status"]["token"])))
            .replace("namespace: default", &format!("namespace: {sandbox}"));
        fs::write(&kubeconfig, config).unwrap();
        // Helm 3 warns about a kubeconfig that others can read.
        fs::set_permissions(&kubeconfig, std::os::unix::fs::PermissionsExt::from_mode(0o600))
            .unwrap();
        Self { kubeconfig }
    }
}
