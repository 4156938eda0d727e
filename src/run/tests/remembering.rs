//! A second run, with what the first has learned.

use super::*;

async fn learned_in(title: Title) -> (Ran, Repertoire) {
    let mut repertoire = Repertoire::new("");
    let first = Trial { title, repertoire: Some(repertoire.clone()), ..trial(45, with_monkey()) }
        .run()
        .await;
    repertoire.learn(first.outcome.lessons.clone());
    (first, serde_json::from_value(serde_json::json!(repertoire)).unwrap())
}

fn sources(ran: &Ran) -> Vec<&str> {
    ran.all("gesture").iter().map(|line| line["gesture"]["source"].as_str().unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn known_tutorials_take_under_a_third_of_the_time() {
    for title in [Title::Orchard, Title::Gems, Title::Blocks] {
        let (first, repertoire) = learned_in(title).await;
        let second =
            Trial { title, repertoire: Some(repertoire), ..trial(10, with_monkey()) }.run().await;
        assert_eq!(sources(&second), ["memory", "memory"], "{}", second.story());
        let [before, now] = [&first, &second].map(|ran| ran.time_of(ran.all("escaped")[1]));
        assert!(3 * now <= before, "{title:?}: {now} against {before}");
        second.assert_escaped();
    }
}

#[tokio::test(start_paused = true)]
async fn a_game_that_has_changed_is_inferred_and_learned_anew() {
    let mut stored = serde_json::json!(learned_in(Title::Orchard).await.1);
    stored["lessons"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|lesson| lesson["path"][0][0] = 0.5.into());
    let mut repertoire: Repertoire = serde_json::from_value(stored).unwrap();
    let second = Trial { repertoire: Some(repertoire.clone()), ..trial(25, plain()) }.run().await;
    assert_eq!(
        sources(&second).iter().map(|source| *source == "memory").collect::<Vec<_>>(),
        [true, false, true, false]
    );
    second.assert_escaped();
    repertoire.learn(second.outcome.lessons);
    let third = Trial { repertoire: Some(repertoire), ..trial(6, plain()) }.run().await;
    assert_eq!((sources(&third), third.outcome.counts.escaped), (vec!["memory"; 2], 2));
}

#[tokio::test(start_paused = true)]
async fn what_passed_one_screen_is_not_tried_on_another() {
    let repertoire = Some(learned_in(Title::Blocks).await.1);
    let ran = Trial { title: Title::Gems, repertoire, ..trial(12, plain()) }.run().await;
    assert!(!sources(&ran).contains(&"memory"));
    ran.assert_escaped();
}
