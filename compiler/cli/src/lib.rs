//! rgc, the render-graph compiler and lint.
