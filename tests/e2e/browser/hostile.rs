//! Pages that never rest, or hold more than can be read.

use super::*;

#[test]
fn a_huge_deep_or_restless_page_gets_a_bounded_and_truthful_answer() {
    let restless = "<button onclick='log.push(1)'>Go</button><div id=churn></div><script>
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => { churn.innerHTML = '<a href=#>' + Math.random(); port2.postMessage(0) };
        port2.postMessage(0)</script>";
    let (web, page) = Web::showing(restless);
    web.ok(&["click", &ref_in(&page, "button")]);
    assert_eq!(web.log(), "1");

    let huge = "<body><script>document.body.innerHTML = Array.from({ length: 50000 },
        (_, n) => `<div><button ${n > 39000 ? `onclick=log.push(${n})` : ''}>B${n}</button></div>`).join('')</script>";
    let page = web.visit("huge", huge);
    assert_has(&page, &["more below", "past the first 10000 elements with listeners"]);
    assert!(page.len() < 17_000);
    web.ok(&["click", &ref_in(&web.ok(&["find", "B49999"]), "button")]);
    assert_eq!(web.log(), "49999");

    let deep = "<button>Before</button><div id=top_></div><button>After</button><script>let at = top_;
        for (let n = 0; n < 2000; n++) at = at.appendChild(Object.assign(document.createElement('div'), { role: 'group' }));
        at.innerHTML = '<button>Bottom</button>'</script>";
    assert_has(&web.visit("deep", deep), &["\"Before\"", "\"After\"", "nested over 600 deep"]);
    for command in ["content", "html"] {
        let reply = web.run(&[command, "--max-bytes", "99999"]);
        assert_has(&reply.stderr, &["nested over 600 deep"]);
        assert_has(&reply.stdout, &["After"]);
    }

    let frames = "<button>In</button><script>const n = +location.search.slice(1);
        if (n < 25) document.write(`<iframe style='width:99%;height:99vh' src='?${n + 1}'></iframe>`)</script>";
    web.visit("frames", frames);
    await_eq(|| web.ok(&["snapshot"]).matches("button \"In\"").count(), 26);

    let guarded = "<meta http-equiv=content-security-policy content=\"require-trusted-types-for 'script'\"><script src=none.js></script><p onclick=0>Guarded";
    web.visit("guarded", guarded);
    assert_has(&web.ok(&["html"]), &["onclick=\"0\">Guarded"]);

    let long = "<button id=b>x</button><button>After</button><script>b.ariaLabel = 'long '.repeat(2e6)</script>";
    let page = web.visit("long", long);
    assert_has(&page, &["\"After\"", "characters was cut"]);
    assert!(page.len() < 17_000);
    assert_has(&web.run(&["eval", "'x'.repeat(7e7)"]).stderr, &["over 64 MB"]);
    assert_eq!(web.eval("console.log('x'.repeat(7e7)); 1 + 1"), "2");
    assert!(memory_of(web.desktop.daemon_pid(), "VmHWM") < 400 << 20);
}

#[test]
fn a_page_in_a_busy_loop_holds_up_nothing_else_and_can_be_left_or_closed() {
    let (web, _) = Web::showing("<button>Calm</button>");
    let busy = "<button onclick='for (;;);'>Hang</button> <button onclick='setInterval(() => { for (;;); }, 300)'>Again</button>";
    let busy = web.serve("busy", busy).replace("127.0.0.1", "localhost");
    let hang = |page: &str, name: &str| {
        let button = ref_in(page, name);
        await_eq(|| web.run(&["click", &button, "--timeout", "4000"]).stderr.contains("is not responding"), true);
    };
    hang(&web.ok(&["open", &busy]), "Hang");
    // It is known to be stuck by now, so the hour is not waited out.
    assert_has(&web.run(&["eval", "1", "--timeout", "3600000"]).fails("app_unresponsive"), &["browser reload"]);
    let page = web.ok(&["reload"]);
    assert_has(&page, &["its script was stopped"]);
    hang(&page, "Again");
    let page = web.ok(&["navigate", &format!("{busy}?next")]);
    assert_eq!(web.eval("location.search + log.length"), "?next0");

    hang(&page, "Hang");
    assert_has(&web.ok(&["snapshot", "--tab", "t1"]), &["\"Calm\""]);
    assert_has(&web.ok(&["tabs"]), &["busy.html"]);
    assert_has(&web.ok(&["tab", "close"]), &["the current tab is now t1"]);
}

/// This page of Chromium's own is one that lost elements and crashed when its listeners were listed from our world.
#[test]
fn a_page_of_web_components_is_read_whole_again_and_again() {
    let (web, _) = Web::showing("<p>First");
    web.ok(&["navigate", "chrome://chrome-urls"]);
    web.ok(&["wait", "--text", "Enable internal debugging pages"]);
    web.ok(&["click", "--name", "Enable internal debugging pages"]);
    web.ok(&["wait", "--text", "Disable internal debugging pages"]);
    for _ in 0..4 {
        web.ok(&["open", "chrome://discards"]);
        web.ok(&["wait", "--text", "Tab URL"]);
        web.ok(&["wait", "1000"]);
        assert_has(&web.ok(&["snapshot"]), &["Tab URL"]);
        web.ok(&["tab", "close"]);
    }
}
