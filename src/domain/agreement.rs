//! How well a track's judge agrees with people, as its organizers measured it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check::Checks;
use super::disclosure::IntervalView;
use crate::scoring::batch::Agreement;
use crate::scoring::{Coefficient, Level, Measure};

const FIELD: &str = "agreement";
const MAX_ASPECTS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JudgeAgreement {
    /// The models that were measured, as a phase's `judge` has them.
    pub judge: String,
    /// The name of the rated data.
    pub data: String,
    /// `flat`, `grouped` or `system`.
    #[schema(value_type = String)]
    pub(crate) correlation: Level,
    pub judgements: u32,
    /// Those with no score, which are left out.
    pub unresolved: u32,
    pub aspects: Vec<AspectAgreement>,
}

/// A coefficient that is null is undefined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AspectAgreement {
    pub aspect: String,
    pub spearman: Option<Estimate>,
    pub pearson: Option<Estimate>,
    pub kendall: Option<Estimate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<IntervalView>,
}

impl JudgeAgreement {
    /// None unless the result is one of correlations.
    pub(crate) fn of(result: Agreement) -> Option<Self> {
        let aspect = |(aspect, measure): (String, Measure)| {
            let estimate = |coefficient: Coefficient| {
                let part = measure.parts.get(coefficient.name())?;
                let interval = part.interval.map(|it| IntervalView {
                    low: it.low,
                    high: it.high,
                });
                let value = part.value;
                Some((!value.is_nan()).then_some(Estimate { value, interval }))
            };
            Some(AspectAgreement {
                aspect,
                spearman: estimate(Coefficient::Spearman)?,
                pearson: estimate(Coefficient::Pearson)?,
                kendall: estimate(Coefficient::Kendall)?,
            })
        };
        Some(Self {
            judge: result.judge,
            data: result.data,
            correlation: result.correlation,
            judgements: result.judgements.try_into().ok()?,
            unresolved: result.unresolved.try_into().ok()?,
            aspects: result
                .measures
                .into_iter()
                .map(aspect)
                .collect::<Option<_>>()?,
        })
    }

    pub(super) fn check(&self, checks: &mut Checks) {
        checks.line(FIELD, "judge", &self.judge, 2000);
        checks.line(FIELD, "name of the data", &self.data, 200);
        let count = format!("Give from 1 to {MAX_ASPECTS} aspects");
        checks.require(
            (1..=MAX_ASPECTS).contains(&self.aspects.len()),
            FIELD,
            count,
        );
        for aspect in &self.aspects {
            checks.line(FIELD, "aspect", &aspect.aspect, 100);
            let mut numbers = aspect.estimates().into_iter().flatten().flat_map(|it| {
                it.interval
                    .map_or([it.value; 3], |ends| [ends.low, it.value, ends.high])
            });
            let are_in_range = numbers.all(|number| number.abs() <= 1.0);
            checks.require(are_in_range, FIELD, "Give correlations from -1 to 1");
        }
    }

    /// What was correlated, in words.
    pub fn protocol(&self) -> &'static str {
        match self.correlation {
            Level::Flat => "over all outputs",
            Level::Grouped => "among the outputs for each input",
            Level::System => "over the systems’ means",
        }
    }
}

impl AspectAgreement {
    pub fn estimates(&self) -> [Option<Estimate>; 3] {
        [self.spearman, self.pearson, self.kendall]
    }
}
