//! Tasks whose scores come from a judge.

use super::{Settings, Task};
use crate::scoring::{
    JudgeError, Judging, Preset, Problem, ReadOptions, ReferenceClaims, Scoring, Source, Tallies,
    Verdicts,
};

/// What the gold of a judged preset offers in place of a plain tally.
pub(in crate::scoring) trait JudgedHalf {
    /// A run's tallies and verdicts unless it is rejected, and its problems.
    #[allow(clippy::type_complexity)]
    fn judge(
        &self,
        run: &Source,
        options: &ReadOptions,
        judging: &Judging,
    ) -> Result<(Option<(Tallies, Verdicts)>, Vec<Problem>), JudgeError>;

    fn estimated_calls(&self, judging: &Judging) -> Result<u64, JudgeError>;

    fn extraction_calls(&self, judging: &Judging) -> Result<u64, JudgeError>;

    fn completed_gold(&self, judging: &Judging) -> Result<Option<Vec<u8>>, JudgeError>;

    fn reference_claims(&self) -> Vec<ReferenceClaims>;
}

impl Settings {
    /// The judges that the task's texts are sent to. Empty unless the preset is judged.
    pub(crate) fn judge_names(&self) -> Vec<&str> {
        Preset::named(&self.preset).map_or(Vec::new(), |preset| preset.kind.judge_names(self))
    }

    /// [`Self::signature`], with the models that the task's judges stand for.
    pub(crate) fn judged_signature(&self, judging: &Judging) -> Result<String, JudgeError> {
        let mut signature = self.signature()?;
        let judges = self.resolve()?.kind.judges_signature(self, judging)?;
        signature.insert_str(signature.rfind('|').unwrap_or(signature.len()), &judges);
        Ok(signature)
    }
}

impl Task {
    /// Gives the task its judges, without loading or calling them. A task that needs none ignores
    /// them.
    ///
    /// # Errors
    /// If the task names a judge that is not there.
    pub fn judged_by(mut self, judging: &Judging) -> Result<Self, JudgeError> {
        self.signature = self.settings.judged_signature(judging)?;
        self.judging = Some(judging.clone());
        Ok(self)
    }

    /// That of its reports.
    pub(crate) fn signature(&self) -> &str {
        &self.signature
    }

    /// Like [`Self::score`], with the verdicts if the run was judged. Those show the gold.
    pub(crate) fn judge(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> Result<(Scoring, Option<Verdicts>), JudgeError> {
        let (tallies, verdicts, problems) = match self.with_judge()? {
            Some((half, judging)) => {
                let (judged, problems) = half.judge(run, options, judging)?;
                let (tallies, verdicts) = judged.unzip();
                (tallies, verdicts, problems)
            }
            None => {
                let (tallies, problems) = self.half.tally(run, options)?;
                (tallies, None, problems)
            }
        };
        Ok((self.scoring(tallies, problems), verdicts))
    }

    /// About how many calls a run takes. None if it takes no judge.
    pub(crate) fn estimated_calls(&self) -> Option<u64> {
        let (half, judging) = self.with_judge().ok()??;
        half.estimated_calls(judging).ok()
    }

    /// How many calls [`Self::completed_gold`] takes if every reply can be read.
    pub(crate) fn extraction_calls(&self) -> u64 {
        let judged = self.with_judge().ok().flatten();
        judged.map_or(0, |(half, judging)| {
            half.extraction_calls(judging).unwrap_or(0)
        })
    }

    /// The gold file with what it lacks filled in, to be kept in its place: the references'
    /// claims, and the inputs' numbers. None if it lacks nothing.
    pub(crate) fn completed_gold(&self) -> Result<Option<Vec<u8>>, JudgeError> {
        self.with_judge()?
            .map_or(Ok(None), |(half, judging)| half.completed_gold(judging))
    }

    /// Where the gold supplies none, these are the references' sentences.
    pub(crate) fn reference_claims(&self) -> Vec<ReferenceClaims> {
        self.half
            .judged()
            .map_or(Vec::new(), JudgedHalf::reference_claims)
    }

    fn with_judge(&self) -> Result<Option<(&dyn JudgedHalf, &Judging)>, JudgeError> {
        match (self.half.judged(), &self.judging) {
            (Some(_), None) => Err(JudgeError::no_judge()),
            (half, judging) => Ok(half.zip(judging.as_ref())),
        }
    }
}
