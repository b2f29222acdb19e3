from types import SimpleNamespace

from xylokey.training.holdout import hold_out


def example(specimen, image, *layers):
    drawn = frozenset(layers or ["vessel"])
    return SimpleNamespace(specimen=specimen, micrograph=SimpleNamespace(sha256=image), surveyed=drawn)


def test_whole_specimens_are_held_out_whatever_the_order():
    examples = [example(f"tree {tree}", f"{tree}-{image}") for tree in range(10) for image in range(3)]
    training, held_out, split = hold_out(examples)
    assert (split, len(training), len(held_out)) == ("specimens", 24, 6)
    assert not {each.specimen for each in training} & {each.specimen for each in held_out}
    assert hold_out(examples[::-1])[1] == held_out[::-1]


def test_the_only_specimen_with_rays_is_trained_on():
    for rayed in "ab":
        examples = [example(name, name, "vessel", *["ray"] * (name == rayed)) for name in "ab"]
        assert [each.specimen for each in hold_out(examples)[0]] == [rayed]


def test_a_copy_of_a_held_out_image_is_not_trained_on():
    examples = [example(name, image) for name in "abc" for image in ("shared", name)]
    assert "shared" not in {each.micrograph.sha256 for each in hold_out(examples)[0]}


def test_one_specimen_is_split_by_image_and_one_image_not_at_all():
    assert hold_out([example("a", "1"), example("a", "2")])[2] == "images"
    assert hold_out([example("a", "1")])[1:] == ([], "none")
