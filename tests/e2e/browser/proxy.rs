//! The proxy, judged by what proxies see. Only they can resolve a name under `.test`.

use std::io::{Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::os::unix::fs::PermissionsExt;

use super::*;

const SECRET: &str = "p@ss:w/rd#7";

impl Web {
    fn named_url(&self, path: &str) -> String {
        self.url(path).replace("127.0.0.1", "site.test")
    }

    /// Whether a page's request succeeds, from a worker as well.
    fn can_fetch(&self, path: &str) -> bool {
        let fetch = format!("fetch('{}', {{cache: 'no-store'}}).then((it) => it.ok, () => false)", self.url(path));
        let worker = format!("new Worker(URL.createObjectURL(new Blob([`{fetch}.then(postMessage)`])))");
        let both = format!("[await {fetch}, await new Promise((done) => {worker}.onmessage = (it) => done(it.data))]");
        let outcomes = self.eval(&both);
        assert!(["[true,true]", "[false,false]"].contains(&outcomes.as_str()), "{outcomes}");
        outcomes.contains("true")
    }

    /// Leaves it in the page's `socket`. Through a proxy it takes a tunnel, as HTTPS does.
    #[track_caller]
    fn open_socket(&self, url: &str) {
        let outcome = "new Promise((done) => socket.onopen = socket.onerror = (it) => done(it.type))";
        assert_eq!(self.eval(&format!("socket = new WebSocket('{url}'); {outcome}")), "open");
    }

    /// Whether WebRTC sends UDP to a server.
    fn sends_udp(&self) -> bool {
        let server = UdpSocket::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        self.eval(&format!(
            "call = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{}'}}]}});
            call.createDataChannel(''); await call.setLocalDescription()",
            server.local_addr().unwrap()
        ));
        await_some(|| {
            let is_done = self.eval("call.iceGatheringState") == "complete";
            server.recv(&mut [0; 2048]).map(|_| true).ok().or(is_done.then_some(false))
        })
    }
}

#[test]
fn the_proxy_is_switched_under_a_live_page_and_nothing_goes_round_it() {
    let (web, _) = Web::showing("<input aria-label=Draft>");
    let (http, socks) = (web.proxy(&format!("ann:{SECRET}")), web.proxy(&format!("bob:{SECRET}")));
    web.log_in();
    web.ok(&["navigate", &web.url("index.html")]);
    web.ok(&["fill", "--name", "Draft", "unsaved"]);
    assert_eq!(web.ok(&["proxy"]), "off");
    web.run(&["proxy", "on"]).fails("not_found");
    assert!(web.sends_udp());
    web.open_socket(&web.url("socket"));

    let set = web
        .desktop
        .run_with_input(&["browser", "proxy", "set", &http.address, "--stdin"], &format!("ann:{SECRET}\r\n"));
    let shown = format!("on http://{} [credentials]", http.address);
    assert_eq!(set.ok(), shown);
    assert_eq!(web.eval("[socket.readyState > 1, call.signalingState]"), r#"[true,"closed"]"#);
    assert!(web.can_fetch("private/index.html"));
    assert_has(&http.requests(), &[&format!("GET {}", web.url("private/index.html"))]);
    assert!(!web.sends_udp());
    web.open_socket(&web.named_url("socket"));
    assert_has(&http.requests(), &["CONNECT site.test:"]);

    for wrong in ["http://p:99999", &format!("ftp://ann:{SECRET}@p:1"), &format!("http://ann:{SECRET}")] {
        assert_lacks(&web.run(&["proxy", "set", wrong]).fails("invalid"), &["w/rd"]);
    }
    web.run(&["proxy", "set", "p:1", "--bypass", "a/b"]).fails("invalid");
    assert_eq!(web.ok(&["proxy"]), shown);

    // The tunnel through the old proxy ends with it.
    web.ok(&["proxy", "set", &format!("socks5://bob:{SECRET}@{}", socks.address)]);
    await_eq(|| web.eval("socket.readyState"), "3");
    assert_eq!(web.contents(&web.ok(&["download", &web.named_url("index.html")])), web.contents("index.html"));
    assert_has(&socks.requests(), &["SOCKS site.test:"]);
    web.open_socket(&web.named_url("socket"));
    web.ok(&["proxy", "set", "--bypass", "example.com, 127.0.0.0/8"]);
    assert!(web.can_fetch("index.html"));
    assert_lacks(&socks.requests(), &["127.0.0.1"]);

    for scheme in ["http", "socks5"] {
        web.ok(&["proxy", "set", &format!("{scheme}://ann:wrong@{}", http.address)]);
        assert!(!web.can_fetch("index.html"));
        assert_has(&web.run(&["download", &web.url("index.html")]).fails("not_found"), &["user name and password"]);
    }
    drop(http);
    assert!(!web.can_fetch("index.html"));
    for url in [web.url("index.html"), web.url("").replace("http:", "https:")] {
        assert_has(&web.run(&["open", &url]).fails("not_found"), &["the proxy at 127.0.0.1:", "cannot be reached"]);
    }
    assert!(web.ok(&["proxy", "off"]).starts_with("off socks5://"));
    web.ok(&["tab", "select", "t1"]);
    assert!(web.can_fetch("private/index.html") && web.sends_udp());
    assert_eq!(web.eval("document.querySelector('input').value"), "unsaved");
}

#[test]
fn the_setting_lasts_and_its_password_stays_private() {
    let web = Web::start();
    let (page, proxy) = (web.serve("index", "<p>Site"), web.proxy(&format!("ann:{SECRET}")));
    let url = format!("http://ann:{SECRET}@{}", proxy.address);
    let is_private = || {
        let browser =
            ["cmdline", "environ"].map(|name| std::fs::read(format!("/proc/{}/{name}", web.desktop.browser_pid())));
        let logs = std::fs::read_dir(web.desktop.number.name.state_dir().unwrap()).unwrap();
        let texts = browser.into_iter().chain(logs.map(|log| std::fs::read(log.unwrap().path())));
        texts.flatten().for_each(|text| assert_lacks(&String::from_utf8_lossy(&text), &["w/rd"]));
    };

    // The standard variables count until a setting is stored, and leave loopback alone.
    let mut open = web.desktop.command(&["browser", "open", &web.named_url("index.html")]);
    assert_has(&Reply::of(open.env("HTTPS_PROXY", &url).env("no_proxy", "localhost")).ok(), &["\"Site\""]);
    assert_has(&web.ok(&["proxy"]), &["bypass=\"localhost\" [credentials] (from HTTPS_PROXY)"]);
    web.ok(&["navigate", &page]);
    assert_lacks(&proxy.requests(), &["127.0.0.1"]);
    is_private();
    web.ok(&["close"]);
    web.run(&["open", &web.named_url("index.html?direct")]).fails("not_found");
    web.ok(&["navigate", &page]);

    web.ok(&["proxy", "set", &url]);
    let stored = web.desktop.browser_profile().with_extension("proxy.json");
    assert_eq!(stored.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    web.ok(&["clear-data"]);
    signal(web.desktop.daemon_pid(), rustix::process::Signal::KILL);
    await_eq(|| web.run(&["proxy"]).stdout.starts_with("on "), true);
    assert_has(&web.ok(&["open", &page]), &["\"Site\""]);
    assert_has(&proxy.requests(), &[&format!("GET {page}")]);
    is_private();

    // Whoever else finds the relay's port gets nothing from it.
    let arguments = std::fs::read_to_string(format!("/proc/{}/cmdline", web.desktop.browser_pid())).unwrap();
    let relay = arguments.rsplit("--proxy-server=").next().unwrap().split([' ', '\0']).next().unwrap();
    let (mut stranger, mut answer) = (TcpStream::connect(relay).unwrap(), String::new());
    write!(stranger, "GET {page}?stranger HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n").unwrap();
    stranger.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 407"), "{answer}");
    web.ok(&["proxy", "off"]);
    web.ok(&["navigate", &format!("{page}?direct")]);
    assert_lacks(&proxy.requests(), &["?stranger", "?direct"]);
    web.ok(&["proxy", "on"]);
    assert_has(&web.ok(&["navigate", &web.named_url("index.html")]), &["\"Site\""]);
}
