//! Other windows, restarts, crashes and lost links.

use super::*;
use slidescout_analysis::report::run_page;
use slidescout_arcade::phone::{Hand, Monkey};

#[tokio::test(start_paused = true)]
async fn nothing_that_befalls_a_failed_try_is_an_escape() {
    use InjectedFault::*;
    for fault in [
        Blank,
        Rotate,
        SystemWindow,
        Advert,
        OtherApp,
        Restart,
        JavaCrash,
        NativeCrash,
        Anr,
        LowMemory,
        Vanish,
    ] {
        for quirks in [plain(), with_monkey()] {
            let befall = async |phone: Arc<BuiltIn>| {
                // On the second lesson, so that a restart changes the screen.
                phone.state().game.page = 1;
                phone.inject(Freeze, u64::MAX);
                until_stroke(&phone).await;
                phone.inject(fault, 60_000);
            };
            let ran = trial(13, quirks).run_with(befall).await;
            assert_eq!(
                ran.all("gave_up").first().map(|line| &line["reason"]),
                Some(&"interrupted".into()),
                "{fault:?} {}",
                ran.story()
            );
            ran.assert_no_harm();
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_window_over_the_game_is_no_tarpit_though_it_has_a_hand() {
    for (fault, named) in [
        (InjectedFault::SystemWindow, "NotificationShade"),
        (InjectedFault::Advert, "AdActivity"),
        (InjectedFault::OtherApp, "com.shop"),
    ] {
        let ran =
            trial(35, with_monkey()).run_with(async |phone| phone.inject(fault, 25_000)).await;
        assert!(ran.time_of(ran.all("tarpit")[0]) > 25_000 && ran.messages_with(named) == 1);
        ran.assert_escaped();
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_package_the_game_is_the_first_app_that_is_no_launcher() {
    let wander = async |phone: Arc<BuiltIn>| {
        phone.state().show(Some((slidescout_arcade::phone::Cover::launcher(), 5000)), 0);
        sleep(seconds(6.5)).await;
        phone.inject(InjectedFault::OtherApp, 20_000);
    };
    let ran = Trial { package: None, ..trial(40, plain()) }.run_with(wander).await;
    assert_eq!(ran.messages_with("give it as --package"), 2);
    ran.assert_escaped();
}

#[tokio::test(start_paused = true)]
async fn a_winning_stroke_that_starts_an_activity_is_not_kept_waiting() {
    let ran = trial(16, Quirks { activity_per_lesson: true, ..with_monkey() }).run().await;
    assert_eq!((ran.all("escaped").len(), ran.all("gesture").len()), (2, 2), "{}", ran.story());
    ran.assert_escaped();
}

#[tokio::test(start_paused = true)]
async fn no_activity_waits_for_the_paused_monkey_long_enough_for_an_anr() {
    for api in [25, 33] {
        // While the hint is watched, as the finger goes down, and while the try is judged.
        for moment in 0..3 {
            let start_activity = async |phone: Arc<BuiltIn>| {
                phone.inject(InjectedFault::Freeze, u64::MAX);
                phone
                    .until(|state, _| {
                        state.truth.strokes == moment / 2
                            && (moment != 1
                                || state
                                    .finger
                                    .as_ref()
                                    .is_some_and(|finger| finger.hand == Hand::Input))
                            && matches!(state.monkey, Monkey::Stopped(_))
                    })
                    .await;
                phone.inject(InjectedFault::Advert, 1000);
            };
            // It would otherwise wait through the whole of a long look at the hint.
            let toml = "session.min_observe_ms = 8000".into();
            let ran = Trial { toml, ..trial(20, Quirks { api, ..with_monkey() }) }
                .run_with(start_activity)
                .await;
            assert!((1..4500).contains(&ran.truth.longest_wait_ms), "{moment} {}", ran.story());
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_death_with_no_stack_is_a_crash_and_a_stop_on_purpose_is_none() {
    let die = async |phone: Arc<BuiltIn>| {
        for fault in [InjectedFault::LowMemory, InjectedFault::Restart, InjectedFault::Vanish] {
            sleep(seconds(7.0)).await;
            phone.inject(fault, 1500);
        }
    };
    let ran = trial(30, plain()).run_with(die).await;
    let kinds: Vec<_> = ran.all("crash").iter().map(|line| &line["kind"]).collect();
    assert_eq!(kinds, ["memory", "exit"], "{}", ran.story());
    // The game has been seen, so its name is not what is wrong.
    assert!(ran.messages_with("in front of") > 0 && ran.messages_with("--package") == 0);
}

#[tokio::test(start_paused = true)]
async fn crashes_are_counted_once_grouped_and_placed_before_or_after_an_escape() {
    use InjectedFault::*;
    let crash = async |phone: Arc<BuiltIn>| {
        // An earlier run's. The last is the one line that `logcat -T 1` repeats.
        [NativeCrash, JavaCrash].into_iter().for_each(|fault| phone.inject(fault, 0));
        phone.log(600, "E ActivityManager", &format!("ANR in {PACKAGE}"));
        sleep(seconds(1.0)).await;
        phone.inject(JavaCrash, 500);
        sleep(seconds(20.0)).await;
        for fault in [OtherCrash, ScriptError, ScriptError, JavaCrash, Unplug, NativeCrash, Anr] {
            phone.inject(fault, 4000);
            sleep(seconds(1.0)).await;
        }
    };
    let ran = trial(40, plain()).run_with(crash).await;
    let causes =
        ran.outcome.causes.iter().map(|cause| (&*cause.kind, cause.count, cause.after_escape));
    assert_eq!(
        causes.collect::<Vec<_>>(),
        [("java", 2, 1), ("javascript", 1, 1), ("native", 1, 1), ("anr", 1, 1)],
        "{}",
        ran.story()
    );
    assert_eq!(ran.outcome.counts.crashes, 5);
    let later = ran.all("crash")[2];
    assert!(
        later["steps"][0]["kind"] == "swipe"
            && ran.folder.path().join(later["picture"]["file"].as_str().unwrap()).is_file()
    );
    let page = run_page(&ran.past(), None);
    assert!(page.contains("1 of them after an escape") && page.contains("Board.java:7"));
}

#[tokio::test(start_paused = true)]
async fn a_game_that_restarts_is_passed_again_by_the_same_strokes() {
    let restart = async |phone: Arc<BuiltIn>| {
        sleep(seconds(16.0)).await;
        phone.inject(InjectedFault::Restart, 0);
    };
    let ran = trial(45, with_monkey()).run_with(restart).await;
    assert_eq!(
        (ran.outcome.counts.escaped, ran.outcome.counts.gestures),
        (4, 4),
        "{}",
        ran.story()
    );
}

#[tokio::test(start_paused = true)]
async fn a_run_and_its_page_keep_within_the_cap_and_still_keep_a_crash() {
    let restart_often = async |phone: Arc<BuiltIn>| {
        for fault in [InjectedFault::Restart, InjectedFault::Restart, InjectedFault::JavaCrash] {
            sleep(seconds(17.0)).await;
            phone.inject(fault, 0);
        }
    };
    let ran = Trial { toml: "record.max_mb = 0.6".into(), ..trial(55, plain()) }
        .run_with(restart_often)
        .await;
    let page = run_page(&ran.past(), None);
    let files = walkdir::WalkDir::new(&ran.folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let bytes = files.map(|file| file.metadata().unwrap().len()).sum::<u64>() + page.len() as u64;
    assert!((150_000..600_000).contains(&bytes) && page.contains("For lack of room"), "{bytes}");
    assert!(ran.all("crash")[0]["picture"].is_object() && ran.outcome.counts.escaped >= 4);
}
