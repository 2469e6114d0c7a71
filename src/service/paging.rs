//! Long lists, a page at a time.

use serde::Serialize;

use crate::store::{Counted, Window};

#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// From 1.
    pub page: u32,
    pub per_page: u32,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub page: u32,
    pub per_page: u32,
    /// The length of the whole list.
    pub total: i64,
}

impl Paging {
    pub const DEFAULT_PER_PAGE: u32 = 50;
    pub const MAX_PER_PAGE: u32 = 500;
    pub const EVERYTHING: Self = Self {
        page: 1,
        per_page: u32::MAX,
    };

    pub(super) fn window(self) -> Window {
        let limit = i64::from(self.per_page);
        Window {
            offset: i64::from(self.page.saturating_sub(1)) * limit,
            limit,
        }
    }

    pub(super) fn of<T>(self, (items, total): Counted<T>) -> Paged<T> {
        Paged {
            items,
            page: self.page,
            per_page: self.per_page,
            total,
        }
    }

    /// This page of a list that is short enough to have been read whole.
    pub fn cut<T>(self, all: Vec<T>) -> Paged<T> {
        let (total, window) = (all.len() as i64, self.window());
        self.of((
            all.into_iter()
                .skip(window.offset as usize)
                .take(window.limit as usize)
                .collect(),
            total,
        ))
    }
}

impl<T> Paged<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Paged<U> {
        let Self {
            items,
            page,
            per_page,
            total,
        } = self;
        let items = items.into_iter().map(convert).collect();
        Paged {
            items,
            page,
            per_page,
            total,
        }
    }

    pub fn pages(&self) -> u32 {
        (self.total as u32).div_ceil(self.per_page.max(1)).max(1)
    }
}
