"""The map: its structure, its escaping, and its behaviour in a real browser."""

import base64
import hashlib
import itertools
import json
import re
import shlex
import subprocess
import sys
from html.parser import HTMLParser

import crowded
import demo
import pytest
from browser import CHROMIUM, chromium

from roomscan.model import (
    Agent,
    BlindSpot,
    Coverage,
    Deny,
    Edit,
    Finding,
    Grant,
    Key,
    Location,
    Place,
    Report,
    Sign,
    Skipped,
    Step,
    Target,
    Waiver,
    because,
)
from roomscan.model.changes import Piece
from roomscan.model.isolation import Isolation
from roomscan.model.report import Accepted, Route
from roomscan.report import coverage, graph, html, layout, routes, text
from roomscan.report.page import printable

in_browser = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")

WIDE = "--window-size=1280,800"
RUN = "document.title='ran'"
HOSTILE = [
    f"<script>{RUN}</script>",
    f"</script></style></title></svg><img src=x onerror={RUN}>",
    f'" autofocus tabindex=0 onfocus={RUN} x="',
    f"' onload={RUN} x='",
    "<!-- ]]> &lt; {{ 7 * 7 }} {% raw %}",
    "`<u>a</u>` `",
    "a\x00b\x1b[2J\r\nc\x85",
    "\u202egnp.exe\u2066\u200f\u2028",
    "lone\udc80\ud800",
    "鍵" * 300,
]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]

    def shape(self):
        """Every tag and attribute name, but for the code spans that backticks make."""
        return [(tag, list(names)) for tag, names in self.elements if tag not in ("code", "i")]


def named(name):
    """A report with `name` in every field that a room can fill."""
    place, at = Place(name, 1), Location("tree", name, 1, variable=name)
    grants, denies = (Grant(name, place, profile=name),), (Deny(Target(name, name), place),)
    key = Key(
        "k-1",
        name,
        name,
        (at,) * 4,
        name,
        name,
        name,
        signs=(Sign("runs", name),),
        sources=("k-1",),
    )
    finding = Finding("f-1", "second-key", "error", (name,), name, (name,), name, ("k-1",))
    spot = BlindSpot(name, because("unknown-setting", name))
    piece = Piece(name, "add entries", (name,), [name])
    accepted = Accepted((finding,), (spot,), (("k-1", at),))
    return Report(
        "fail",
        (Agent(name, name, place, (), (), grants, denies, (), (name,), assumptions=(name,)),),
        (key,),
        (finding._replace(other_routes=(Route((name,), (f"also {name}",)),)),),
        (spot,),
        (Step(name, ("f-1",), (name,) * 5, pieces=(piece,)),),
        (Waiver(name, name, place, name), Waiver("f-2", name, place, accepted=accepted)),
        ((name, "k-1"),),
        ((name, "tree", ("k-1",)),),
        Coverage(("tree",), excluded=(name,)).with_skipped([Skipped(name, name)]),
    )


def sized(agents, keys, services):
    names = tuple(f"agent-{number}" for number in range(agents))
    ids = [f"k-{number:06}" for number in range(keys)]
    at = (Location("tree", ".env", 1),)
    checks = itertools.cycle(["second-key", "stray-key", "stray-key"])
    findings = [Finding(f"f{i}", next(checks), "error", names, "a", ("b",), "c", (i,)) for i in ids]
    return Report(
        "fail",
        tuple(Agent(name, "soot") for name in names),
        tuple(Key(i, f"service-{n % services}", "token", at) for n, i in enumerate(ids)),
        tuple(findings),
        plan=(Step("move .env", tuple(finding.id for finding in findings)),),
        granted=tuple(zip(names, ids, strict=False)),
        ways=tuple((name, "tree", tuple(ids)) for name in names),
    )


def audited(room, fixture):
    fixture.lay_out(room.folder, room.mint)
    return room.audit()


def graph_of(report):
    return graph.build(report.agents, routes.routed_keys(report))


def lines(report):
    """The diagram's edges as (start, end, kind), by title."""
    drawn = graph_of(report)
    titles = {node.id: node.title for column in drawn.columns for node in column}
    return {(titles[edge.start], titles[edge.end], kind) for edge, kind in drawn.edges.items()}


