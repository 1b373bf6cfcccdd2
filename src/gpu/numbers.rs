//! The numbers that Rust and WGSL share have one home, in the shaders. They are read from there as this compiles.

/// Declares constants with the values that they have in a file of `shaders/`.
macro_rules! wgsl_constants {
    ($path:literal, $visibility:vis $type:ty: $($name:ident)*) => {
        $($visibility const $name: $type = $crate::gpu::numbers::value_in(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path, ".wgsl")),
            concat!("\nconst ", stringify!($name), ":"),
        ) as $type;)*
    };
}

pub(crate) use wgsl_constants;

/// The value of the constant whose line starts with `declaration`: a literal, or one shifted left by another.
pub(crate) const fn value_in(wgsl: &str, declaration: &str) -> f64 {
    let text = after(after(wgsl.as_bytes(), declaration.as_bytes()), b"= ");
    match literal(text) {
        (value, [b';', ..]) => value,
        (value, [b' ', b'<', b'<', b' ', rest @ ..]) => {
            value * (1_u64 << literal(rest).0 as u32) as f64
        }
        _ => panic!("the constant is not a plain number"),
    }
}

const fn after<'a>(text: &'a [u8], mark: &[u8]) -> &'a [u8] {
    let mut start = 0;
    let mut matched = 0;
    while matched < mark.len() {
        assert!(start + matched < text.len(), "the shader has no such constant");
        if text[start + matched] == mark[matched] {
            matched += 1;
        } else {
            start += 1;
            matched = 0;
        }
    }
    text.split_at(start + matched).1
}

/// A number such as `12u`, `0xffu` or `5e-7`, and the text after it.
const fn literal(text: &[u8]) -> (f64, &[u8]) {
    let (value, rest) = match text {
        [b'0', b'x', rest @ ..] => digits(rest, 16),
        _ => digits(text, 10),
    };
    match rest {
        [b'u', rest @ ..] => (value as f64, rest),
        [b'e', b'-', rest @ ..] => {
            let (power, rest) = digits(rest, 10);
            (value as f64 / 10_u64.pow(power as u32) as f64, rest)
        }
        _ => (value as f64, rest),
    }
}

const fn digits(mut text: &[u8], radix: u32) -> (u64, &[u8]) {
    let mut value = 0;
    while let [first, rest @ ..] = text
        && let Some(digit) = (*first as char).to_digit(radix)
    {
        value = value * radix as u64 + digit as u64;
        text = rest;
    }
    (value, text)
}

#[cfg(test)]
mod tests {
    use super::value_in;

    #[test]
    fn every_form_of_literal_is_read() {
        let wgsl = "\nconst AB: u32 = 12u;\nconst A: u32 = 0xf0u;\nconst B: u32 = 3u << 25u;\nconst C: f32 = 5e-7;";
        let values =
            ["\nconst AB:", "\nconst A:", "\nconst B:", "\nconst C:"].map(|it| value_in(wgsl, it));
        assert_eq!(values, [12.0, 240.0, f64::from(3 << 25), 5e-7]);
    }
}
