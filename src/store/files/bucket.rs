//! An S3-compatible bucket.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig};
use tempfile::NamedTempFile;
use tokio::runtime::{Builder, Runtime};

use super::backend::{Backend, Listed, age_of};
use crate::store::Outage;

/// Files move in parts of this size, so that none is held in memory and no request takes long.
const PART_BYTES: u64 = 8 << 20;
/// Without all of one of these, the client would go looking for a cloud machine's own credentials.
const CREDENTIALS: [&[&str]; 4] = [
    &["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"],
    &["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"],
    &["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"],
    &[
        "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    ],
];

fn require_credentials(is_set: impl Fn(&str) -> bool) -> anyhow::Result<()> {
    let Some(begun) = CREDENTIALS
        .iter()
        .find(|set| set.iter().any(|name| is_set(name)))
    else {
        bail!("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY for the bucket");
    };
    ensure!(
        CREDENTIALS
            .iter()
            .any(|set| set.iter().all(|name| is_set(name))),
        "set both {} for the bucket",
        begun.join(" and ")
    );
    Ok(())
}

/// Never dropped, since that may not happen on one of the web server's threads.
static RUNTIME: OnceLock<Runtime> = OnceLock::new();

#[derive(Clone)]
pub(super) struct Bucket {
    store: Arc<AmazonS3>,
    prefix: String,
    runtime: &'static Runtime,
}

impl Bucket {
    /// `url` is `s3://NAME` or `s3://NAME/PREFIX`. The rest comes from the `AWS_` variables.
    pub fn connect(url: &str) -> anyhow::Result<Self> {
        let place = url.strip_prefix("s3://").filter(|place| !place.is_empty());
        let place = place.context("write the bucket as s3://NAME or s3://NAME/PREFIX")?;
        let (name, prefix) = place.split_once('/').unwrap_or((place, ""));
        require_credentials(|name| std::env::var(name).is_ok_and(|value| !value.is_empty()))?;
        crate::judge::tls::install();
        let retry = RetryConfig {
            max_retries: 2,
            retry_timeout: Duration::from_secs(10),
            ..RetryConfig::default()
        };
        let store = AmazonS3Builder::from_env()
            .with_bucket_name(name)
            .with_retry(retry)
            .with_config(
                AmazonS3ConfigKey::Client(ClientConfigKey::ConnectTimeout),
                "3s",
            )
            .build()?;
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        Ok(Self {
            store: Arc::new(store),
            prefix: prefix.to_owned(),
            runtime: RUNTIME.get_or_init(|| runtime),
        })
    }

    fn path(&self, key: &str) -> Path {
        Path::from(format!("{}/{key}", self.prefix))
    }

    fn wait<T>(&self, call: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
        self.runtime.block_on(call).map_err(|error| match error {
            object_store::Error::NotFound { .. } => io::Error::new(ErrorKind::NotFound, error),
            _ => io::Error::other(Outage::Bucket.because(error)),
        })
    }

    pub fn upload(&self, key: &str, mut file: File) -> io::Result<()> {
        let mut next_part = || {
            let mut part = Vec::new();
            file.by_ref()
                .take(PART_BYTES)
                .read_to_end(&mut part)
                .map(|_| part)
        };
        let (path, mut part) = (self.path(key), next_part()?);
        if (part.len() as u64) < PART_BYTES {
            return self.wait(self.store.put(&path, part.into())).map(drop);
        }
        let mut upload = self.wait(self.store.put_multipart(&path))?;
        let send_all = || {
            while !part.is_empty() {
                self.wait(upload.put_part(part.into()))?;
                part = next_part()?;
            }
            self.wait(upload.complete()).map(drop)
        };
        send_all().inspect_err(|_| drop(self.wait(upload.abort())))
    }
}

impl Backend for Bucket {
    fn put(&self, key: &str, file: NamedTempFile) -> io::Result<()> {
        self.upload(key, file.reopen()?)
    }

    fn open(&self, key: &str) -> io::Result<Box<dyn Read>> {
        let path = self.path(key);
        Ok(Box::new(Download {
            size: self.wait(self.store.head(&path))?.size,
            bucket: self.clone(),
            path,
            fetched: 0,
            part: Cursor::default(),
        }))
    }

    fn list(&self, area: &str) -> io::Result<Vec<Listed>> {
        let objects: Vec<_> = self.wait(self.store.list(Some(&self.path(area))).try_collect())?;
        let listed = objects.into_iter().map(|object| Listed {
            name: object.location.filename().unwrap_or_default().to_owned(),
            size: object.size,
            age: age_of(object.last_modified.into()),
        });
        Ok(listed.collect())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.wait(self.store.rename(&self.path(from), &self.path(to)))
    }

    fn delete(&self, key: &str) -> io::Result<()> {
        self.wait(self.store.delete(&self.path(key)))
    }
}

struct Download {
    bucket: Bucket,
    path: Path,
    size: u64,
    fetched: u64,
    part: Cursor<Vec<u8>>,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let used_up = self.part.position() == self.part.get_ref().len() as u64;
        if used_up && self.fetched < self.size {
            let range = self.fetched..self.size.min(self.fetched + PART_BYTES);
            let part = self.bucket.store.get_range(&self.path, range.clone());
            self.part = Cursor::new(self.bucket.wait(part)?.into());
            self.fetched = range.end;
        }
        self.part.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_pair_of_credentials_is_refused() {
        let check = |set: &[&str]| require_credentials(|name| set.contains(&name));
        assert!(check(&[]).is_err());
        for whole in CREDENTIALS {
            assert!(check(whole).is_ok());
            for half in whole.iter().filter(|_| whole.len() == 2) {
                let message = check(&[half]).unwrap_err().to_string();
                assert!(whole.iter().all(|name| message.contains(name)), "{message}");
            }
        }
        assert!(
            check(&[
                "AWS_WEB_IDENTITY_TOKEN_FILE",
                "AWS_CONTAINER_CREDENTIALS_FULL_URI"
            ])
            .is_err()
        );
    }
}
