//! Games' memory in a bucket that all workers share.

use super::Broker;
use futures_util::future::{BoxFuture, join};
use slidescout_core::session::Lesson;
use slidescout_io::record::{
    fingerprint,
    memory::{GameMemory, Memory, Place, Store, VERSION},
};
use tokio::sync::{mpsc, oneshot};

/// Another worker may add to a game's memory between our reading and our writing.
const MOST_TRIES: u32 = 3;

struct Bucket {
    broker: Broker,
    learned: mpsc::UnboundedSender<(String, Vec<Lesson>)>,
}

impl Store for Bucket {
    fn place(&self) -> Place {
        Place::Server
    }

    fn recall<'a>(&'a self, game: &'a str) -> BoxFuture<'a, Vec<Lesson>> {
        Box::pin(async {
            read(&self.broker, game).await.map_or(Vec::new(), |(all, _)| all.lessons)
        })
    }

    fn keep(&self, game: &str, lessons: Vec<Lesson>) {
        let _ = self.learned.send((game.into(), lessons));
    }
}

/// Gives a run its game's memory, and stores each lesson while the run goes on.
pub async fn during<T>(
    broker: &Broker,
    game: &str,
    run: impl AsyncFnOnce(Option<Memory>) -> T,
) -> T {
    let (learned, mut unstored) = mpsc::unbounded_channel();
    let bucket = Bucket { broker: broker.clone(), learned };
    let memory = read(broker, game).await.map(|(known, _)| Memory::new(game, known, bucket));
    // A run that hangs keeps its sender, so its end is told apart.
    let (end, mut has_ended) = oneshot::channel::<()>();
    let run = async {
        let _end = end;
        run(memory).await
    };
    let store = async {
        loop {
            tokio::select! {
                biased;
                Some((game, lessons)) = unstored.recv() => { add(broker, &game, lessons).await; }
                _ = &mut has_ended => break,
            }
        }
    };
    join(run, store).await.0
}

/// With its revision. `None` where it cannot be had or read, and so must not be replaced.
async fn read(broker: &Broker, game: &str) -> Option<(GameMemory, u64)> {
    let Some(entry) = broker.memory.entry(fingerprint(game)).await.ok()? else {
        return Some((GameMemory::new(game), 0));
    };
    let known = match entry.value.is_empty() {
        true => GameMemory::new(game),
        false => serde_json::from_slice(&entry.value).ok()?,
    };
    (known.version == VERSION).then_some((known, entry.revision))
}

/// Says whether they are stored.
pub async fn add(broker: &Broker, game: &str, lessons: Vec<Lesson>) -> bool {
    for _ in 0..MOST_TRIES {
        let Some((mut known, revision)) = read(broker, game).await else { break };
        known.learn(lessons.clone());
        let json = serde_json::json!(known).to_string();
        if broker.memory.update(fingerprint(game), json.into(), revision).await.is_ok() {
            return true;
        }
    }
    false
}
