//! Typed names of what a graph shows its host.

use std::fmt;
use std::marker::PhantomData;

/// The name of something in a graph, with what kind of thing it is. Generated bindings have a
/// constant for each, and any `&str` converts to one.
pub struct Name<'a, K> {
    text: &'a str,
    kind: PhantomData<fn() -> K>,
}

impl<'a, K> Name<'a, K> {
    /// The name as the graph spells it.
    pub const fn new(text: &'a str) -> Self {
        Self { text, kind: PhantomData }
    }

    /// The name as the graph spells it.
    pub const fn as_str(self) -> &'a str {
        self.text
    }
}

impl<K> Clone for Name<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Name<'_, K> {}

impl<K> fmt::Debug for Name<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl<'a, K> From<&'a str> for Name<'a, K> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

/// What a [`Name`] names.
pub mod kind {
    use std::marker::PhantomData;

    /// An image.
    pub enum Image {}
    /// A buffer that is neither an upload nor a readback.
    pub enum Buffer {}
    /// An upload buffer of `T`.
    pub struct Upload<T>(PhantomData<T>);
    /// A readback buffer of `T`.
    pub struct Readback<T>(PhantomData<T>);
    /// An acceleration structure.
    pub enum AccelerationStructure {}
    /// A history group.
    pub enum Group {}
    /// A descriptor set layout.
    pub enum Set {}
    /// A pipeline layout.
    pub enum Layout {}
    /// A pipeline of a host-recorded pass.
    pub enum Pipeline {}
    /// The push block of a pass, `Pass` or `Pass/pipeline`, whose layout is `T`.
    pub struct Push<T>(PhantomData<T>);

    /// Any kind of buffer.
    pub trait AnyBuffer {}
    impl AnyBuffer for Buffer {}
    impl<T> AnyBuffer for Upload<T> {}
    impl<T> AnyBuffer for Readback<T> {}
}

/// The name of a buffer of any kind: a generated constant or a `&str`.
pub trait BufferName<'a> {
    /// The name as the graph spells it.
    fn text(self) -> &'a str;
}

impl<'a> BufferName<'a> for &'a str {
    fn text(self) -> &'a str {
        self
    }
}

impl<'a, K: kind::AnyBuffer> BufferName<'a> for Name<'a, K> {
    fn text(self) -> &'a str {
        self.text
    }
}

impl<'a, K> From<Name<'a, K>> for &'a str {
    fn from(name: Name<'a, K>) -> Self {
        name.text
    }
}
