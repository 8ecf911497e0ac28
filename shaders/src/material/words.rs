//! Just enough of GLSL's grammar to find names.

/// A name, a number or one mark. Comments and white space are left out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    /// From 1.
    pub line: usize,
    /// Whether it is outside every brace and bracket.
    pub is_outermost: bool,
}

impl Word<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }
}

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut start, mut line, mut depth) = (Vec::new(), 0, 1, 0usize);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let is_part_of_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let (length, is_kept) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false),
            _ if is_part_of_name(first) => (rest.find(|it| !is_part_of_name(it)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        depth = depth.saturating_sub(usize::from(matches!(first, '}' | ')' | ']')));
        words.extend(is_kept.then_some(Word { text: &rest[..length], start, line, is_outermost: depth == 0 }));
        depth += usize::from(matches!(first, '{' | '(' | '['));
        line += rest[..length].matches('\n').count();
        start += length;
    }
    words
}

/// The functions, types, constants, variables and macros that some words declare for all that follows.
pub(super) fn global_names<'a>(words: &[Word<'a>]) -> impl Iterator<Item = &'a str> {
    words.windows(3).filter_map(|three| {
        let [before, word, after] = [three[0], three[1], three[2]];
        let is_declared = word.is_outermost
            && (before.is_name() || before.text == ",")
            && ["(", "=", ";", "[", "{", ","].contains(&after.text);
        // After these, a name starts a line of its own.
        let follows_directive = before.line != word.line && before.text != ",";
        (word.is_name() && (is_declared && !follows_directive || before.text == "define")).then_some(word.text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_declared_outermost_is_found() {
        let text = "#define A 1\n#endif\nlayout(x = 1) in;\nconst vec3 B = vec3(A), C[2];\n// int no;\n\
                    struct D { int e; };\nfloat f(int g) { int h; /* } */ }\nshared uint i, j;";
        assert_eq!(global_names(&words(text)).collect::<Vec<_>>(), ["A", "B", "C", "D", "f", "i", "j"]);
    }
}
