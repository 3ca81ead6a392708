//! Downloads, judged by the files on disk.

use std::os::unix::fs::PermissionsExt;

use super::*;

const ATTACHMENT: &str = "?header=Content-Disposition:attachment";

impl Web {
    /// Clicks, and gives the name and contents of the file that `download` then reports.
    #[track_caller]
    fn download_by(&self, name: &str) -> (String, String) {
        self.ok(&["click", "--name", name]);
        self.saved(&["download"])
    }

    #[track_caller]
    fn saved(&self, command: &[&str]) -> (String, String) {
        let reply = self.json(command);
        let name = reply["name"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
        let path = self.desktop.path(&format!("Downloads/{name}"));
        assert_eq!(reply["path"], path.to_str().unwrap());
        assert_eq!(url::Url::parse(reply["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap(), path);
        assert_eq!(reply["size"], path.metadata().unwrap().len());
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        (name, std::fs::read_to_string(path).unwrap())
    }

    fn downloaded_files(&self) -> usize {
        std::fs::read_dir(self.desktop.path("Downloads")).unwrap().count()
    }
}

fn file(name: &str, contents: &str) -> (String, String) {
    (name.into(), contents.into())
}

#[test]
fn what_a_page_or_a_url_gives_is_saved_under_a_safe_new_name() {
    let (web, _) = Web::showing(&format!(
        r#"<a href="a.csv{ATTACHMENT}">Attachment</a> <a href="a.csv{ATTACHMENT}" target=_blank>Popup</a>
        <a href="a.csv?status=302&header=Location:b.bin">Redirect</a> <a href="c.pdf?header=Content-Type:application/pdf">PDF</a>
        <a href="a.csv{ATTACHMENT}%3Bfilename=../../.bashrc">Escape</a> <a id=blob download="报告 1.txt">Blob</a>
        <form method=post action="export{ATTACHMENT}%3Bfilename=post.txt"><button name=q value=1>Export</button></form>
        <script>blob.href = URL.createObjectURL(new Blob(["made here"]))</script>"#
    ));
    [("a.csv", "a,b"), ("b.bin", "moved"), ("c.pdf", "%PDF-1.4")].iter().for_each(|(name, text)| web.write(name, text));
    web.run(&["download", "--timeout", "3000"]).fails("timeout");

    // A slow machine announces its end in a later reply.
    let mut said = web.ok(&["click", "--name", "Attachment"]);
    await_some(|| {
        said += &web.ok(&["tabs"]);
        said.contains("/Downloads/a.csv\" 3 bytes").then_some(())
    });
    assert_eq!(web.saved(&["download"]), file("a.csv", "a,b"));
    assert_eq!(web.download_by("Popup"), file("a (1).csv", "a,b"));
    assert_eq!(web.download_by("Redirect"), file("b.bin", "moved"));
    assert_eq!(web.download_by("PDF"), file("c.pdf", "%PDF-1.4"));
    assert_eq!(web.download_by("Blob"), file("报告 1.txt", "made here"));
    assert_eq!(web.download_by("Export"), file("post.txt", "q=1"));
    assert!(web.download_by("Escape").0.ends_with("_.bashrc"));
    assert_eq!(web.saved(&["navigate", &web.url("b.bin")]), file("b (1).bin", "moved"));

    assert_eq!(web.saved(&["download", &web.eval("blob.href")]).1, "made here");
    assert_eq!(web.saved(&["download", "/index.html"]), file("index.html", &web.contents("index.html")));
    assert_eq!(web.saved(&["download", "a.csv?header=Content-Disposition:inline%3Bfilename=named.csv"]).0, "named.csv");
    assert_has(&web.run(&["download", &web.url("private/b.bin")]).stderr, &["may be a login"]);
    assert_eq!(web.json(&["url"])["url"], web.url("index.html"));
    web.log_in();
    assert_eq!(web.saved(&["download", &web.url("private/b.bin")]), file("b (2).bin", "moved"));
    assert_eq!(web.json(&["downloads"])["downloads"].as_array().unwrap().len(), 13);
    assert_eq!(web.downloaded_files(), 13);

    let elsewhere =
        Reply::of(web.desktop.command(&["browser", "download", "/a.csv"]).env("A11Y_CLI_DOWNLOAD_DIR", "x/y"));
    assert_eq!(elsewhere.ok(), web.desktop.path("x/y/a.csv").to_str().unwrap());
    assert_eq!(web.contents("x/y/a.csv"), "a,b");
    await_eq(|| web.json(&["tabs"])["tabs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_slow_download_is_waited_for_and_a_failed_one_leaves_no_file() {
    let (web, _) =
        Web::showing("<a href=halves/whole>Slow</a> <a href=halves/torn>Torn</a> <a href=none download>Gone</a>");
    assert_has(&web.ok(&["click", "--name", "Slow"]), &["# download running \"whole\""]);
    await_eq(|| web.ok(&["downloads"]).contains(" of 2097152 bytes"), true);
    assert_has(&web.run(&["download", "--timeout", "3000"]).fails("timeout"), &["it goes on"]);
    assert!(!web.desktop.path("Downloads/whole").exists());

    // `script` gives it a terminal.
    let mut script = web.desktop.program("/usr/bin/script");
    let command = format!("stty cols 100 rows 30; {BINARY} browser download");
    let mut waiting = Helper::spawn(script.env("TERM", "xterm").args(["-qefc", &command, "terminal"]));
    await_eq(
        || std::fs::read_to_string(web.desktop.path("terminal")).is_ok_and(|seen| seen.contains("/2.00 MiB")),
        true,
    );
    web.write("whole", "finish");
    assert!(waiting.line().trim_end().ends_with("/Downloads/whole"));
    assert_eq!(web.contents("Downloads/whole").len(), 2 << 20);

    web.ok(&["click", "--name", "Torn"]);
    web.write("torn", "break");
    assert_has(&web.run(&["download"]).fails("no_effect"), &["download failed \"torn\""]);
    web.ok(&["click", "--name", "Gone"]);
    web.run(&["download"]).fails("no_effect");
    assert_has(&web.run(&["download", &web.url("none")]).fails("not_found"), &["status 404"]);
    assert_has(&web.run(&["download", &web.url("basic")]).fails("not_found"), &["status 401"]);
    assert_has(&web.run(&["download", "127.0.0.1:9/a"]).fails("not_found"), &["net::ERR_"]);
    web.run(&["download", "two words"]).fails("invalid");

    web.eval("location = 'halves/cut'");
    await_eq(|| web.ok(&["downloads"]).contains("running \"cut\""), true);
    assert_has(&web.ok(&["close"]), &["# download failed \"cut\""]);
    assert_eq!(web.downloaded_files(), 1);
}
