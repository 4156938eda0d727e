//! Each stage under Criterion, which tells whether a change has moved it.

mod common;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use std::time::Duration;

fn stages(criterion: &mut Criterion) {
    for size in common::SIZES {
        let mut group = criterion.benchmark_group(format!("{}x{}", size.0, size.1));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
        common::each_stage(size, |name, stage| {
            group.bench_function(name, |bencher| bencher.iter(&mut *stage));
        });
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
