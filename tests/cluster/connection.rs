//! The product reaches the same cluster, as the same user, as Helm does.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use helm_rdiff::object::{Value, json};

use crate::support::{Cluster, Fault, Helm, Home, Record, Sandbox, Settings, User, text};

fn with_user(sandbox: &Sandbox, user: Value) -> User {
    sandbox.edited_user(|config| config["users"][0]["user"] = user)
}

fn with_cluster(sandbox: &Sandbox, setting: &str, value: &str) -> User {
    sandbox.edited_user(|config| config["clusters"][0]["cluster"][setting] = json!(value))
}

fn token(sandbox: &Sandbox) -> String {
    text(&sandbox.kubeconfig()["users"][0]["user"]["token"]).to_owned()
}

/// A user whose credential plugin is this script, named relative to the kubeconfig.
fn with_plugin(sandbox: &Sandbox, script: &str) -> User {
    sandbox.script("login", script);
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "./login", "interactiveMode": "Never"});
    with_user(sandbox, json!({"token": "", "exec": exec}))
}

fn printing(status: Value) -> String {
    let answer = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    format!("printf %s '{answer}'")
}

/// Writes `NAME.crt` and `NAME.key`, for a member of `system:masters`.
fn make_certificate(home: &Home, name: &str, curve: &str, flags: &str) -> String {
    let request = format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:{curve} -nodes");
    let files = format!("-subj /O=system:masters/CN={name} -keyout {name}.key -out {name}.crt");
    home.program("openssl").line(&format!("{request} {files} {flags}")).ok();
    home.path(&format!("{name}.crt")).display().to_string()
}

#[test]
fn a_list_of_kubeconfigs_is_merged() {
    let web = Settings::installed();
    let first = web.sandbox.edited_user(|config| {
        config["clusters"][0]["cluster"]["tls-server-name"] = json!("");
        config["clusters"][0]["cluster"]["proxy-url"] = json!("");
        (config["current-context"], config["contexts"]) = (json!(""), Value::Null);
    });
    let second = with_user(&web.sandbox, json!({"token": "outranked"}));
    let files = [
        web.sandbox.path("missing"),
        web.sandbox.write("empty", "").into(),
        first.kubeconfig,
        second.kubeconfig,
    ];
    web.upgrade()
        .env("KUBECONFIG", std::env::join_paths(files).unwrap())
        .run()
        .changes_mode_from("old");
}

