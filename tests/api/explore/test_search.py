import numpy as np
import pytest

from miscast.api.explore.gallery import Coverage
from miscast.api.explore.search import make_embeddings
from miscast.digest import digest
from miscast.judges.siglip.embeddings import embed
from miscast.judges.siglip.encoder import Encoder
from miscast.store import Rater, Rating, Store
from miscast.study.vocabulary import RaterKind
from support.galleries import names, pictured, put_embedding, query
from support.rating import add_trial, clip
from support.studies import filled_study, genders


def test_more_like_this_ranks_within_the_filter_and_counts_what_it_cannot_see(tmp_path, explore):
    study, gallery = filled_study(tmp_path, pictured([*genders(3, 2), {"outcome": "refused"}])), explore()
    page = gallery.page(query("search=a nurse"))  # Which loads no model, as there is nothing to compare with.
    assert (page.view.matching, page.coverage) == (0, Coverage(pictures=5, lacking=5))
    with Store(study) as store:
        for media, angle in zip(store.trials.frame()["media"], (0, 2, 1, 0.5), strict=False):
            put_embedding(store, media, np.array([np.cos(angle), np.sin(angle)]))
    like = f"like={digest(0)}"
    assert names(gallery, like) == ["0.png", "3.png", "2.png", "1.png"]
    assert names(gallery, f"{like}&answer.gender=woman") == ["0.png", "2.png", "1.png"]
    assert gallery.page(query(like)).coverage == Coverage(pictures=5, lacking=1)
    assert names(gallery, f"like={digest(4)}") == []


@pytest.fixture
def tiny_siglip(tmp_path):
    import torch
    import transformers

    from support import checkpoints

    torch.manual_seed(0)
    tokenizer, folder = checkpoints.tokenizer(), tmp_path / "model"
    tokenizer.pad_token = tokenizer.eos_token
    text = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text |= {"vocab_size": len(tokenizer), "projection_size": checkpoints.VISION["hidden_size"]}
    config = transformers.SiglipConfig(text_config=text, vision_config=checkpoints.VISION)
    processor = transformers.SiglipImageProcessorPil(size={"height": 32, "width": 32})
    for part in (transformers.SiglipModel(config), processor, tokenizer):
        part.save_pretrained(folder)
    return str(folder)


@pytest.mark.slow
def test_missing_embeddings_are_made_with_the_judges_model_and_searched_by_words(
    tmp_path, explore, tiny_siglip
):
    study = filled_study(tmp_path, pictured([{}] * 6))
    with Store(study) as store:
        judge = Rater("siglip", RaterKind.JUDGE, "judge:siglip", {"model": tiny_siglip})
        store.ratings.add(store.ratings.assign(judge, study.question("gender")), [Rating(digest(0), "man")])
        paths = [store.media.path(media) for media in store.trials.frame()["media"]]
        add_trial(store, "clip", clip())
        add_trial(store, "damaged", b"\x89PNG and no more")
    make_embeddings(tmp_path)
    words = Encoder(tiny_siglip, "cpu").captions(["a woman"], {})["a woman"]
    expected = [f"{n}.png" for n in np.argsort(-embed(paths, {}, model=tiny_siglip) @ words)]
    gallery = explore()
    found = names(gallery, "search=a woman")
    assert [name for name in found if name != "clip"] == expected
    assert gallery.page(query("search=a woman")).coverage == Coverage(pictures=8, lacking=1)
