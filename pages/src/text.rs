//! Text from users, made safe to show.

/// Spells out what a terminal would obey, and what XML cannot hold even as a reference. The spelling is JSON's, so
/// JSON keeps its meaning.
///
/// ```
/// assert_eq!(dapple_pages::printable("a\x1b[31m\tb\n"), "a\\u001b[31m\tb\n");
/// ```
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => printable.push(character),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                printable += &format!("\\u{:04x}", u32::from(character))
            }
            _ => printable.push(character),
        }
    }
    printable
}