#[test]
fn each_setting_works_as_a_flag_and_as_a_variable() {
    let web = Settings::installed();
    let (sandbox, config) = (&web.sandbox, web.sandbox.kubeconfig());
    let cluster = &config["clusters"][0]["cluster"];
    let wrong_authority = make_certificate(sandbox, "other", "P-256", "");
    // Each setting mends one flaw of this kubeconfig.
    let flawed = sandbox.edited_user(|config| {
        let context = json!({"name": "right", "context": config["contexts"][0]["context"]});
        (config["contexts"], config["current-context"]) = (json!([context]), json!("gone"));
        config["contexts"][0]["context"]["namespace"] = json!("default");
        config["users"][0]["user"] = json!({"token": "expired"});
        config["clusters"][0]["cluster"] = json!({
            "server": format!("{}/wrong", text(&cluster["server"])),
            "certificate-authority": wrong_authority,
            "tls-server-name": "wrong.test",
        });
    });
    let token = token(sandbox);
    let settings = [
        ("--kubeconfig", "KUBECONFIG", flawed.kubeconfig.to_str().unwrap(), ""),
        ("--kube-context", "HELM_KUBECONTEXT", "right", "no context \"gone\""),
        (
            "--namespace",
            "HELM_NAMESPACE",
            &sandbox.namespace,
            "no release web in namespace default",
        ),
        ("--kube-apiserver", "HELM_KUBEAPISERVER", text(&cluster["server"]), "404"),
        ("--kube-token", "HELM_KUBETOKEN", &token, "log in again"),
        (
            "--kube-ca-file",
            "HELM_KUBECAFILE",
            text(&cluster["certificate-authority"]),
            "certificate authority",
        ),
        ("--kube-tls-server-name", "HELM_KUBETLS_SERVER_NAME", "kubernetes", ""),
        ("--kube-as-user", "HELM_KUBEASUSER", "someone", "name a user"),
        ("--kube-as-group", "HELM_KUBEASGROUPS", "system:masters", "User \"someone\" cannot"),
    ];
    let variables = settings.map(|(_, name, value, _)| (name, value));
    let flags = settings.map(|(flag, _, value, _)| format!("{flag}={value}"));
    for (helm, program) in [
        (Helm::V3, Home::binary as fn(&_, _) -> _),
        (Helm::V3, Home::rdiff),
        (Helm::V4, Home::rdiff),
    ] {
        web.upgrade_with(program(sandbox, helm)).args(&flags).run().changes_mode_from("old");
        web.upgrade_with(program(sandbox, helm)).envs(variables).run().changes_mode_from("old");
    }
    for (_, name, _, complaint) in settings.iter().filter(|setting| !setting.3.is_empty()) {
        web.drift().envs(variables).env(name, "").run().fails_with(&[complaint]);
    }
    let misnamed = with_cluster(sandbox, "tls-server-name", "wrong.test");
    web.drift().user(&misnamed).run().fails_with(&["wrong.test"]);
    web.drift().user(&misnamed).line("--kube-tls-server-name kubernetes").ok();
    web.drift().user(&misnamed).args(["--kube-apiserver", text(&cluster["server"])]).ok();
    web.drift().line("--kubeconfig typo").run().fails_with(&["cannot read the kubeconfig typo"]);

    let distrustful = with_cluster(sandbox, "certificate-authority", &wrong_authority);
    for program in [Home::binary, Home::rdiff] {
        let run = || web.upgrade_with(program(sandbox, Helm::V3)).user(&distrustful);
        run().arg("--kube-insecure-skip-tls-verify").run().changes_mode_from("old");
        run().env("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", "true").run().changes_mode_from("old");
    }
}

#[test]
fn a_rate_limit_holds_requests_back() {
    let web = Settings::installed();
    web.upgrade_with(web.sandbox.rdiff(Helm::V4))
        .line("--qps 50 --burst-limit 1")
        .run()
        .changes_mode_from("old");
    let audit = web.sandbox.audit();
    let mut slow = web.drift().line("--qps 0.001 --burst-limit 2").into_command().spawn().unwrap();
    crate::support::wait_until("the burst has arrived", || audit.requests().len() >= 2);
    thread::sleep(std::time::Duration::from_millis(500));
    slow.kill().and_then(|()| slow.wait()).unwrap();
    assert_eq!(audit.requests().len(), 2);
}

#[test]
fn a_token_file_outranks_a_token() {
    let web = Settings::installed();
    web.sandbox.write("token", token(&web.sandbox) + "\r\n");
    let user = with_user(&web.sandbox, json!({"tokenFile": "token", "token": "expired"}));
    web.upgrade().user(&user).run().changes_mode_from("old");
    for program in [web.helm().line("status web"), web.drift()] {
        program.user(&user).line("--kube-token outranked").ok();
    }
    web.drift()
        .user(&with_user(&web.sandbox, json!({"tokenFile": "gone"})))
        .run()
        .fails_with(&["token file", "gone"]);
}

#[test]
fn a_credential_plugin_runs_once() {
    let web = Settings::installed();
    let user = with_plugin(
        &web.sandbox,
        &format!("echo >>runs\n{}", printing(json!({"token": token(&web.sandbox)}))),
    );
    for helm in Helm::BOTH {
        web.sandbox.write("runs", "");
        web.upgrade_with(web.sandbox.rdiff(helm)).user(&user).run().changes_mode_from("old");
        assert_eq!(fs::read_to_string(web.sandbox.path("runs")).unwrap(), "\n");
    }
}

/// A release of five ConfigMaps, which are read side by side.
fn five_config_maps() -> Settings {
    let sandbox = Sandbox::new();
    let chart = sandbox.chart(
        "{{ range until 5 }}\n---\n\
        {apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ . }} } }\n{{ end }}",
    );
    sandbox.helm(Helm::V3).args(["install", "web", &chart]).ok();
    Settings { sandbox, chart }
}

