//! TLS that takes the certificates and keys which Go's does.

use super::error::Error;
use super::p521;
use kube::{Config, client::ConfigExt};
use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, InconsistentKeys};
use std::sync::{Arc, LazyLock};

/// ring's algorithms and P-521. kube finds them as the default of the process.
static PROVIDER: LazyLock<CryptoProvider> = LazyLock::new(|| {
    #[expect(deprecated, reason = "the other provider, aws-lc, is far heavier to build")]
    let mut provider = rustls::crypto::ring::default_provider();
    let mut all = provider.signature_verification_algorithms.all.to_vec();
    all.push(&p521::Verifier::Sha256);
    all.push(&p521::Verifier::Sha384);
    all.push(&p521::Verifier::Sha512);
    let mut mapping = provider.signature_verification_algorithms.mapping.to_vec();
    mapping.push((p521::SCHEME, &[&p521::Verifier::Sha512]));
    provider.signature_verification_algorithms =
        WebPkiSupportedAlgorithms { all: all.leak(), mapping: mapping.leak() };
    // Only a program that embeds this library can have installed another, and that is its choice.
    let _ = provider.clone().install_default();
    provider
});

/// The settings that check the server. `config` must hold no client certificate.
pub fn trusting(config: &Config) -> Result<ClientConfig, kube::Error> {
    LazyLock::force(&PROVIDER);
    config.rustls_client_config()
}

pub fn presenting(mut tls: ClientConfig, certificate: Arc<CertifiedKey>) -> ClientConfig {
    tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(certificate));
    // A resumed session would go on under the certificate that it began with.
    tls.resumption = Resumption::default();
    tls
}

/// `owner` names the text in an error.
pub fn certificates(pem: &[u8], owner: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err(Error::Kubeconfig(format!("{owner} holds no PEM certificate"))),
    }
}

pub fn client_certificate(chain_pem: &[u8], key_pem: &[u8]) -> Result<Arc<CertifiedKey>, Error> {
    let unusable =
        |problem: &str| Error::Kubeconfig(format!("cannot use the client key: {problem}"));
    let chain = certificates(chain_pem, "the client certificate")?;
    let der = PrivateKeyDer::from_pem_slice(key_pem)
        .map_err(|_| unusable("it is no unencrypted PEM key"))?;
    let key = match PROVIDER.key_provider.load_private_key(der.clone_key()) {
        Ok(key) => key,
        Err(_) => match p521::ClientKey::from_der(&der) {
            Some(key) => Arc::new(key),
            None => return Err(unusable("it must be ECDSA, Ed25519, or RSA of 2048 to 4096 bits")),
        },
    };
    let certificate = CertifiedKey::new(chain, key);
    // rustls cannot parse X.509 version 1, which the server accepts, so no other error counts.
    if certificate.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
        return Err(unusable("it does not belong to the client certificate"));
    }
    Ok(Arc::new(certificate))
}
