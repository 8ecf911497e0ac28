//! A list for each of many indices, all in two arrays (compressed sparse rows).

#[derive(Default)]
pub(crate) struct Adjacency<T> {
    /// Where each list starts, and where the last ends.
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Adjacency<T> {
    /// Each pair is an index below `count`, and an item for its list. Lists keep the pairs' order.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Shifted by one, so that each list's cursor ends up as the next one's start.
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(index, _)| starts[index as usize + 1] += 1);
        let total = starts.iter_mut().fold(0, |start, length| start + std::mem::replace(length, start));
        let mut items = vec![T::default(); total as usize];
        pairs.for_each(|(index, item)| {
            let cursor = &mut starts[index as usize + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        Self { starts, items }
    }

    pub fn of(&self, index: u32) -> &[T] {
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }
}
