"""No compiler checks the Swift here, so at least the names that it shares with the scripts are compared."""

import plistlib
import re

from tests.support.workspace import ROOT

SHELL = ROOT / "mobile_bridge/shell"


def names(path, pattern):
    found = set(re.findall(pattern, path.read_text()))
    assert found
    return found


def test_the_plugin_has_the_methods_that_the_page_calls():
    swift = SHELL / "Plait/Shell.swift"
    (listed,) = names(swift, r"pluginMethods.* = \[(.+)\]\.map")
    called = names(ROOT / "web/src/shell/native.ts", r"(\w+)\(.*\): Promise")
    assert called == names(swift, r"@objc func (\w+)") == set(re.findall(r"\w+", listed))


def test_the_host_answers_the_calls_of_the_background_script():
    assert names(SHELL / "src/host.ts", r"name: '(\w+)'") == names(
        SHELL / "Plait/Background.swift", r'case "(\w+)"'
    )


def test_the_app_declares_its_background_task_and_its_links():
    info = plistlib.loads((SHELL / "Info.plist").read_bytes())
    assert set(info["BGTaskSchedulerPermittedIdentifiers"]) == names(
        SHELL / "Plait/App.swift", r'refresh = "(.+)"'
    )
    assert set(info["CFBundleURLTypes"][0]["CFBundleURLSchemes"]) == names(
        ROOT / "web/src/devices/Pair.tsx", r"`(\w+)://pair"
    )


def test_the_share_extension_and_the_app_agree_on_where_texts_wait():
    paths = [*SHELL.glob("*.plist"), *SHELL.glob("*.entitlements")]
    lists = {path.name: plistlib.loads(path.read_bytes()) for path in paths}
    (group,) = {lists[name]["PlaitGroup"] for name in ("Info.plist", "Share.plist")}
    for name in ("Plait.entitlements", "Share.entitlements"):
        assert lists[name]["com.apple.security.application-groups"] == [group]
    assert {lists["Share.plist"]["NSExtension"]["NSExtensionPrincipalClass"]} == names(
        SHELL / "Share/ShareController.swift", r"@objc\((\w+)\)"
    )
    assert names(SHELL / "Common/Handover.swift", r'ending = "(.+)"') == names(
        ROOT / "web/src/shell/sharing.ts", r"TEXT_ENDING = '\.(.+)'"
    )


def test_the_project_defines_what_it_refers_to():
    project = SHELL / "Plait.xcodeproj/project.pbxproj"
    assert names(project, r"\b[0-9A-F]{24}\b") == names(project, r"([0-9A-F]{24}) = \{")
    for path in names(project, r' path = (\S+); sourceTree = "<group>"') - {"public"}:
        assert (SHELL / path).exists()
