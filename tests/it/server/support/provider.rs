//! A real OpenID provider on loopback: npm's oidc-provider, as `.ci/web/provider.js` sets it up.

use std::process::{Child, Command, Stdio};

use reqwest::Method;

use super::{Person, Site, eventually, free_port};

pub struct Provider {
    process: Child,
    pub issuer: String,
}

impl Provider {
    /// With a new site that uses it, under the name ORCID.
    pub fn with_site(flags: &[&str]) -> (Self, Site) {
        let script = std::env::var("GOLDBOARD_TEST_PROVIDER")
            .expect("GOLDBOARD_TEST_PROVIDER must be .ci/web/provider.js, after npm install there");
        let port = free_port();
        let issuer = format!("http://127.0.0.1:{port}");
        let own = [
            "--oidc-issuer",
            &issuer,
            "--oidc-client-id",
            "goldboard",
            "--oidc-client-secret",
            "a secret for tests",
            "--oidc-name",
            "ORCID",
        ];
        let site = Site::start(&[flags, &own].concat());
        let mut command = Command::new("node");
        command.args([
            script,
            port.to_string(),
            format!("{}/signin/oidc/callback", site.url()),
        ]);
        let process = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("node must be on the PATH");
        let provider = Self { process, issuer };
        eventually("the provider", || {
            std::net::TcpStream::connect(("127.0.0.1", port)).ok()
        });
        (provider, site)
    }

    /// Opens `start` at the site, signs in at the provider as `name`, and gives the path that leads back.
    pub fn way_back(&self, person: &Person, start: &str, name: &str) -> String {
        let there = person.at(&self.issuer);
        there
            .cookies
            .lock()
            .unwrap()
            .retain(|name, _| name.starts_with("goldboard"));
        let next = |answer: super::Answer| {
            answer
                .expect(303)
                .header("location")
                .replace(&self.issuer, "")
        };
        let form = next(there.get(&next(person.get(start))));
        let resume = next(
            there.send(
                there
                    .request(Method::POST, &form)
                    .body(format!("name={name}")),
            ),
        );
        format!(
            "/{}",
            next(there.get(&resume)).splitn(4, '/').nth(3).unwrap()
        )
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
