//! Credentials by their names inside a text. The passwords are plain words, so that no form tells.

use super::{assert_texts, generated};
use helm_rdiff::secret::KnownSecrets;

#[test]
fn assignments() {
    assert_texts(&[
        "a: 1\n  password: «two words»\nb: 2",
        "[db]\npassword = «letmein»\nuser = app",
        "a.password=«{letmein»\nb.password=${DB_PASSWORD:«letmein»}\nc.password:«letmein»",
        "password=«first\\\n  second»\nnext=1",
        "# password: «letmein»",
        "export API_TOKEN=«letmein» MODE=fast",
        "PGPASSWORD=«letmein» psql -h db",
        ": ${ADMIN_PASSWORD:=«letmein»}",
        "Server=db;User Id=app;Password=«let me in»;Encrypt=true",
        "jdbc:postgresql://db/app?user=app&password=«letmein»&ssl=true",
        "host=db password='«let me in»' dbname=app",
        "-Xmx1g -Djavax.net.ssl.trustStorePassword=«letmein» -Dx=1",
        "PlainLoginModule required username=\"app\" password=\"«letmein»\";",
        "PlainLoginModule required user_app=\"«letmein»\";",
        "password = \"\"\"«first\nsecond»\"\"\"",
        "password = <<EOT\n«letmein»\nEOT",
        "tokens = [\"«first»\", \"«second»\"]",
        "credentials {\n  admin = \"«letmein»\"\n  region = \"eu\"\n}\nmode = \"fast\"",
        "[credentials]\nadmin = «letmein»\n[log]\nmode = fast",
    ]);
}

#[test]
fn settings_separated_by_spaces() {
    assert_texts(&[
        "maxmemory 2gb\nrequirepass «letmein»\nmasterauth \"«let me in»\"",
        "sentinel auth-pass «main letmein»",
        "user app on >«letmein» ~* +@all",
        "[OUTPUT]\n    HTTP_User app\n    HTTP_Passwd «letmein»",
        "  password «letmein»",
        "machine example.test login app password «letmein»",
        "set $api_key «letmein»;",
        "Header Authorization Bearer «letmein»",
        "stats auth «admin:letmein»",
        "proxy_set_header X-Api-Key \"«letmein»\";\nproxy_set_header X-Auth-Token «letmein»;",
        "proxy_set_header Authorization \"Basic «letmein»\";",
        "db:5432:app:app:«letmein»",
        "\"app\" \"«letmein»\"",
    ]);
}

#[test]
fn code_and_sql() {
    assert_texts(&[
        "define('DB_PASSWORD', '«letmein»');",
        "$config['smtp_pass'] = '«letmein»';",
        "['secret' => '«letmein»', 'mode' => 'fast']",
        "client.setPassword(\"«letmein»\")",
        "SECRET_KEY = os.getenv(\"SECRET_KEY\", \"«letmein»\")",
        "const password = process.env.PASSWORD || '«letmein»';",
        "db.auth('app', '«letmein»')",
        "{default_pass, <<\"«letmein»\">>}",
        "INSERT INTO users (name, password) VALUES ('a', '«first»'), ('b', md5('«second»'));",
        "connect(host='db', password='«letmein»')",
        "CREATE USER app WITH ENCRYPTED PASSWORD '«it''s me»';",
        "CREATE USER 'app'@'%' IDENTIFIED BY '«letmein»';",
        "alter user app identified with caching_sha2_password by '«letmein»';",
        "SET PASSWORD FOR 'app'@'%' = '«letmein»';",
    ]);
}

#[test]
fn shell_lines() {
    assert_texts(&[
        "curl -H \"Authorization: token «letmein»\" example.test",
        "curl -H 'X-Api-Key: «let me in»' example.test",
        "curl -u app:«letmein» example.test",
        "curl -d '{\"password\":\"«letmein»\"}' example.test",
        "curl -d \"{\\\"password\\\": \\\"«letmein»\\\"}\" example.test",
        "run --password=«ab&cd» --port 1",
        "run --token «letmein» --port 1",
        "run \\\n  --password=«letmein» \\\n  --port 1",
        "mysql -u root -p«letmein» app",
        "redis-cli -h cache \\\n  -a '«let me in»' ping",
        "echo «letmein» | docker login --password-stdin",
        "htpasswd -bc users app «letmein»",
        "rabbitmqctl add_user app «letmein»",
    ]);
}

