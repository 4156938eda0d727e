//! What a tarpit costs once its last frame is in, beside the detector alone for scale.

#[path = "../tests/common/mod.rs"]
mod common;

use criterion::{Criterion, criterion_group, criterion_main};
use image::{RgbImage, imageops};
use slidescout::{Config, Frame, Models, infer};

fn tarpit(criterion: &mut Criterion) {
    // SAM works beside the watching and no answer waits for it, so it is timed apart.
    let (config, with_sam) =
        (Config::default().with_toml("[indicator]\nsam = false").unwrap(), Config::default());
    let models = Models::load(&with_sam);
    let screenshot =
        |t_ms| imageops::resize(&common::hint_at(t_ms), 1080, 1920, imageops::Triangle);
    let observe = |screen: &RgbImage, t_ms| {
        models.observe(
            Frame::from_rgb(screen.width(), screen.height(), screen).unwrap().at(t_ms),
            &config,
        )
    };
    let mut frames = common::TIMES.map(|t_ms| observe(&screenshot(t_ms), t_ms));
    let inference = infer(&frames, &models, &with_sam);
    assert!(inference.models == ["yolo", "sam"] && !inference.gestures.is_empty());

    let (last, t_ms) = (frames.len() - 1, common::TIMES[frames.len() - 1]);
    let screen = screenshot(t_ms);
    let mut group = criterion.benchmark_group("12 frames of 1080x1920");
    group.sample_size(20);
    group.bench_function("one watched frame", |bencher| bencher.iter(|| observe(&screen, t_ms)));
    group.bench_function("last frame to ranked gestures", |bencher| {
        bencher.iter(|| {
            frames[last] = observe(&screen, t_ms);
            infer(&frames, &models, &config)
        });
    });
    group.bench_function("inference, SAM, and inference again", |bencher| {
        bencher.iter(|| infer(&frames, &models, &with_sam));
    });
}

criterion_group!(benches, tarpit);
criterion_main!(benches);