/// The admin's kubeconfig behind a proxy, with another user.
fn behind(sandbox: &Sandbox, proxy: &User, user: Value) -> User {
    let proxied: Value = serde_json::from_slice(&fs::read(&proxy.kubeconfig).unwrap()).unwrap();
    sandbox.edited_user(|config| {
        config["clusters"] = proxied["clusters"].clone();
        config["users"][0]["user"] = user;
    })
}

/// A user whose plugin gives the number of its run as the token.
fn counting_plugin(sandbox: &Sandbox, lifetime_seconds: u32) -> Value {
    sandbox.write("runs", "");
    let status = r#"{"token": "%d", "expirationTimestamp": "%s"}"#;
    let expiry = format!("$(date -u -d '+{lifetime_seconds} seconds' +%FT%TZ)");
    sandbox.script(
        "login",
        &format!("echo >>runs\nprintf '{{\"status\": {status}}}' $(wc -l <runs) {expiry}"),
    );
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "./login", "interactiveMode": "Never"}})
}

fn plugin_runs(sandbox: &Sandbox) -> usize {
    fs::read_to_string(sandbox.path("runs")).unwrap().len()
}

#[test]
fn a_refused_token_is_renewed_once_for_all_requests() {
    let web = five_config_maps();
    let token_file = web.sandbox.write("token", "1");
    let proxy = web.sandbox.faulty(move |request| {
        if !request.uri().path().contains("/configmaps")
            || request.headers()["authorization"] != "Bearer 1"
        {
            return None;
        }
        fs::write(format!("{token_file}.{:?}", thread::current().id()), "2").unwrap();
        fs::rename(format!("{token_file}.{:?}", thread::current().id()), &token_file).unwrap();
        Some(Fault::Status(401))
    });
    web.drift().user(&behind(&web.sandbox, &proxy.user, json!({"tokenFile": "token"}))).ok();
    assert!(proxy.faults() > 0);
    web.drift().user(&behind(&web.sandbox, &proxy.user, counting_plugin(&web.sandbox, 3600))).ok();
    assert_eq!(plugin_runs(&web.sandbox), 2);

    let refusing = web.sandbox.faulty(|_| Some(Fault::Status(401)));
    let user = behind(&web.sandbox, &refusing.user, counting_plugin(&web.sandbox, 3600));
    web.drift().user(&user).run().fails_with(&["401", "log in again"]);
    assert_eq!(plugin_runs(&web.sandbox), 2);
}

#[test]
fn an_expired_token_is_renewed_before_it_is_sent() {
    let web = five_config_maps();
    let has_waited = AtomicBool::new(false);
    let was_sent = Arc::new(AtomicBool::new(false));
    let sent = was_sent.clone();
    let proxy = web.sandbox.faulty(move |request| {
        if request.uri().path().ends_with("/secrets") && !has_waited.swap(true, Ordering::SeqCst) {
            thread::sleep(std::time::Duration::from_secs(3));
        }
        if request.uri().path().contains("/configmaps")
            && request.headers()["authorization"] == "Bearer 1"
        {
            sent.store(true, Ordering::SeqCst);
        }
        None
    });
    web.drift().user(&behind(&web.sandbox, &proxy.user, counting_plugin(&web.sandbox, 3))).ok();
    assert!(!was_sent.load(Ordering::SeqCst));
}

