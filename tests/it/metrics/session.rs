//! What the metrics tests share: sample data, and a running MCP server to call.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Folder};

/// Three of its four rows are right.
pub const PETS: &str = "id,label,prediction\n1,cat,cat\n2,dog,dog\n3,dog,cat\n4,bird,bird\n";

/// A folder that holds [`PETS`] as `pets.csv`.
pub fn pets() -> Folder {
    let folder = Folder::new();
    folder.write("pets.csv", PETS);
    folder
}

/// A hundred rows of two classes, of which the first `wrong` are wrong.
pub fn hundred(wrong: usize) -> String {
    let row = |id: usize| format!("{id},{},{}\n", id % 2, (id + usize::from(id < wrong)) % 2);
    format!("id,label,prediction\n{}", (0..100).map(row).collect::<String>())
}

pub struct Session {
    pub server: Child,
    replies: BufReader<ChildStdout>,
    next_id: u64,
}

impl Session {
    pub fn start(folder: &Folder, flags: &[&str]) -> Self {
        let mut command = folder.command(BINARY);
        let mut server = command.arg("mcp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut session = Self { replies: BufReader::new(server.stdout.take().unwrap()), server, next_id: 0 };
        let client = json!({"name": "test", "version": "0"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        assert_eq!(session.ask("initialize", hello)["result"]["serverInfo"]["name"], "ratchet");
        session.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn write(&mut self, message: &Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Sends a request without waiting for its answer.
    pub fn send(&mut self, method: &str, params: Value) {
        self.next_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params}));
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// The envelope, whether or not the call worked.
    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take();
        assert_eq!(result["isError"], result["structuredContent"]["success"] == false, "{result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.try_call(tool, arguments);
        assert_eq!(reply["success"], true, "{reply}");
        reply
    }

    /// The call fails with an error that holds `text`.
    #[track_caller]
    pub fn refuses(&mut self, tool: &str, arguments: Value, text: &str) -> Value {
        let reply = self.try_call(tool, arguments);
        assert!(reply["error"].as_str().unwrap().contains(text), "expected {text:?} in {reply}");
        reply
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}