def digest(source):
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def test_demo_draws_the_grant_and_both_bypasses(room):
    readonly, admin = "access key 'readonly'", "access key 'admin'"
    token = "personal access token 'GITHUB_TOKEN'"
    assert lines(audited(room, demo)) == {
        (start, end, kind)
        for kind, *path in [
            ("granted", "cleanup", "a grant", readonly, "aws"),
            ("bypass", "cleanup", "host-shell", admin, "aws"),
            ("bypass", "cleanup", "the tree", token, "github"),
        ]
        for start, end in itertools.pairwise(path)
    }


@pytest.mark.parametrize(
    ("check", "granted", "reached", "kind", "expected"),
    [
        ("stray-key", False, True, "stray", [("tree", "stray")]),
        ("second-key", False, True, "bypass", [("tree", "bypass")]),
        ("exposed-grant", True, True, "bypass", [("grant", "granted"), ("tree", "bypass")]),
        ("wrong-identity", True, False, "bypass", [("grant", "granted"), ("grant", "bypass")]),
        ("shared-key", True, True, "granted", [("grant", "granted")]),
        (None, False, True, "quiet", [("tree", "quiet")]),
        (None, False, False, "apart", []),
    ],
)
def test_routes_take_their_kind_from_the_findings(check, granted, reached, kind, expected):
    report = named("bot")
    report = report._replace(
        findings=(report.findings[0]._replace(check=check),) if check else (),
        granted=report.granted * granted,
        ways=report.ways * reached,
        waivers=(),
    )
    [routed] = routes.routed_keys(report)
    assert (routed.kind, [(route.way, route.kind) for route in routed.routes]) == (kind, expected)
    assert routes.KIND_NAMES[kind] in Page(html.check(report)).text


def test_granted_key_that_is_also_a_bypass_can_be_filtered_as_either():
    page = Page(html.check(named("bot")._replace(waivers=())))
    options = [attributes["value"] for tag, attributes in page.elements if tag == "option"]
    assert options == ["", "bypass", "granted"]
    assert page.values("data-kind") == ["bypass granted"]


def test_key_is_drawn_to_every_service_that_it_opens():
    report = named("ssh")
    key = report.keys[0]._replace(opens=(Target("ssh"), Target("github", "github.com")))
    assert "github" in {end for _, end, _ in lines(report._replace(keys=(key,)))}


@pytest.mark.parametrize("fixture", [demo, crowded])
def test_page_holds_the_whole_report_and_no_secret(room, fixture):
    report = audited(room, fixture)
    source = html.check(report)
    page = Page(source)
    room.assert_no_secret(source + page.text)
    assert str(room.folder) not in source
    expected = [
        text.headline(report),
        *(line for _, line in coverage.lines(report, verbose=True)),
        *(line for each in report.findings for line in (each.summary, each.fix, *each.route)),
        *(line for step in report.plan for line in (step.step, *step.commands)),
        *(str(key.locations[0]) for key in report.keys),
        *(each.reason for each in (*report.blind_spots, *report.waivers)),
    ]
    assert [line for line in expected if line not in page.text] == []
    assert len(page.values("data-kind")) == len(report.keys)


