import os
import re

import pytest
from support.operating import BUILD, UNITS, listed, needs, not_sanitized, run
from support.program import BINARY, ROOT


@pytest.fixture(scope="module")
def options():
    """Each command's options, as --help has them."""
    return {command: set(re.findall(r"^  (--[a-z-]+)", run(BINARY, command, "--help"), re.MULTILINE))
            for command in listed(run(BINARY, "--help"), "Commands")}


@not_sanitized
@needs("cpack", "dpkg-shlibdeps", "file")
def test_the_package_is_whole_and_backfills(benchfeed, db, tmp_path):
    run("cpack", "-G", "DEB", "-B", tmp_path, cwd=BUILD)
    (package,), root = tmp_path.glob("benchfeed_*.deb"), tmp_path / "root"
    run("dpkg-deb", "--raw-extract", package, root)
    for path in ["etc/benchfeed/benchfeed.conf", "usr/lib/sysusers.d/benchfeed.conf", "usr/share/benchfeed/roles.sql",
                 "usr/share/man/man1/benchfeed.1.gz", "usr/share/bash-completion/completions/benchfeed",
                 "usr/share/doc/benchfeed/copyright",
                 "usr/lib/systemd/user/benchfeed.service", "usr/share/doc/benchfeed/how-to/service.md",
                 (root / "DEBIAN/conffiles").read_text().strip("/\n")]:
        assert (root / path).is_file()
    packaged, written = ({unit.name: unit.read_text() for unit in [*folder.glob("*.service"), *folder.glob("*.timer")]}
                         for folder in (root / "usr/lib/systemd/system", UNITS))
    assert "benchfeed.service" in packaged and packaged == written
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libpq5", "libcurl4", "libuv1", "ca-certificates"))
    assert not re.search(r"systemctl (enable|start|restart)", (root / "DEBIAN/postinst").read_text())

    run(root / "usr/bin/benchfeed", "backfill", env=benchfeed.env, cwd="/")
    assert db.count("runs") == 9


@pytest.mark.parametrize("unit, daemon_runs, restarts", [
    ("benchfeed", False, True), ("benchfeed", True, True), ("benchfeed-notify", False, True),
    ("benchfeed-notify", True, False), ("benchfeed-serve", False, False)])
def test_an_upgrade_finds_a_webhook_that_is_only_a_credential(tmp_path, unit, daemon_runs, restarts):
    """The package's script, with /run moved and with stand-ins for the system's commands."""
    (tmp_path / "systemd/system").mkdir(parents=True)
    (tmp_path / "config").write_text("[notify team]\n")
    (tmp_path / "the url").write_text("http://127.0.0.1:1/hook\n")
    (tmp_path / f"{unit}.service").write_text(f"[Service]\nLoadCredential=notify-team:{tmp_path}/the url\n")
    for name, body in {"systemd-sysusers": "", "deb-systemd-invoke": 'echo "invoked $*"',
                       "runuser": 'shift 3; exec "$@"', "systemctl": f"""case $* in
            cat*) cat {UNITS}/$2; [ ! -e $2 ] || cat $2 ;;
            *User*) id -un ;;
            *Environment*) echo BENCHFEED_CONFIG=config ;;
            *is-active*) exit {0 if daemon_runs else 3} ;;
            esac"""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    script = (ROOT / "deploy/debian/postinst").read_text()
    said = run("sh", "-c", script.replace("/run/", f"{tmp_path}/").replace("/usr/bin/benchfeed", str(BINARY)),
               "postinst", "configure", "0.1.0", cwd=tmp_path, env={"PATH": f"{tmp_path}:{os.defpath}"})
    assert ("invoked try-restart" in said) == restarts
    assert ("credential notify-team" in said and "Warning" in said) != restarts


@not_sanitized
@needs("groff")
def test_the_man_page_has_every_command_and_option(options):
    page = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", input=run("gzip", "-dc", BUILD / "benchfeed.1.gz"))
    assert "warning:" not in page and "@" not in page.split("NAME")[0]
    commands, common = page.split("\nCOMMON OPTIONS\n")
    sections = {text.split()[0]: text for text in commands.split("\n   benchfeed ")[1:]}
    assert set(sections) == set(options)
    for command, expected in options.items():
        assert set(re.findall(r"^ {7}(--[a-z-]+)", sections[command] + common, re.MULTILINE)) >= expected


def complete(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _benchfeed "$1" "${@: -1}" "${@: -2:1}"; ' \
             'echo "${COMPREPLY[@]}"'
    return set(run("bash", "-c", script, ROOT / "deploy/benchfeed.bash", BINARY, *words).split())


@not_sanitized
def test_completion_offers_commands_options_and_choices(options):
    assert complete("") == set(options)
    for command, expected in options.items():
        assert complete(command, "--") == expected | {"--help", "--version"}
    assert complete("--json", "backf") == {"backfill"}
    assert complete("daemon", "--log-level", "") == {"debug", "info", "warn", "error"}
    assert complete("daemon", "--log-format", "=", "j") == {"json"}
    assert complete("backfill", "--source", "sol") == {"sol-execbench"}
    assert complete("export", "st") == {"standings"}
    assert complete("backfill", "--config", "") == complete("import", "") == set()
