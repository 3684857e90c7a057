//! A renderer on rgraph's Off and Temporal graphs.
