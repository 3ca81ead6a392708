//! Uploads, judged by what the page and its server get.

use super::*;

const PAGE: &str = r#"<form method=post action=upload enctype=multipart/form-data>
<input type=file name=many multiple aria-label=Many><button>Send</button></form>
<input type=file id=secret hidden><button onclick=secret.click()>Hidden</button>
<button onclick=detached()>Detached</button> <button>Nothing</button> <input type=file id=off disabled>
<input type=file id=folder webkitdirectory>
<script>
const note = async ({target}) => { for (const file of target.files) log.push(`${file.name}=${await file.text()}`) };
addEventListener("change", note);
function detached() { Object.assign(document.createElement("input"), {type: "file", onchange: note}).click() }
</script>"#;

#[test]
fn files_reach_any_input_or_chooser_and_a_person_keeps_the_dialog() {
    let (web, page) = Web::showing(PAGE);
    let uploads = |arguments: &[&str], logged: &str| {
        web.ok(&[&["upload"], arguments].concat());
        await_eq(|| web.eval("log.join(' ')"), logged);
        web.log();
    };
    std::fs::create_dir(web.desktop.path("dir")).unwrap();
    [("a.txt", "A"), ("b 文.txt", "B"), ("dir/c.txt", "C")].iter().for_each(|(name, text)| web.write(name, text));
    let uri = url::Url::from_file_path(web.desktop.path("b 文.txt")).unwrap();
    let (hidden, detached) = (ref_in(&page, "\"Hidden\""), ref_in(&page, "\"Detached\""));

    assert_has(&web.run(&["upload", "--ref", &hidden, "a.txt", "none.txt"]).fails("not_found"), &["none.txt"]);
    web.run(&["upload", "a.txt"]).fails("ambiguous");
    web.run(&["upload", "--selector", "#off", "a.txt"]).fails("disabled");
    web.run(&["upload", "--selector", "#secret", "a.txt", "a.txt"]).fails("invalid");
    web.run(&["upload", "--selector", "#secret", "dir"]).fails("invalid");
    web.run(&["upload", "--selector", "#secret", "/dev/null"]).fails("invalid");
    web.run(&["upload", "--ref", &ref_in(&page, "\"Nothing\""), "a.txt"]).fails("no_effect");
    assert_eq!(web.log(), "");

    uploads(&["--selector", "#secret", "dir/../a.txt"], "a.txt=A");
    uploads(&["--ref", &hidden, uri.as_str()], "b 文.txt=B");
    uploads(&["--ref", &detached, "a.txt"], "a.txt=A");
    uploads(&["--selector", "#folder", "dir"], "c.txt=C");
    assert_has(&web.ok(&["click", &detached]), &["a file chooser is waiting"]);
    uploads(&["a.txt"], "a.txt=A");

    // A click that is not an action in the page opens the real dialog, and `upload` completes that too.
    let dialog_is_open = || web.desktop.ok(&["windows"]).contains("\"Open File\"");
    assert!(!dialog_is_open());
    web.desktop.ok(&["click", &web.desktop.reference("button \"Detached\""), "--via", "pointer"]);
    await_eq(dialog_is_open, true);
    uploads(&["a.txt"], "a.txt=A");
    await_eq(dialog_is_open, false);

    uploads(&["--ref", &ref_in(&page, "\"Many\""), "a.txt", "dir/c.txt"], "a.txt=A c.txt=C");
    assert_has(&web.ok(&["click", "--name", "Send"]), &["Received 2"]);
    assert_eq!(web.contents("uploads/c.txt"), "C");

    let framed = web.serve("framed", PAGE).replace("127.0.0.1", "localhost");
    web.visit("outer", &format!("<iframe width=700 src={framed}></iframe>"));
    web.ok(&["wait", "--text", "Detached"]);
    let frame = web.ok(&["snapshot"]);
    assert_has(&web.ok(&["click", &ref_in(&frame, "\"Many\"")]), &["a file chooser is waiting"]);
    web.ok(&["upload", "b 文.txt"]);
    web.ok(&["click", &ref_in(&frame, "\"Send\"")]);
    await_eq(|| std::fs::read_to_string(web.desktop.path("uploads/b 文.txt")).unwrap_or_default(), "B");
}
