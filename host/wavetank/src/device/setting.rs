//! One key of a config, set on the command line.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toml::de::DeValue;

use super::layers::Layer;
use crate::{Error, Result};

/// `KEY=VALUE`, where the key is a dotted path. A string needs no quotes, so `caches.l2.size=2MiB` is one.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Setting {
    /// The same as a line of TOML.
    line: String,
}

impl Setting {
    /// A layer that reports attribute to `option`.
    pub(super) fn layer(&self, option: &str) -> Layer {
        Layer::inline(format!("<{option}>"), self.line.clone())
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line.replacen(" = ", "=", 1))
    }
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let parts = text.split_once('=').map(|(key, value)| (key.trim().to_lowercase(), value.trim()));
        let Some((key, value)) = parts.filter(|(key, _)| key.split('.').all(is_name)) else {
            return Err(Error::new(format!("`{text}` is not KEY=VALUE, such as `caches.l2.latency=300`")));
        };
        if key == "extends" {
            return Err(Error::new("`extends` can be set only in a file"));
        }
        // A JSON string is a TOML string too.
        let value =
            if DeValue::parse(value).is_ok() { value.into() } else { serde_json::Value::from(value).to_string() };
        Ok(Self { line: format!("{key} = {value}") })
    }
}
