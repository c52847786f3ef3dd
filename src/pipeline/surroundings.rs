//! Reads the objects outside a release that decide whether its writes are admitted.

use super::background::{Background, in_background};
use crate::engine::verdict::{Question, Surroundings};
use crate::io::cluster::{ApiResource, Client, Error};
use crate::model::live::Live;
use crate::object::ObjectRef;
use futures::future::try_join_all;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

type Reading = Background<Result<Surroundings, Error>>;

/// Asks each question once.
pub struct SurroundingsReader {
    client: Client,
    asked: Mutex<HashMap<Question, Reading>>,
}

impl SurroundingsReader {
    pub fn new(client: Client) -> Self {
        Self { client, asked: Mutex::default() }
    }

    /// The reads begin at once, whether or not the answer is waited for.
    pub fn ask(&self, questions: impl IntoIterator<Item = Question>) -> Vec<Reading> {
        let mut asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        let start =
            |question: &Question| in_background(answer(self.client.clone(), question.clone()));
        questions
            .into_iter()
            .map(|question| asked.entry(question).or_insert_with_key(start).clone())
            .collect()
    }

    pub async fn read(
        &self,
        questions: impl IntoIterator<Item = Question>,
    ) -> Result<Surroundings, Error> {
        let mut all = Surroundings::default();
        for part in try_join_all(self.ask(questions)).await? {
            all.found.extend(part.found);
            all.absent.extend(part.absent);
        }
        Ok(all)
    }
}

/// These reads only add to a preview, so it does without those that are forbidden.
async fn answer(client: Client, question: Question) -> Result<Surroundings, Error> {
    match read(&client, question).await {
        Err(Error::Forbidden { .. }) => Ok(Surroundings::default()),
        answer => answer,
    }
}

async fn read(
    client: &Client,
    Question { object, plural }: Question,
) -> Result<Surroundings, Error> {
    let api = ApiResource {
        api_version: object.api_version.clone(),
        plural: plural.into(),
        namespaced: !object.namespace.is_empty(),
    };
    let mut answer = Surroundings::default();
    if object.name.is_empty() {
        for body in client.all(&api, &object.namespace).await? {
            let [namespace, name] = ["namespace", "name"]
                .map(|part| body["metadata"][part].as_str().unwrap_or_default());
            let found = ObjectRef::new(&object.api_version, &object.kind, namespace, name);
            let live = Arc::new(Live::new(&found, body));
            answer.found.insert(found, live);
        }
    } else if let Some(live) = client.object(&api, &object).await? {
        answer.found.insert(object, Arc::new(live));
    } else {
        answer.absent.insert(object);
    }
    Ok(answer)
}
