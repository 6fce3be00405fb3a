//! Making the processes' shares of a list of edges agree on their ids and their kind of weights.

use super::weights::converted;
use super::{EdgeList, SortedIds, Unreadable, WeightColumn, translate};
use crate::Result;
use crate::base::checks::check_len;
use crate::host::memory::zeroed;
use crate::processes::Group;
use std::sync::Arc;

impl EdgeList {
    /// With the ids of all processes. Only the first may have any but plain numbers.
    pub fn with_all_ids(mut self, group: &Group) -> Result<Self> {
        let is_plain = matches!(self.ids, SortedIds::Consecutive { .. } | SortedIds::Listed(_));
        if group.any("the kind of ids", !is_plain)? {
            return Ok(Self { ids: self.ids.of_first(group)?, ..self });
        }
        // A generator's are the same everywhere.
        let ranges = group.gather("ids", self.ids.range())?;
        if ranges.iter().all(|range| !range.is_empty() && *range == ranges[0]) {
            return Ok(self);
        }

        let own: Vec<_> = self.ids.numbers().collect();
        let mut all = Vec::new();
        for process in 0..group.count {
            all.extend(group.broadcast("ids", process, &own)?.iter());
            // This sort merges the two runs.
            all.sort();
            all.dedup();
        }
        check_len("vertices", all.len())?;
        let mut positions = zeroed::<u32>("vertices", own.len())?;
        let mut rest = all.iter().zip(0..);
        for (position, id) in positions.iter_mut().zip(&own) {
            *position = rest.find(|&(other, _)| other == id).expect("it is among all").1;
        }
        translate(&mut self.ends, &positions);
        Ok(Self { ids: SortedIds::of(all), ..self })
    }
}

impl SortedIds {
    /// The first id and the count, if they are consecutive.
    fn range(&self) -> Vec<u64> {
        match *self {
            Self::Consecutive { first, count } => vec![first, count as u64],
            _ => Vec::new(),
        }
    }

    /// Those of the first process.
    pub fn of_first(&self, group: &Group) -> Result<Self> {
        let holds_on_first = |holds: bool| group.any("the kind of ids", holds && group.is_first());
        if holds_on_first(matches!(self, Self::Sides(_)))? {
            let side = |number: usize| match self {
                Self::Sides(sides) => sides[number].of_first(group),
                _ => self.of_first(group),
            };
            return Ok(Self::Sides([side(0)?, side(1)?].into()));
        }
        if !holds_on_first(matches!(self, Self::Labels(_)))? {
            let numbers: Vec<_> = self.numbers().collect();
            return Ok(Self::of(group.broadcast("ids", 0, &numbers)?.into_owned()));
        }
        let labels = || (0..self.count()).filter_map(|position| self.label_at(position));
        let lengths: Vec<_> = labels().map(str::len).collect();
        let text =
            group.first_text("labels", Some(&labels().collect::<String>()))?.unwrap_or_default();
        let mut rest = &text[..];
        let label = |&len: &usize| {
            let label;
            (label, rest) = rest.split_at(len);
            Arc::from(label)
        };
        Ok(Self::Labels(group.broadcast("labels", 0, &lengths)?.iter().map(label).collect()))
    }
}

impl WeightColumn {
    /// In the narrowest form that holds every process's weights. The first flaw spoils them all.
    pub fn in_common_form(self, group: &Group) -> Result<Self> {
        let flaw =
            if let Self::Unreadable(why) = &self { Some(why.error().to_string()) } else { None };
        if let Some(message) = group.first_text("a flaw in the weights", flaw.as_deref())? {
            let is_own = flaw.as_ref() == Some(&message);
            return Ok(if is_own { self } else { Self::Unreadable(Unreadable::Reported(message)) });
        }
        let has_real = group.any("real weights", matches!(self, Self::Real(_)))?;
        let has_integer = group.any("wide weights", matches!(self, Self::Integer(_)))?;
        let has_small = group.any("small weights", matches!(self, Self::Small(_)))?;
        Ok(match self {
            Self::None if has_real => Self::Real(Vec::new()),
            Self::None if has_integer => Self::Integer(Vec::new()),
            Self::None if has_small => Self::Small(Vec::new()),
            Self::Small(own) if has_real => Self::Real(converted(&own)?),
            Self::Small(own) if has_integer => Self::Integer(converted(&own)?),
            Self::Integer(own) if has_real => Self::Real(converted(&own)?),
            wide_enough => wide_enough,
        })
    }

    /// What [`Group::deal`] makes of the weights.
    pub fn dealt(
        self,
        group: &Group,
        is_wanted_by: &(dyn Fn(usize, usize) -> bool + Sync),
    ) -> Result<Self> {
        Ok(match self.in_common_form(group)? {
            Self::Small(own) => Self::Small(group.deal("weights", &own, &is_wanted_by)?),
            Self::Integer(own) => Self::Integer(group.deal("weights", &own, &is_wanted_by)?),
            Self::Real(own) => Self::Real(group.deal("weights", &own, &is_wanted_by)?),
            without => without,
        })
    }
}