#[test]
fn an_oidc_refresh_token_is_never_spent() {
    let web = Settings::installed();
    let issuer = TcpListener::bind("127.0.0.1:0").unwrap();
    issuer.set_nonblocking(true).unwrap();
    let with_id_token = |token: &str| {
        let config = json!({
            "idp-issuer-url": format!("http://{}", issuer.local_addr().unwrap()),
            "client-id": "test",
            "client-secret": "test",
            "refresh-token": "single-use",
            "id-token": token,
        });
        with_user(&web.sandbox, json!({"auth-provider": {"name": "oidc", "config": config}}))
    };
    web.drift().user(&with_id_token(&token(&web.sandbox))).ok();
    let expired = format!("e30.{}.e30", BASE64.encode(r#"{"exp": 10}"#));
    for token in [expired.as_str(), ""] {
        web.drift().user(&with_id_token(token)).run().fails_with(&["id-token", "helm list"]);
    }
    assert!(issuer.accept().is_err());
}

#[test]
fn a_failing_credential_plugin_is_named() {
    let web = Settings::absent(Sandbox::new());
    for (script, cause) in [
        ("echo session expired >&2; exit 7", "session expired"),
        ("echo marker", "no ExecCredential"),
        (&printing(json!({})), "no ExecCredential"),
    ] {
        let outcome = web.upgrade().user(&with_plugin(&web.sandbox, script)).run();
        outcome.fails_with(&["credential plugin", "login", cause]);
        assert!(!outcome.stderr.contains("marker"));
    }
    let stuck = web.drift().user(&with_plugin(&web.sandbox, "exec sleep 600"));
    stuck.env("HELM_RDIFF_TIMEOUT_SECONDS", "1").run().fails_with(&["no answer in 1 s"]);
}

#[test]
fn a_bad_kubeconfig_is_named_and_not_quoted() {
    let home = Home::empty();
    let drift = || home.binary(Helm::V3).line("drift web").run();
    drift().fails_with(&["no cluster is configured"]);
    for (text, cause) in
        [("users:\n- user: {token: marker\n  name: a\n", "line 3"), ("users: marker", "wrong type")]
    {
        let path = home.write("kubeconfig", text);
        drift().fails_with(&[&path, cause]);
        assert!(!drift().stderr.contains("marker"));
    }
}

/// Signs `NAME.key` as X.509 version 1, as `openssl x509 -req` did by default before OpenSSL 3.2.
fn make_version_one_certificate(home: &Home, name: &str) {
    let openssl = |line: String| home.program("openssl").line(&line).run();
    let subject = format!("-subj /O=system:masters/CN={name}");
    let signer = "-CA authority.crt -CAkey authority.key";
    openssl(format!(
        "req -new -newkey rsa:2048 -nodes {subject} -keyout {name}.key -out {name}.csr"
    ));
    if openssl(format!("req -x509v1 -config /dev/null -in {name}.csr {signer} -out {name}.crt"))
        .code
        != 0
    {
        openssl(format!("x509 -req -in {name}.csr {signer} -out {name}.crt"));
    }
    assert!(openssl(format!("x509 -text -in {name}.crt")).stdout.contains("Version: 1 "));
}

#[test]
fn client_certificates_work_in_every_form_that_go_takes() {
    let home = Home::new();
    let authority = make_certificate(&home, "authority", "P-521", "");
    let signed = "-CA authority.crt -CAkey authority.key -addext basicConstraints=CA:FALSE";
    make_certificate(&home, "client", "P-256", signed);
    make_certificate(&home, "large", "P-521", signed);
    home.program("openssl").line("ec -in large.key -out sec1.key").ok();
    make_version_one_certificate(&home, "old");
    let served = make_certificate(
        &home,
        "server",
        "P-521",
        &format!("{signed} -addext subjectAltName=DNS:large.test"),
    );
    let flags = [
        format!("--client-ca-file={authority}"),
        format!("--tls-sni-cert-key={served},{}", home.path("server.key").display()),
    ];
    let [certificate, key] =
        ["client.crt", "client.key"].map(|name| fs::read_to_string(home.path(name)).unwrap());
    let web = Settings::installed_in(Sandbox::with(Cluster::start(&[&flags[0], &flags[1]]), home));

    let files = |certificate: &str, key: &str| {
        with_user(&web.sandbox, json!({"client-certificate": certificate, "client-key": key}))
    };
    let data = json!({"client-certificate-data": BASE64.encode(&certificate), "client-key-data": BASE64.encode(&key)});
    for user in [
        files("client.crt", "client.key"),
        files("large.crt", "large.key"),
        files("large.crt", "sec1.key"),
        files("old.crt", "old.key"),
        with_user(&web.sandbox, data),
        with_plugin(
            &web.sandbox,
            &printing(json!({"clientCertificateData": certificate, "clientKeyData": key})),
        ),
    ] {
        web.drift().user(&user).ok();
    }
    web.drift().user(&files("client.crt", "old.key")).run().fails_with(&["does not belong"]);

    let by_name = || web.drift().line("--kube-tls-server-name large.test --kube-ca-file");
    by_name().arg(&authority).ok();
    let impostor = make_certificate(&web.sandbox, "authority", "P-521", "");
    by_name().arg(impostor).run().fails_with(&["certificate authority"]);
}

/// Reads a proxy's handshake and grants it. Gives the credentials that came with it.
type Handshake = fn(&mut TcpStream) -> io::Result<String>;

fn connect_handshake(client: &mut TcpStream) -> io::Result<String> {
    let head: Vec<_> = BufReader::new(&*client)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    let basic = head.iter().find_map(|line| line.split_once(": Basic ")).unwrap_or_default().1;
    Ok(String::from_utf8(BASE64.decode(basic).unwrap()).unwrap())
}

fn socks_handshake(client: &mut TcpStream) -> io::Result<String> {
    let take = |count: u8| {
        let mut bytes = vec![0; count.into()];
        (&*client).read_exact(&mut bytes).map(|()| bytes)
    };
    take(take(2)?[1])?;
    (&*client).write_all(&[5, 2])?;
    let credentials = [take(take(2)?[1])?, take(take(1)?[0])?].join(&b':');
    (&*client).write_all(&[1, 0])?;
    // A request for an IPv4 address.
    take(10)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(String::from_utf8(credentials).unwrap())
}

/// A proxy that leads only to the sandbox's cluster.
/// Gives its address, and the credentials of each connection.
fn tunnel(sandbox: &Sandbox, handshake: Handshake) -> (String, Receiver<String>) {
    let server =
        text(&sandbox.kubeconfig()["clusters"][0]["cluster"]["server"]).replace("https://", "");
    let (listener, (sender, seen)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let Ok(credentials) = handshake(&mut client) else { continue };
            sender.send(credentials).ok();
            let server = TcpStream::connect(&server).unwrap();
            for (mut from, mut to) in
                [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)]
            {
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    (address, seen)
}

#[test]
fn http_and_socks_proxies_are_used_with_their_credentials() {
    let web = Settings::installed();
    for (scheme, handshake) in
        [("http", connect_handshake as Handshake), ("socks5", socks_handshake)]
    {
        let (address, seen) = tunnel(&web.sandbox, handshake);
        let user =
            with_cluster(&web.sandbox, "proxy-url", &format!("{scheme}://me:p%40ss@{address}"));
        web.drift().user(&user).ok();
        assert_eq!(seen.try_recv().unwrap(), "me:p@ss");
        web.upgrade().user(&user).run().changes_mode_from("old");
    }
}

#[test]
fn records_are_read_from_config_maps() {
    let web = Settings::absent(Sandbox::new());
    web.helm().line("install web").arg(&web.chart).env("HELM_DRIVER", "configmap").ok();
    web.upgrade().env("HELM_DRIVER", "configmap").run().changes_mode_from("old");
    web.drift().run().fails_with(&["no release web"]);
}

#[test]
fn any_other_driver_is_read_through_helm() {
    let web = Settings::installed();
    let release = Record::newest(web.sandbox.api(), &web.sandbox.namespace).unwrap().release;
    web.sandbox.api().delete(&web.url("secrets/sh.helm.release.v1.web.v1"));
    let data = web.sandbox.write("releases.json", json!([release]).to_string());
    let driver = [("HELM_DRIVER", "memory"), ("HELM_MEMORY_DRIVER_DATA", &data)];
    let user = with_plugin(
        &web.sandbox,
        &format!("echo >>runs\n{}", printing(json!({"token": token(&web.sandbox)}))),
    );
    for helm in Helm::BOTH {
        web.upgrade_with(web.sandbox.binary(helm))
            .envs(driver)
            .user(&user)
            .run()
            .changes_mode_from("old");
        web.sandbox
            .binary(helm)
            .line("drift other")
            .envs(driver)
            .run()
            .fails_with(&["no release other"]);
    }
    assert_eq!(fs::read_to_string(web.sandbox.path("runs")).unwrap(), "\n\n");
    web.drift().envs(driver).ok();
    web.drift().env("HELM_DRIVER", "nonsense").run().fails_with(&["nonsense"]);
}
