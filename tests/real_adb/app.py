"""The APK of `tests/apk` on a phone, with a `pm path` and an `am start` that answer as Android.

The replies are those of AOSP's ActivityManagerShellCommand and checkStartAnyActivityPermission.
"""

import subprocess
from pathlib import Path

from phone import PACKAGE, Phone

TESTS = Path(__file__).resolve().parents[1]
FRAMEWORK = "/usr/share/android-framework-res/framework-res.apk"
# Mine crashes as it starts, and Flash closes itself. Gone is disabled.
AM = r"""
printf '%s\0' "$@" >>$asked; echo >>$asked
case "$1 $2 $3" in
  "start -n $package/.Main" | "start -n $package/$package.Main")
    rm -f $front; exec $inner start -n $package/.Main;;
  force-stop*) rm -f $front; exec $inner "$@";;
  start*) ;;
  *) exec $inner "$@";;
esac
name=${3##*.}
deny() {
  printf '%s\n' "" "Exception occurred while executing 'start':" \
    "java.lang.SecurityException: Permission Denial: starting Intent { flg=0x10000000 \
cmp=$package/.$name } from null (pid=$$, uid=2000) $1" >&2
  printf '\tat com.android.server.wm.ActivityStarter.execute(ActivityStarter.java:911)\n' >&2
  exit 255
}
echo "Starting: Intent { cmp=$package/.$name }"
case $name in
  Level | Link | Door | AdActivity | Pay) echo $name >$front;;
  Flash) ;;
  Mine) $inner crash $package; rm -f $front; $inner start -n com.android.launcher3/.Launcher;;
  Vault | Bonus) deny "not exported from uid 10123";;
  Staff) deny "requires arcade.STAFF";;
  *) printf '%s\n' "Error type 3" "Error: Activity class {$3} does not exist." >&2; exit 1;;
esac
"""
# The built-in game goes on under the name of the activity that was started.
DUMPSYS = r"""
name=$(cat $front 2>/dev/null)
$inner "$@" | sed "s|$package/\.Main|$package/.${name:-Main}|"
"""
PM = r"""
[ "$*" = "path $package" ] || exit 1
echo "package:$installed/split_config.en.apk"; echo "package:$installed/base.apk"
"""
# A login. As on Android, %s is a space. After Enter the game logs what it was given.
INPUT = r"""
case "$1 $2" in
  text*) [ $# = 2 ] && print -rn -- "${2//\%s/ }" >>$typed;;
  "keyevent 66")
    log() { print -r -- "01-01 00:00:00.000 $1 $1 I chromium: $2" >>$log; }
    log 1 "another app's line"
    log $pid "signed in"
    log $pid "[INFO:CONSOLE(1)] \"Uncaught Error: $(cat $typed)\", source: game.js (1)"
    echo Level >$front;;
esac
"""
LOGCAT = r"""
case " $* " in *" -d "*) exec cat $log;; esac
exec tail -n 1 -f $log
"""


class App:
    """Its screen is still and ignores touches, so exploring soon has nothing left to find."""

    def __init__(self, phone: Phone) -> None:
        self.phone, folder = phone, phone.folder
        self.asked, self.typed = folder / "asked", folder / "typed"
        self.apk = folder / "~~a==" / f"{PACKAGE}-b==" / "base.apk"
        self.apk.parent.mkdir(parents=True)
        self.asked.touch()
        pack = ["aapt", "package", "-M", str(TESTS / "apk/AndroidManifest.xml"), "-I", FRAMEWORK]
        subprocess.run([*pack, "-F", self.apk, TESTS / "inputs/dex"], check=True)
        files = " ".join(f"{name}={folder}/{name}" for name in ("asked", "typed", "front", "log"))
        self.names = f"package={PACKAGE} pid={phone.game.pid} installed={self.apk.parent} {files}"
        phone.add_tool("pm", self.names + PM)
        phone.add_tool("input", self.names + INPUT)
        phone.wrap_tool("am", self.names + AM)
        phone.wrap_tool("dumpsys", self.names + DUMPSYS)
        still = f'"{folder}/still$*"'
        phone.wrap_tool("screencap", f'[ -s {still} ] || $inner "$@" >{still}; cat {still}')

    def log_the_login(self) -> None:
        """In place of the built-in phone's log."""
        (self.phone.folder / "log").write_text("--------- beginning of main\n")
        self.phone.add_tool("logcat", self.names + LOGCAT)

    def calls(self) -> list[list[str]]:
        """Of `am`."""
        return [line.split("\0")[:-1] for line in self.asked.read_text().splitlines()]

    def starts(self) -> dict[str, list[str]]:
        """The arguments after the component, for each but Main that `am start` was asked for."""
        starts = [call for call in self.calls() if call[0] == "start"]
        assert all(call[1] == "-n" and call[2].startswith(f"{PACKAGE}/") for call in starts), starts
        named = {call[2].rpartition(".")[2]: call[3:] for call in starts}
        return {name: rest for name, rest in named.items() if name != "Main"}
