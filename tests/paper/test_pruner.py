import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from mentionary.paper import pruner
from mentionary.paper.sizes import TREES
from mentionary.paper.validation_sets import SETS, scrambled
from mentionary.text.contexts import Contexts
from support.dumps import topical_pages, write_dump


def answers(seed, size=600):
    """Chances by use and sense, and labels that follow them."""
    chance = np.random.default_rng(seed)
    chances = chance.dirichlet([1, 0.6, 0.4], size)
    return chances, (chances.cumsum(axis=1) > chance.random((size, 1))).argmax(axis=1)


def algorithm_one(values, is_right, beta0, beta1):
    def measures(threshold):
        kept = is_right[values >= threshold]
        precision, recall = kept.mean(), kept.sum() / len(is_right)
        return precision, 2 * precision * recall / (precision + recall) if recall else 0

    p0, f0 = measures(0)
    found = {value: measures(value) for value in sorted(set(values))}
    allowed = [value for value, (p, f) in found.items() if f - f0 >= beta0 and p - p0 + f - f0 >= beta1]
    return max(allowed, key=lambda v: found[v][0]) if allowed else max(found, key=lambda v: found[v][::-1])


@pytest.mark.parametrize("betas", [(-0.05, -0.02), (-0.15, -0.05), (0.5, 0.5)])
@pytest.mark.parametrize("seed", range(5))
def test_thresholds_are_those_of_algorithm_one(seed, betas):
    chances, labels = answers(seed)
    chosen, bins = chances.argmax(axis=1), pruner.bins_of(chances.max(axis=1))
    table = pruner.pack(pruner.by_threshold(pruner.tally(chances, labels), *betas))
    thresholds = np.array([algorithm_one(bins[chosen == k], labels[chosen == k] == k, *betas) for k in range(3)])
    assert (pruner.keeps(table, chosen, chances.max(axis=1)) == (bins >= thresholds[chosen])).all()


def test_the_forests_agree_with_scikit_learns():
    (chances, labels), likeness = answers(0, 3000), np.array([[1, 1.0], [1, 0.5], [0, 0.0]])
    chosen, bins, counts = chances.argmax(axis=1), pruner.bins_of(chances.max(axis=1)), pruner.tally(chances, labels)
    x, forest = np.column_stack([bins, likeness[chosen]]), RandomForestClassifier(TREES, random_state=0)
    theirs = forest.fit(x, chosen == labels).predict(x)
    assert 0.05 < np.mean(~theirs) < 0.5
    for ours in pruner.per_mention(counts, likeness, 0), pruner.per_candidate(counts, 0):
        assert np.mean(ours[chosen, bins] == theirs) > 0.93


def test_likeness_is_by_words():
    titles = [np.array(words) for words in ([1, 2, 9], [2, 1], [7])]
    assert pruner.title_likeness(np.array([1, 2]), titles).tolist() == [[2, 2 / 3], [1, 1], [0, 0]]


@pytest.mark.parametrize("name", SETS)
def test_a_scrambled_context_has_its_shares_of_words_and_noise(name):
    contexts = Contexts(np.arange(101, dtype=np.uint32), np.zeros(101, np.uint8), np.array([50]), np.array([51]))
    new, again = (scrambled(contexts, name, np.arange(500, 600, dtype=np.uint32), 7) for _ in range(2))
    assert new.terms[new.starts[0] : new.ends[0]].tolist() == [50]
    assert (len(set(new.terms)), new.terms.tolist()) == (len(new.terms), again.terms.tolist())
    assert (np.sum(new.terms < 500) - 1, np.sum(new.terms >= 500)) == tuple(round(100 * share) for share in SETS[name])


@pytest.mark.parametrize("pruner", ["mention", "candidate", "threshold"])
def test_a_pruner_is_kept_with_its_model_and_gives_nil(new_home, pruner):
    home = new_home(preset="paper", pruner=pruner, pruner_beta0=-0.3, pruner_beta1=-0.3)
    senses = "Java (island)", "Java (language)", "Java (band)"
    vague = {f"Vague {number}": f"It was [[{senses[number % 3]}|Java]] again." for number in range(90)}
    home.ok("build", write_dump(home.folder / "dump.xml", topical_pages(200) | vague), "--until", "train-mentions")
    clear = "The compiler made Java bytecode for a software library runtime."
    for _ in range(2):
        assert (home.title("It was Java again.", "Java"), home.title(clear, "Java")) == (None, "Java (language)")
        assert home.title("It was Java again.", "Java", threshold=0) in senses
        home.teach("Java", "Java (coffee)", ["She drank a hot cup of Java with milk and sugar."])
    home.settings["pruner"] = "none"
    assert home.json("build", home.folder / "dump.xml")["models_trained"] == 3


def test_the_paper_preset_leaves_common_verbs_and_falls_back_to_redirects(new_home):
    pages = {"Trip": "We [[Go (game)|go]] to the [[Orchard|Big Apple]].", "Big Apple": "#REDIRECT [[New York]]"}
    home = new_home(pages | {"New York": "A city."}, preset="paper")
    uses = ("We go home", "go"), ("We play Go", "Go"), ("The Big Apple", "Big Apple")
    assert [home.title(*use, method="local", threshold=0) for use in uses] == [None, "Go (game)", "New York"]
