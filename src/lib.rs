mod canvas;
mod config;
mod error;
mod frame;
mod gesture;
mod indicator;
mod inference;
mod monitor;
mod record;
mod report;
mod runtime;
mod text;
mod trajectory;

pub use config::Config;
pub use error::Error;
pub use frame::Frame;
pub use gesture::{Gesture, GestureKind};
pub use indicator::{Models, Observation};
pub use inference::{Inference, infer};

pub fn dev() {
    let config = Config::default().with_toml(&std::env::var("CFG").unwrap_or_default()).unwrap();
    let models = Models::load(&config);
    for p in std::env::args().skip(1) {
        let frames = record::footage::read(&[p.clone().into()]).unwrap();
        let obs: Vec<_> = frames.into_iter().map(|f| models.observe(f, &config)).collect();
        let t = std::time::Instant::now();
        let r = infer(&obs, &models, &config);
        let ms = t.elapsed().as_secs_f32() * 1000.0;
        if std::env::var("DRAW").is_ok() { report::draw(&r, &obs[0].seen().frame, format!("{p}/out.png").as_ref()).unwrap(); }
        if std::env::var("DUMP").is_ok() { for o in &obs { eprintln!("{:?} {}", o.seen().frame.t_ms, o.seen().sightings.iter().take(4).map(|s| format!("{:?} {:.2} ({:.0},{:.0}) s{:.0} h({:.1},{:.1})", s.kind, s.score, s.tip.x*2.5, s.tip.y*2.5, s.size(), s.heading.x, s.heading.y)).collect::<Vec<_>>().join(" | ")); } }
        println!("{}", serde_json::json!({"p": p, "ms": ms, "r": r, "kind": r.hint.as_ref().map(|h| format!("{:?}", h.portrait.sighting.kind))}));
    }
}
