//! A judge for tests, whose answers a function gives.

use std::sync::Arc;

use crate::judging::{
    Answer, Identity, Judge, JudgeError, JudgeKind, JudgeSource, Judging, Listener, Question,
};

type Script = dyn Fn(&Question) -> Result<Answer, JudgeError> + Send + Sync;

#[derive(Clone)]
struct Scripted(Identity, Arc<Script>);

/// Every name leads to the same judge.
pub fn judging(
    kind: JudgeKind,
    script: impl Fn(&Question) -> Result<Answer, JudgeError> + Send + Sync + 'static,
) -> Judging {
    let identity = Identity {
        kind,
        model: "scripted".to_owned(),
        details: String::new(),
    };
    Judging::new(Arc::new(Scripted(identity, Arc::new(script))))
}

/// An entailment judge that is told the premise and the claim.
pub fn entailing(entails: impl Fn(&str, &str) -> bool + Send + Sync + 'static) -> Judging {
    judging(JudgeKind::Entailment, move |question| {
        let Question::Entails { premise, claim } = question else {
            panic!("an entailment model was asked to chat");
        };
        Ok(Answer::Entailment {
            probability: f64::from(entails(premise, claim)),
            evidence: Vec::new(),
        })
    })
}

/// A chat judge that is told the last message and the attempt.
pub fn chatting(reply: impl Fn(&str, u32) -> String + Send + Sync + 'static) -> Judging {
    judging(JudgeKind::Chat, move |question| {
        let Question::Chat(chat) = question else {
            panic!("a chat model was asked for a probability");
        };
        let last = &chat.messages.last().unwrap().content;
        Ok(Answer::Reply(reply(last, chat.attempt)))
    })
}

impl JudgeSource for Scripted {
    fn named(&self, _: &str) -> Result<Arc<dyn Judge>, JudgeError> {
        Ok(Arc::new(self.clone()))
    }
}

impl Judge for Scripted {
    fn identity(&self) -> &Identity {
        &self.0
    }

    fn answer(&self, questions: &[&Question], listener: &dyn Listener) -> Result<(), JudgeError> {
        for (position, question) in questions.iter().enumerate() {
            listener.carry_on()?;
            listener.answered(position, self.1(question)?)?;
        }
        Ok(())
    }
}
