//! What each `--help` ends with.

pub const TOP: &str = "\
Exit codes: 0 done; 1 the game did not load or failed, the fuzzer failed, or --min was not met; \
2 bad usage or input; 3 the device or a service could not be used.

Examples:
  slidescout demo
  slidescout watch --package com.example.game -- ./my-fuzzer
  slidescout explore --url games/pond/ --duration 5m --out run-1";

pub const DEMO: &str = "\
Examples:
  slidescout demo
  slidescout demo --arcade gems --out gems-demo";

pub const INFER: &str = "\
Examples:
  slidescout infer screenshots/ --draw hint.png
  slidescout infer tutorial.mp4 --json";

pub const WATCH: &str = "\
Examples:
  slidescout watch --package com.example.game -- ./my-fuzzer
  slidescout watch --duration 1h --out run-1
  slidescout watch --arcade orchard --duration 15s";

pub const EXPLORE: &str = "\
Examples:
  slidescout explore --url games/pond/ --duration 5m --out run-1
  slidescout explore --url build.zip --clock stepped --seed 7 --duration 5m --out run-3
  slidescout explore --package com.example.game --check --duration 1h --out run-2
  slidescout explore --arcade gems --duration 15s";

pub const REPLAY: &str = "\
Examples:
  slidescout replay run-1
  slidescout replay run-1 --shrink --out bug-17
  slidescout replay bug-17 --url builds/fixed.zip";

pub const TEACH: &str = "\
The run's page writes this command when you draw on a tarpit's picture.

Examples:
  slidescout teach run-1 --stroke '50%,80% 50%,20%' --memory lessons
  slidescout teach run-1 --tarpit 2 --stroke 180,400 --memory lessons --cases cases";

pub const CHECK: &str = "\
Examples:
  slidescout check run-1
  slidescout check run-1 --model-url http://127.0.0.1:8000/v1 --model NAME";

pub const GRAPH: &str = "\
Examples:
  slidescout graph read run-1
  slidescout graph unreached --apk game.apk run-1 monkey.log";

pub const FARM: &str = "\
Examples:
  slidescout farm run jobs.toml --out night
  slidescout farm submit jobs.toml --nats nats://farm-host:4222";

pub const SERVE: &str = "\
Examples:
  slidescout serve
  slidescout serve --out runs --memory lessons
  slidescout serve --listen 127.0.0.1:0 --json";

pub const REPORT: &str = "\
Examples:
  slidescout report run-1";

pub const EVAL: &str = "\
Examples:
  slidescout eval cases/ --html page.html
  slidescout eval cases/ --min R@1=0.6 --max-false-alarms 0.05
  slidescout eval cases/ --predictions other-tool.json";

pub const FIT: &str = "\
Examples:
  slidescout fit cases/ --out fitted.toml
  slidescout fit cases/ --out fitted.toml --test other-cases/ --ablations";

pub const RECORD: &str = "\
Examples:
  slidescout record cases/pond-1 --game pond
  slidescout record cases/pond-2 --url games/pond/ --frames 10";

pub const LABEL: &str = "\
A BOX is LEFT,TOP,RIGHT,BOTTOM, in pixels of the case's frames.

Examples:
  slidescout label cases/pond-1 --start 147,642,253,748 --end 147,535,253,641
  slidescout label cases/pond-2 --start 147,642,253,748 --direction 0,-1
  slidescout label cases/menu --none";

pub const DOCTOR: &str = "\
Examples:
  slidescout doctor
  slidescout doctor --package com.example.game --stroke";

pub const SETUP: &str = "\
Examples:
  slidescout setup
  slidescout setup --from /media/usb/slidescout";

pub const ARCADE: &str = "\
Examples:
  slidescout arcade orchard --port 5099
  slidescout arcade gems --monkey --mishaps 7";

pub const COMPLETIONS: &str = "\
Examples:
  slidescout completions bash > ~/.local/share/bash-completion/completions/slidescout
  slidescout completions fish > ~/.config/fish/completions/slidescout.fish";

pub const FARM_RUN: &str = "\
Examples:
  slidescout farm run jobs.toml --out night
  slidescout farm run jobs.toml --out night --serial PHONE1 --memory lessons";

pub const FARM_DIFF: &str = "\
Examples:
  slidescout farm diff monday tuesday
  slidescout farm diff monday tuesday --fail-on-new --json";

pub const FARM_SUBMIT: &str = "\
Examples:
  slidescout farm submit jobs.toml --memory --nats nats://farm-host:4222";

pub const FARM_WORKER: &str = "\
Examples:
  slidescout farm worker --browsers 4 --nats nats://farm-host:4222
  slidescout farm worker --serial PHONE1 --nats nats://farm-host:4222";

pub const FARM_STATUS: &str = "\
Examples:
  slidescout farm status --nats nats://farm-host:4222
  slidescout farm status BATCH --nats nats://farm-host:4222";

pub const FARM_REPORT: &str = "\
Examples:
  slidescout farm report BATCH --wait --out night --nats nats://farm-host:4222";

pub const GRAPH_READ: &str = "\
Examples:
  slidescout graph read monkey.log
  slidescout graph read run-1 --dot > run-1.dot";

pub const GRAPH_MERGE: &str = "\
Examples:
  slidescout graph merge run-1 ape.log utg.js --agree 2
  slidescout graph merge run-1 run-2 --json > both.json";

pub const GRAPH_SCORE: &str = "\
Examples:
  slidescout graph score --truth truth.csv reported.csv";

pub const GRAPH_UNREACHED: &str = "\
Examples:
  slidescout graph unreached --apk game.apk run-1 monkey.log";
