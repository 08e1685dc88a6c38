//! Memory kept from one case for the next, since page faults would otherwise take half of a round.

use std::{
    any::Any,
    cell::RefCell,
    ops::{Deref, DerefMut},
};

use crate::protocol::Reply;

/// Tells apart things of one type.
type Key = [usize; 4];

#[derive(Default)]
pub struct Shelf(RefCell<Vec<(Key, Box<dyn Any>)>>);

impl Shelf {
    /// Lends out an idle `T` with this key, or a new one.
    pub fn lend<T: Any>(&self, key: Key, make: impl FnOnce() -> Reply<T>) -> Reply<Loan<'_, T>> {
        let mut items = self.0.borrow_mut();
        let found = items.iter().position(|(its_key, item)| *its_key == key && item.is::<T>());
        let idle = found.and_then(|index| items.remove(index).1.downcast().ok());
        drop(items);
        let item = idle.map_or_else(|| make().map(Box::new), Ok)?;
        Ok(Loan { item: Some(item), home: Some((self, key)) })
    }

    pub fn clear(&self) {
        self.0.take();
    }

    /// Drops what has lain idle longest, for as long as there is `too_much`.
    pub fn trim(&self, too_much: impl Fn() -> bool) {
        let mut items = self.0.borrow_mut();
        while !items.is_empty() && too_much() {
            items.remove(0);
        }
    }
}

/// Goes back to its shelf on drop.
pub struct Loan<'a, T: Any> {
    item: Option<Box<T>>,
    home: Option<(&'a Shelf, Key)>,
}

impl<T: Any> Loan<'_, T> {
    /// Something that belongs to no shelf, and is dropped with the loan.
    pub fn disposable(item: T) -> Self {
        Self { item: Some(Box::new(item)), home: None }
    }
}

impl<T: Any> Deref for Loan<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item.as_ref().expect("only drop takes the item")
    }
}

impl<T: Any> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.item.as_mut().expect("only drop takes the item")
    }
}

impl<T: Any> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        if let Some(((shelf, key), item)) = self.home.zip(self.item.take()) {
            shelf.0.borrow_mut().push((key, item));
        }
    }
}
