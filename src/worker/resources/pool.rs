//! Things that are kept while no case uses them.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
    rc::Rc,
    time::Instant,
};

use crate::worker::error::Result;

/// The idle items, the longest idle first.
pub struct Pool<Key, Item>(Rc<RefCell<Vec<(Key, Item, Instant)>>>);

impl<Key, Item> Default for Pool<Key, Item> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<Key: PartialEq, Item> Pool<Key, Item> {
    /// An idle item with this key, or a new one.
    pub fn take(&self, key: Key, make: impl FnOnce() -> Result<Item>) -> Result<Pooled<Key, Item>> {
        let idle = self.0.borrow_mut().extract_if(.., |(its_key, ..)| *its_key == key).next();
        let item = idle.map_or_else(make, |(_, item, _)| Ok(item))?;
        Ok(Pooled { item: Some(item), home: Some((Self(self.0.clone()), key)) })
    }
}

/// A pool of any type, as far as giving memory back goes.
pub trait Idle {
    fn idle_since(&self) -> Option<Instant>;
    fn drop_longest_idle(&self);
    fn clear(&self);
}

impl<Key, Item> Idle for Pool<Key, Item> {
    fn idle_since(&self) -> Option<Instant> {
        self.0.borrow().first().map(|&(.., since)| since)
    }

    fn drop_longest_idle(&self) {
        self.0.borrow_mut().remove(0);
    }

    fn clear(&self) {
        self.0.take();
    }
}

/// Goes back to its pool on drop.
pub struct Pooled<Key, Item> {
    item: Option<Item>,
    home: Option<(Pool<Key, Item>, Key)>,
}

impl<Key, Item> Pooled<Key, Item> {
    /// An item that belongs to no pool, and so is really dropped.
    pub fn alone(item: Item) -> Self {
        Self { item: Some(item), home: None }
    }
}

impl<Key, Item> Deref for Pooled<Key, Item> {
    type Target = Item;

    fn deref(&self) -> &Item {
        self.item.as_ref().expect("only drop takes the item")
    }
}

impl<Key, Item> DerefMut for Pooled<Key, Item> {
    fn deref_mut(&mut self) -> &mut Item {
        self.item.as_mut().expect("only drop takes the item")
    }
}

impl<Key, Item> Drop for Pooled<Key, Item> {
    fn drop(&mut self) {
        if let Some(((pool, key), item)) = self.home.take().zip(self.item.take()) {
            pool.0.borrow_mut().push((key, item, Instant::now()));
        }
    }
}
