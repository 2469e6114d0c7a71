//! A real S3 server on loopback: SeaweedFS.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use super::{Site, eventually};

const KEY: &str = "test-key";
const SECRET: &str = "test-secret";
const SERVICES: [&str; 4] = ["master", "volume", "filer", "s3"];

pub struct Bucket {
    process: Child,
    _folder: TempDir,
    /// Each service's, for HTTP and for gRPC.
    ports: [[u16; 2]; 4],
}

impl Bucket {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let identity = json!({"name": "test", "actions": ["Admin"], "credentials": [{"accessKey": KEY, "secretKey": SECRET}]});
        std::fs::write(
            folder.path().join("s3.json"),
            json!({"identities": [identity]}).to_string(),
        )
        .unwrap();
        let ports = SERVICES
            .map(|_| [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()))
            .map(|held| held.map(|listener| listener.local_addr().unwrap().port()));
        let mut command = Command::new("weed");
        command
            .current_dir(folder.path())
            .args("server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
             -master.volumeSizeLimitMB=200 -volume.max=20 -volume.minFreeSpace=0 -filer.localSocket=filer.sock \
             -s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock".split(' '));
        for (service, [http, grpc]) in SERVICES.iter().zip(ports) {
            command.args([
                format!("-{service}.port={http}"),
                format!("-{service}.port.grpc={grpc}"),
            ]);
        }
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let bucket = Self {
            process: process.expect("SeaweedFS's weed must be on the PATH"),
            _folder: folder,
            ports,
        };
        let filer = Site::unstarted(Vec::new())
            .visitor()
            .at(&format!("http://127.0.0.1:{}", ports[2][0]));
        eventually("the S3 server", || {
            std::net::TcpStream::connect(bucket.address()).ok()
        });
        filer
            .send(filer.request(Method::POST, "/buckets/goldboard/"))
            .expect(201);
        bucket
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.ports[3][0])
    }

    /// The settings that lead to the bucket at `address`, which can be a relay's.
    pub fn env(address: &str, prefix: &str) -> Vec<(&'static str, String)> {
        vec![
            ("GOLDBOARD_BUCKET", format!("s3://goldboard/{prefix}")),
            ("AWS_ENDPOINT_URL", format!("http://{address}")),
            ("AWS_ALLOW_HTTP", "true".into()),
            ("AWS_ACCESS_KEY_ID", KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", SECRET.into()),
        ]
    }
}

impl Drop for Bucket {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
        // No flag moves these.
        for (service, [_, grpc]) in SERVICES.iter().zip(self.ports) {
            let _ = std::fs::remove_file(format!("/tmp/seaweedfs-{service}-grpc-{grpc}.sock"));
        }
    }
}
