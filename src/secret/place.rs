//! The places in which a value can stand, as far as they bear on its secrecy.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Place {
    #[default]
    Ordinary,
    /// A CRD's schema, where `password` is a field being described.
    Schema,
    /// Under `uid` or `caBundle`, where a random look means nothing.
    Identifier,
    /// Under `api` or `license`, whose member `key` is a credential.
    KeyOwner,
    /// Under `webhookUrl`, where the path is the credential.
    Webhook,
    /// Under `key` or `auth`: secret if it looks like a credential.
    Doubtful,
    /// Under `username` within `credentials`: the same, but a map there holds credentials again.
    Property,
    /// Under `existingSecret`: secret only if it cannot be a Secret's name.
    NameOfSecret,
    /// Under `secrets`: a list of Secrets' names, or a map of credentials.
    Secrets,
    /// Under `tokens` or `PASSWORD_BACKUP`: secret unless it is a measure or another plain setting.
    Likely,
    /// Under or within `credentials`: the same, but some of its members are only properties.
    Group,
    /// Under `clientSecret`, which holds a credential in some charts and a name in others.
    SecretOrItsName,
    /// Under `password`: secret unless it is a switch, a reference, a path or an address.
    Credential,
    /// Under `checksum/secret`.
    DigestOfSecret,
    /// A Secret's `data`.
    Encoded,
    /// Secret through and through, as a Secret's `stringData` is.
    Sealed,
}

impl Place {
    /// Whether the members of a map in this place are credentials.
    pub(super) fn holds_credentials(self) -> bool {
        matches!(
            self,
            Self::Credential | Self::SecretOrItsName | Self::Likely | Self::Group | Self::Secrets
        )
    }
}
