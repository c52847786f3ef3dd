//! The HTML page, driven in headless Chromium.

use crate::plans::*;
use crate::support::Home;
use helm_rdiff::object::{Value, json};
use helm_rdiff::output::Format;
use helm_rdiff::report::plan::Plan;

const HELPERS: &str = r#"
    const titles = () => all(".entry").filter((entry) => entry.checkVisibility()).map((entry) => entry.querySelector(".title").textContent);
    const type = (text) => { one("input").value = text; one("input").dispatchEvent(new Event("input")); };
    const key = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const sideBySide = () => one(".sides .removed").getBoundingClientRect().top === one(".sides .added").getBoundingClientRect().top;
    const overflows = () => document.documentElement.scrollWidth > innerWidth;
"#;

/// Opens the page, and returns what the script returns.
fn in_browser(plan: &Plan, width: u32, script: &str) -> Value {
    let home = Home::empty();
    let driver = format!(
        "<script>{HELPERS} document.body.textContent = 'RESULT' + encodeURIComponent(JSON.stringify((() => {{ {script} }})()));</script>"
    );
    let page = home.write("page.html", shown(plan, Format::Html) + &driver);
    let dom = (home.program("chromium"))
        .line("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking")
        .line("--disable-component-update --disable-sync --dump-dom")
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", home.path("profile").display()))
        .args([format!("--window-size={width},900"), format!("file://{page}")])
        .ok();
    let result = dom
        .split_once(">RESULT")
        .and_then(|(_, rest)| rest.split('<').next())
        .unwrap_or_else(|| panic!("the script failed: {dom}"));
    serde_json::from_str(&percent_encoding::percent_decode_str(result).decode_utf8_lossy()).unwrap()
}

#[test]
fn search_filters_and_keys_work() {
    let script = r#"
        const seen = {};
        type("HOTFIX"); seen.searched = titles();
        type("service prod/web"); seen.folded = titles();
        type(""); one("[data-tag=delete]").click(); seen.filtered = titles();
        one("[data-tag=delete]").click();
        key("j"); key("j"); key("j"); key("k"); seen.focused = document.activeElement.querySelector(".title").textContent;
        seen.split = [sideBySide(), (key("s"), sideBySide())];
        const paper = () => getComputedStyle(document.body).backgroundColor;
        seen.themes = [paper(), (key("t"), paper())].sort();
        key("e"); seen.open = all(".entry[open]").length;
        key("/"); seen.typing = document.activeElement.id;
        return seen;
    "#;
    let expected = json!({
        "searched": ["Deployment prod/web"],
        "folded": ["3 objects change the label helm.sh/chart: web-1.4.2 → web-1.5.0"],
        "filtered": ["PersistentVolumeClaim prod/uploads"],
        "focused": "StatefulSet prod/db",
        "split": [true, false],
        "themes": ["rgb(15, 19, 25)", "rgb(255, 255, 255)"],
        "open": 0,
        "typing": "search",
    });
    assert_eq!(in_browser(&sample(), 1400, script), expected);
}

#[test]
fn a_narrow_page_has_one_column_and_hostile_text_stays_text() {
    let script = r#"return [sideBySide(), overflows(), document.title, all("script, img, [src], link").length,
        one("main").textContent.includes("<img src=x>")];"#;
    assert_eq!(
        in_browser(&crate::hostile::plan(), 500, script),
        json!([false, false, "3 releases · helm rdiff", 2, true])
    );
}
