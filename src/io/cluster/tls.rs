//! TLS that takes the certificates and keys which Go's does.

use super::error::Error;
use super::p521;
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    ClientConfig, DigitallySignedStruct, InconsistentKeys, RootCertStore, SignatureScheme,
};
use rustls_platform_verifier::BuilderVerifierExt;
use std::sync::{Arc, LazyLock};

/// ring's algorithms and P-521.
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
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
    Arc::new(provider)
});

/// The settings that check the server: against the PEM in `authority`, or else the system's roots.
pub fn trusting(authority: Option<&[u8]>, is_insecure: bool) -> Result<ClientConfig, Error> {
    let unusable =
        |error| Error::Kubeconfig(format!("cannot use the kubeconfig's settings: {error}"));
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_safe_default_protocol_versions()
        .map_err(unusable)?;
    let builder = match authority {
        _ if is_insecure => {
            builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyServer))
        }
        Some(pem) => {
            let mut roots = RootCertStore::empty();
            for root in certificates(pem, "the certificate authority")? {
                roots.add(root).map_err(unusable)?;
            }
            builder.with_root_certificates(roots)
        }
        None => builder.with_platform_verifier().map_err(unusable)?,
    };
    Ok(builder.with_no_client_auth())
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

/// For `insecure-skip-tls-verify`.
#[derive(Debug)]
struct AnyServer;

impl ServerCertVerifier for AnyServer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
