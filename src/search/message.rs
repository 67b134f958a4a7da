//! The words in which a search's events are told to people.

use super::html::grouped;
use super::{Census, Event, LongLived};
use crate::analysis::name_of;

impl Event<'_> {
    /// One line that announces the event, or `None` for [`Progress`](Self::Progress). `census` is the one
    /// that came with it.
    ///
    /// ```
    /// use lifeplane::search::{Census, Event, Soups};
    ///
    /// let census = Census::new(Soups::new("k_abc")?);
    /// let event = Event::Rare { apgcode: "xq4_6frc", soup: 17 };
    /// assert_eq!(event.message(&census).unwrap(), "found xq4_6frc (lightweight spaceship) in k_abc17");
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn message(&self, census: &Census) -> Option<String> {
        let soups = census.soups();
        Some(match *self {
            Event::Progress => return None,
            Event::Rare { apgcode, soup } => match name_of(apgcode) {
                Some(name) => format!("found {apgcode} ({name}) in {}", soups.seed(soup)),
                None => format!("found {apgcode} in {}", soups.seed(soup)),
            },
            Event::LongLived(LongLived { soup, lifespan }) => {
                format!("longest life so far: {} generations, in {}", grouped(lifespan), soups.seed(soup))
            }
            Event::Unfinished { soup } => {
                format!("unfinished: {} passed the bound on work", soups.seed(soup))
            }
            Event::NotSaved(reason) => format!("no checkpoint was saved: {reason}"),
            Event::Explosive => {
                format!(
                    "{} looks explosive: many of its soups never settle, so the search will be slow",
                    soups.rule()
                )
            }
            Event::Slow => "the search is spending most of its time on a few soups".into(),
        })
    }
}
