//! What every page shares: its shell, inline pictures and arrows.

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, RgbImage, codecs::jpeg::JpegEncoder};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
use slidescout_io::{
    record::{PastRun, Picture, Verdict, answer::Place},
    text::printable,
};

const STYLE: &str = include_str!("page.css");
const THUMBNAIL: u32 = 128;

/// Self-contained. No script but this one can run in it.
pub fn document(title: &str, body: Markup, script: &str) -> String {
    // A checkout may have other line ends, which the browser changes before it checks the hash.
    let script = script.replace('\r', "");
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{hash}'"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { h1 { (title) } (body) @if !script.is_empty() { script { (PreEscaped(script)) } } }
        }
    };
    printable(&page.into_string())
}

pub fn data_url(picture: &RgbImage) -> String {
    let mut jpeg = Vec::new();
    let encoded = JpegEncoder::new_with_quality(&mut jpeg, 70).encode_image(picture);
    encoded.expect("a small picture fits in memory");
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))
}

pub fn thumbnail(picture: RgbImage, label: &str) -> Markup {
    let small = DynamicImage::from(picture).thumbnail(THUMBNAIL, THUMBNAIL).into_rgb8();
    html! { img src=(data_url(&small)) alt=(label); }
}

pub fn badge(verdict: Verdict) -> Markup {
    let ink = match verdict {
        Verdict::DidNotLoad | Verdict::Failed => "bad",
        Verdict::Stuck => "doubtful",
        Verdict::Inconclusive => "unknown",
        Verdict::Fine => "unlocked",
    };
    html! { span class={ "badge " (ink) } { (verdict) } }
}

pub fn places<T: Copy + Into<f64>>(points: &[[T; 2]]) -> Vec<Place> {
    points.iter().map(|point| point.map(Into::into).into()).collect()
}

/// A screen that spans `extent` from `corner`, with `marks` in the same units over it.
pub fn screen(
    label: &str,
    picture: &RgbImage,
    [corner, extent]: [Place; 2],
    marks: Markup,
) -> Markup {
    html! {
        svg.screen role="img" aria-label=(label)
            viewBox=(format!("{} {} {} {}", corner.x, corner.y, extent.x, extent.y)) {
            image x=(corner.x) y=(corner.y) width=(extent.x) height=(extent.y) preserveAspectRatio="none"
                href=(data_url(picture)) {}
            (marks)
        }
    }
}

/// `marks` is given a hundredth of the screen's shorter side.
pub fn figure(
    run: &PastRun,
    shown: Option<&Picture>,
    label: &str,
    marks: impl Fn(f64) -> Markup,
) -> Markup {
    html! { @if let Some((shown, picture)) = shown.and_then(|shown| Some((shown, run.picture(&shown.file)?))) {
        @let extent = Place::from(shown.screen.map(f64::from));
        figure { (screen(label, &picture, [Place::zeros(), extent], marks(extent.min() / 100.0))) figcaption { (label) } }
    } }
}

pub fn arrow(path: &[Place], class: &str, unit: f64) -> Markup {
    let listed = |points: &[Place]| -> String {
        points.iter().map(|point| format!("{:.0},{:.0} ", point.x, point.y)).collect()
    };
    html! { g class=(class) { @match path {
        [] => {},
        [place] => circle cx=(place.x) cy=(place.y) r=(2.5 * unit) {},
        [.., before, end] => {
            @let back = (before - end).try_normalize(1e-9).unwrap_or_default() * 3.5 * unit;
            @let across = Place::new(-back.y, back.x) * 0.55;
            polyline points=(listed(path)) {}
            polyline points=(listed(&[end + back + across, *end, end + back - across])) {}
        }
    } } }
}
