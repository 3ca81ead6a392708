//! A container with no display, a site and a proxy, and a server in it that has no variables at all.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::runtime::container::Container;

/// With no variables, files go to the user's real home and to /data, so both are replaced. The network has only loopback.
const SETUP: &str = r#"
mount -t tmpfs tmpfs /root
if mkdir -p /data; then mount -t tmpfs tmpfs /data; fi
python3 -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))'
python3 /tmp/host.py /tmp >site.port 2>/dev/null &
python3 /tmp/proxy.py /tmp/proxied >proxy.port 2>/dev/null &
"#;

pub struct Machine {
    pub host: Host,
    pub site: String,
    pub proxy_port: String,
    pub container: Container,
}

impl Machine {
    pub fn start() -> Self {
        let container = Container::start(&["sleep", "infinity"]);
        let root = PathBuf::from(format!("/proc/{}/root", container.init));
        for path in ["web/host.py", "web/proxy.py", "mcp/order.html"] {
            fs::copy(fixture(path), root.join("tmp").join(path.split_once('/').unwrap().1)).unwrap();
        }
        container.run(SETUP).ok();
        confine_browser(&root.join("root/.config"));
        let first_port = |file| Some(fs::read_to_string(root.join(file)).ok()?.split_once([' ', '\n'])?.0.to_owned());
        let [port, proxy_port] = ["tmp/site.port", "tmp/proxy.port"].map(|file| await_some(|| first_port(file)));
        let host = Host::of(container.enter().args(["/tmp/a11y-cli", "--timeout", "60000", "mcp"]));
        Self { host, site: format!("http://127.0.0.1:{port}"), proxy_port, container }
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(format!("/proc/{}/root{path}", self.container.init)).unwrap_or_default()
    }

    #[track_caller]
    pub fn act(&mut self, arguments: Value) -> String {
        self.host.ok("browser_action", arguments)
    }

    #[track_caller]
    pub fn observe(&mut self, what: &str) -> String {
        self.host.ok("browser_observe", json!({"observe": what}))
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> String {
        self.host.ok("browser_observe", json!({"observe": "evaluate", "script": script}))
    }

    /// Acts, and expects the page's own handlers to have logged this.
    #[track_caller]
    pub fn logs(&mut self, arguments: Value, entry: &str) {
        self.eval("log.length = 0");
        self.act(arguments);
        await_eq(|| self.eval(&format!("log.map(String).includes({})", json!(entry))), "true");
    }
}
