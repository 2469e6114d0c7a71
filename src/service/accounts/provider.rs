//! The site's OpenID provider, and the authorization code flow with PKCE.

use std::io;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, TokenResponse,
};
use reqwest::redirect::Policy;

use crate::judge::http::{client_for, is_loopback};
use crate::store::identities::Identity;

const TIMEOUT: Duration = Duration::from_secs(15);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct Provider {
    /// What pages call it.
    pub name: String,
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
}

/// What ties the provider's answer to the browser that asked for it.
pub(super) struct Attempt {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
    pub return_url: String,
}

impl Provider {
    pub fn new(
        issuer: &str,
        client_id: String,
        client_secret: Option<String>,
        name: Option<String>,
    ) -> Result<Self> {
        let issuer = IssuerUrl::new(issuer.to_owned())
            .context("the issuer must be an address, such as https://orcid.org")?;
        ensure!(
            issuer.url().scheme() == "https" || is_loopback(issuer.url()),
            "the issuer's address must start with https://"
        );
        let host = issuer.url().host_str().unwrap_or_default();
        let usual_name = if format!(".{host}").ends_with(".orcid.org") {
            "ORCID"
        } else {
            host
        };
        Ok(Self {
            name: name.unwrap_or_else(|| usual_name.to_owned()),
            issuer,
            client_id: ClientId::new(client_id),
            client_secret: client_secret.map(ClientSecret::new),
        })
    }

    pub fn issuer(&self) -> &str {
        self.issuer.as_str()
    }

    /// Where the browser goes to sign in.
    pub(super) fn address(&self, attempt: Attempt) -> Result<String> {
        let client = self.client(&attempt)?;
        let challenge =
            PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(attempt.verifier));
        let request = client.authorize_url(
            CoreAuthenticationFlow::AuthorizationCode,
            || CsrfToken::new(attempt.state),
            || Nonce::new(attempt.nonce),
        );
        Ok(request.set_pkce_challenge(challenge).url().0.into())
    }

    /// Who has signed in, by the ID token that `code` is exchanged for.
    pub(super) fn identify(&self, attempt: Attempt, code: &str) -> Result<Identity> {
        let client = self.client(&attempt)?;
        let tokens = client
            .exchange_code(AuthorizationCode::new(code.to_owned()))?
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier))
            .request(&send)?;
        let token = tokens.id_token().context("it sent no ID token")?;
        let claims = token.claims(&client.id_token_verifier(), &Nonce::new(attempt.nonce))?;
        Ok(Identity {
            issuer: self.issuer().to_owned(),
            subject: claims.subject().to_string(),
        })
    }

    /// Discovered anew each time, so that the provider can change its keys.
    fn client(&self, attempt: &Attempt) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover(&self.issuer, &send)?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let auth =
            match methods.is_none_or(|it| it.contains(&CoreClientAuthMethod::ClientSecretBasic)) {
                true => AuthType::BasicAuth,
                false => AuthType::RequestBody,
            };
        let client = CoreClient::from_provider_metadata(
            metadata,
            self.client_id.clone(),
            self.client_secret.clone(),
        );
        Ok(client
            .set_auth_type(auth)
            .set_redirect_uri(RedirectUrl::new(attempt.return_url.clone())?))
    }
}

/// A redirect would carry the client's secret to a place that the operator never named.
fn send(request: HttpRequest) -> io::Result<HttpResponse> {
    let call = || -> reqwest::Result<HttpResponse> {
        let request = reqwest::blocking::Request::try_from(request)?;
        let client = client_for(request.url(), TIMEOUT)
            .redirect(Policy::none())
            .build()?;
        let answer = client.execute(request)?;
        let mut response = HttpResponse::default();
        (*response.status_mut(), *response.headers_mut()) =
            (answer.status(), answer.headers().clone());
        *response.body_mut() = answer.bytes()?.into();
        Ok(response)
    };
    call().map_err(io::Error::other)
}
