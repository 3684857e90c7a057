//! rgplay, the player for rgraph's renderer.
