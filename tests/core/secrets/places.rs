//! Names, and what stands around them, in objects and values.

use super::assert_trees;

#[test]
fn a_credentials_name_hides_even_a_plain_word() {
    let names = "password DB_PASSWORD PGPASSWORD DBPASS MYSQL_PWD MYSQL_PASSWORD_ROOT PASSWORD_BACKUP smtp.pass
        clientSecret JWTSecret api-key APP_KEY xsrfKey accountkey AWS_SECRET_ACCESS_KEY SECRET_KEY_BASE passwordHash
        token2 apiTokenViewer gitHubToken bindPW erlangCookie htpasswdString basicAuth encryption_salt client-key-data";
    let cases: Vec<String> =
        names.split_whitespace().map(|name| format!("{name}: «letmein»")).collect();
    assert_trees(&cases.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn settings_about_credentials_stay_readable() {
    assert_trees(&[
        "ALLOW_EMPTY_PASSWORD: 'yes', server-tokens: 'off', LLM_MAX_TOKENS: '8000', PWD: /srv/app",
        "fastcgi_pass: 'php:9000', bypass: cache, automountServiceAccountToken: true",
        "secretName: web-1, existingSecret: web-2, tlsSecret: web-3, imagePullSecrets: [{name: hub}, quay]",
        "passwordFile: db.txt, tokenTTL: 1h, PASSWORD_MIN_LENGTH: 12, password_encryption: scram-sha-256",
        "passwordKey: admin-password, existingSecretKey: DB_PASSWORD, secretKeys: {userPasswordKey: pw}",
        "keyPasswordSecretKey: key-password, credentials: account.json, key: route53",
        "topologyKey: kubernetes.io/hostname, key: k8s-app, auth: ldap, cookie: route",
        "token_url: 'https://id.example.test/oauth2/token', webhookUrl: 'http://bot:8080/alerts'",
        "password: '${DB_PASSWORD}', token: '{{ .Values.x }}', secret: $dex.github.clientSecret",
        "apiKey: 'vault:kv/data/app#key', authorization: Bearer $(TOKEN)",
        "nginx.ingress.kubernetes.io/auth-secret: basic-users, secrets: [etcd-client]",
        "secret: {secretName: a, defaultMode: 420, items: [{key: tls.key, path: tls.key}]}",
        "privateKey: {algorithm: RSA, size: 2048, rotationPolicy: Never}",
        "password: {name: db, key: root-password}, token: {valueFrom: {secretKeyRef: {name: a, key: b}}}",
        "license: {secretName: vault, secretKey: license}",
        "matchExpressions: [{key: example.test/token, operator: In, values: [one]}]",
        "openAPIV3Schema: {properties: {password: {description: 'password: any text'}}}",
    ]);
}

#[test]
fn a_name_reaches_into_the_map_or_list_under_it() {
    assert_trees(&[
        "credentials: {admin: «letmein», username: app, region: eu-west-1, enabled: true}",
        "apiKeys: {maps: «letmein»}, tokens: [«first», «second»], passwords: {user: «other»}",
        "secureJsonData: {httpHeaderValue1: Token «letmein»}, secretEnv: {ANY: «thing»}",
        "secrets: {database: {main: «letmein»}, annotations: {team: shop}}",
        "api: {key: «letmein», url: 'https://example.test'}",
        "env: [{name: DBPASS, value: «letmein»}, {name: MODE, value: fast}]",
        "password: {value: «letmein»}",
        "kind: Secret, data: {a: «eWVz»}, stringData: {b: '«yes»'}",
    ]);
}

#[test]
fn a_doubtful_name_hides_what_looks_like_a_credential() {
    assert_trees(&[
        "key: «Wq4xT9zk», tokenKey: «9f2c1e7ab04d5c6e», seed: «summer24», PROXY_PASS: «p4ss!word»",
        "existingSecret: «Wq4xT9zk!»",
        "token: «/q9Zk+Wq4xT9zkP2»",
    ]);
}

#[test]
fn a_list_may_be_a_command_line() {
    assert_trees(&[
        "args: [--password, «letmein», --port, '80', --token-file, creds]",
        "args: ['--db-password=«two words»', '--secret-name=web']",
        "command: [redis-cli, -a, «letmein», ping], other: [ls, -a, docs]",
    ]);
}
