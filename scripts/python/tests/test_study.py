import html
import json
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import hopbar

PATTERNS = np.random.default_rng(1).integers(0, 2, (3, 24), np.uint8)


def command(*arguments: str) -> Any:
    return json.loads(subprocess.check_output([hopbar.executable(), *arguments, "--json"]))


def test_a_dict_with_arrays_is_the_same_study_as_files() -> None:
    np.savetxt("p.csv", PATTERNS, "%d", ",")
    Path("s.yaml").write_text(
        "spice: {check: off}\npatterns: {file: p.csv}\nstudy: {kind: recall, chips: 8}\n"
        "sweep: {device.variation.relative: [0, 0.5]}"
    )
    want = command("run", "s.yaml", "--set", "seed=3")["points"]
    assert hopbar.run(Path("s.yaml"), set={"seed": 3}, out="by path")["points"] == want
    config = {"seed": np.int64(3), "patterns": {"file": PATTERNS}, "study": {"kind": "recall", "chips": 8}}
    result = hopbar.run(config, set={"spice.check": "off", "sweep.device.variation.relative": np.linspace(0, 0.5, 2)})
    assert result["points"] == want
    assert result.path == Path("out/study").resolve()
    assert html.escape((result.path / "report.html").read_text()) in result._repr_html_()
    assert command("merge", str(result.path))["points"] == want  # the folder has its own copy of the array


def test_paths_follow_the_working_directory(monkeypatch: pytest.MonkeyPatch) -> None:
    small = {"study.chips": 2, "spice.check": "off"}
    hopbar.run("reference", set=small)
    monkeypatch.chdir("out")
    assert "recalls" in hopbar.run("reference", set=small).text
    assert Path("out/reference/summary.json").exists()


@pytest.mark.parametrize(
    "config, message",
    [
        ({"device": {"g_max": 100}}, "did you mean 100uS"),
        ({"patterns": {"file": PATTERNS * 3 + np.arange(24)}}, "patterns.threshold"),
        ({"seed": object()}, "not JSON serializable"),
        ("missing.yaml", "no such file"),
    ],
)
def test_a_bad_config_writes_nothing(config: Any, message: str) -> None:
    with pytest.raises(hopbar.InputError, match=message):
        hopbar.run(config)
    assert not Path("out").exists()


def test_a_model_and_a_graph_can_be_arrays() -> None:
    rng, study = np.random.default_rng(2), {"chips": 2, "budget": False}
    weights, inputs = rng.normal(size=(3, 5)), rng.uniform(size=(100, 5))
    labels, others = np.argmax(inputs @ weights.T, axis=1), rng.uniform(size=(30, 5))
    labels[::4] = (labels[::4] + 1) % 3
    result = hopbar.run(
        {
            "network": {"model": {"0.weight": weights}},
            "patterns": {"file": np.column_stack([inputs, labels]), "label": "last", "calibration": others},
            "study": {"kind": "accuracy", **study},
        }
    )
    assert result["points"][0]["float_accuracy"] == 0.75
    ring = [[k, k % 5 + 1, 1] for k in range(1, 6)]
    assert hopbar.run({"network": {"graph": ring}, "study": {"kind": "cut", **study}})["points"][0]["best_cut"] == 4


def test_a_dict_keeps_its_layer_order_and_leaky_relu_takes_its_slope() -> None:
    rng = np.random.default_rng(4)
    shapes = {"stem": (8, 5), "encoder": (8, 8), "decoder": (8, 8), "head": (3, 8)}
    model = {f"{name}.weight": rng.normal(size=shape) for name, shape in shapes.items()}
    inputs = outputs = rng.normal(size=(200, 5))
    for weights in model.values():
        outputs = outputs @ weights.T
        outputs = np.maximum(outputs, 0.3 * outputs)
    config = {
        "network": {"model": model, "activation": "leaky_relu"},
        "patterns": {"file": np.column_stack([inputs, outputs.argmax(axis=1)]), "label": "last"},
        "study": {"kind": "accuracy", "chips": 2, "budget": False},
    }
    with pytest.raises(hopbar.InputError, match="network.negative_slope"):
        hopbar.run(config)
    assert hopbar.run(config, set={"network.negative_slope": 0.3})["points"][0]["float_accuracy"] == 1


def test_a_fit_gives_numpys_means_from_any_form_and_keeps_each_device() -> None:
    cells = np.random.default_rng(3).normal([10, 40, 70], 1, (20, 3))
    level, g = np.tile(np.arange(3), 20), cells.ravel()
    np.savetxt("cells.csv", np.column_stack([level, g]), delimiter=",", header="level,G (uS)", comments="")
    labelled = {"level": np.array(["low", "a, b", "high"])[level], "G (uS)": g}
    fits = [
        hopbar.fit("cells.csv"),
        hopbar.fit({"level": level, "G (uS)": g}),
        hopbar.fit(labelled),
        hopbar.fit(cells, wide=True, unit="uS"),
        hopbar.fit(*cells.T, unit="uS"),
    ]
    for fitted in fits:
        np.testing.assert_allclose([entry["mean"] for entry in fitted["levels"]], 1e-6 * cells.mean(axis=0), 1e-7)
    assert len({fitted.path for fitted in fits}) == len(fits)
    assert hopbar.fit(labelled).path == fits[2].path
    assert "&lt;svg" in fits[0]._repr_html_()
    with pytest.raises(hopbar.InputError, match="^data1"):
        hopbar.fit(labelled, value="resistance")


def test_the_manuals_examples_run() -> None:
    manual = Path(__file__).with_name("python.md")  # beside the tests when they are copied out of the checkout
    if not manual.exists():
        manual = Path(__file__).parents[3] / "docs" / "python.md"
    names: dict[str, Any] = {}
    exec("".join(re.findall(r"```python\n(.*?)```", manual.read_text(encoding="utf-8"), re.DOTALL)), names)
    np.testing.assert_allclose(names["v"] @ names["t"], names["currents"], rtol=1e-9)
    assert "levels" in names["summary"].text
