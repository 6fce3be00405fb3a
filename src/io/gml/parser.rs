//! GML's keys, values and lists, taken from a file as it is read.

use crate::io::lines::{Line, Lines, quoted};
use crate::{Error, Result};

/// A word, a bracket, or a string with its quotes.
#[derive(Clone)]
pub struct Token {
    pub text: String,
    pub line: u64,
}

pub struct Parser<'a> {
    lines: Lines<'a>,
    /// Some whole lines, and the bytes of them that have been taken.
    text: String,
    taken: usize,
    line: u64,
}

impl<'a> Parser<'a> {
    pub fn new(lines: Lines<'a>) -> Self {
        Self { lines, text: String::new(), taken: 0, line: 1 }
    }

    pub fn place(&self, line: u64) -> Line<'a> {
        Line::blank(line, self.lines.path)
    }

    pub fn error(&self, line: u64, cause: impl Into<String>) -> Error {
        self.place(line).error(cause)
    }

    fn rest(&self) -> &str {
        &self.text[self.taken..]
    }

    /// Lengthens the rest, unless the file has ended.
    fn read_on(&mut self) -> Result<bool> {
        self.text.drain(..self.taken);
        self.taken = 0;
        self.lines.append_to(&mut self.text)
    }

    fn take(&mut self, len: usize) -> &str {
        let taken = &self.text[self.taken..][..len];
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count() as u64;
        self.taken += len;
        taken
    }

    /// The length of the string that comes next, which may span lines.
    fn string_len(&mut self) -> Result<usize> {
        let mut searched = 1;
        loop {
            if let Some(quote) = self.rest()[searched..].find('"') {
                return Ok(searched + quote + 1);
            }
            searched = self.rest().len();
            if !self.read_on()? {
                return Err(self.error(self.line, "a quote is not closed"));
            }
        }
    }

    pub fn token(&mut self) -> Result<Option<Token>> {
        let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        let ends_a_word = |c: char| c.is_whitespace() || matches!(c, '[' | ']' | '"');
        loop {
            self.take(self.rest().len() - self.rest().trim_start_matches(is_blank).len());
            let rest = self.rest();
            let len = match rest.bytes().next() {
                None => match self.read_on()? {
                    true => continue,
                    false => return Ok(None),
                },
                Some(b'#') => {
                    self.take(rest.find('\n').unwrap_or(rest.len()));
                    continue;
                }
                Some(b'[' | b']') => 1,
                Some(b'"') => self.string_len()?,
                _ => rest.find(ends_a_word).unwrap_or(rest.len()),
            };
            return Ok(Some(Token { line: self.line, text: self.take(len).into() }));
        }
    }

    fn expected_token(&mut self) -> Result<Token> {
        self.token()?
            .ok_or_else(|| self.error(self.line, "the file ends inside a list; is it whole?"))
    }

    /// The next key of a list with the start of its value, or none at the list's end.
    pub fn pair(&mut self) -> Result<Option<(String, Token)>> {
        let key = self.expected_token()?;
        (key.text != "]").then(|| self.value_of(&key).map(|value| (key.text, value))).transpose()
    }

    pub fn value_of(&mut self, key: &Token) -> Result<Token> {
        if !key.text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            let cause = format!("{} stands where a key should", quoted(&key.text));
            return Err(self.error(key.line, cause));
        }
        let value = self.expected_token()?;
        if value.text == "]" {
            return Err(self.error(key.line, format!("the key {} has no value", quoted(&key.text))));
        }
        Ok(value)
    }

    /// Passes over the rest of a value. It only counts brackets, so lists may nest to any depth.
    pub fn skip(&mut self, value: &Token) -> Result<()> {
        let mut depth = u64::from(value.text == "[");
        while depth > 0 {
            match &*self.expected_token()?.text {
                "[" => depth += 1,
                "]" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of a list, and gives the values of some of its keys.
    pub fn values<const N: usize>(
        &mut self,
        keys: [Option<&str>; N],
    ) -> Result<[Option<Token>; N]> {
        let mut found = [const { None }; N];
        while let Some((key, value)) = self.pair()? {
            self.skip(&value)?;
            let is_wanted = |wanted: &str| wanted.eq_ignore_ascii_case(&key);
            if let Some(index) = keys.iter().position(|wanted| wanted.is_some_and(is_wanted)) {
                found[index] = Some(value);
            }
        }
        Ok(found)
    }
}

/// A value without its quotes, and with the characters that `&amp;` or `&#233;` stand for.
pub fn text_of(token: &Token) -> String {
    const LONGEST_ENTITY: usize = "#x10FFFF;".len();

    let character = |name: &str| match name {
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "lt" => Some('<'),
        "gt" => Some('>'),
        _ => match name.strip_prefix("#x") {
            Some(digits) => char::from_u32(u32::from_str_radix(digits, 16).ok()?),
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
        },
    };
    let mut parts = token.text.trim_matches('"').split('&');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let entity = part.split_once(';').filter(|(name, _)| name.len() < LONGEST_ENTITY);
        let (first, rest) =
            entity.and_then(|(name, rest)| Some((character(name)?, rest))).unwrap_or(('&', part));
        text.push(first);
        text.push_str(rest);
    }
    text
}
