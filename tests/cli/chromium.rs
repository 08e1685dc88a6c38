//! Headless Chromium, driven through its DevTools pipe.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --remote-debugging-pipe";

pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        // The pipe is descriptors 3 and 4. As root, Chromium starts only without its sandbox.
        let script = format!(
            r#"exec timeout 300 chromium {FLAGS} --user-data-dir="$0" $([ "$(id -u)" = 0 ] && echo --no-sandbox) \
            3<&0 4>&1 </dev/null >/dev/null 2>&1"#
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, events: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub fn open(&mut self, file: &Path, width: u32) {
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        let since = self.events.len();
        self.call("Page.navigate", json!({"url": format!("file://{}", file.display())}));
        self.wait_for_page(since);
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text that is shown of the first element that matches.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let script =
            format!("(element => element.innerText ?? element.textContent)(document.querySelector({selector:?}))");
        self.evaluate(&script).as_str().unwrap().to_owned()
    }

    /// `medium` is `screen` or `print`, and `theme` is `light` or `dark`.
    pub fn emulate(&mut self, medium: &str, theme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": theme}]);
        self.call("Emulation.setEmulatedMedia", json!({"media": medium, "features": features}));
    }

    pub fn focus(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).focus()"));
    }

    pub fn press(&mut self, key: &str) {
        for kind in ["rawKeyDown", "keyUp"] {
            // Chromium moves the focus only for Tab's key code.
            let code = if key == "Tab" { 9 } else { 0 };
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key, "windowsVirtualKeyCode": code}));
        }
    }

    /// Types over what is in a box.
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.focus(selector);
        self.evaluate("document.activeElement.select(); document.execCommand('delete')");
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Clicks a link, and waits for its page.
    pub fn follow(&mut self, selector: &str) {
        let since = self.events.len();
        self.click(selector);
        self.wait_for_page(since);
    }

    fn wait_for_page(&mut self, since: usize) {
        while self.events[since..].iter().all(|event| event["method"] != "Page.loadEventFired") {
            self.receive();
        }
    }

    /// Scrolls to an element, and moves the mouse to its middle.
    pub fn point_at(&mut self, selector: &str) -> Value {
        let middle = self.evaluate(&format!(
            "(async element => {{
                element.scrollIntoView({{block: 'center'}});
                for (const frame of [1, 2]) await new Promise(requestAnimationFrame);
                const box = element.getClientRects()[0];
                return {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
            }})(document.querySelector({selector:?}))"
        ));
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": middle["x"], "y": middle["y"]}));
        middle
    }

    pub fn click(&mut self, selector: &str) {
        let at = self.point_at(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": at["x"], "y": at["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Exceptions, and whatever else has reached the console.
    pub fn console(&self) -> Vec<&Value> {
        let kinds = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
        self.events.iter().filter(|event| kinds.iter().any(|kind| event["method"] == *kind)).collect()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{request}\0").as_bytes())
            .expect("is chromium installed?");
        let mut reply = std::iter::repeat_with(|| self.receive()).flatten().next().unwrap();
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Reads a reply, or keeps an event.
    fn receive(&mut self) -> Option<Value> {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "chromium has ended, or is not installed");
        let message: Value = serde_json::from_slice(&message).unwrap();
        if message["id"].is_null() {
            self.events.push(message);
            return None;
        }
        Some(message)
    }
}

/// Chromium exits when its pipe closes, which `wait` sees to.
impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
