//! Helpers for reading the syntax tree.

use std::path::Path;

use orogen_core::Problem;
use ruau_syntax::{Expr, Location};

/// The line and the column, counted from 1.
pub(super) fn position(location: Option<Location>) -> Option<(usize, usize)> {
    location.map(|it| (it.begin.line as usize + 1, it.begin.column as usize + 1))
}

pub(super) fn problem(file: &Path, location: Option<Location>, message: String) -> Problem {
    Problem { file: Some(file.to_owned()), position: position(location), ..Problem::new(message) }
}

/// An expression without the brackets and type assertions around it.
pub(super) fn bare(mut expression: &Expr) -> &Expr {
    while let Expr::Group { expr, .. } | Expr::TypeAssertion { expr, .. } = expression {
        expression = expr;
    }
    expression
}

/// Splits an expression of the form `global` or `global.member` into its names.
pub(super) fn global_path(expression: &Expr) -> Option<(&str, Option<&str>)> {
    match bare(expression) {
        Expr::Global { name, .. } => Some((name.as_str(), None)),
        Expr::IndexName { expr, index, .. } => match bare(expr) {
            Expr::Global { name, .. } => Some((name.as_str(), Some(index.as_str()))),
            _ => None,
        },
        _ => None,
    }
}