#[test]
fn embedded_documents() {
    assert_texts(&[
        "env:\n- value: «letmein»\n  name: DB_PASSWORD\n- name: MODE\n  value: fast",
        "tokens:\n- «first»\n- «second»\nmode: fast",
        "token: |\n  «abc\n  def»\nb: 2",
        "a: &shared «letmein»\npassword: «*shared»",
        "a: 1\n---\nkind: Secret\ndata:\n  a: «eWVz»\n",
        "license:\n  secretName: vault\n  secretKey: license",
        r#"{"apiKey":"«a\"b»","credentials":{"admin":"«letmein»"},"x":1}"#,
        r#"{"file":"a=1\npassword=«letmein»\nb=2","inner":"{\"token\":\"«letmein»\"}"}"#,
        "{{ if .x }}\n- name: DB_PASSWORD\n  value: «letmein»\ntoken: |\n  «abc»\n{{ end }}",
        "<db><user>app</user><password>«a<b&c»</password></db>",
        "<password><![CDATA[«letmein»]]></password>",
        "<property value=\"«letmein»\" name=\"password\"/><entry key=\"token\">«other»</entry>",
        "<property>\n<name>fs.s3a.secret.key</name>\n<value>«letmein»</value>\n</property>",
        "<Resource username=\"app\" password=\"«letmein»\"/>",
    ]);
}

#[test]
fn scripts_and_sentences_stay_readable() {
    assert_texts(&[
        "secretName: web-tls\nsecret:\n  name: x",
        "image: example.test/token:1.2\nhost: token:8200",
        "export REDIS_PASSWORD=\"$(cat \"${REDIS_PASSWORD_FILE}\")\"",
        "[[ -n \"$REDIS_PASSWORD\" ]] && export REDISCLI_AUTH=\"$REDIS_PASSWORD\"",
        "ARGS+=(\"--requirepass\" \"${REDIS_PASSWORD}\")",
        "curl --user app:$(< $PASSWORD_FILE) example.test\npassword=`cat ${PASSWORD_FILE}`",
        "{{- if .Values.password }}\npassword: \"{{ print \"{{DB_PASSWORD}}\" }}\"\n{{- end }}",
        "<password from_env=\"ADMIN_PASSWORD\"></password>",
        "PGPASSWORD=$POSTGRES_PASSWORD psql -h db",
        "echo \"Enter the password: \" && read PASSWORD",
        "kubectl create secret generic web --from-file=token=/run/token",
        "mkdir -p data && ssh -p 22 host && docker run -u 1000:1000 app",
        "# The password is read from a file.\necho cannot read the token: no such file",
        "token = os.environ[\"TOKEN\"]\nheaders = {\"Authorization\": \"Bearer \" + token}",
        "proxy_pass http://backend;\nfastcgi_pass php:9000;\nserver_tokens off;",
        "sum(rate(requests_total{code=~\"5..\", key=\"a\"}[5m]))",
        "bearer_token_file: /var/run/secrets/kubernetes.io/serviceaccount/token",
    ]);
}

/// The readers slice texts by offset, and a slice in the wrong place would panic.
#[test]
fn any_text_can_be_searched() {
    let pieces: Vec<&str> =
        "password|token|key|name|value|credentials|auth|--pass|-p|-u|mysql|INSERT INTO |VALUES|$$|IDENTIFIED BY |é|\u{2028}|\
        \u{feff}|\n|\r|\t| | |=|:|: |\"|'|\\|\\\"|<|>|</|/>|<a>|</a>|[|]|{|}|(|)|${|$(|{{|,|;|&|*|#|- |@|://|/|<<|EOF|\
        -----BEGIN |-----|$2y$|!|x"
            .split('|')
            .collect();
    let scrubber = KnownSecrets::default().scrubber();
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..30_000 {
        let mut text: String =
            (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        text = text.replacen('x', &generated(super::ALPHANUMERIC, 24, seed), 1);
        let searched =
            std::panic::catch_unwind(|| (scrubber.spans(&text), scrubber.scrub_message(&text)));
        let (spans, _) = searched.unwrap_or_else(|_| panic!("{text:?}"));
        assert!(spans.into_iter().all(|span| text.get(span).is_some()), "{text:?}");
    }
}
