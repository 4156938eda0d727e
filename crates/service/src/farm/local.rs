//! A batch on this machine: each browser and each phone takes the next task that suits it.

use super::{
    BatchFolder, JobRunner, PhoneSlot, Task,
    attempt::Ending,
    build_hash::Builds,
    results::{RunResult, Status, Tally},
};
use futures_util::future::{join, join_all};
use slidescout_core::error::Result;
use slidescout_device::adb::Link;
use slidescout_io::{
    record::{clock, memory::MemoryFolder},
    text::{clear_status, note, show_status},
};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, VecDeque},
    time::Duration,
};
use tokio::time::{Instant, sleep};

/// A job that loses so many phones is set aside, and so is a phone that loses so many jobs in a row.
const MOST_LOSSES: usize = 3;
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(500);

struct Waiting {
    index: usize,
    /// The phones that failed it.
    lost_on: Vec<String>,
}

pub struct Farm<'a> {
    pub runner: &'a JobRunner,
    pub out: &'a BatchFolder,
    pub memory: Option<MemoryFolder>,
    pub tasks: &'a [Task],
}

struct Progress {
    results: RefCell<Vec<RunResult>>,
    done: Cell<usize>,
    for_browsers: RefCell<VecDeque<Waiting>>,
    for_phones: RefCell<VecDeque<Waiting>>,
    /// The tasks for phones that have no result yet.
    phone_tasks_left: Cell<usize>,
    /// Those that have not been given up.
    phones: RefCell<BTreeSet<String>>,
    last_loss: RefCell<String>,
}

