//! A BioC document, as both its XML and its JSON give it. Its strings share one buffer, so that an
//! annotation needs no allocation of its own.

/// A string in a document's buffer.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece {
    start: usize,
    end: usize,
}

impl Piece {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// The first and the last of some of a document's pairs. Those of a passage need not stand together.
#[derive(Clone, Copy, Default)]
pub(super) struct Pairs(Option<[u32; 2]>);

impl Pairs {
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

/// A passage, a sentence, an annotation or a relation. Each uses some of the fields.
#[derive(Clone, Copy, Default)]
pub(super) struct Element {
    pub line: u64,
    pub id: Piece,
    pub infons: Pairs,
    pub offset: Piece,
    pub text: Piece,
    /// Offset and length.
    pub locations: Pairs,
    /// Role and the id of an annotation.
    pub nodes: Pairs,
    /// The passage or sentence that it stands in.
    pub parent: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Document {
    pub line: u64,
    pub id: Piece,
    /// Passages and sentences.
    pub passages: Vec<Element>,
    pub annotations: Vec<Element>,
    pub relations: Vec<Element>,
    pub strings: Strings,
}

#[derive(Clone, Default)]
pub(super) struct Strings {
    buffer: String,
    /// Each with the place of the next one of its list.
    pairs: Vec<([Piece; 2], Option<u32>)>,
}

impl Strings {
    #[inline]
    pub fn add(&mut self, text: &str) -> Piece {
        let start = self.buffer.len();
        self.buffer.push_str(text);
        let end = self.buffer.len();
        Piece { start, end }
    }

    /// Makes the latest piece longer.
    #[inline]
    pub fn extend(&mut self, piece: &mut Piece, text: &str) {
        debug_assert_eq!(piece.end, self.buffer.len());
        piece.end = self.add(text).end;
    }

    #[inline]
    pub fn add_pair(&mut self, list: &mut Pairs, pair: [Piece; 2]) {
        let place = self.pairs.len() as u32;
        self.pairs.push((pair, None));
        let [first, last] = list.0.unwrap_or([place; 2]);
        self.pairs[last as usize].1 = (last != place).then_some(place);
        list.0 = Some([first, place]);
    }

    #[inline]
    pub fn get(&self, piece: Piece) -> &str {
        &self.buffer[piece.start..piece.end]
    }

    pub fn pairs(&self, list: Pairs) -> impl Iterator<Item = [&str; 2]> {
        self.pieces(list).map(|[a, b]| [self.get(a), self.get(b)])
    }

    /// The first value under this key that is not blank, whatever the key's case.
    #[inline]
    pub fn value(&self, list: Pairs, key: &str) -> Option<&str> {
        self.pieces(list)
            .filter(|&[name, _]| {
                name.end - name.start == key.len() && self.get(name).eq_ignore_ascii_case(key)
            })
            .map(|[_, value]| self.get(value).trim())
            .find(|value| !value.is_empty())
    }

    fn pieces(&self, list: Pairs) -> impl Iterator<Item = [Piece; 2]> {
        let mut next = list.0.map(|[first, _]| first);
        std::iter::from_fn(move || {
            let pair;
            (pair, next) = self.pairs[next? as usize];
            Some(pair)
        })
    }
}

impl Document {
    /// Starts another document in the same memory.
    pub fn restart(&mut self, line: u64) {
        (self.line, self.id) = (line, Piece::default());
        self.passages.clear();
        self.annotations.clear();
        self.relations.clear();
        self.strings.buffer.clear();
        self.strings.pairs.clear();
    }

    /// For a document whose lines were counted from the start of a block.
    pub fn move_down(&mut self, lines: u64) {
        self.line += lines;
        for list in [
            &mut self.passages,
            &mut self.annotations,
            &mut self.relations,
        ] {
            list.iter_mut().for_each(|element| element.line += lines);
        }
    }
}
