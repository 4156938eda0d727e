//! Our pages, used in Chromium as a reader would use them.

use crate::common::*;
use serde_json::{Value, json};
use std::process::Command;

/// Gives what `script` returns. In it, `one` and `all` find elements of the page.
pub fn in_page(folder: &Jobs, page: &str, script: &str) -> Value {
    let frame = format!(
        "<iframe src='{page}' width=1200 height=9000></iframe><pre></pre><script>onload = () => {{
            const page = frames[0].document, one = query => page.querySelector(query);
            const all = query => [...page.querySelectorAll(query)];
            let result;
            try {{ result = (() => {{ {script} }})() }} catch (error) {{ result = error.stack }}
            document.querySelector('pre').textContent = encodeURIComponent(JSON.stringify(result));
        }}</script>"
    );
    folder.write("frame.html", frame);
    let flags = "--headless --no-sandbox --allow-file-access-from-files --dump-dom";
    let output = Command::new("chromium")
        .args(flags.split(' '))
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg(folder.path("frame.html"))
        .output();
    let dom = String::from_utf8(output.unwrap().stdout).unwrap();
    let result = dom.split(['<', '>']).skip_while(|part| *part != "pre").nth(1).expect(&dom);
    serde_json::from_slice(&percent_encoding::percent_decode_str(result).collect::<Vec<_>>())
        .unwrap()
}

#[test]
fn three_thousand_jobs_are_filtered_and_sorted() {
    // With no phone, they all end at once.
    let job = |n| format!("[[job]]\nname = 'app {n}'\npackage = 'com.a{n}'\n");
    let blank = "[[job]]\narcade = 'gems'\nfuzzer = 'exit 7'\nduration = '1m'\n";
    let all: String = (1..3000).map(job).collect();
    let jobs = Jobs::new(format!("defaults.duration = '1s'\n{all}{blank}"));
    json(&jobs.run(&[]).output().unwrap(), 1);
    let script = "
        const shown = () => all('.games tbody tr:not([hidden]) th').map(cell => cell.textContent);
        const search = words => (one('#words').value = words, one('#words').oninput(), shown());
        const sort = () => (one('.games thead button').click(), shown().slice(0, 3));
        return [all('.cause').length, shown().length, sort(), sort(), search('2999 APP'),
            (one('[data-show=failed]').click(), shown()), one('#shown').value];";
    let right = json!([
        2,
        3000,
        ["app 1", "app 2", "app 3"],
        ["gems", "app 2999", "app 2998"],
        ["app 2999"],
        ["gems"],
        "1 of 3000"
    ]);
    assert_eq!(in_page(&jobs, "out/report.html", script), right);
}
