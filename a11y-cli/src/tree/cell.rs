//! Spreadsheet-style addresses: `B7` and `A1:C20`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Code, Error};

/// Row and column count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellAddress {
    pub row: u32,
    pub column: u32,
}

impl FromStr for CellAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let text = text.trim().replace('$', "").to_ascii_uppercase();
            let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_uppercase())?);
            let column = letters
                .bytes()
                .try_fold(0u32, |sum, letter| sum.checked_mul(26)?.checked_add(u32::from(letter - b'A') + 1))?;
            let row = digits.parse::<i32>().ok().filter(|_| !digits.starts_with('+'))?;
            Some(Self { row: u32::try_from(row).ok()?.checked_sub(1)?, column: column.checked_sub(1)? })
        };
        parse().ok_or_else(|| Code::Invalid.because(format!("{text:?} is not a cell address such as B7")))
    }
}

impl fmt::Display for CellAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = std::iter::successors(Some(self.column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
        write!(f, "{}{}", letters.iter().rev().collect::<String>(), u64::from(self.row) + 1)
    }
}

/// A rectangle of cells, corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub first: CellAddress,
    pub last: CellAddress,
}

impl CellRange {
    pub fn between(a: CellAddress, b: CellAddress) -> Self {
        Self {
            first: CellAddress { row: a.row.min(b.row), column: a.column.min(b.column) },
            last: CellAddress { row: a.row.max(b.row), column: a.column.max(b.column) },
        }
    }

    pub fn rows(self) -> RangeInclusive<u32> {
        self.first.row..=self.last.row
    }

    pub fn columns(self) -> RangeInclusive<u32> {
        self.first.column..=self.last.column
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = CellAddress> {
        self.rows().flat_map(move |row| self.columns().map(move |column| CellAddress { row, column }))
    }

    pub fn area(self) -> u64 {
        u64::from(self.last.row - self.first.row + 1) * u64::from(self.last.column - self.first.column + 1)
    }
}

impl From<CellAddress> for CellRange {
    fn from(cell: CellAddress) -> Self {
        Self::between(cell, cell)
    }
}

impl FromStr for CellRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        Ok(Self::between(first.parse()?, last.parse()?))
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}:{}", self.first, self.last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_as_in_a_spreadsheet() {
        for (text, column) in [("A1", 0), ("z1", 25), ("AA1", 26), ("$XFD$1", 16383)] {
            assert_eq!(text.parse::<CellAddress>().unwrap(), CellAddress { row: 0, column });
        }
    }

    #[test]
    fn any_address_reads_back_as_written() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let cell = CellAddress { row: random.u32(..2_000_000), column: random.u32(..20_000) };
            assert_eq!(cell.to_string().parse::<CellAddress>().unwrap(), cell);
        }
    }

    #[test]
    fn a_range_may_name_any_two_corners() {
        assert_eq!("C1:A20".parse::<CellRange>().unwrap().to_string(), "A1:C20");
    }

    #[test]
    fn malformed_addresses_are_refused() {
        for text in ["", "7", "B", "B0", "B-1", "B+1", "1B", "ZZZZZZZZZ1", "B99999999999", "É1"] {
            assert!(text.parse::<CellAddress>().is_err(), "{text}");
        }
    }
}
