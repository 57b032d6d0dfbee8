//! C's spellings of numbers, on the exactly rounded digits of the standard library.

/// A number without its sign. Zeros that pad it go between the two parts.
pub struct Digits {
    pub prefix: &'static str,
    pub body: String,
}

/// For `%d`, `%i`, `%u`, `%o` and `%x`. `alternate` is the `#` flag.
pub fn integer(magnitude: u64, letter: u8, precision: Option<usize>, alternate: bool) -> Digits {
    let least = precision.unwrap_or(1);
    let mut body = match letter {
        _ if magnitude == 0 => "0".repeat(least),
        b'o' => format!("{magnitude:0least$o}"),
        b'x' => format!("{magnitude:0least$x}"),
        _ => format!("{magnitude:0least$}"),
    };
    if alternate && letter == b'o' && !body.starts_with('0') {
        body.insert(0, '0');
    }
    Digits { prefix: if alternate && letter == b'x' && magnitude != 0 { "0x" } else { "" }, body }
}

/// For `%f`, `%e`, `%g` and `%a`. `alternate` is the `#` flag.
pub fn float(magnitude: f64, letter: u8, precision: Option<usize>, alternate: bool) -> Digits {
    if !magnitude.is_finite() {
        return Digits { prefix: "", body: if magnitude.is_nan() { "nan" } else { "inf" }.into() };
    }
    let places = precision.unwrap_or(6);
    let (mut digits, exponent) = match letter {
        b'f' => (format!("{magnitude:.places$}"), String::new()),
        b'e' => scientific(magnitude, places),
        b'g' => general(magnitude, places.max(1)),
        _ => hexadecimal(magnitude, precision),
    };
    let drops_zeros = letter == b'g' && !alternate || letter == b'a' && precision.is_none();
    if drops_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    if alternate && !digits.contains('.') {
        digits.push('.');
    }
    Digits { prefix: if letter == b'a' { "0x" } else { "" }, body: digits + &exponent }
}

fn scientific(magnitude: f64, places: usize) -> (String, String) {
    let text = format!("{magnitude:.places$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.into(), format!("e{:+03}", exponent.parse::<i32>().unwrap_or(0)))
}

fn general(magnitude: f64, significant: usize) -> (String, String) {
    let (digits, exponent) = scientific(magnitude, significant - 1);
    match exponent[1..].parse::<isize>() {
        Ok(power @ -4..) if let Some(places) = (significant - 1).checked_add_signed(-power) => {
            (format!("{magnitude:.places$}"), String::new())
        }
        _ => (digits, exponent),
    }
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const STORED_PLACES: usize = 13;
    let (biased, fraction) = ((magnitude.to_bits() >> 52) as i32, magnitude.to_bits() & ((1 << 52) - 1));
    let exponent = if magnitude == 0.0 { 0 } else { biased.max(1) - 1023 };
    let places = precision.unwrap_or(STORED_PLACES);
    let kept = places.min(STORED_PLACES);
    // A significand has 53 bits, so a double scales and rounds it exactly.
    let significand = (u64::from(biased != 0) << 52 | fraction) as f64;
    let rounded = (significand / (1_u64 << (4 * (STORED_PLACES - kept))) as f64).round_ties_even() as u64;
    let mut digits = format!("{rounded:0width$x}{}", "0".repeat(places - kept), width = kept + 1);
    if places > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}