def test_page_refers_only_to_itself(room):
    source = html.check(audited(room, crowded))
    page = Page(source)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert set(page.values("href")) <= {f"#{each}" for each in ids}
    assert page.values("src") == page.values("style") == []
    [style] = re.findall("<style>(.*?)</style>", source, re.DOTALL)
    [script] = re.findall("<script>(.*?)</script>", source, re.DOTALL)
    assert not re.search(r"url\(|@import|https?:", style + script)
    assert page.values("content")[0] == (
        f"default-src 'none'; style-src {digest(style)}; script-src {digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )


@pytest.mark.parametrize("verdict", ["pass", "incomplete"])
@pytest.mark.parametrize("agents", [(), (Agent("default", "default"),)])
def test_empty_room_has_a_verdict_and_no_empty_section(verdict, agents):
    page = Page(html.check(Report(verdict, agents)))
    assert verdict.upper() in page.text
    sections = [attributes["id"] for tag, attributes in page.elements if tag == "section"]
    assert sections == ["agents"] * len(agents) + ["coverage"]


@pytest.mark.parametrize("name", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_name_stays_text(name):
    source = html.check(named(name))
    page = Page(source)
    assert page.shape() == Page(html.check(named("plain"))).shape()
    assert printable(name) in page.text
    assert source.replace("\n", "").isprintable()


def test_same_room_gives_the_same_bytes_whatever_the_hash_seed(room):
    crowded.lay_out(room.folder, room.mint)
    program = (
        "import sys, roomscan; from roomscan.report import html;"
        "report = roomscan.audit('tree', home='home', env={});"
        "sys.stdout.buffer.write(html.check(report).encode())"
    )
    command = [sys.executable, "-c", program]
    first, second = (
        subprocess.check_output(command, cwd=room.folder, env={"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
    assert first.startswith(b"<!DOCTYPE html>")


@pytest.mark.parametrize(
    "size", [(1, 1, 1), (10, 1, 1), (1, 23, 23), (10, 200, 1), (10, 200, 50), (40, 2000, 500)]
)
def test_diagram_stays_small_and_no_boxes_overlap(size):
    diagram = layout.lay_out(graph_of(sized(*size)))
    assert diagram.height < 2000
    for _, boxes in itertools.groupby(diagram.boxes, lambda box: box.column):
        tops = [0, *(box.y + layout.NODE_HEIGHT for box in boxes)]
        assert all(b - a > layout.NODE_HEIGHT for a, b in itertools.pairwise(tops))
        assert tops[-1] <= diagram.height


def test_folding_loses_no_key_and_keeps_the_services_with_a_limit(room):
    report = audited(room, crowded)
    _, _, keys, services = graph_of(report).columns
    folded = [re.match(r"(\d+) (\S+ )?keys", node.title) for node in keys]
    assert sum(int(match[1]) if match else 1 for match in folded) == len(report.keys)
    assert {"aws", "github", "postgres", "slack", "stripe"} <= {node.title for node in services}


def test_size_grows_linearly():
    small, large = (len(html.check(sized(10, keys, keys // 4))) for keys in (300, 3000))
    assert large < 10 * small


@pytest.fixture
def evaluate(tmp_path):
    """Runs a function body in the page, once it has loaded, and gives back its result."""

    def evaluate(source, body, *flags, fragment=""):
        script = (
            "addEventListener('load', async () => {"
            f"const result = await (async () => {{ {body} }})();"
            "document.body.dataset.result = JSON.stringify(result); });"
        )
        source = source.replace("script-src ", f"script-src {digest(script)} ", 1)
        page = tmp_path / "map.html"
        page.write_text(source.replace("</body>", f"<script>{script}</script></body>"), "utf-8")
        [result] = Page(chromium(page, "--dump-dom", *flags, fragment=fragment)).values(
            "data-result"
        )
        return json.loads(result)

    return evaluate


@in_browser
def test_filter_narrows_the_inventory(room, evaluate):
    report = audited(room, demo)
    ids = {key.profile or key.service: key.id for key in report.keys}
    body = """
        const visible = () => all('[data-kind]').filter(r => r.checkVisibility()).map(r => r.id);
        const tried = [['AWS', ''], ['aws admin', ''], ['', 'granted'], ['.env', 'granted']];
        const results = tried.map(([words, kind]) => {
            one('words').value = words;
            one('kind').value = kind;
            one(kind ? 'kind' : 'words').dispatchEvent(new Event('input'));
            return [visible().sort(), one('shown').textContent, one('no-match').checkVisibility()];
        });
        document.querySelector('.finding footer a').click();
        return [one('words').checkVisibility(), results, visible().length];
    """
    offered, results, after_following_a_link = evaluate(html.check(report), body)
    assert offered
    assert results == [
        [sorted([ids["admin"], ids["readonly"]]), "2 of 3 keys", False],
        [[ids["admin"]], "1 of 3 keys", False],
        [[ids["readonly"]], "1 of 3 keys", False],
        [[], "0 of 3 keys", True],
    ]
    assert after_following_a_link == 3


@in_browser
def test_pointer_and_keyboard_trace_a_route(room, evaluate):
    body = """
        const node = document.querySelector('.node.bypass');
        const traced = () => all('.tracing .traced .title').map(title => title.textContent);
        return ['pointerover', 'focusout', 'focusin'].map(name => {
            node.dispatchEvent(new Event(name, {bubbles: true}));
            return traced();
        });
    """
    route = ["cleanup", "host-shell", "access key 'admin'", "aws"]
    assert evaluate(html.check(audited(room, demo)), body) == [route, [], route]


@in_browser
def test_hostile_names_run_nothing_even_without_the_policy(evaluate):
    name = "".join(HOSTILE)
    source = re.sub("<meta http-equiv.*", "", html.check(named(name)), count=1)
    body = """
        const page = document.documentElement;
        return [document.title, document.scripts.length, document.images.length,
                document.querySelector('#agents b').textContent,
                page.scrollWidth <= page.clientWidth];
    """
    result = evaluate(source, body, "--window-size=500,800")
    assert result == ["roomscan: fail", 2, 0, printable(name), True]


@in_browser
def test_policy_stops_markup_that_got_through(evaluate):
    source = html.check(named("plain")).replace("<main>", f"<main>{HOSTILE[0]}")
    assert evaluate(source, "return document.title") == "roomscan: fail"


@in_browser
def test_page_is_whole_without_its_script(room, evaluate):
    source = re.sub("(?s)<script>.*?</script>", "", html.check(audited(room, demo)))
    body = """
        return ['.node', '.finding', '[data-kind]', '.scripted'].map(selector =>
            [...document.querySelectorAll(selector)].filter(e => e.checkVisibility()).length);
    """
    assert evaluate(source, body) == [9, 3, 3, 0]


@in_browser
def test_a_list_s_new_entries_are_copied_alone_with_where_they_go(evaluate):
    piece = Piece("a.json", "add entries", ("permissions", "deny"), ["Read(~/.aws)"])
    edit = Edit(piece.path, piece.path, piece.at, piece.value, "add")
    step = Step("confine bot", ("f-1",), edits=(edit,), pieces=(piece,))
    report = named("bot")._replace(plan=(step,))
    body = """
        const copied = [];
        navigator.clipboard.writeText = (text) => copied.push(text);
        all('#plan summary').forEach(summary => summary.click());
        all('#plan button').filter(b => b.checkVisibility()).forEach(b => b.click());
        return [copied, one('plan').innerText];
    """
    copied, said = evaluate(html.check(report), body)
    assert copied == ["roomscan fix", '"Read(~/.aws)",']
    assert "By hand, in a.json" in said
    assert "Add to the list `permissions.deny`" in said


@in_browser
def test_the_plan_is_on_the_first_screen_and_names_what_it_closes(room, evaluate):
    room.write("a.7z", b"7z\xbc\xaf\x27\x1c" + bytes(40))
    report = audited(room, crowded)
    body = """
        return [all('.steps li')[0].getBoundingClientRect().top < innerHeight / 2,
                all('.services').map(each => each.textContent),
                all('.links a').map(each => each.textContent),
                one('plan').textContent, one('blind-spots').innerText];
    """
    on_screen, services, closed, plan, spots = evaluate(html.check(report), body, WIDE)
    assert on_screen
    assert any("github" in each for each in services)
    assert any("access key 'admin' in ~/.aws/credentials" in each for each in closed)
    assert not any(re.search("f-[0-9a-f]{12}", each) for each in closed)
    assert "Set SAFE_PLACE to a folder" in plan
    assert f"roomscan accept {report.blind_spots[0].id}" in spots


@in_browser
def test_a_folded_box_leads_to_exactly_its_keys_whatever_the_filter(room, evaluate):
    report = audited(room, crowded)
    body = """
        const visible = () => all('[data-kind]').filter(r => !r.hidden).map(r => r.id).sort();
        const type = (words) => {
            one('words').value = words;
            one('words').dispatchEvent(new Event('input'));
            return visible();
        };
        const boxes = all('.node[data-keys]').map(box => {
            type('stripe');
            box.dispatchEvent(new MouseEvent('click', {bubbles: true}));
            return [box.dataset.node, visible()];
        });
        one('clear').click();
        return [boxes, type('aws keys')];
    """
    boxes, for_aws = evaluate(html.check(report), body)
    nodes = (node for column in graph_of(report).columns for node in column)
    assert dict(boxes) == {node.id: sorted(set(node.keys)) for node in nodes if node.keys} != {}
    assert {key.id for key in report.keys if key.service == "aws"} <= set(for_aws)


@in_browser
def test_a_page_loaded_at_a_folded_finding_shows_it(evaluate):
    body = """
        const finding = one('fk-000029'), top = finding.getBoundingClientRect().top;
        return [finding.checkVisibility(), top >= 0 && top < innerHeight];
    """
    assert evaluate(html.check(sized(1, 30, 3)), body, fragment="#fk-000029") == [True, True]


@in_browser
def test_at_phone_width_the_map_opens_on_its_keys_with_no_script(room, evaluate):
    report = audited(room, crowded)
    source = re.sub("(?s)<script>.*?</script>", "", html.check(report))
    body = """
        const map = document.getElementById('map');
        const shown = [...map.querySelectorAll('.title')].filter(each => each.checkVisibility());
        const boxes = shown.map(each => each.getBoundingClientRect());
        return [shown.map(each => each.textContent),
                boxes.every(box => box.left >= 0 && box.right <= innerWidth),
                boxes[0].top - map.getBoundingClientRect().top < innerHeight / 2];
    """
    _, _, keys, _ = graph_of(report).columns
    titles = [node.title for node in keys]
    assert evaluate(source, body, "--window-size=390,800") == [titles, True, True]


def test_the_page_does_not_say_that_fix_trusts_a_server():
    edit = Edit("", "roomscan.toml", ("mcp", "trusted"), ["crm"], "add")
    report = named("bot")._replace(plan=(Step("trust crm", ("f-1",), edits=(edit,)),))
    assert "roomscan fix" not in html.check(report)


RECORD_COPIES = "const copied = []; navigator.clipboard.writeText = (text) => copied.push(text);"


@in_browser
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this offer")
def test_an_offer_that_closes_everything_comes_first_and_can_be_copied(room, evaluate):
    for number in range(18):
        room.write(f"apps/a{number}/.env", f"GH_TOKEN={room.mint.github()}\n")
    room.write(".claude/settings.json", {})
    report = room.audit()
    body = f"""{RECORD_COPIES}
        const first = document.querySelector('.steps > li');
        first.querySelector('button').click();
        return [copied, first.querySelector('.gain').innerText.trim()];
    """
    assert len(report.plan) > 18
    expected = [["roomscan run --isolate -- claude"], "closes 18 of 18"]
    assert evaluate(html.check(report), body) == expected


@in_browser
def test_a_copied_accept_records_the_typed_reason_and_never_a_placeholder(room, evaluate):
    room.write("old.zip", b"PK\x03\x04 cut short")
    reason = """it's Ana's "old" $HOME `copy`; checked"""
    body = f"""{RECORD_COPIES}
        const [field, button, block] = ['input', 'button', 'pre'].map(
            tag => one('blind-spots').querySelector(tag));
        const shown = block.textContent;
        for (const typed of ['', '  ', {json.dumps(reason)}]) {{
            field.value = typed;
            field.dispatchEvent(new Event('input'));
            button.click();
        }}
        return [shown, copied];
    """
    without_script, [copied] = evaluate(html.check(room.audit()), body)
    refused = room.run(*shlex.split(without_script)[1:])
    assert (refused.returncode, "placeholder" in refused.stderr) == (2, True)
    assert room.audit().waivers == ()

    echo = f"""roomscan() {{ printf '%s\\n' "$@"; }}; {copied}"""
    words = subprocess.check_output(["/bin/sh", "-c", echo], env={}, text=True).splitlines()
    assert room.run(*words).returncode == 0
    assert [(each.reason, each.state) for each in room.audit().waivers] == [(reason, "used")]


@in_browser
def test_the_plan_asks_for_the_reason_to_accept_a_hook(evaluate):
    step = Step("accept the hooks", (), ("roomscan accept b-0123456789ab --reason TEXT",))
    body = f"""{RECORD_COPIES}
        const [field, button] = ['input', 'button'].map(tag => one('plan').querySelector(tag));
        for (const typed of ['', 'I read it']) {{
            field.value = typed;
            field.dispatchEvent(new Event('input'));
            button.click();
        }}
        return copied;
    """
    copied = evaluate(html.check(Report("fail", plan=(step,))), body)
    assert copied == ["roomscan accept b-0123456789ab --reason 'I read it'"]


@in_browser
def test_copied_goes_back_to_copy_and_a_refused_clipboard_selects_the_text(evaluate):
    body = """
        const button = document.querySelector('#plan button'), said = [];
        const after = (time) => new Promise(done => setTimeout(done, time));
        for (const outcome of [() => Promise.resolve(), () => Promise.reject()]) {
            navigator.clipboard.writeText = outcome;
            button.click();
            await after(100);
            said.push(button.textContent);
            await after(3000);
            said.push(button.textContent);
        }
        return [said, getSelection().toString().trim()];
    """
    result = evaluate(html.check(named("ls")), body, "--virtual-time-budget=20000")
    assert result == [["Copied", "Copy", "Selected", "Copy"], "ls"]


@in_browser
@pytest.mark.parametrize("window", [WIDE, "--window-size=390,800"])
def test_no_command_is_cut_off(room, evaluate, window):
    room.write("deep/" * 30 + ".env", f"GH_TOKEN={room.mint.github()}\n")
    body = """
        all('details').forEach(fold => fold.open = true);
        const isCut = (e) => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 1;
        const page = document.documentElement;
        return [Math.max(...all('pre').map(block => block.textContent.length)) > 200,
                all('pre').filter(isCut).length, page.scrollWidth > page.clientWidth];
    """
    assert evaluate(html.check(audited(room, crowded)), body, window) == [True, 0, False]


@in_browser
def test_print_keeps_fix_and_the_settings_with_no_script(room, evaluate):
    room.aws_profiles("a", "b", "c")
    room.write(".claude/settings.json", {})
    source = re.sub("(?s)<script>.*?</script>", "", html.check(room.audit()))
    source = re.sub("<meta http-equiv.*", "", source).replace("@media print", "@media all")
    printed = evaluate(source, "return document.getElementById('plan').innerText")
    assert "\nroomscan fix\n" in printed
    assert '"sandbox": {' in printed
    assert "Copy" not in printed


@in_browser
def test_a_second_filter_keeps_the_first(room, evaluate):
    report = audited(room, crowded)
    body = """
        const counts = [], note = () => counts.push(all('[data-kind]:not([hidden])').length);
        const set = (id, value) => {
            one(id).value = value;
            one(id).dispatchEvent(new Event('input'));
            note();
        };
        const aws = all('.node.services').find(box => box.textContent.includes('aws'));
        const choose = () => aws.dispatchEvent(new MouseEvent('click', {bubbles: true}));
        choose(); note();
        set('kind', 'granted');
        set('words', 'readonly');
        set('words', '');
        const chip = one('box').textContent;
        one('box').click(); note();
        choose(); note();
        return [chip, counts];
    """
    granted = len(report.holders())
    assert evaluate(html.check(report), body) == ["Map: aws ×", [7, 2, 1, 2, granted, 2]]  # noqa: RUF001


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({}, ""),
        ({"destructive": True}, " --destructive"),
        ({"given_tree": ("my app",), "options": ("--no-env",)}, " --dir 'my app' --no-env"),
        ({"isolation": Isolation()}, " --isolate"),
        ({"isolation": Isolation(sandbox="codex")}, " --isolate-with agent"),
    ],
)
def test_a_command_has_the_options_under_which_its_id_exists(fields, options):
    report = named("bot")._replace(**fields)
    command = f"roomscan accept {report.blind_spots[0].id}{options} --reason TEXT"
    assert command in Page(html.check(report)).text
