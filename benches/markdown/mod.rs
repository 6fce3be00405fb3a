//! The cells of the benchmarks' tables.

/// Three significant digits, or a dash.
pub fn figure(value: Option<f64>) -> String {
    let decimals = |value: f64| (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    value.map_or("-".into(), |value| format!("{value:.*}", decimals(value)))
}

/// A name as text, in Markdown as in SVG.
pub fn escaped(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " :./-".contains(c);
    name.chars()
        .map(|c| if is_plain(c) { c.into() } else { format!("&#{};", u32::from(c)) })
        .collect()
}
