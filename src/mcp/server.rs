//! Answers a client's requests until it closes standard input.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

use super::tools::{self, Offer};
use crate::ops::{Context, Reply, TABLE};
use crate::text;

const INSTRUCTIONS: &str = "Scores predictions against ground truth, and gates on the scores. \
    `passed` is the verdict; `success` only says that the call worked. \
    Read `warning_card` before trusting a result whose `completion_state` is `qualified-draft`. \
    For more than a few rows, give `path` to a data file in the project.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the MCP server could not start")]
    Runtime(#[from] io::Error),
    #[error("the client did not open an MCP session")]
    Opening(#[from] Box<ServerInitializeError>),
    #[error("the MCP server stopped")]
    Stopped(#[from] tokio::task::JoinError),
}

struct Server {
    offers: Vec<Offer>,
    context: Arc<Mutex<Context>>,
}

/// Serves the operations that `context` lists.
pub fn serve(context: Context) -> Result<(), Error> {
    let offers = tools::offers(TABLE.iter().filter(|entry| context.operations.contains(&entry.name)));
    let server = Server { offers, context: Arc::new(Mutex::new(context)) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(session) => Ok(session.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(Box::new(error).into()),
        }
    });
    // A read of standard input cannot be cancelled, so waiting for it could hang.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.offers.iter().map(|offer| offer.tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(offer) = self.offers.iter().find(|offer| offer.entry.name == call.name) else {
            let near = text::suggestion(&call.name, self.offers.iter().map(|offer| offer.entry.name));
            return Err(ErrorData::invalid_params(format!("unknown tool `{}`{near}", call.name), None));
        };
        let (name, context) = (offer.entry.name, self.context.clone());
        let reply = match offer.request(call.arguments.unwrap_or_default()) {
            Err(problem) => Reply::failure(name, &problem),
            // On another thread, so that pings are answered while a large file is scored.
            Ok(request) => {
                let run = move || request.run(&mut context.lock().unwrap_or_else(PoisonError::into_inner));
                match tokio::task::spawn_blocking(run).await {
                    Ok(outcome) => outcome.unwrap_or_else(|error| Reply::failure(name, &error)),
                    Err(panic) => Reply::failure(name, &panic),
                }
            }
        };
        let result = if reply.success { CallToolResult::structured } else { CallToolResult::structured_error };
        Ok(result(json!(reply)).into())
    }
}
