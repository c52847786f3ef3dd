//! Kubernetes quantities: their exact value, and the spelling that the API server stores.

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Binary,
    Decimal,
    Exponent,
}

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

#[derive(Clone, Copy)]
pub struct Quantity {
    /// Billionths of a unit, the finest that Kubernetes keeps.
    pub nanos: i128,
    notation: Notation,
}

/// A quantity's text, taken apart.
struct Parts<'a> {
    is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
    notation: Notation,
    /// Of two in binary notation, and otherwise of ten.
    exponent: i32,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let end =
            unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (notation, exponent) = if let Some(at) = position(&DECIMAL_SUFFIXES) {
            (Notation::Decimal, at as i32 * 3 - 9)
        } else if let Some(at) = position(&BINARY_SUFFIXES) {
            (Notation::Binary, at as i32 * 10)
        } else {
            (Notation::Exponent, i32::from(suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?))
        };
        Some(Self { is_negative: text.starts_with('-'), whole, fraction, notation, exponent })
    }

    /// `ParseQuantity` (apimachinery 0.37) keeps the text that it was given if a quick test takes
    /// it for canonical, which lets `1.250` and `+3Ki` through.
    fn looks_canonical(&self) -> bool {
        let whole = self.whole.trim_start_matches('0');
        if self.notation == Notation::Binary {
            let fits = whole.len() as i32 + self.exponent * 3 / 10 <= 14;
            return fits
                && self.fraction.is_empty()
                && whole.parse::<u64>().is_ok_and(|number| number % 8 != 0);
        }
        let digits = format!("{whole}{}", self.fraction);
        let scale = self.exponent - self.fraction.len() as i32;
        !whole.is_empty()
            && digits.len() <= 18
            && scale >= -9
            && scale % 3 == 0
            && !digits.ends_with("000")
    }
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let Parts { is_negative, whole, fraction, notation, exponent } = Parts::of(text.trim())?;
        let mut digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let mut shift = 9 - i32::try_from(fraction.len()).ok()?;
        if notation == Notation::Binary {
            digits = digits.checked_mul(1 << exponent)?;
        } else {
            shift += exponent;
        }
        let nanos = match 10_i128.checked_pow(shift.unsigned_abs()) {
            scale if shift >= 0 => digits.checked_mul(scale?)?,
            Some(scale) => round_up(digits, scale) / scale,
            None => digits.min(1),
        };
        Some(Self { nanos: if is_negative { -nanos } else { nanos }, notation })
    }

    /// The spelling in which the server stores this text.
    pub fn respell(text: &str) -> Option<String> {
        let (text, quantity) = (text.trim(), Self::parse(text)?);
        if Parts::of(text)?.looks_canonical() {
            Some(text.to_owned())
        } else {
            Some(quantity.canonical())
        }
    }

    /// The sum, in the notation of the first that is not zero.
    pub fn plus(self, other: Self) -> Self {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Self { nanos: self.nanos.saturating_add(other.nanos), notation }
    }

    pub fn max(self, other: Self) -> Self {
        if other.nanos > self.nanos { other } else { self }
    }

    /// Lists of resources are rounded up to thousandths when they are stored.
    pub fn rounded_to_milli(self) -> Self {
        Self { nanos: self.nanos.signum() * round_up(self.nanos.abs(), 1_000_000), ..self }
    }

    pub fn canonical(self) -> String {
        if self.nanos == 0 {
            return "0".to_owned();
        }
        let units = self.nanos / NANOS_PER_UNIT;
        if self.notation == Notation::Binary
            && self.nanos % NANOS_PER_UNIT == 0
            && units.abs() >= 1024
        {
            let (mantissa, at) = factor_out(units, 1024, BINARY_SUFFIXES.len());
            return format!("{mantissa}{}", BINARY_SUFFIXES[at]);
        }
        let (mantissa, at) = factor_out(self.nanos, 1000, DECIMAL_SUFFIXES.len());
        match (self.notation, at as i32 * 3 - 9) {
            (Notation::Exponent, exponent) if exponent != 0 => format!("{mantissa}e{exponent}"),
            _ => format!("{mantissa}{}", DECIMAL_SUFFIXES[at]),
        }
    }
}

fn round_up(value: i128, multiple: i128) -> i128 {
    if value % multiple == 0 { value } else { (value / multiple + 1).saturating_mul(multiple) }
}

fn factor_out(mut value: i128, base: i128, suffixes: usize) -> (i128, usize) {
    let mut times = 0;
    while value % base == 0 && times + 1 < suffixes {
        value /= base;
        times += 1;
    }
    (value, times)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        for (written, stored) in [
            ("0.5", "500m"),
            ("2000m", "2"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("1000000", "1M"),
            ("0.1Gi", "107374182400m"),
            ("0.0001", "1m"),
            ("12e6", "12e6"),
            ("0.5Ki", "512"),
            ("-1.5", "-1500m"),
            ("0Gi", "0"),
        ] {
            assert_eq!(
                Quantity::parse(written).unwrap().rounded_to_milli().canonical(),
                stored,
                "{written}"
            );
        }
    }

    #[test]
    fn some_spellings_are_stored_as_written() {
        for (written, stored) in [
            ("1.250", "1.250"),
            ("1.25", "1250m"),
            ("+3Ki", "+3Ki"),
            ("+8Ki", "8Ki"),
            ("500u", "500u"),
        ] {
            assert_eq!(Quantity::respell(written).unwrap(), stored, "{written}");
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "1GB", "Gi", "1.2.3", "1e", "1 Gi", "9e9999"] {
            assert!(Quantity::parse(text).is_none(), "{text}");
        }
    }
}
