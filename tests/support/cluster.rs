//! A loopback control plane that lasts no longer than the process that started it.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock};

use helm_rdiff::object::json;
use rustls::ServerConfig;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

use super::home::require;
use super::{Api, Audit, ROOT};

pub struct Cluster {
    /// A client with every right. Its requests belong to no sandbox.
    pub api: Api,
    pub folder: PathBuf,
    /// `scripts/cluster hold`, which cleans up when its input closes, and so also when we are
    /// killed.
    holder: Child,
}

impl Cluster {
    /// The cluster that the tests of this process share.
    pub fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Cluster>> = LazyLock::new(|| Cluster::start(&[]));
        SHARED.clone()
    }

    /// A cluster apart, for a test that would disturb the others. It takes a few seconds.
    pub fn start(server_flags: &[&str]) -> Arc<Self> {
        ["etcd", "kube-apiserver", "kubectl"].into_iter().for_each(require);
        let folder = std::env::temp_dir().join(format!("rdiff-cluster-{:x}", fastrand::u64(..)));
        let mut holder = Command::new(format!("{ROOT}/scripts/cluster"))
            .arg("hold")
            .arg(&folder)
            .args(server_flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let kubeconfig = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        let api = Api::connect(kubeconfig.expect("the cluster did not start").unwrap().as_ref());
        let cluster = Self { api, folder, holder };
        cluster.grant("admins", "cluster-admin");
        cluster.grant("readers", "reader");
        cluster.add_custom_kinds();
        Arc::new(cluster)
    }

    /// Starts reading the requests of the users whose names end in `user_suffix`.
    pub fn audit(&self, user_suffix: &str) -> Audit {
        Audit::from_now(&self.folder.join("audit.log"), user_suffix)
    }

    /// Serves with the API server's own certificate, which is good for any port of 127.0.0.1.
    #[allow(deprecated, reason = "the product builds rustls with ring, whose use is deprecated")]
    pub fn tls(&self) -> Arc<ServerConfig> {
        let chain = CertificateDer::pem_file_iter(self.folder.join("pki/apiserver.crt")).unwrap();
        let key = PrivateKeyDer::from_pem_file(self.folder.join("pki/apiserver.key")).unwrap();
        let builder = ServerConfig::builder().with_no_client_auth();
        Arc::new(builder.with_single_cert(chain.map(Result::unwrap).collect(), key).unwrap())
    }

    pub fn create_namespace(&self, name: &str) {
        self.api.create("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
    }

    /// Gives a role to every service account of a new namespace.
    fn grant(&self, namespace: &str, role: &str) {
        self.create_namespace(namespace);
        let binding = json!({
            "metadata": {"name": namespace},
            "roleRef": {"kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "Group", "name": format!("system:serviceaccounts:{namespace}")}],
        });
        self.api.create("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", &binding);
    }

    /// These are shared because each further API group slows every Helm command.
    fn add_custom_kinds(&self) {
        let definitions = helm_rdiff::yaml::load_all(include_str!("crds.yaml")).unwrap();
        for crd in &definitions {
            self.api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd);
        }
        definitions.iter().for_each(|crd| self.api.await_crd(crd));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the holder's input.
        self.holder.wait().ok();
    }
}
