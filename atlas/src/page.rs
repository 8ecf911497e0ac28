//! `index.html`.

use dapple_pages::Page;
use maud::{Markup, html};
use serde_json::Value;

use crate::{
    Crop, Receipt,
    capture::RECEIPT_FILE,
    checks::Verdict,
    plate::Plate,
    receipt::{Mode, SOFTWARE_NOTICE, percent},
    techniques::STAGES,
};

pub(crate) fn render(receipt: &Receipt, plates: &[Plate], size: [u32; 2]) -> String {
    let each = || receipt.modes.iter().zip(plates);
    let content = html! {
        (heading(receipt))
        h2 #modes { "Twenty modes at a glance" }
        // The style follows this checkbox, so no script is needed.
        input #greys type="checkbox";
        label for="greys" { "Show values" }
        nav.sheet {
            @for (mode, plate) in each() {
                a href={ "#" (mode.id) } {
                    span.colour { (cropped(&plate.crop_uri, "")) }
                    span.grey { (cropped(&plate.values_uri, "")) }
                    b { (mode.id) } " " (mode.name)
                }
            }
        }
        h2 { "Each mode" }
        @for (mode, plate) in each() { (card(mode, plate, receipt.crop, size)) }
        h2 #limits { "What this comparison does not prove" }
        ul { @for limit in receipt.does_not_prove { li { (limit) } } }
        h2 { "Stages" }
        dl.facts { @for stage in STAGES { dt { (stage.name) } dd { (stage.meaning) } } }
        (record(receipt))
    };
    let title = format!("Shading atlas: {}", receipt.model.name);
    Page::new(title).with_style(include_str!("page.css")).render(content)
}

fn heading(receipt: &Receipt) -> Markup {
    let tone = |verdict| match verdict {
        Verdict::Passed => "good",
        Verdict::Failed => "bad",
        Verdict::NotRun | Verdict::Noted => "warn",
    };
    html! {
        h1 { "Shading atlas" }
        p {
            b { bdi { (receipt.model.name) } } " in twenty modes, drawn on " (receipt.device.name) ". "
            "Camera, light, fog, sky, tone mapping, exposure and size are " a href="#inputs" { "the same" }
            " in every frame. See also " a href="#limits" { "what this does not prove" } "."
        }
        @if receipt.software { p.notice.warn { (SOFTWARE_NOTICE) } }
        ul.checks {
            @for (verdict, words) in receipt.checks.findings() {
                li { span.badge.(tone(verdict)) { (verdict.word()) } span { (words) "." } }
            }
        }
    }
}

fn cropped(uri: &str, description: &str) -> Markup {
    html! { img src=(uri) width=(Crop::WIDTH) height=(Crop::HEIGHT) alt=(description); }
}

fn card(mode: &Mode, plate: &Plate, crop: Crop, [width, height]: [u32; 2]) -> Markup {
    let share = |pixels: u32, of: u32| 100.0 * f64::from(pixels) / f64::from(of);
    let [left, across] = [crop.x, Crop::WIDTH].map(|pixels| share(pixels, width));
    let [top, down] = [crop.y, Crop::HEIGHT].map(|pixels| share(pixels, height));
    // The three pictures side by side, at one height.
    let natural = width * Crop::HEIGHT / height + 2 * Crop::WIDTH;
    html! {
        article.card #(mode.id) {
            header {
                h3 { span.muted { (mode.id) } " " (mode.name) }
                span.badge { (mode.stage) }
                a href="#modes" { "All modes" }
            }
            p { (mode.mechanism) "." }
            .views style=(format!("--natural:{natural}px")) {
                figure.wide {
                    div {
                        img src=(plate.wide_uri) width=(width) height=(height) alt={ "The frame in " (mode.name) };
                        span style=(format!("left:{left:.3}%;top:{top:.3}%;width:{across:.3}%;height:{down:.3}%")) {}
                    }
                    figcaption { a href=(mode.file) { (mode.file) } ", " (width) "×" (height) ", with the crop marked" }
                }
                figure { (cropped(&plate.crop_uri, &format!("The crop in {}", mode.name))) figcaption { "Crop" } }
                figure { (cropped(&plate.values_uri, "Its luminance")) figcaption { "Values (luminance)" } }
            }
            dl.facts {
                dt { "Source" } dd { (mode.source) }
                dt { "Changed" }
                dd {
                    (percent(mode.changed_share)) " of the frame's pixels and " (percent(mode.crop_changed_share))
                    " of the crop's, against S00"
                }
                dt { "SHA-256" } dd.hash { (mode.sha256) }
            }
        }
    }
}

fn record(receipt: &Receipt) -> Markup {
    let Receipt { model, device, focus, hashed, .. } = receipt;
    html! {
        h2 { "Receipt" }
        dl.facts {
            dt { "Model" } dd { (model.name) }
            dt { "Its hash" } dd { span.hash { (model.sha256) } br; span.muted { (hashed.model) "." } }
            dt { "Fingerprint" } dd { span.hash { (receipt.fingerprint) } br; span.muted { (hashed.fingerprint) "." } }
            dt { "Frame hashes" } dd { (hashed.frame) "." }
            dt { "Crop" }
            dd {
                (receipt.crop) ". The bounds of "
                @match &focus.node { Some(node) => { "“" bdi { (node) } "”" }, None => "the model" }
                @if focus.inside_crop { " lie inside it." } @else { " do not lie wholly inside it." }
            }
            dt { "Device" } dd { (device.name) " (" (device.kind) "), " (device.driver) ", Vulkan " (device.vulkan) }
            dt { "Dapple" } dd { (receipt.dapple_version) }
            dt { "As JSON" } dd { a href=(RECEIPT_FILE) { (RECEIPT_FILE) } }
        }
        h2 #inputs { "Fixed inputs" }
        dl.facts {
            @for (name, value) in receipt.inputs.as_object().into_iter().flatten() {
                dt { (name.replace('_', " ")) } dd.hash { (in_words(value)) }
            }
        }
    }
}

/// An input, with a line for each of its parts.
fn in_words(value: &Value) -> Markup {
    match value {
        Value::Object(fields) => html! { @for (name, field) in fields { div { (name) ": " (in_line(field)) } } },
        Value::Array(items) if items.iter().any(Value::is_object) => {
            html! { @for item in items { .item { (in_words(item)) } } }
        }
        plain => html! { (in_line(plain)) },
    }
}

fn in_line(value: &Value) -> String {
    let join = |parts: Vec<String>| if parts.is_empty() { "none".into() } else { parts.join(", ") };
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => join(items.iter().map(in_line).collect()),
        Value::Object(fields) => join(fields.iter().map(|(name, it)| format!("{name} {}", in_line(it))).collect()),
        plain => plain.to_string(),
    }
}
