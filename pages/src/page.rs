//! The shell of a page that needs no network and no other file.

use base64::{Engine, engine::general_purpose::STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const BASE_STYLE: &str = include_str!("base.css");
/// The browser itself then holds the page to standing alone, and runs no script.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// An HTML document for a desktop or a phone, light or dark as its reader prefers. Pictures must be data URIs, and
/// scripts do not run.
///
/// The base style covers plain elements, and these classes:
///
/// | Class | For |
/// |---|---|
/// | `card` | A panel |
/// | `grid` | As many columns as fit, each at least `--column` wide |
/// | `notice`, `badge` | A paragraph that stands out; a word that does. Add `good`, `bad` or `warn` for colour |
/// | `facts` | A `dl` of names beside values |
/// | `scroll` | A wrapper in which a wide table scrolls sideways |
/// | `muted`, `number`, `hash` | Lesser text; a right-aligned figure; a long code that may break anywhere |
/// | `pixels` | An `img` that is enlarged without smoothing |
///
/// Its colours are the variables `--page`, `--panel`, `--line`, `--text`, `--muted`, `--accent`, `--good`, `--bad` and
/// `--warn`.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    style: &'static str,
}

impl Page {
    /// `title` is text, whatever it holds.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), style: "" }
    }

    /// Sets CSS to follow the base style. It is not escaped, which is why it must be a constant.
    pub fn with_style(self, style: &'static str) -> Self {
        Self { style, ..self }
    }

    /// The whole document, with `content` as its `main`.
    pub fn render(&self, content: Markup) -> String {
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    // Or a browser would ask a server for one.
                    link rel="icon" href="data:,";
                    style { (PreEscaped(BASE_STYLE)) (PreEscaped(self.style)) }
                }
                body { main { (content) } }
            }
        };
        crate::printable(&document.into_string())
    }
}

/// The bytes of a PNG file, as the `src` of an `img`.
pub fn png_data_uri(png: &[u8]) -> String {
    let mut uri = String::from("data:image/png;base64,");
    STANDARD.encode_string(png, &mut uri);
    uri
}
