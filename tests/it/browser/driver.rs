//! Chromium and Firefox, driven as a person would: by the words on links, buttons and labels.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::server::support::{PASSWORD, Site, eventually, free_port};

pub struct Browser {
    runtime: Runtime,
    client: Client,
    driver: Child,
    site: String,
    downloads: TempDir,
}

impl Browser {
    pub fn open(site: &Site, javascript: bool) -> Self {
        let downloads = tempfile::tempdir().unwrap();
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--window-size=1280,1000",
        ];
        flags.extend([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
        ]);
        // As root, Chromium does not start with its sandbox.
        #[cfg(unix)]
        flags.extend(
            (std::os::unix::fs::MetadataExt::uid(&downloads.path().metadata().unwrap()) == 0)
                .then_some("--no-sandbox"),
        );
        let preferences = json!({
            "download.default_directory": downloads.path(),
            "profile.managed_default_content_settings.javascript": if javascript { 1 } else { 2 },
        });
        let options = json!({"goog:chromeOptions": {"args": flags, "prefs": preferences}});
        Self::start(site, "chromedriver", options, downloads)
    }

    pub fn firefox(site: &Site) -> Self {
        // With a proxy that nobody runs, it reaches nothing but the site.
        let preferences = json!({"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": free_port(), "network.proxy.socks_remote_dns": true});
        let options = json!({"moz:firefoxOptions": {"args": ["-headless"], "prefs": preferences}});
        Self::start(site, "geckodriver", options, tempfile::tempdir().unwrap())
    }

    fn start(site: &Site, program: &str, options: Value, downloads: TempDir) -> Self {
        let spawn = || {
            let port = free_port();
            let driver = Command::new(program)
                .arg(format!("--port={port}"))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn();
            (
                port,
                driver.unwrap_or_else(|_| panic!("{program} and its browser must be on the PATH")),
            )
        };
        let (mut port, mut driver) = spawn();
        // Another test can take a free port first, so a connection alone proves nothing.
        eventually(program, || {
            if driver.try_wait().unwrap().is_some() {
                (port, driver) = spawn();
            }
            let mut stream = std::net::TcpStream::connect(("127.0.0.1", port)).ok()?;
            stream
                .set_read_timeout(Some(std::time::Duration::from_secs(2)))
                .ok()?;
            write!(
                stream,
                "GET /status HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n"
            )
            .ok()?;
            let mut status = [0; 12];
            stream.read_exact(&mut status).ok()?;
            (status == *b"HTTP/1.1 200").then_some(())
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime.block_on(
            builder
                .capabilities(serde_json::from_value(options).unwrap())
                .connect(&format!("http://127.0.0.1:{port}")),
        );
        Self {
            client: client.unwrap(),
            runtime,
            driver,
            site: site.url(),
            downloads,
        }
    }

    /// Reaches the site at another address from now on.
    pub fn through(mut self, address: &str) -> Self {
        self.site = format!("http://{address}");
        self
    }

    /// Opens a whole address, such as a file's.
    pub fn visit(&self, url: &str) -> &Self {
        self.runtime.block_on(self.client.goto(url)).unwrap();
        self
    }

    pub fn back(&self) -> &Self {
        self.runtime.block_on(self.client.back()).unwrap();
        self
    }

    pub fn reload(&self) -> &Self {
        self.runtime.block_on(self.client.refresh()).unwrap();
        self
    }

    /// Saves the window as `name` in the folder that `GOLDBOARD_TEST_SCREENSHOTS` names, if it is set.
    pub fn photograph(&self, name: &str) -> &Self {
        if let Some(folder) = std::env::var_os("GOLDBOARD_TEST_SCREENSHOTS") {
            let png = self.runtime.block_on(self.client.screenshot()).unwrap();
            std::fs::write(Path::new(&folder).join(format!("{name}.png")), png).unwrap();
        }
        self
    }

    pub fn resize(&self, width: u32) -> &Self {
        self.runtime
            .block_on(self.client.set_window_size(width, 1000))
            .unwrap();
        self
    }

    #[track_caller]
    pub fn select(&self, label: &str, option: &str) -> &Self {
        self.runtime
            .block_on(self.control(label).select_by_label(option))
            .unwrap();
        self
    }

    /// The page clicks, since a driver would wait for the first click's answer.
    #[track_caller]
    pub fn double_click(&self, words: &str) -> &Self {
        let (before, button) = (
            self.find("//main/*"),
            self.find(&format!("//button[normalize-space() = \"{words}\"]")),
        );
        self.script(
            "const [button] = arguments; setTimeout(() => button.click()); setTimeout(() => button.click(), 300)",
            vec![json!(button)],
        );
        eventually("the next page", || {
            self.runtime.block_on(before.tag_name()).err()
        });
        self
    }

    pub fn go(&self, path: &str) -> &Self {
        self.runtime
            .block_on(self.client.goto(&format!(
                "{}{}",
                self.site,
                path.trim().trim_start_matches(&self.site)
            )))
            .unwrap();
        self
    }

    #[track_caller]
    fn find(&self, xpath: &str) -> Element {
        eventually(xpath, || {
            self.runtime
                .block_on(self.client.find(Locator::XPath(xpath)))
                .ok()
        })
    }

    #[track_caller]
    fn control(&self, label: &str) -> Element {
        let label = format!("//label[starts-with(normalize-space(), \"{label}\")]");
        self.find(&format!("//*[@id = {label}/@for] | {label}/input"))
    }

    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        let control = self.control(label);
        self.runtime
            .block_on(async { control.clear().await.and(control.send_keys(text).await) })
            .unwrap();
        self
    }

    /// For a date picker, whose keys depend on the locale.
    pub fn set(&self, label: &str, value: &str) -> &Self {
        self.script(
            "arguments[0].value = arguments[1]",
            vec![json!(self.control(label)), json!(value)],
        );
        self
    }

    #[track_caller]
    pub fn tick(&self, label: &str) -> &Self {
        self.runtime.block_on(self.control(label).click()).unwrap();
        self
    }

    #[track_caller]
    pub fn choose(&self, label: &str, file: &Path) -> &Self {
        let path = file
            .canonicalize()
            .unwrap_or_else(|_| panic!("{} is missing", file.display()));
        self.runtime
            .block_on(self.control(label).send_keys(path.to_str().unwrap()))
            .unwrap();
        self
    }

    pub fn drop_file(&self, name: &str, contents: &str) -> &Self {
        let script = "const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([arguments[1]], arguments[0]));
            document.querySelector('.drop').dispatchEvent(new DragEvent('drop', {dataTransfer, cancelable: true}));";
        self.script(script, vec![json!(name), json!(contents)]);
        self
    }

    pub fn script(&self, script: &str, arguments: Vec<Value>) -> Value {
        self.runtime
            .block_on(self.client.execute(script, arguments))
            .unwrap()
    }

    #[track_caller]
    pub fn press(&self, words: &str) {
        let target = self.find(&format!(
            "(//a | //button)[normalize-space() = \"{words}\"][not(@aria-current)]"
        ));
        self.runtime.block_on(target.click()).unwrap();
        // Where the page asks first, say yes.
        let _ = self.runtime.block_on(self.client.accept_alert());
    }

    /// Clicks a link or a button, and waits for what it leads to.
    #[track_caller]
    pub fn click(&self, words: &str) -> &Self {
        let before = self.find("//main/*");
        self.press(words);
        eventually("the next page", || {
            self.runtime.block_on(before.tag_name()).err()
        });
        self
    }

    pub fn download(&self, words: &str) -> PathBuf {
        self.press(words);
        let files = || {
            std::fs::read_dir(self.downloads.path())
                .unwrap()
                .map(|file| file.unwrap().path())
        };
        eventually("the download", || {
            files().find(|path| path.extension().is_some_and(|extension| extension == "zip"))
        })
    }

    /// The text of each element that `css` selects, once there is one.
    #[track_caller]
    pub fn texts(&self, css: &str) -> Vec<String> {
        eventually(css, || {
            Some(self.texts_now(css)?).filter(|texts| !texts.is_empty())
        })
    }

    fn texts_now(&self, css: &str) -> Option<Vec<String>> {
        let elements = self
            .runtime
            .block_on(self.client.find_all(Locator::Css(css)))
            .ok()?;
        let text = |element: &Element| {
            Some(
                self.runtime
                    .block_on(element.text())
                    .ok()?
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        elements.iter().map(text).collect()
    }

    #[track_caller]
    pub fn sees(&self, words: &str) -> &Self {
        eventually(words, || {
            self.texts_now("main")?
                .concat()
                .contains(words)
                .then_some(())
        });
        self
    }

    pub fn sign_up(&self, name: &str) -> &Self {
        self.fill("Your name", name)
            .fill("E-mail", &format!("{name}@example.org"))
            .fill("Password", PASSWORD)
            .click("Create account")
    }

    pub fn sign_in(&self, name: &str) -> &Self {
        self.sign_in_with(&format!("{name}@example.org"), PASSWORD)
    }

    pub fn sign_in_with(&self, email: &str, password: &str) -> &Self {
        self.go("/signin")
            .fill("E-mail", email)
            .fill("Password", password)
            .click("Sign in")
    }

    pub fn set_up(&self, site: &Site) -> &Self {
        self.go(site
            .greeting
            .lines()
            .find(|line| line.contains("/setup/"))
            .unwrap())
            .sign_up("organizer")
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
    }
}
