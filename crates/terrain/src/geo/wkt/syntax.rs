//! The syntax of well-known text: nested `KEYWORD[value, ...]`.

/// A keyword and its values, which are sorted by kind and otherwise keep their order.
#[derive(Default)]
pub(super) struct Node {
    /// In upper case.
    pub keyword: String,
    /// Quoted strings, and bare words such as `north`.
    pub texts: Vec<String>,
    pub numbers: Vec<f64>,
    pub children: Vec<Node>,
}

impl Node {
    /// Parses the text into a root node with no keyword. It may have two children, since ESRI writes a compound system
    /// as two top-level nodes.
    pub fn parse(mut text: &str) -> Option<Self> {
        Self::parse_values(&mut text, 0)
    }

    fn parse_values(text: &mut &str, depth: usize) -> Option<Self> {
        const DEEPEST: usize = 32;

        let mut node = Self::default();
        loop {
            *text = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == ',');
            if text.is_empty() {
                return (depth == 0).then_some(node);
            } else if let Some(rest) = text.strip_prefix([']', ')']) {
                *text = rest;
                return (depth > 0).then_some(node);
            } else if let Some(rest) = text.strip_prefix('"') {
                // A doubled quote splits a name in two, which is harmless: no name with a quote is looked up.
                let (string, rest) = rest.split_once('"')?;
                node.texts.push(string.to_owned());
                *text = rest;
                continue;
            }
            let (word, rest) = text.split_at(text.find(['[', '(', ']', ')', ',', '"']).unwrap_or(text.len()));
            if let Some(inside) = rest.strip_prefix(['[', '(']) {
                *text = Some(inside).filter(|_| depth < DEEPEST)?;
                node.children
                    .push(Self { keyword: word.trim().to_uppercase(), ..Self::parse_values(text, depth + 1)? });
            } else {
                match word.trim().parse::<f64>() {
                    Ok(number) if number.is_finite() => node.numbers.push(number),
                    _ => node.texts.push(word.trim().to_owned()),
                }
                *text = rest;
            }
        }
    }

    /// The children that have one of these keywords.
    pub fn all<'a>(&'a self, keywords: &[&str]) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.all(keywords).next()
    }

    /// The first node at any depth that has one of these keywords, taking children before their own children.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    /// Returns the node's name in lower case, without spaces or punctuation. That removes most differences between
    /// dialects.
    pub fn name(&self) -> String {
        let letters = self.texts.first().into_iter().flat_map(|name| name.chars());
        letters.filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
    }

    pub fn number(&self) -> Option<f64> {
        self.numbers.first().copied()
    }
}
