//! A list that nearly always has one element, and then needs no allocation.

use std::ops::{Deref, DerefMut};

#[derive(Clone, Debug)]
pub(super) enum Few<T> {
    One(T),
    Others(Box<[T]>),
}

impl<T: Ord> Few<T> {
    /// Sorted, and each once.
    #[inline]
    pub fn distinct(elements: impl IntoIterator<Item = T>) -> Self {
        let mut elements = elements.into_iter();
        let Some(first) = elements.next() else {
            return Self::default();
        };
        let Some(second) = elements.next() else {
            return Self::One(first);
        };
        let mut all = Vec::from_iter([first, second].into_iter().chain(elements));
        all.sort_unstable();
        all.dedup();
        Self::Others(all.into())
    }
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self::Others(Box::default())
    }
}

impl<T> Deref for Few<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Others(all) => all,
        }
    }
}

impl<T> DerefMut for Few<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::One(only) => std::slice::from_mut(only),
            Self::Others(all) => all,
        }
    }
}
