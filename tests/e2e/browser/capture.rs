//! Screenshots and PDFs.

use super::*;

/// The colour in the middle of a saved picture, as the browser decodes it.
fn middle_of(web: &Web, shot: &Value) -> String {
    let name = shot["path"].as_str().unwrap().rsplit('/').next().unwrap();
    web.eval(&format!(
        "{{ const image = await createImageBitmap(await (await fetch('/shots/{name}')).blob());
         const canvas = new OffscreenCanvas(1, 1).getContext('2d');
         canvas.drawImage(image, -image.width >> 1, -image.height >> 1);
         [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((part) => Math.round(part / 255)).join('') }}"
    ))
}

#[test]
fn a_tab_is_captured_behind_another_or_minimised_and_never_too_large() {
    let (web, _) = Web::showing("<body style='background:blue'>");
    let tall = "<body style='margin:0;background:red'><button>Top</button><div style='height:9000px'></div>
        <div id=mid style='height:2000px;background:yellow'></div><div style='height:8800px'></div>
        <div id=last style='width:300px;height:200px;background:lime'></div>";
    web.ok(&["open", &web.serve("tall", tall)]);
    let view = web.json(&["screenshot"]);
    assert_eq!(format!("[{},{}]", view["width"], view["height"]), web.eval("[innerWidth, innerHeight]"));
    assert_eq!(middle_of(&web, &view), "100");

    let whole = web.json(&["screenshot", "--full-page"]);
    assert_eq!(whole["height"], 2000, "{whole}");
    assert_eq!(middle_of(&web, &whole), "110");
    let plain = std::fs::read(web.ok(&["screenshot", "--png", "--region", "0,0,200,200"])).unwrap();
    let marked = web.json(&["screenshot", "--png", "--region", "0,0,200,200", "--annotate"]);
    assert_ne!(std::fs::read(marked["path"].as_str().unwrap()).unwrap(), plain);
    assert_eq!(middle_of(&web, &marked), "100");

    // The zoom is the site's, so the tab behind has it too.
    let window = ref_in(&web.desktop.ok(&["windows"]), "window");
    let zoom = |chord: &str, ratio: &str| {
        web.desktop.ok(&["window", "activate", &window]);
        web.desktop.ok(&["key", chord]);
        await_eq(|| web.eval("devicePixelRatio.toFixed(1)"), ratio);
    };
    zoom("ctrl+=", "1.1");
    assert_eq!(middle_of(&web, &web.json(&["screenshot", "--selector", "#last"])), "010");
    zoom("ctrl+0", "1.0");

    web.desktop.ok(&["window", "minimize", &window]);
    let element = web.json(&["screenshot", "--selector", "#last"]);
    assert_eq!((&element["width"], &element["height"]), (&300.into(), &200.into()), "{element}");
    assert_eq!(middle_of(&web, &element), "010");
    assert_eq!(middle_of(&web, &web.json(&["screenshot", "--tab", "t1"])), "001");

    assert!(std::fs::read(web.ok(&["pdf", "--out", "sub/page.pdf"])).unwrap().starts_with(b"%PDF"));
    web.run(&["pdf", "--out", "sub/page.pdf"]).fails("invalid");
}