impl Farm<'_> {
    /// A result for each task: the one that still holds, or else a pending one.
    ///
    /// A game that we cannot see whole may have changed at any time. Its result only serves to
    /// finish a batch that was cut short.
    pub fn standing_results(&self) -> Result<Vec<RunResult>> {
        let outputs = self.memory.iter().map(MemoryFolder::path).chain([self.out.path.as_path()]);
        let (mut builds, is_resumed) = (Builds::beside(outputs), !self.out.is_finished());
        let mut results = Vec::<RunResult>::new();
        for task in self.tasks {
            let label = task.label();
            let build = match results.last().filter(|last| last.label.job == label.job) {
                Some(last) => last.build.clone(),
                None => builds.of(&task.job).map(|build| {
                    let taught =
                        self.memory.as_ref().map(|memory| memory.taught(&task.job.memory_key));
                    build + &taught.unwrap_or_default()
                }),
            };
            let holds = |result: &RunResult| match (&result.build, &build) {
                _ if result.status == Status::Error => false,
                // With no verdict, it may be the pass of a game that did not load.
                _ if result.verdict.is_none() && !is_resumed => false,
                (Some(then), Some(now)) => {
                    then == now && (is_resumed || task.job.is_self_contained())
                }
                _ => is_resumed,
            };
            let result = match self.out.result(&label)?.filter(holds) {
                Some(result) => result,
                None => {
                    self.out.set_aside(&label)?;
                    RunResult::new(label, Status::Pending, None)
                }
            };
            results.push(RunResult { build, ..result });
        }
        Ok(results)
    }

    /// Does the tasks whose `results` are pending.
    pub async fn run(
        &self,
        results: Vec<RunResult>,
        browsers: usize,
        phones: &[PhoneSlot],
    ) -> Vec<RunResult> {
        let left = (0..results.len()).filter(|&index| results[index].status == Status::Pending);
        let left: Vec<_> = left.map(|index| Waiting { index, lost_on: Vec::new() }).collect();
        let done = results.len() - left.len();
        note(format!(
            "{} runs to do{}",
            left.len(),
            if done > 0 { format!("; {done} were done before") } else { String::new() }
        ));
        let (for_phones, for_browsers): (VecDeque<_>, _) =
            left.into_iter().partition(|waiting| self.tasks[waiting.index].job.needs_phone());
        if phones.is_empty() && !for_phones.is_empty() {
            note(format!(
                "{} of them need a phone, and cannot run. Name each phone with --serial.",
                for_phones.len()
            ));
        }
        let progress = Progress {
            results: results.into(),
            done: done.into(),
            phone_tasks_left: for_phones.len().into(),
            for_browsers: for_browsers.into(),
            for_phones: for_phones.into(),
            phones: RefCell::new(phones.iter().map(|phone| phone.serial.clone()).collect()),
            last_loss: RefCell::new("none was given. Name each phone with --serial.".into()),
        };
        let on_phones = async {
            join_all(phones.iter().map(|phone| self.use_phone(phone, &progress))).await;
            for Waiting { index, .. } in
                progress.for_phones.take().into_iter().filter(|_| !self.runner.stop.is_asked())
            {
                let why = format!("no phone can be used: {}", progress.last_loss.borrow());
                self.finish(index, RunResult::error(self.tasks[index].label(), why), &progress);
            }
        };
        let work = join(join_all((0..browsers).map(|_| self.use_browser(&progress))), on_phones);
        tokio::select! { _ = work => {}, () = progress.show() => {} }
        clear_status();
        progress.results.into_inner()
    }

    async fn use_browser(&self, progress: &Progress) {
        let next = || {
            progress.for_browsers.borrow_mut().pop_front().filter(|_| !self.runner.stop.is_asked())
        };
        while let Some(Waiting { index, .. }) = next() {
            self.attempt(index, None, progress).await;
        }
    }

    async fn use_phone(&self, phone: &PhoneSlot, progress: &Progress) {
        let (stop, serial) = (&self.runner.stop, &phone.serial);
        let (mut answered_at, mut lost_jobs) = (Instant::now(), BTreeSet::new());
        while progress.phone_tasks_left.get() > 0 && lost_jobs.len() < MOST_LOSSES {
            let (link, _lock) = match stop.unless_asked(phone.reach(&self.runner.config)).await {
                None => return,
                Some(Ok(reached)) => reached,
                Some(Err(error)) => {
                    progress.last_loss.replace(error.to_string());
                    if answered_at.elapsed()
                        >= Duration::from_millis(self.runner.config.device.lost_after_ms)
                    {
                        break;
                    }
                    sleep(LOOK_AGAIN_AFTER).await;
                    continue;
                }
            };
            answered_at = Instant::now();
            let Some(mut waiting) = progress.next_for(serial) else {
                sleep(LOOK_AGAIN_AFTER).await;
                continue;
            };
            let Some(why) = self.attempt(waiting.index, Some(link), progress).await else {
                (answered_at, lost_jobs) = (Instant::now(), BTreeSet::new());
                continue;
            };
            let label = self.tasks[waiting.index].label();
            note(format!("{label} has lost its phone: {why}"));
            lost_jobs.insert(waiting.index);
            waiting.lost_on.push(serial.clone());
            if waiting.lost_on.len() < MOST_LOSSES {
                progress.for_phones.borrow_mut().push_front(waiting);
            } else {
                self.finish(
                    waiting.index,
                    RunResult::error(
                        label,
                        format!("it lost its phone {MOST_LOSSES} times: {why}"),
                    ),
                    progress,
                );
            }
            progress.last_loss.replace(why);
            answered_at = Instant::now();
        }
        if progress.phone_tasks_left.get() > 0 {
            note(format!("going on without {serial}: {}", progress.last_loss.borrow()));
        }
        progress.phones.borrow_mut().remove(serial);
    }

    /// Gives the reason, if the phone was lost.
    async fn attempt(
        &self,
        index: usize,
        phone: Option<Link>,
        progress: &Progress,
    ) -> Option<String> {
        let task = &self.tasks[index];
        note(format!("{} begins", task.label()));
        let (key, memory) =
            (&task.job.memory_key, self.memory.as_ref().filter(|_| !task.no_escape));
        let without = |error| note(format!("going on without the memory of {key:?}: {error}"));
        let memory = memory.and_then(|folder| folder.memory_of(key).map_err(without).ok());
        let ending = match self.out.fresh_run_folder(&task.label()) {
            Ok(folder) => self.runner.run(task, phone, &folder, memory).await,
            Err(error) => Ending::Done(Box::new(RunResult::error(task.label(), error))),
        };
        match ending {
            Ending::PhoneLost(why) => return Some(why),
            Ending::Stopped => {}
            Ending::Done(result) => self.finish(index, *result, progress),
        }
        None
    }

    fn finish(&self, index: usize, mut result: RunResult, progress: &Progress) {
        result.build = progress.results.borrow()[index].build.clone();
        if let Err(error) = self.out.keep(&mut result) {
            note(format!(
                "{} would be run again, as its result was not kept: {error}",
                result.label
            ));
        }
        progress.done.update(|done| done + 1);
        progress
            .phone_tasks_left
            .update(|left| left - usize::from(self.tasks[index].job.needs_phone()));
        note(format!("[{}/{}] {}", progress.done.get(), self.tasks.len(), result.line()));
        progress.results.borrow_mut()[index] = result;
    }
}

impl Progress {
    async fn show(&self) {
        let began = Instant::now();
        loop {
            let tally = Tally::of(self.results.borrow().iter().map(|run| run.status));
            show_status(&format!("{}  runs: {tally}", clock(began.elapsed().as_millis() as u64)));
            sleep(LOOK_AGAIN_AFTER).await;
        }
    }

    /// A task goes back to a phone that failed it only if there is no other.
    fn next_for(&self, serial: &String) -> Option<Waiting> {
        let (mut queue, phones) = (self.for_phones.borrow_mut(), self.phones.borrow());
        let suits = |waiting: &Waiting| {
            !waiting.lost_on.contains(serial)
                || phones.iter().all(|phone| waiting.lost_on.contains(phone))
        };
        let index = queue.iter().position(suits)?;
        queue.remove(index)
    }
}
