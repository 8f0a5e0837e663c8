//! Files that put the gate into a CI job or an agent's loop.
