#!/usr/bin/env bash
# Remakes detector.onnx and detector-int8.onnx from the 3-channel detector of commit 2d8ec75.
# Needs npm, Debian's packages and models/requirements.txt. Arguments go to train.py.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=${WORK:-target/training}

if [ ! -d "$work/art/usr" ]; then
  mkdir -p "$work/icons" "$work/art"
  sets=(noto@1.2.9 noto-v1@1.2.5 twemoji@1.2.5 fluent-emoji@1.2.7 fluent-emoji-flat@1.2.6
    fluent-emoji-high-contrast@1.2.6 emojione@1.2.3 emojione-monotone@1.2.1 fxemoji@1.2.2
    mdi@1.2.3 material-symbols@1.2.98 ph@1.2.2 fa6-solid@1.2.4 fa6-regular@1.2.4 game-icons@1.2.4
    tabler@1.2.46 lucide@1.2.164 bi@1.2.7 icon-park-outline@1.2.4 iconoir@1.2.11 la@1.2.1)
  npm pack --silent "${sets[@]/#/@iconify-json/}" --pack-destination "$work/icons"
  (
    cd "$work/art"
    apt-get download openclipart-png fonts-{dejavu-core,comic-neue,dancingscript,ebgaramond} \
      fonts-{humor-sans,isabella,league-spartan,lobster,wqy-microhei}
    for package in *.deb; do dpkg -x "$package" .; done
  )
fi

git show 2d8ec75:models/detector.onnx >"$work/start.onnx"
folders=(--icons "$work/icons" --share "$work/art/usr/share" --work "$work")
python -B models/detector/train.py "${folders[@]}" --start-from "$work/start.onnx" \
  --steps 7500 --rate 0.0012 --seed 3 "$@"
cp "$work/detector.onnx" models/
python -B models/detector/quantise.py "${folders[@]}"
