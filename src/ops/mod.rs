//! The metrics operations, written once for the command line and the MCP server.
