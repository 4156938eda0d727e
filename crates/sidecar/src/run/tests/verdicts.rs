//! What a run on a phone says of its game.

use super::*;
use slidescout_io::{
    record::Verdict,
    script::{Script, WrittenCheckpoint},
};

fn fair_with(bugs: &[&str], seconds: u64) -> Trial {
    let bugs = bugs.iter().map(|bug| bug.parse().unwrap()).collect();
    Trial { bugs, ..menu_game_trial(seconds, 1, None) }
}

#[tokio::test(start_paused = true)]
async fn a_working_a_throwing_a_blank_and_a_loading_game_get_their_verdicts() {
    for (bugs, seconds, verdict, words) in [
        (&[][..], 25, Verdict::Fine, "tarpits passed"),
        (&["throw:0", "throw:1", "throw:2", "throw:3"], 50, Verdict::Failed, "TypeError"),
        (&["empty"], 15, Verdict::DidNotLoad, "one flat colour"),
        (&["loading"], 20, Verdict::DidNotLoad, "no touch had an effect"),
    ] {
        let ran = fair_with(bugs, seconds).run().await;
        for judged in [ran.outcome.judgement.clone(), ran.past().judge()] {
            assert_eq!(judged.verdict, verdict, "{}\n{}", judged.reason, ran.story());
            assert!(judged.reason.contains(words), "{}", judged.reason);
            assert!(ran.past().picture(judged.picture.unwrap()).is_some());
            assert_eq!(judged.fails, verdict != Verdict::Fine);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_script_goes_first_and_a_missed_checkpoint_fails_the_run() {
    let script = "first = [{tap = '50%,25%'}, {wait = '1s'}, {type = \"it's me\"}]";
    let checkpoint = |text: &str| text.parse::<WrittenCheckpoint>().unwrap().read("".as_ref());
    let checkpoints =
        ["console:got it's me", "activity:Shop"].map(|text| checkpoint(text).unwrap());
    let script = Script::parse(script, "".as_ref()).ok();
    let ran = Trial { script, checkpoints: checkpoints.into(), ..fair_with(&[], 8) }.run().await;
    assert_eq!(ran.all("step")[0]["gesture"]["source"], "script");
    let reached: Vec<_> = ran.outcome.checkpoints.iter().map(|one| one.t_ms.is_some()).collect();
    assert_eq!(reached, [true, false], "{}", ran.story());
    assert_eq!(ran.outcome.judgement.reason, "the checkpoint \"Shop\" was not reached");
}

#[tokio::test(start_paused = true)]
async fn a_scripts_first_steps_are_taken_once_for_each_start_of_the_game() {
    for (fault, logins) in [(InjectedFault::Restart, 2), (InjectedFault::SystemWindow, 1)] {
        let disturb = async |phone: Arc<BuiltIn>| {
            sleep(seconds(16.0)).await;
            phone.inject(fault, 2000);
        };
        let script = Script::parse("first = [{type = 'tester'}]", "".as_ref()).ok();
        let ran = Trial { script, ..trial(30, plain()) }.run_with(disturb).await;
        assert_eq!(ran.all("typed").len(), logins, "{fault:?} {}", ran.story());
    }
}
