import json
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest

from slidescout import Gesture, Sidecar
from slidescout._strokes import input_script, touch_scale
from slidescout.adapters import Adbutils, Uiautomator2

BENT = Gesture("swipe", [(100, 900), (100, 500), (400, 500)], 80, 120, 120, 1.0, "direct")


def test_a_fuzzer_on_adbutils_gets_past_both_tutorials(phone):
    def status():
        return json.loads(phone.shell("dumpsys arcade"))

    device, give_up_at = Adbutils(phone), time.monotonic() + 120
    with Sidecar() as sidecar:
        while status()["pages_reached"] < 4 and time.monotonic() < give_up_at:
            sidecar.assist(device)
            phone.click(270, 650)
    assert status()["pages_reached"] >= 4 and not status()["finger_down"]
    assert sidecar.close()["escaped"] == 2


def test_each_android_gets_the_stroke_that_it_can_do():
    straight = replace(BENT, points=BENT.points[::2])
    assert (
        input_script(BENT, 25, 1)
        == input_script(straight, 30, 1)
        == "input swipe 100 900 400 500 320"
    )
    assert input_script(BENT, 29, 1).count("MOVE") == 2
    half = touch_scale("Physical size: 720x1280\r\nOverride size: 360x640\r\n", (1280, 720))
    script = input_script(BENT, 33, half)
    assert "MOVE 50 250" in script and script.endswith("sleep 0.100; input motionevent UP 200 250")


def test_uiautomator2_lifts_its_finger_after_a_failure():
    device = Mock()
    device.touch.move.side_effect = [None, OSError]
    with pytest.raises(OSError):
        Uiautomator2(device).perform(BENT)
    assert [call[0] for call in device.touch.mock_calls] == ["down", "move", "move", "up"]
